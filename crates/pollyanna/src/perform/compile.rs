//! Turning a simplified theory into closures: calls, items and sets here, and numbers next door.

use std::{any::Any, sync::Arc};

use super::{
    linker,
    runtime::{Code, Remembered, Word},
};
use crate::{
    Items, Theory,
    language::{Comparison, Expr, Fold, Kind, Name, Op, blurred, typical},
};

/// Each variable in reach, with its slot.
pub(super) type Scope<'a> = &'a [(Name, usize)];

pub(super) struct Compiler<'a> {
    pub theory: &'a Theory,
    pub slots: usize,
    /// How often each definition is called in the text.
    uses: Vec<usize>,
    /// Whether each definition's value can have an infinitesimal part.
    is_wide: Vec<bool>,
    functions: Vec<Option<Arc<dyn Any + Send + Sync>>>,
    /// Whether calls are left for a linker to direct.
    is_linking: bool,
}

struct Function<T> {
    first_slot: usize,
    steps: u64,
    body: Code<T>,
}

impl<'a> Compiler<'a> {
    /// In a residue, each definition comes after all that it calls.
    pub fn new(theory: &'a Theory) -> Self {
        let count = theory.definitions.len();
        let (uses, is_wide, functions) = (vec![0; count], vec![false; count], vec![None; count]);
        let mut compiler = Self { theory, slots: 0, uses, is_wide, functions, is_linking: false };
        let mut reachable = theory.reachable();
        reachable.sort_unstable();
        for at in reachable {
            let body = &theory.definitions[at].body;
            compiler.is_wide[at] = compiler.is_wide(body);
            body.walk(&mut |term| {
                if let Expr::Apply(Op::Call(callee), _) = term {
                    compiler.uses[*callee] += 1;
                }
            });
        }
        compiler
    }

    /// For one definition, whose callees may all be wide, or none.
    pub fn linking(theory: &'a Theory, slots: usize, is_wide: bool) -> Self {
        let is_wide = theory.definitions.iter().map(|it| is_wide && it.kind == Kind::Number).collect();
        Self { theory, slots, uses: Vec::new(), is_wide, functions: Vec::new(), is_linking: true }
    }

    pub fn is_wide(&self, term: &Expr) -> bool {
        term.any(&|part| match part {
            Expr::Number(number) => !number.is_real(),
            Expr::Apply(Op::Call(callee), _) => self.is_wide[*callee],
            _ => false,
        })
    }

    /// Whether a term is worked out with infinitesimals. A definition is compiled once, whatever its arguments need.
    pub fn is_worked_wide(&self, term: &Expr) -> bool {
        if let Expr::Apply(Op::Call(callee), _) = term { self.is_wide[*callee] } else { self.is_wide(term) }
    }

    /// Whether a term that is compared can be worked out as a whole number.
    pub fn is_word(&self, term: &Expr) -> bool {
        match term {
            Expr::Number(number) => term.is(number.real() as u32 as f64),
            Expr::Var(_) | Expr::Apply(Op::Typical(_), _) => true,
            Expr::Apply(Op::Fact(fact), _) => !self.theory.vocabulary.is_real(*fact),
            Expr::Apply(Op::Call(callee), _) => self.theory.definitions[*callee].kind != Kind::Number,
            _ => false,
        }
    }

    /// The scope within a binder, and the slot of its variable.
    pub fn bind(&mut self, var: &Name, scope: Scope) -> (Vec<(Name, usize)>, usize) {
        self.slots += 1;
        ([scope, &[(var.clone(), self.slots - 1)]].concat(), self.slots - 1)
    }

