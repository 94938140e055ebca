//! A Prolog program: its clauses, its predicates, and the text that they came from.

mod changes;
mod declarations;
mod first_release;
mod imports;
mod joining;
mod libraries;
mod linking;
mod load;
mod loaded_files;
mod modules;
mod notations;
mod predicates;
mod rewrite;

pub(crate) use changes::{Changes, Mutability};
use palo_files::{Encoding, Fingerprint};
use palo_logic::{Clause, Functor, Operators, Prover, Reader, Span, Symbol, Symbols, Term};
pub(crate) use predicates::{Predicate, Predicates};
pub(crate) use rewrite::Edits;
use serde::Serialize;

use self::{
    first_release::FirstRelease,
    modules::{Modules, USER},
};

/// The most bytes that one file of a program may have.
pub const LARGEST_FILE: u64 = 256 << 20;

/// A program that has been read and compiled.
#[derive(Debug)]
pub struct Program {
    pub(crate) text: Text,
    pub(crate) prover: Prover,
    modules: Modules,
    /// That of the first file.
    first_module: usize,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) predicates: Predicates,
    pub(crate) directives: Vec<Directive>,
    pub(crate) changes: Changes,
    /// A directive after which the text may not mean what it seems to.
    pub(crate) upset: Option<Spot>,
    /// Of the sentences alone, so that a comment between them may change.
    pub(crate) fingerprint: Fingerprint,
    pub(crate) first: FirstRelease,
}

/// Goals that belong to no predicate: those of a directive, or a sentence that a library takes for its own.
#[derive(Debug)]
pub(crate) struct Directive {
    pub clause: Clause,
    pub spot: Spot,
    module: usize,
    runs_at_load: bool,
}

/// The files, and where each clause stands in them.
#[derive(Debug, Default)]
pub(crate) struct Text {
    /// Those that were named come first.
    files: Vec<File>,
    /// Those that no other loads, in order.
    roots: Vec<u32>,
    pub layouts: Vec<Layout>,
    encoding: Encoding,
    /// The directives that load a file which was not found, each with its name for it.
    unread: Vec<(Spot, String)>,
}

#[derive(Debug, Default)]
struct File {
    name: String,
    text: String,
    comments: Vec<Span>,
    line_starts: std::sync::OnceLock<Vec<usize>>,
    encoding: Encoding,
    is_named: bool,
    is_read: bool,
    /// Whether it is loaded by its absolute path, so that a copy of the program would load no copy of it.
    is_fixed: bool,
    module: Option<usize>,
    loads: Vec<Load>,
    /// What it has that keeps it from being joined to other files.
    obstacle: Option<(Span, &'static str)>,
    /// The fingerprints of its sentences, until the program's is made.
    sentences: Vec<Fingerprint>,
}

/// A directive that loads files.
#[derive(Debug)]
struct Load {
    span: Span,
    /// Each with whether it is read here, and not earlier.
    files: Vec<(u32, bool)>,
    /// Whether the directive does nothing else.
    is_alone: bool,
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
    /// Each goal, and whether it would need brackets in another place. There are none unless it is a plain clause.
    goals: Box<[(Span, bool)]>,
    /// Where its goals run.
    module: u32,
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

impl Program {
    /// The compiled program.
    pub fn prover(&self) -> &Prover {
        &self.prover
    }

    /// The operators in force at its end, with which its queries are read.
    pub fn operators(&self) -> &Operators {
        &self.modules.all[self.first_module].operators
    }

    /// A reader of its queries, which follows its flags. [`linked`](Self::linked) makes a goal of what that reads.
    pub fn query_reader<'t>(&self, text: &'t str) -> Reader<'t> {
        let mut reader = Reader::new(text).with_optional_stop();
        reader.set_quotes(self.modules.all[USER].quotes);
        reader
    }

    /// The encoding of its files, in which a rewriting of it is to be stored.
    pub fn encoding(&self) -> Encoding {
        self.text.encoding
    }

    /// The files that it loads, and that were not found: where each is loaded, and by what name.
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

    /// As in `parent/2`, with its module if the name has several meanings.
    pub(crate) fn indicator(&self, predicate: usize) -> String {
        let Predicate { functor, name, module, .. } = self.predicates.all[predicate];
        let plain = Functor { name, ..functor }.show(self.symbols());
        if functor.name == name { plain } else { format!("{}:{plain}", self.name(self.modules.all[module].name)) }
    }
}

impl Directive {
    fn new(body: Vec<Term>, spot: Spot, module: usize, runs_at_load: bool) -> Self {
        let mut variables = 0;
        body.iter().for_each(|goal| goal.each_var(&mut |var| variables = variables.max(var.index() + 1)));
        Self { clause: Clause { head: Term::Atom(Symbol::NIL), body, variables }, spot, module, runs_at_load }
    }
}

impl File {
    fn new(name: String, text: String, encoding: Encoding) -> Self {
        Self { name, text, encoding, ..Self::default() }
    }
}

impl Text {
    pub fn goal(&self, clause: usize, goal: usize) -> Spot {
        let Layout { spot, goals, .. } = &self.layouts[clause];
        Spot { span: goals.get(goal).map_or(spot.span, |(span, _)| *span), ..*spot }
    }

    /// Whether a clause is in a file that is written back.
    pub fn may_change(&self, clause: usize) -> bool {
        !self.files[self.layouts[clause].spot.file as usize].is_fixed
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
