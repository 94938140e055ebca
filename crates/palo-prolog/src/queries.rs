//! Reading queries, a line at a time.

use std::collections::VecDeque;

use palo_files::{Entries, Error, Fingerprint, Lines, Marks, Source};
use palo_logic::{Clause, Reader, Symbol, Symbols, SyntaxError, Term};

use crate::Program;

/// The most bytes that a line of queries may have.
pub const LONGEST_QUERY: usize = 1 << 20;

/// The most lines that a query may go on over.
const MOST_LINES: u64 = 100;

/// A query as it was read.
#[derive(Debug)]
pub(crate) struct Asked {
    pub line: u64,
    pub text: String,
    pub goal: Term,
    pub has_named_variable: bool,
}

pub(crate) struct Queries<'p> {
    /// The program's names, and those that the queries have added.
    pub symbols: Symbols,
    /// How many have been read.
    pub count: u64,
    program: &'p Program,
    lines: Lines,
    pending: VecDeque<Asked>,
}

/// A query as the body of a clause, whose head holds its variables since they are seen from outside.
pub(crate) fn as_clause(goal: Term) -> Clause {
    let mut variables = 0;
    goal.each_var(&mut |var| variables = variables.max(var.index() + 1));
    let head = Term::new(Symbol::BRACES, (0..variables as u32).map(|var| Term::Var(palo_logic::Var(var))));
    Clause { head, body: vec![goal], variables }
}

impl Entries for Queries<'_> {
    type Entry = Asked;

    fn next_entry(&mut self) -> Result<Option<(Marks, Asked)>, Error> {
        while self.pending.is_empty() && self.read_sentences()? {}
        let Some(asked) = self.pending.pop_front() else { return Ok(None) };
        self.count += 1;
        let content = Fingerprint::of(&asked.goal.show(&self.symbols).to_string());
        Ok(Some((Marks { id: None, group: None, content }, asked)))
    }

    fn file(&self) -> &str {
        self.lines.file()
    }
}

impl<'p> Queries<'p> {
    pub fn open(source: Source, program: &'p Program) -> Result<Self, Error> {
        let (symbols, lines) = (program.symbols().clone(), Lines::open(source, LONGEST_QUERY)?);
        Ok(Self { symbols, count: 0, program, lines, pending: VecDeque::new() })
    }

    /// Reads a line, or as many as a comment or a query spans, and says whether there was one.
    fn read_sentences(&mut self) -> Result<bool, Error> {
        let Some(mut text) = self.lines.next_line()?.map(str::to_owned) else { return Ok(false) };
        let first = self.lines.number();
        while let Err(mut fault) = self.parse(&text, first) {
            let goes_on = match &*fault.cause {
                "this comment is never closed" => self.read_to_end_of_comment(&mut text)?,
                "expected a term, but the text ends" if self.lines.number() + 1 - first < MOST_LINES => {
                    self.lines.next_line()?.map(|line| text.extend(["\n", line])).is_some()
                }
                _ => false,
            };
            if !goes_on {
                fault.line += first - 1;
                return Err(fault.in_file(self.file()));
            }
        }
        Ok(true)
    }

    fn read_to_end_of_comment(&mut self, text: &mut String) -> Result<bool, Error> {
        while text.len() <= LONGEST_QUERY
            && let Some(line) = self.lines.next_line()?
        {
            text.extend(["\n", line]);
            if line.contains("*/") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn parse(&mut self, text: &str, line: u64) -> Result<(), SyntaxError> {
        let (mut reader, mut found) = (Reader::new(text).with_optional_stop(), Vec::new());
        while let Some(sentence) = reader.next_sentence(&mut self.symbols, &self.program.operators)? {
            let mut goal = sentence.spanned();
            if matches!(self.program.parts(goal.term()), Some(("?-" | ":-", [_]))) {
                goal = goal.args()[0];
            }
            if goal.term().functor().is_none() {
                return Err(SyntaxError::at(text, goal.span(), "expected a goal, as in parent(ann, Who)"));
            }
            let has_named_variable = sentence.variables.iter().any(|name| !name.starts_with('_'));
            found.push(Asked {
                line,
                text: goal.span().of(text).to_owned(),
                goal: goal.term().clone(),
                has_named_variable,
            });
        }
        self.pending.extend(found);
        Ok(())
    }
}