    pub fn word(&mut self, term: &Expr, scope: Scope) -> Word {
        match term {
            Expr::Number(_) | Expr::Set(_) => Word::Constant(term.as_word()),
            Expr::Var(var) => Word::Slot(slot_of(var, scope)),
            Expr::Apply(op, parts) => self.word_operation(*op, parts, scope),
            Expr::Fold(Fold::Filter, var, parts) => {
                let set = self.word(&parts[0], scope);
                if let Some(passing) = self.passing(var, &parts[1], scope) {
                    return Word::code(move |m| set.get(m) & passing.get(m));
                }
                let (inner, slot) = self.bind(var, scope);
                let (test, steps) = (self.condition(&parts[1], &inner), parts[1].size());
                Word::code(move |m| {
                    let set = Items(set.get(m));
                    let passes = |item| {
                        (m.slots[slot], m.steps) = (item as u64, m.steps + steps);
                        test(m)
                    };
                    set.filter(passes).0
                })
            }
            Expr::Fold(..) => unreachable!("its kind was checked"),
        }
    }

    fn word_operation(&mut self, op: Op, parts: &[Expr], scope: Scope) -> Word {
        match op {
            Op::Call(callee) => {
                let body = |compiler: &mut Self, term: &Expr, scope: Scope| compiler.word(term, scope).into_code();
                return Word::Code(self.call(callee, parts, scope, body));
            }
            Op::If => {
                let (test, a, b) =
                    (self.condition(&parts[0], scope), self.word(&parts[1], scope), self.word(&parts[2], scope));
                return Word::code(move |m| if test(m) { a.get(m) } else { b.get(m) });
            }
            _ => (),
        }
        let [a, b, c] = [0, 1, 2].map(|at| parts.get(at).map_or(Word::Constant(0), |part| self.word(part, scope)));
        let vocabulary = &self.theory.vocabulary;
        match op {
            Op::Fact(fact) => match (vocabulary.fixed(fact).map(<[u64]>::to_vec), vocabulary.place(fact)) {
                (Some(values), _) => Word::code(move |m| values.get(a.get(m) as usize).copied().unwrap_or(0)),
                (None, place) if parts.is_empty() => Word::code(move |m| m.view.read(place, [0; 3])),
                (None, place) => Word::code(move |m| m.view.read(place, [a.get(m), b.get(m), c.get(m)])),
            },
            Op::Singleton => Word::code(move |m| Items::only(a.get(m) as usize).0),
            Op::Union => Word::code(move |m| a.get(m) | b.get(m)),
            Op::Intersection => Word::code(move |m| a.get(m) & b.get(m)),
            Op::Difference => Word::code(move |m| a.get(m) & !b.get(m)),
            Op::Blur(by) => {
                // Each class, with what stands for each number of its members.
                let spreads = |class: Items| {
                    let standard = |members: usize| blurred(class.iter().take(members).collect(), &[class]).0;
                    (class.0, (0..=class.len()).map(standard).collect())
                };
                let classes: Vec<(u64, Vec<u64>)> = vocabulary.classes(by).into_iter().map(spreads).collect();
                Word::code(move |m| {
                    m.steps += classes.len() as u64;
                    let set = a.get(m);
                    classes.iter().fold(0, |all, (class, spreads)| all | spreads[(set & class).count_ones() as usize])
                })
            }
            Op::Typical(by) => {
                let classes = vocabulary.classes(by);
                let firsts: Vec<u64> = (0..64).map(|item| typical(item, &classes)).collect();
                Word::code(move |m| firsts[a.get(m) as usize % 64])
            }
            _ => unreachable!("its kind was checked"),
        }
    }

    /// All the items for which `test` holds, at once, if it compares `var` or a fixed fact of it with something else.
    pub fn passing(&mut self, var: &Name, test: &Expr, scope: Scope) -> Option<Word> {
        let Expr::Apply(Op::Compare(comparison), sides) = test else { return None };
        let (own, other, comparison): (_, _, Comparison) = match sides[0].mentions(var) {
            true => (&sides[0], &sides[1], *comparison),
            false => (&sides[1], &sides[0], comparison.flipped()),
        };
        let values: Vec<u64> = match own {
            _ if other.mentions(var) || !self.is_word(other) => return None,
            Expr::Var(name) if name == var => (0..64).collect(),
            Expr::Apply(Op::Fact(fact), of) if *of == [Expr::Var(var.clone())] => {
                self.theory.vocabulary.fixed(*fact)?.to_vec()
            }
            _ => return None,
        };
        let beyond = values.iter().max().filter(|most| **most < 256)? + 1;
        let passing = |bound: u64| Items::below(values.len()).filter(|it| comparison.holds(values[it].cmp(&bound))).0;
        let (masks, other): (Vec<u64>, _) = ((0..=beyond).map(passing).collect(), self.word(other, scope));
        Some(Word::code(move |m| masks[other.get(m).min(beyond) as usize]))
    }

