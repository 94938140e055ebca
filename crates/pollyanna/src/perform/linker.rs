//! Trying many sets of assumptions on a few views, without compiling each set.
//!
//! Each version of a definition is compiled once, and a set only says which version each call goes to. A call's value
//! is remembered under the assumptions that it depends on, so all the sets that agree on those share it.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};

use super::{
    Least,
    compile::Compiler,
    runtime::{Code, Remembered, Runtime, Word},
    simplify::unfolded,
};
use crate::{
    Assumption, Assumptions, Error, Items, Magnitude, Theory, View,
    language::{Expr, Fold, Kind, Op},
};

const REMEMBERED: usize = 1 << 15;

/// Makes the choices of a [`Program`](super::Program), but does not count steps or refuse a hidden fact.
pub(crate) struct Linker<'a> {
    theory: &'a Theory,
    /// For each definition, those whose values can depend on it.
    dependants: Vec<Vec<usize>>,
    /// For each definition, those whose code holds it: itself and, for a primitive, its callers.
    holders: Vec<Vec<usize>>,
    /// The place in `versions` of each definition, under the assumptions that its code holds, wide or not.
    compiled: HashMap<(usize, u64, bool), usize>,
    versions: Vec<Version>,
    slots: Vec<u64>,
    root: Vec<Link>,
    links: Vec<Link>,
    memory: Memory,
}

/// How one definition is called under the current set.
#[derive(Clone, Copy)]
struct Link {
    version: usize,
    /// A hash of the definition and the assumptions that its value depends on.
    depends_on: u64,
    /// A hash of the assumptions that its code holds.
    holds: u64,
    is_wide: bool,
}

struct Version {
    first_slot: usize,
    /// A byte of ones for each parameter that is used.
    used: u64,
    body: Body,
    size: u64,
    callees: Vec<usize>,
}

enum Body {
    /// A word, or the bits of a float.
    Constant(u64),
    Narrow(Code<u64>),
    Wide(Code<Magnitude>),
}

/// A newer value takes the place of an older one with the same low bits in its key.
struct Memory {
    narrow: Vec<(u64, u64)>,
    wide: Vec<(u64, Magnitude)>,
}

/// What linked code has beside its [`Runtime`].
pub(super) struct Linked<'a> {
    versions: &'a [Version],
    links: &'a [Link],
    memory: &'a mut Memory,
    view_hash: u64,
}

