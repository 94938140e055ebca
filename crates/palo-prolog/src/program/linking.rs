//! Giving the predicates of all modules one set of names, and each goal the name of the predicate that it calls.
//!
//! A predicate keeps its name unless that means something else somewhere. Then it becomes `module:name`, and the plain
//! name, which a term that is called later may still have, is unknown to the prover.

use foldhash::{HashMap, HashSet};
use palo_logic::{Functor, Symbols, Term};

use super::{
    Predicates, Program,
    load::Loader,
    modules::{Modules, USER},
};
use crate::safety::goal_arguments;

struct Linker<'a> {
    modules: &'a Modules,
    predicates: &'a Predicates,
    symbols: &'a Symbols,
    /// Whether goals are changed, or only looked at.
    renames: bool,
    /// Where a name is looked up last.
    fallback: usize,
    found: HashMap<(usize, Functor), Meaning>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Predicate(usize),
    /// One of `user`, unless a library has the name too.
    Doubtful,
    Outside,
}

impl Loader {
    /// Links every goal, and gives the names that have several meanings.
    pub(super) fn link(&mut self) -> Vec<Functor> {
        let (mut defined, functors) = (HashSet::default(), self.predicates.all.iter().map(|it| it.functor));
        let mut contested: HashSet<_> = functors.filter(|functor| !defined.insert(*functor)).collect();
        let found = self.each_goal(false);
        let is_other = |functor: Functor, meaning| match meaning {
            Meaning::Predicate(number) => self.predicates.all[number].functor != functor,
            Meaning::Doubtful => false,
            Meaning::Outside => true,
        };
        let calls = found.into_iter().map(|((_, functor), meaning)| (functor, meaning));
        contested
            .extend(calls.filter(|&(functor, it)| defined.contains(&functor) && is_other(functor, it)).map(|it| it.0));
        for predicate in self.predicates.all.iter_mut().filter(|it| contested.contains(&it.functor)) {
            let [module, name] =
                [self.modules.all[predicate.module].name, predicate.name].map(|it| self.symbols.name(it));
            predicate.functor.name = self.symbols.intern(&format!("{module}:{name}"));
            predicate.clauses.iter().for_each(|&clause| rename(&mut self.clauses[clause].head, predicate.functor));
        }
        self.each_goal(true);
        contested.into_iter().collect()
    }

    fn each_goal(&mut self, renames: bool) -> HashMap<(usize, Functor), Meaning> {
        let Self { modules, predicates, symbols, clauses, directives, text, .. } = self;
        let mut linker = Linker { modules, predicates, symbols, renames, fallback: USER, found: HashMap::default() };
        let rules = clauses.iter_mut().zip(&text.layouts).map(|(clause, layout)| (clause, layout.module as usize));
        for (clause, module) in rules.chain(directives.iter_mut().map(|it| (&mut it.clause, it.module))) {
            clause.body.iter_mut().for_each(|goal| linker.goal(goal, module));
        }
        linker.found
    }
}

impl Program {
    /// A query with the names that its predicates have here. It may also call what the first file's module hides.
    pub fn linked(&self, mut query: Term, symbols: &Symbols) -> Term {
        let (modules, predicates, fallback) = (&self.modules, &self.predicates, self.first_module);
        if modules.all.len() > 1 {
            Linker { modules, predicates, symbols, renames: true, fallback, found: HashMap::default() }
                .goal(&mut query, USER);
        }
        query
    }
}

impl Linker<'_> {
    fn goal(&mut self, goal: &mut Term, module: usize) {
        let Some(functor) = goal.functor() else { return };
        let name = self.symbols.name(functor.name);
        if let (":", [Term::Atom(qualifier), inner]) = (name, goal.args()) {
            let module = self.modules.get(*qualifier).zip(inner.functor());
            if let Some((module, _)) =
                module.filter(|&(module, inner)| matches!(self.meaning(module, inner), Meaning::Predicate(_)))
            {
                let mut inner = inner.clone();
                self.goal(&mut inner, module);
                self.renames.then(|| *goal = inner);
            }
            return;
        }
        match self.meaning(module, functor) {
            Meaning::Predicate(number) if self.renames => rename(goal, self.predicates.all[number].functor),
            Meaning::Doubtful if self.renames => {
                let colon = self.symbols.get(":").expect("it is an operator");
                *goal = Term::new(colon, [Term::Atom(self.modules.all[module].name), goal.clone()]);
            }
            Meaning::Outside => {
                let Term::Compound(_, args) = goal else { return };
                goal_arguments(name, args.len()).iter().for_each(|&place| self.goal(&mut args[place], module));
            }
            _ => {}
        }
    }

    fn meaning(&mut self, module: usize, functor: Functor) -> Meaning {
        let find = |module| self.modules.find(self.predicates, module, functor);
        let is_sure = module == USER || !self.modules.all[module].uses_library;
        let inherited =
            || find(self.fallback).map(|it| if is_sure { Meaning::Predicate(it) } else { Meaning::Doubtful });
        let meaning = || find(module).map(Meaning::Predicate).or_else(inherited).unwrap_or(Meaning::Outside);
        *self.found.entry((module, functor)).or_insert_with(meaning)
    }
}

fn rename(term: &mut Term, functor: Functor) {
    if let Term::Atom(name) | Term::Compound(name, _) = term {
        *name = functor.name;
    }
}