    /// A call, which remembers its results unless it can never be made twice with the same arguments.
    pub fn call<T: Remembered>(
        &mut self,
        callee: usize,
        arguments: &[Expr],
        scope: Scope,
        compile: impl Fn(&mut Self, &Expr, Scope) -> Code<T>,
    ) -> Code<T> {
        if self.is_linking {
            return self.with_arguments(callee, None, arguments, scope);
        }
        let definition = &self.theory.definitions[callee];
        let names = definition.parameters.iter().map(|(name, _)| name.clone());
        let as_slot = |it: &Expr| if let Expr::Var(var) = it { Some(slot_of(var, scope)) } else { None };
        if let Some(slots) = arguments.iter().map(as_slot).collect::<Option<Vec<_>>>()
            && self.uses[callee] == 1
            && scope.iter().all(|(_, slot)| slots.contains(slot))
        {
            let (body, steps) =
                (compile(self, &definition.body, &names.zip(slots).collect::<Vec<_>>()), definition.body.size());
            return Box::new(move |m| {
                m.steps += steps;
                body(m)
            });
        }
        if self.functions[callee].is_none() {
            let first_slot = self.slots;
            self.slots += arguments.len();
            let body = compile(self, &definition.body, &names.zip(first_slot..).collect::<Vec<_>>());
            self.functions[callee] = Some(Arc::new(Function { first_slot, steps: definition.body.size(), body }));
        }
        let function = self.functions[callee].clone().and_then(|it| it.downcast().ok()).expect("it has one type");
        self.with_arguments(callee, Some(function), arguments, scope)
    }

    /// A call of `function`, or without one, of whichever version of `callee` is linked.
    fn with_arguments<T: Remembered>(
        &mut self,
        callee: usize,
        function: Option<Arc<Function<T>>>,
        arguments: &[Expr],
        scope: Scope,
    ) -> Code<T> {
        let arguments: Vec<Word> = arguments.iter().map(|argument| self.word(argument, scope)).collect();
        match arguments.len() {
            0 => remembering::<T, 0>(callee, function, arguments),
            1 => remembering::<T, 1>(callee, function, arguments),
            2 => remembering::<T, 2>(callee, function, arguments),
            3 => remembering::<T, 3>(callee, function, arguments),
            _ => remembering::<T, 4>(callee, function, arguments),
        }
    }
}

fn remembering<T: Remembered, const N: usize>(
    id: usize,
    function: Option<Arc<Function<T>>>,
    arguments: Vec<Word>,
) -> Code<T> {
    let Ok(arguments) = <[Word; N]>::try_from(arguments) else { unreachable!("they were counted") };
    let Some(function) = function else {
        return Box::new(move |m| {
            let values = std::array::from_fn(|at| arguments[at].get(m));
            linker::call::<T, N>(m, id, values)
        });
    };
    Box::new(move |m| {
        let (mut values, mut key) = ([0; N], (id as u64) << 32);
        for at in 0..N {
            values[at] = arguments[at].get(m);
            key |= values[at] << (8 * at);
        }
        T::recall(m, key).unwrap_or_else(|| {
            m.slots[function.first_slot..][..N].copy_from_slice(&values);
            m.steps += function.steps;
            let value = (function.body)(m);
            value.remember(m, key);
            value
        })
    })
}

pub(super) fn slot_of(var: &Name, scope: Scope) -> usize {
    scope.iter().rfind(|(name, _)| name == var).expect("every variable is bound").1
}
