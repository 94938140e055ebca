//! A theory: its facts, constraints and defaults as indexed clauses, and the text that they came from.

mod assert;
mod clausify;
mod index;
mod inert;
mod places;
mod profile;
mod ranking;
mod read;
mod rewrite;
mod sorts;
mod transitive;

use std::{ops, sync::OnceLock};

use index::{AtomIndex, Candidates};
use palo_core::order::Orderings;
use palo_files::{Encoding, Fingerprint};
use palo_logic::Span;
use profile::Profiles;
pub use ranking::{InvalidOrder, Ranking};
pub(crate) use sorts::{QUERY, Range, Sorts};

use crate::{
    MOST_STEPS, STEPS_PER_STATEMENT,
    syntax::{
        Query, Vocabulary,
        atom::{self, Atom},
    },
    tuples::Tuples,
};

/// Facts that do not contradict each other, constraints, and defaults with any priorities that `prefer` fixes.
#[derive(Clone, Debug)]
pub struct Theory {
    file: String,
    text: String,
    encoding: Encoding,
    comments: Vec<Span>,
    pub(crate) vocabulary: Vocabulary,
    predicates: Vec<Predicate>,
    /// Stands for each predicate that only a query names.
    unmentioned: Predicate,
    /// The atoms that the facts state or deny outright. All else is in `clauses`.
    pub(crate) facts: Tuples,
    /// By fact: its value, and where its statement starts.
    pub(crate) stated: Vec<(bool, u32)>,
    /// The starts of two statements, of which one states an atom and the other denies it.
    opposites: Option<[u32; 2]>,
    pub(crate) profiles: Profiles,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) literals: Vec<Literal>,
    /// Whether it compares, calculates or has function symbols.
    pub(crate) has_builtins: bool,
    /// How deeply function symbols may nest in the terms that grounding makes.
    pub(crate) depth: u32,
    sorts: OnceLock<Sorts>,
    defaults: Vec<String>,
    /// Each `default` statement, with its default.
    declarations: Vec<(Span, usize)>,
    /// The first default whose name is a predicate of its own formula: where it starts, and its number.
    namesake: Option<(u32, usize)>,
    orderings: Orderings,
    /// The `explain` and `predict` statements.
    questions: Vec<Span>,
    statements: u64,
    /// Of all the statements but those about particular individuals, in any order.
    pub(crate) rules_fingerprint: Fingerprint,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Predicate {
    /// Whether a fact, a constraint or a default has it.
    is_mentioned: bool,
    /// The default that it names.
    pub default: Option<u32>,
    /// If it is transitive, the predicate of its single links.
    pub link: Option<u32>,
    /// Its facts that are true.
    pub stated: AtomIndex,
    pub has_denials: bool,
    /// Its positive literals.
    pub heads: AtomIndex,
    /// Its negative literals, but for those of inert clauses.
    pub bodies: AtomIndex,
    /// Whether making it true of everything can contradict nothing.
    pub is_inert: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    literals: ops::Range<u32>,
    /// How many of them, at the front, are built-in conditions.
    pub builtins: u32,
    /// A bit for each of its variables.
    pub variables: u64,
    /// Where its statement starts.
    pub start: u32,
    pub is_constraint: bool,
    /// Whether it has a positive literal of an inert predicate, and so takes part in no conflict.
    pub is_inert: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Literal {
    pub atom: Atom,
    /// A bit for each of its variables.
    pub variables: u64,
    pub is_positive: bool,
    pub clause: u32,
}

impl Literal {
    /// A literal that is not yet part of a clause.
    pub fn new(atom: Atom, is_positive: bool) -> Self {
        Self { variables: atom::variables_of(&atom), atom, is_positive, clause: 0 }
    }
}

impl Clause {
    /// Bindings with room for each of its variables.
    #[inline]
    pub fn unbound(&self) -> atom::Bindings {
        atom::unbound((u64::BITS - self.variables.leading_zeros()) as usize)
    }
}

impl Theory {
    /// The file that it was read from.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The encoding of that file, in which a [rewriting](Self::rewritten) of it is to be stored.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The names of the defaults, in the file's order.
    pub fn defaults(&self) -> &[String] {
        &self.defaults
    }

    /// The orders of the defaults that `prefer` allows.
    pub fn orderings(&self) -> &Orderings {
        &self.orderings
    }

    /// The file's own `explain` and `predict` statements, each with its line.
    pub fn questions(&self) -> impl Iterator<Item = (u64, &str)> {
        self.lines(self.questions.iter().map(|span| span.start))
            .zip(self.questions.iter().map(|span| span.of(&self.text)))
    }

    #[inline]
    pub(crate) fn predicate(&self, number: u32) -> &Predicate {
        self.predicates.get(number as usize).unwrap_or(&self.unmentioned)
    }

    /// The predicates of a query that the theory never mentions.
    pub(crate) fn unmentioned_in(&self, query: &Query) -> Vec<String> {
        let (vocabulary, mut names) = (&self.vocabulary, Vec::new());
        query.each_atom(&mut |atom| {
            let is_new = !self.predicate(atom[0]).is_mentioned && vocabulary.builtin(atom[0]).is_none();
            names.extend(is_new.then(|| vocabulary.functor(atom[0]).show(vocabulary.symbols())));
        });
        names
    }

    pub(crate) fn sorts(&self) -> &Sorts {
        self.sorts.get_or_init(|| Sorts::of(self))
    }

    #[inline]
    pub(crate) fn literals_of(&self, clause: &Clause) -> &[Literal] {
        &self.literals[clause.literals.start as usize..clause.literals.end as usize]
    }

    /// Those that are not built in.
    #[inline]
    pub(crate) fn ordinary_literals_of(&self, clause: &Clause) -> &[Literal] {
        &self.literals_of(clause)[clause.builtins as usize..]
    }

    /// The value that a fact gives a ground atom outright.
    #[inline]
    pub(crate) fn value(&self, atom: &[u32]) -> Option<bool> {
        let predicate = self.predicate(atom[0]);
        if predicate.stated.is_empty() && !predicate.has_denials {
            return None;
        }
        self.profiles.value(atom).unwrap_or_else(|| self.facts.find(atom).map(|fact| self.stated[fact as usize].0))
    }

    /// The true facts that may match a pattern.
    #[inline]
    pub(crate) fn facts_like(&self, pattern: &[u32]) -> Candidates<'_> {
        self.predicate(pattern[0]).stated.candidates(pattern, |fact| self.facts.row(fact))
    }

    /// The literals of one sign that may match a pattern.
    #[inline]
    pub(crate) fn literals_like(&self, pattern: &[u32], is_positive: bool) -> Candidates<'_> {
        let predicate = self.predicate(pattern[0]);
        let index = if is_positive { &predicate.heads } else { &predicate.bodies };
        index.candidates(pattern, |literal| &self.literals[literal as usize].atom)
    }

    /// How many steps one grounding may take.
    pub(crate) fn most_steps(&self) -> u64 {
        MOST_STEPS + STEPS_PER_STATEMENT * self.statements
    }
}
