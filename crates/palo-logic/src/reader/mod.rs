//! The reader: from text to terms, a sentence at a time.

mod lexer;
mod literals;
mod parser;
mod passages;
mod span;

pub use lexer::is_sign;
pub(crate) use lexer::{continues_name, starts_atom};
pub use passages::{LONGEST_QUERY, Passages};
pub use span::{Span, Spanned, SyntaxError};

use self::{
    lexer::Lexer,
    parser::{Parser, Scratch},
};
use crate::{Operators, Symbols, Term};

/// How deeply terms may nest. Each operator of a chain such as `a, b, c` is a level; a list's items are not.
pub const DEEPEST: usize = 1000;
/// The most bytes that a text may have.
pub const LONGEST_TEXT: u64 = 1 << 30;

/// The two faults that more text could mend.
const NEVER_CLOSED: &str = "this comment is never closed";
const TEXT_ENDS: &str = "but the text ends";

/// Reads sentences: terms that each end in a full stop. The syntax is SWI-Prolog's, with its extensions if asked.
pub struct Reader<'t> {
    lexer: Lexer<'t>,
    scratch: Scratch<'t>,
}

/// What quoted text stands for: the values of Prolog's flag `double_quotes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    /// A string.
    String,
    /// An atom.
    Atom,
    /// The list of its characters' numbers.
    Codes,
    /// The list of its characters, each an atom.
    Chars,
}

/// A term that was read. All but the term is lent by the reader, so that a fact costs one allocation.
#[derive(Debug)]
pub struct Sentence<'r> {
    /// The term.
    pub term: Term,
    /// Where it stands, with its full stop.
    pub span: Span,
    /// The name of each of its variables, by number. Each `_` is a variable of its own.
    pub variables: &'r [&'r str],
    /// Whether the term says all that the text does. See [`Reader::with_extensions`].
    pub is_exact: bool,
    nodes: &'r [span::Node],
}

impl Sentence<'_> {
    /// The term, with the place of each subterm.
    pub fn spanned(&self) -> Spanned<'_> {
        Spanned { term: &self.term, nodes: self.nodes }
    }
}

/// A [`SyntaxError`] whose line is not yet worked out. It is boxed to keep results, and so stack frames, small.
struct Fault(Box<(usize, String)>);

impl Fault {
    #[cold]
    fn at(offset: usize, cause: impl std::fmt::Display) -> Self {
        Self(Box::new((offset, cause.to_string())))
    }
}

impl<'t> Reader<'t> {
    /// A reader at the start of `text`.
    pub fn new(text: &'t str) -> Self {
        Self { lexer: Lexer::new(text), scratch: Scratch::default() }
    }

    /// Makes each of these signs a name by itself, so that with `"~"` the text `a&~~b` reads as `a & ~ ~ b`.
    pub fn with_solo_signs(mut self, signs: &'t str) -> Self {
        self.lexer.solo_signs = signs.as_bytes();
        self
    }

    /// Lets the end of the text stand for the last full stop, as on a line that someone has typed.
    pub fn with_optional_stop(mut self) -> Self {
        self.lexer.stop_is_optional = true;
        self
    }

    /// Accepts dicts, `f()`, quasi quotations, rationals, infinities and integers of any length. No [`Term`] can hold
    /// those, so something else stands in for each, and its sentence is not [exact](Sentence::is_exact).
    pub fn with_extensions(mut self) -> Self {
        self.lexer.has_extensions = true;
        self
    }

    /// Says what text in double quotes and in back quotes stands for from now on. At first that is a string, and codes.
    pub fn set_quotes(&mut self, quotes: [Quotes; 2]) {
        self.lexer.quotes = quotes;
    }

    /// The next sentence, or `None` at the end. The operators may change from one sentence to the next.
    pub fn next_sentence(
        &mut self,
        symbols: &mut Symbols,
        operators: &Operators,
    ) -> Result<Option<Sentence<'_>>, SyntaxError> {
        let text = self.lexer.text;
        if text.len() as u64 > LONGEST_TEXT {
            let cause = format_args!("the text is longer than the limit of {} MiB", LONGEST_TEXT >> 20);
            return Err(SyntaxError::at(text, Span::default(), cause));
        }
        match Parser::sentence(&mut self.lexer, &mut self.scratch, symbols, operators) {
            Ok(read) => {
                let Scratch { variables, nodes, is_exact, .. } = &self.scratch;
                Ok(read.map(|(term, span)| Sentence { term, span, variables, is_exact: *is_exact, nodes }))
            }
            Err(Fault(fault)) => {
                Err(SyntaxError::at(text, Span { start: fault.0 as u32, end: fault.0 as u32 }, fault.1))
            }
        }
    }

    /// The comments passed so far, in order. One that begins with `%` ends before its line break.
    pub fn comments(&self) -> &[Span] {
        &self.lexer.comments
    }
}
