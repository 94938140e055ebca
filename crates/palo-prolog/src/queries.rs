//! Reading queries, a line at a time.

use std::collections::VecDeque;

use palo_files::{Entries, Error, Fingerprint, Marks, Source};
use palo_logic::{Clause, Passages, Symbol, Symbols, SyntaxError, Term};

use crate::Program;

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
    passages: Passages,
    pending: VecDeque<Asked>,
}

/// A query that was read before, from its text.
pub(crate) fn reread(program: &Program, text: &str, symbols: &mut Symbols) -> Option<Term> {
    let goal = program.query_reader(text).next_sentence(symbols, program.operators()).ok()??.term;
    Some(program.linked(goal, symbols))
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
        while self.pending.is_empty()
            && let Some(found) = self.passages.next(|text, line| read(self.program, &mut self.symbols, text, line))?
        {
            self.pending.extend(found);
        }
        let Some(asked) = self.pending.pop_front() else { return Ok(None) };
        self.count += 1;
        let content = Fingerprint::of(&asked.goal.show(&self.symbols).to_string());
        Ok(Some((Marks { id: None, group: None, content, likeness: None }, asked)))
    }

    fn file(&self) -> &str {
        self.passages.file()
    }
}

impl<'p> Queries<'p> {
    pub fn open(source: Source, program: &'p Program) -> Result<Self, Error> {
        let (symbols, passages) = (program.symbols().clone(), Passages::open(source)?);
        Ok(Self { symbols, count: 0, program, passages, pending: VecDeque::new() })
    }
}

/// The queries in some text that begins at `line`.
fn read(program: &Program, symbols: &mut Symbols, text: &str, line: u64) -> Result<Vec<Asked>, SyntaxError> {
    let (mut reader, mut found) = (program.query_reader(text), Vec::new());
    while let Some(sentence) = reader.next_sentence(symbols, program.operators())? {
        let mut goal = sentence.spanned();
        if matches!(program.parts(goal.term()), Some(("?-" | ":-", [_]))) {
            goal = goal.args()[0];
        }
        if goal.term().functor().is_none() {
            return Err(SyntaxError::at(text, goal.span(), "expected a goal, as in parent(ann, Who)"));
        }
        let has_named_variable = sentence.variables.iter().any(|name| !name.starts_with('_'));
        found.push(Asked {
            line,
            text: goal.span().of(text).to_owned(),
            goal: program.linked(goal.term().clone(), symbols),
            has_named_variable,
        });
    }
    Ok(found)
}