/// Hashes are combined by exclusive or, so things of different kinds must not hash alike.
fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<'a> Linker<'a> {
    pub fn new(theory: &'a Theory) -> Self {
        let count = theory.definitions.len();
        let calls = |caller: usize, callee: usize| {
            theory.definitions[caller].body.any(&|it| matches!(it, Expr::Apply(Op::Call(at), _) if *at == callee))
        };
        let callers: Vec<Vec<usize>> = (0..count).map(|at| (0..count).filter(|it| calls(*it, at)).collect()).collect();
        let dependants = |at: usize| {
            let (mut found, mut next) = (vec![at], 0);
            while let Some(&callee) = found.get(next) {
                found.extend(callers[callee].iter().filter(|it| !found.contains(it)).collect::<Vec<_>>());
                next += 1;
            }
            found
        };
        let holders = |at: usize| [&[at][..], if theory.is_primitive(at) { &callers[at][..] } else { &[] }].concat();
        let mut linker = Self {
            theory,
            dependants: (0..count).map(dependants).collect(),
            holders: (0..count).map(holders).collect(),
            compiled: HashMap::default(),
            versions: Vec::new(),
            slots: Vec::new(),
            root: Vec::new(),
            links: (0..count)
                .map(|at| Link { version: 0, depends_on: hash(("definition", at)), holds: 0, is_wide: false })
                .collect(),
            memory: Memory { narrow: vec![(0, 0); REMEMBERED], wide: vec![Default::default(); REMEMBERED / 4] },
        };
        let root = theory.assuming(&Assumptions::default()).expect("the root was checked");
        let is_wide = |at: &usize| root.definitions[*at].body.any(&|it| matches!(it, Expr::Number(n) if !n.is_real()));
        (0..count)
            .filter(is_wide)
            .flat_map(|at| &linker.dependants[at])
            .for_each(|at| linker.links[*at].is_wide = true);
        for at in 0..count {
            linker.links[at].version = linker.compile(&root, at);
        }
        linker.root = linker.links.clone();
        linker
    }

    /// Makes `assumptions` the current set.
    pub fn link(&mut self, assumptions: &Assumptions) -> Result<(), Error> {
        self.links.copy_from_slice(&self.root);
        for assumption in assumptions.iter() {
            let Some(target) = self.theory.find(&assumption.target) else { return self.theory.check(assumption) };
            let (hash, is_wide) = (hash(assumption), assumption.is_infinitesimal());
            for &at in &self.dependants[target] {
                self.links[at].depends_on ^= hash;
                self.links[at].is_wide |= is_wide;
            }
            self.holders[target].iter().for_each(|&at| self.links[at].holds ^= hash);
        }
        for at in 0..self.links.len() {
            let Link { holds, is_wide, .. } = self.links[at];
            if (holds, is_wide) == (0, self.root[at].is_wide) {
                continue;
            }
            self.links[at].version = match self.compiled.get(&(at, holds, is_wide)) {
                Some(known) => *known,
                None => {
                    let is_held = |it: &&Assumption| {
                        self.theory.find(&it.target).is_some_and(|it| self.holders[it].contains(&at))
                    };
                    let held = assumptions.iter().filter(is_held).cloned().collect::<Vec<_>>();
                    self.compile(&self.theory.assuming(&held.into())?, at)
                }
            };
        }
        Ok(())
    }

    fn compile(&mut self, assumed: &Theory, at: usize) -> usize {
        let (definition, Link { holds, is_wide, .. }) = (&assumed.definitions[at], self.links[at]);
        // The compiler works on whole sets at once only where it can see the primitives.
        let mut term = definition.body.clone();
        term.transform(&mut |part| match part {
            Expr::Apply(Op::Call(callee), arguments) if assumed.is_primitive(*callee) => {
                *part = unfolded(&assumed.definitions[*callee], arguments);
            }
            // A set that needs no hidden fact keeps a draw only where its value cannot matter.
            Expr::Fold(Fold::Draw, ..) => *part = Expr::number(0.0),
            _ => (),
        });
        // A large term that all options share would drown their differences in rounding.
        if at == assumed.cost {
            term.keep_terms_of(&definition.parameters[0].0);
        }
        let first_slot = self.slots.len();
        let scope: Vec<_> = definition.parameters.iter().map(|(name, _)| name.clone()).zip(first_slot..).collect();
        let used = scope.iter().rev().fold(0, |used, (name, _)| (used << 8) | (0xff * u64::from(term.mentions(name))));
        let mut compiler = Compiler::linking(assumed, first_slot + scope.len(), is_wide);
        let body = match (definition.kind, &term) {
            (Kind::Number, Expr::Number(number)) if number.is_real() => Body::Constant(number.real().to_bits()),
            (Kind::Number, _) if is_wide => Body::Wide(compiler.number(&term, &scope)),
            (Kind::Number, _) => {
                let real = compiler.number::<f64>(&term, &scope);
                Body::Narrow(Box::new(move |m| real(m).to_bits()))
            }
            _ => match compiler.word(&term, &scope) {
                Word::Constant(word) => Body::Constant(word),
                word => Body::Narrow(word.into_code()),
            },
        };
        self.slots.resize(compiler.slots, 0);
        let mut callees = Vec::new();
        term.walk(&mut |part| {
            callees.extend(if let Expr::Apply(Op::Call(callee), _) = part { Some(*callee) } else { None })
        });
        self.versions.push(Version { first_slot, used, body, size: term.size(), callees });
        self.compiled.insert((at, holds, is_wide), self.versions.len() - 1);
        self.versions.len() - 1
    }

    /// How many terms the definitions have that the current set still calls.
    pub fn size(&self) -> u64 {
        let (mut is_counted, mut waiting, mut size) = (vec![false; self.links.len()], vec![self.theory.cost], 0);
        while let Some(at) = waiting.pop() {
            if !std::mem::replace(&mut is_counted[at], true) {
                let version = &self.versions[self.links[at].version];
                waiting.extend(&version.callees);
                size += version.size;
            }
        }
        size
    }

    /// The options of least cost under the current set. The same `id` must always go with the same view.
    pub fn choose(&mut self, id: usize, view: &View) -> Items {
        let mut least = Least::default();
        self.with_costs(id, view, |cost| view.options().iter().for_each(|option| least.offer(option, cost(option))));
        least.choice
    }

    /// Hands `work` the cost of any option, so that it can stop as soon as it knows enough.
    pub fn with_costs<T>(
        &mut self,
        id: usize,
        view: &View,
        work: impl FnOnce(&mut dyn FnMut(usize) -> Magnitude) -> T,
    ) -> T {
        let linked = Linked {
            versions: &self.versions,
            links: &self.links,
            memory: &mut self.memory,
            view_hash: hash(("view", id)),
        };
        let mut runtime = Runtime::new(view, 0);
        (runtime.slots, runtime.linked) = (std::mem::take(&mut self.slots).into(), Some(linked));
        let result = work(&mut |option| call(&mut runtime, self.theory.cost, [option as u64]));
        self.slots = runtime.slots.into_vec();
        result
    }
}

