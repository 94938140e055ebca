//! What is asked of the prover, and what comes back.

use std::ops::ControlFlow;

use super::{
    Prover,
    cell::{Cell, Tag, Template},
    heap::{Heap, MOST_CELLS},
    names::Names,
};
use crate::{Functor, Symbol, Symbols, Term};

/// A goal, ready to run.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) predicate: Option<u32>,
    /// The arguments, or the goal itself if the prover does not know its predicate.
    pub(super) terms: Template,
    pub(super) variables: usize,
    /// The names that the prover has not met, in order.
    strangers: Vec<(Symbol, Box<str>)>,
}

impl Query {
    /// `symbols` is the table that `prover` was made with, which may have grown since.
    pub fn new(goal: &Term, symbols: &Symbols, prover: &Prover) -> Self {
        let predicate = goal.functor().and_then(|functor| prover.code.by_functor.get(&functor).copied());
        let terms = Template::of(if predicate.is_some() { goal.args() } else { std::slice::from_ref(goal) });
        let (mut variables, mut strangers) = (0, Vec::new());
        for cell in &terms.0 {
            match (cell.tag, cell.functor().name) {
                (Tag::Ref, _) => variables = variables.max(cell.place() + 1),
                (Tag::Atom | Tag::Text | Tag::Header, name) if name.index() >= prover.symbols.count() => {
                    strangers.push((name, symbols.name(name).into()));
                }
                _ => {}
            }
        }
        strangers.sort_unstable();
        Self { predicate, terms, variables, strangers }
    }

    pub(super) fn symbol(&self, name: &str, prover: &Prover) -> Option<Symbol> {
        let stranger = || self.strangers.iter().find(|(_, known)| **known == *name).map(|(symbol, _)| *symbol);
        prover.symbols.get(name).or_else(stranger)
    }

    pub(super) fn name<'a>(&'a self, symbol: Symbol, prover: &'a Prover) -> &'a str {
        let place = self.strangers.binary_search_by_key(&symbol, |(stranger, _)| *stranger);
        place.map_or_else(|_| prover.symbols.name(symbol), |place| &self.strangers[place].1)
    }
}

/// What a search cost, and why it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Why it ended.
    pub ending: Ending,
    /// One for each call, and one for each further clause that matches it. Lesser steps count a sixty-fourth each.
    pub inferences: u64,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every answer was found.
    Exhausted,
    /// The listener wanted no more answers.
    Stopped,
    /// It reached the limit of inferences, or 512 MiB. Either way it counts as the limit.
    CutOff,
    /// Prolog would raise an error here, as for arithmetic on an unbound variable.
    Raised,
    /// It called a predicate that neither the program nor the prover defines.
    Unknown(Functor),
    /// It needs something else that the prover lacks, such as integers beyond 64 bits.
    Unsupported,
}

/// Follows a search. A closure from an [`Answer`] to whether to go on is one.
pub trait Listener {
    /// Takes an answer, and says whether to look for another.
    fn answer(&mut self, answer: Answer<'_>) -> ControlFlow<()>;

    /// Hears the number of a clause whose head has matched. Facts go unheard, unless they can change places with a rule.
    fn entered(&mut self, _clause: usize) {}
}

impl<F: FnMut(Answer<'_>) -> ControlFlow<()>> Listener for F {
    #[inline]
    fn answer(&mut self, answer: Answer<'_>) -> ControlFlow<()> {
        self(answer)
    }
}

/// One proof of a query.
#[derive(Clone, Copy, Debug)]
pub struct Answer<'m> {
    pub(super) heap: &'m Heap,
    pub(super) names: &'m Names,
    pub(super) variables: usize,
}

impl Answer<'_> {
    /// The value of each of the query's variables, unless one is cyclic, is deeper than [`DEEPEST`](crate::DEEPEST) or
    /// has a name that the proof made.
    pub fn values(self) -> Option<Vec<Term>> {
        self.renamed(&[])
    }

    /// The same, adding the names that the proof made to the table that the query was made with.
    pub fn values_in(self, symbols: &mut Symbols) -> Option<Vec<Term>> {
        self.renamed(&self.names.made().map(|name| symbols.intern(name)).collect::<Vec<_>>())
    }

    fn renamed(self, made: &[Symbol]) -> Option<Vec<Term>> {
        let rename = |symbol| Names::number(symbol).map_or(Some(symbol), |number| made.get(number).copied());
        let mut room = MOST_CELLS;
        (0..self.variables).map(|place| self.heap.term(Cell::pointer(Tag::Ref, place), 0, &mut room, &rename)).collect()
    }
}
