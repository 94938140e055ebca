//! A prover for Datalog-style Prolog that counts its inferences, and runs a program in any order without recompiling.

mod arithmetic;
mod builtins;
mod cell;
mod compile;
mod database;
mod heap;
mod inspection;
mod machine;
mod names;
mod query;
mod scan;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use arithmetic::is_function;
pub use machine::Machine;
pub use query::{Answer, Ending, Listener, Query, Run};

use self::{
    arithmetic::Functions,
    cell::Template,
    compile::{Code, Compiler, Numbered, Predicate, RETURN, Rule},
    database::Changing,
};
use crate::{Functor, Operators, Reader, Symbol, Symbols, Term, Var};

/// A predicate's clauses can change places if one has a body and there are at most this many.
pub const MOST_ARRANGED_CLAUSES: usize = 64;

/// A fact or a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// What it proves. A clause is ignored unless this is an atom or a compound.
    pub head: Term,
    /// The goals, which a fact lacks.
    pub body: Vec<Term>,
    /// How many variables it has.
    pub variables: usize,
}

impl Clause {
    /// The clause that a term stands for: `head :- goal, goal`, or else a fact.
    pub fn new(term: Term, symbols: &Symbols) -> Self {
        let (mut variables, mut body) = (0, Vec::new());
        term.each_var(&mut |var| variables = variables.max(var.index() + 1));
        let (head, mut rest) = match term {
            Term::Compound(name, args) if args.len() == 2 && symbols.name(name) == ":-" => halves(args),
            head => return Self { head, body, variables },
        };
        while let Term::Compound(Symbol::COMMA, args) = &mut rest
            && args.len() == 2
        {
            let goal;
            (goal, rest) = halves(std::mem::take(args));
            body.push(goal);
        }
        body.push(rest);
        Self { head, body, variables }
    }
}

fn halves(args: Box<[Term]>) -> (Term, Term) {
    Box::<[Term; 2]>::try_from(args).map(|args| (*args).into()).expect("there are two")
}

/// A compiled program. Facts are indexed on whichever arguments their calls bind.
#[derive(Debug)]
pub struct Prover {
    code: Code,
    functions: Functions,
    symbols: Symbols,
}

/// An order for a program's clauses, and for the goals of each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrangement {
    successors: Vec<u32>,
    rules: Vec<u32>,
}

impl Prover {
    /// Compiles `clauses`, which are known afterwards by their numbers. A call to one of `declared` fails if it has none.
    pub fn new(clauses: &[Clause], declared: &[Functor], symbols: &mut Symbols) -> Self {
        let (library, functions) = (library(symbols), Functions::new(symbols));
        let mut predicates = by_predicate(library.iter().map(|clause| (None, clause)));
        predicates.extend(declared.iter().map(|functor| (*functor, Vec::new())));
        predicates.extend(by_predicate((0..).map(Some).zip(clauses)));
        let mut compiler = Compiler::new(symbols, &functions);
        predicates.iter().for_each(|(functor, clauses)| compiler.define(*functor, clauses));
        Self { code: compiler.code, functions, symbols: symbols.clone() }
    }

    /// Makes a predicate unknown, for one that Prolog would not run as its clauses say.
    pub fn forget(&mut self, functor: Functor) {
        if let Some(&number) = self.code.by_functor.get(&functor) {
            self.code.predicates[number as usize] = Predicate::Unknown(functor);
        }
    }

    /// Lets a query assert and retract facts of a predicate, which has these `facts` and no rule. Each query begins afresh.
    pub fn let_change<'c>(&mut self, functor: Functor, facts: impl IntoIterator<Item = &'c Clause>) {
        let Code { by_functor, predicates, .. } = &mut self.code;
        let reader = self.symbols.get("$stored").and_then(|name| by_functor.get(&Functor { name, arity: 1 }));
        let (Some(&number), Some(&reader)) = (by_functor.get(&functor), reader) else { return };
        let facts = facts.into_iter().map(|fact| (Template::of([&fact.head]), fact.variables)).collect();
        let changing = Changing { functor, facts, unchanged: predicates.len() as u32, reader };
        let unchanged = std::mem::replace(&mut predicates[number as usize], Predicate::Changing(changing));
        predicates.push(unchanged);
    }

    /// Memory in which to run queries.
    pub fn machine(&self) -> Machine<'_> {
        Machine::new(self)
    }

    /// The order in which the program was written.
    pub fn as_written(&self) -> &Arrangement {
        &self.code.as_written
    }

    /// The names that were known when it was made.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// Makes a clause run its goals in `order`, which has the number of each once.
    ///
    /// # Panics
    /// If the clause has no body, or no such goal.
    pub fn order_goals(&self, arrangement: &mut Arrangement, clause: usize, order: impl IntoIterator<Item = usize>) {
        arrangement.link(&self.code.rules[self.code.by_clause[&clause] as usize], order);
    }

    /// Puts `clause` where the clause `place` was written. Both must be of one predicate; see [`MOST_ARRANGED_CLAUSES`].
    ///
    /// # Panics
    /// It may, if their predicate has only facts.
    pub fn place_clause(&self, arrangement: &mut Arrangement, clause: usize, place: usize) {
        arrangement.rules[self.code.by_clause[&place] as usize] = self.code.by_clause[&clause];
    }
}

impl Arrangement {
    fn link(&mut self, rule: &Rule, order: impl IntoIterator<Item = usize>) {
        let last = order.into_iter().fold(rule.entry, |before, goal| {
            self.successors[before as usize] = rule.goals[goal].0;
            rule.goals[goal].1
        });
        self.successors[last as usize] = RETURN;
    }
}

fn by_predicate<'a>(clauses: impl Iterator<Item = Numbered<'a>>) -> BTreeMap<Functor, Vec<Numbered<'a>>> {
    let mut predicates = BTreeMap::<_, Vec<_>>::new();
    for numbered in clauses {
        if let Some(functor) = numbered.1.head.functor() {
            predicates.entry(functor).or_default().push(numbered);
        }
    }
    predicates
}

/// The clauses of `library.pl`, and for each built-in a clause through which `call/1` can reach it.
fn library(symbols: &mut Symbols) -> Vec<Clause> {
    let (operators, mut reader) = (Operators::prolog(symbols), Reader::new(include_str!("library.pl")));
    let mut clauses = Vec::new();
    while let Some(sentence) = reader.next_sentence(symbols, &operators).expect("the library is well formed") {
        clauses.push(Clause::new(sentence.term, symbols));
    }
    clauses.extend(builtins::BUILTINS.iter().map(|&(name, arity, _)| {
        let head = Term::new(symbols.intern(name), (0..arity).map(|var| Term::Var(Var(var))));
        Clause { body: vec![head.clone()], head, variables: arity as usize }
    }));
    clauses
}
