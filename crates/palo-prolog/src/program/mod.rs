//! A Prolog program: its clauses, its predicates, and the text that they came from.

mod declarations;
mod joining;
mod load;
mod loaded_files;
mod rewrite;

use foldhash::HashMap;
use palo_files::{Encoding, Fingerprint};
use palo_logic::{Clause, Functor, Operators, Prover, Span, Symbol, Symbols, Term};
pub(crate) use rewrite::Edits;
use serde::Serialize;

use crate::Reason;

/// The most bytes that one file of a program may have.
pub const LARGEST_FILE: u64 = 256 << 20;

/// A program that has been read and compiled.
#[derive(Debug)]
pub struct Program {
    pub(crate) text: Text,
    pub(crate) prover: Prover,
    pub(crate) operators: Operators,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) predicates: Predicates,
    /// What runs while the program loads, and rules in notations that are not Prolog's plain one.
    pub(crate) directives: Vec<(Clause, Spot)>,
    /// Of the sentences alone, so that a comment between them may change.
    pub(crate) fingerprint: Fingerprint,
}

/// The files, and where each clause stands in them.
#[derive(Debug, Default)]
pub(crate) struct Text {
    files: Vec<File>,
    pub layouts: Vec<Layout>,
    encoding: Encoding,
    /// The directives that load a file which was not given, each with its name for it.
    unread: Vec<(Spot, String)>,
}

#[derive(Debug)]
struct File {
    name: String,
    text: String,
    comments: Vec<Span>,
    line_starts: std::sync::OnceLock<Vec<usize>>,
}

/// Some text in one of the files.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    file: u32,
    span: Span,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub spot: Spot,
    /// Each goal, and whether it would need brackets in another place.
    goals: Box<[(Span, bool)]>,
    /// Whether the sentence just before it is a clause of the same predicate.
    pub continues: bool,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The file, as the user named it.
    pub file: String,
    /// The line, from 1.
    pub line: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Predicates {
    pub all: Vec<Predicate>,
    numbers: HashMap<Functor, usize>,
}

#[derive(Debug)]
pub(crate) struct Predicate {
    pub functor: Functor,
    pub clauses: Vec<usize>,
    pub has_rules: bool,
    /// Why its clauses are not all that there is to it, and where that is said.
    pub declared: Option<(Reason, Spot)>,
}

impl Program {
    /// The compiled program.
    pub fn prover(&self) -> &Prover {
        &self.prover
    }

    /// The operators in force at its end, with which its queries are read.
    pub fn operators(&self) -> &Operators {
        &self.operators
    }

    /// The encoding of its files, in which a rewriting of it is to be stored.
    pub fn encoding(&self) -> Encoding {
        self.text.encoding
    }

    /// The files that it loads, and that were not given: where each is loaded, and by what name.
    pub fn unread_files(&self) -> impl Iterator<Item = (Place, &str)> {
        self.text.unread.iter().map(|(spot, name)| (self.text.place(*spot), name.as_str()))
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        self.prover.symbols()
    }

    /// A symbol's name. One that only a query has met has none here.
    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        if symbol.index() < self.symbols().count() { self.symbols().name(symbol) } else { "" }
    }

    /// The name and arguments of an atom or a compound.
    pub(crate) fn parts<'t>(&self, term: &'t Term) -> Option<(&str, &'t [Term])> {
        term.functor().map(|functor| (self.name(functor.name), term.args()))
    }

    /// As in `parent/2`.
    pub(crate) fn indicator(&self, predicate: usize) -> String {
        self.predicates.all[predicate].functor.show(self.symbols())
    }
}

impl Predicates {
    pub fn find(&self, functor: Functor) -> Option<usize> {
        self.numbers.get(&functor).copied()
    }

    fn entry(&mut self, functor: Functor) -> &mut Predicate {
        let number = *self.numbers.entry(functor).or_insert(self.all.len());
        if number == self.all.len() {
            self.all.push(Predicate { functor, clauses: Vec::new(), has_rules: false, declared: None });
        }
        &mut self.all[number]
    }
}

impl Text {
    pub fn goal(&self, clause: usize, goal: usize) -> Spot {
        Spot { span: self.layouts[clause].goals[goal].0, ..self.layouts[clause].spot }
    }

    pub fn place(&self, spot: Spot) -> Place {
        let File { name, text, line_starts, .. } = &self.files[spot.file as usize];
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let starts = line_starts.get_or_init(|| ends.map(|(at, _)| at + 1).collect());
        Place {
            file: name.clone(),
            line: starts.partition_point(|&start| start <= spot.span.start as usize) as u64 + 1,
        }
    }

    /// The text on one line, and cut short if it is long.
    pub fn excerpt(&self, spot: Spot) -> String {
        const LONGEST: usize = 60;
        let words = spot.span.of(&self.files[spot.file as usize].text).split_whitespace();
        let mut letters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
        let excerpt: String = letters.by_ref().take(LONGEST).collect();
        excerpt + if letters.next().is_some() { "…" } else { "" }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