/// Calls the current version of a definition.
#[inline]
pub(super) fn call<T: Remembered, const N: usize>(m: &mut Runtime, callee: usize, arguments: [u64; N]) -> T {
    fn memory<'a>(m: &'a mut Runtime) -> &'a mut Memory {
        m.linked.as_mut().expect("a linker runs this code").memory
    }
    let Linked { versions, links, view_hash, .. } = *m.linked.as_ref().expect("a linker runs this code");
    let version = &versions[links[callee].version];
    let packed = arguments.iter().rev().fold(0, |packed, argument| (packed << 8) | argument) & version.used;
    let key = (links[callee].depends_on ^ view_hash).wrapping_add(packed);
    let place = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
    match &version.body {
        Body::Constant(word) => T::from_word(*word),
        Body::Narrow(body) => {
            let mut entry = memory(m).narrow[place % REMEMBERED];
            if entry.0 != key {
                m.slots[version.first_slot..][..N].copy_from_slice(&arguments);
                entry = (key, body(m));
                memory(m).narrow[place % REMEMBERED] = entry;
            }
            T::from_word(entry.1)
        }
        Body::Wide(body) => {
            let mut entry = memory(m).wide[place % (REMEMBERED / 4)];
            if entry.0 != key {
                m.slots[version.first_slot..][..N].copy_from_slice(&arguments);
                entry = (key, body(m));
                memory(m).wide[place % (REMEMBERED / 4)] = entry;
            }
            T::from_wide(entry.1)
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, seq::IndexedRandom};

    use super::*;
    use crate::{
        Domain, Grain, Program,
        hearts::{Hearts, Variant},
        jobshop::JobShop,
        situations,
    };

    fn agrees_with_programs(domain: &impl Domain) {
        let (theory, mut rng) = (domain.theory(), rand_pcg::Pcg64::seed_from_u64(2));
        let (mut linker, views) = (Linker::new(theory), situations(domain, 40, 0));
        for (round, grain) in (0..400).zip([Grain::Coarse, Grain::Fine].into_iter().cycle()) {
            let set =
                Assumptions::from(theory.candidates(grain).sample(&mut rng, round % 7).cloned().collect::<Vec<_>>());
            let program = Program::new(theory, &set).unwrap();
            linker.link(&set).unwrap();
            for (id, view) in views.iter().enumerate().skip(round % 8).step_by(8) {
                assert_eq!(linker.choose(id, view), program.decide(view).choice, "{set}");
            }
        }
    }

    #[test]
    fn linking_changes_no_choice() {
        agrees_with_programs(&Hearts::default());
        agrees_with_programs(&Hearts::new(Variant::STANDARD));
        agrees_with_programs(&JobShop::default());
    }
}
