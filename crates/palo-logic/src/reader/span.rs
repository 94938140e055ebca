//! Places in a text, and errors that have one.

use std::{fmt, ops::Range};

use crate::Term;

/// Some bytes of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// Its bytes.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Its part of the text that it was read from.
    pub fn of(self, text: &str) -> &str {
        &text[self.range()]
    }

    /// The line and column, both from 1, at which it starts. This reads all the text before it.
    pub fn place(self, text: &str) -> (u64, u64) {
        palo_files::place(text, self.start as usize)
    }
}

/// What is wrong with a text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct SyntaxError {
    /// The line, from 1.
    pub line: u64,
    /// The character within the line, from 1.
    pub column: u64,
    /// What is wrong.
    pub cause: String,
}

impl SyntaxError {
    /// A fault at `span` of `text`, for callers that check more than the reader does.
    pub fn at(text: &str, span: Span, cause: impl fmt::Display) -> Self {
        let (line, column) = span.place(text);
        Self { line, column, cause: cause.to_string() }
    }

    /// The same fault, with its file.
    pub fn in_file(self, file: impl fmt::Display) -> palo_files::Error {
        palo_files::Error::new(file, self.cause).at(self.line).at_column(self.column)
    }
}

/// Where one subterm stands. Each follows those inside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub span: Span,
    /// How many nodes it has, itself included.
    pub size: u32,
    pub bracketed: bool,
}

/// A term or subterm with its place in the text.
#[derive(Clone, Copy, Debug)]
pub struct Spanned<'a> {
    pub(super) term: &'a Term,
    pub(super) nodes: &'a [Node],
}

impl<'a> Spanned<'a> {
    /// The term.
    pub fn term(self) -> &'a Term {
        self.term
    }

    /// Where it stands, with any round brackets that group it.
    pub fn span(self) -> Span {
        self.nodes[self.nodes.len() - 1].span
    }

    /// Whether round brackets group it.
    pub fn is_bracketed(self) -> bool {
        self.nodes[self.nodes.len() - 1].bracketed
    }

    /// The arguments of a compound, each with its place. A list has none here.
    pub fn args(self) -> Vec<Self> {
        let Term::Compound(_, args) = self.term else { return Vec::new() };
        let mut rest = &self.nodes[..self.nodes.len() - 1];
        let take_last = |term| {
            let (before, nodes) = rest.split_at(rest.len() - rest[rest.len() - 1].size as usize);
            rest = before;
            Self { term, nodes }
        };
        let mut args: Vec<_> = args.iter().rev().map(take_last).collect();
        args.reverse();
        args
    }
}
