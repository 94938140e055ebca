//! From the lines of a file to queries that have not been used before, and an account of how they fared.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read},
};

use palo_files::{Error, Fingerprint, Ledger, Novelty, Source};
use palo_logic::{Clause, Ending, Reader, Symbol, Symbols, SyntaxError, Term};
use serde::Serialize;

use crate::Program;

/// The most bytes that a line of queries may have.
pub const LONGEST_QUERY: usize = 1 << 20;

/// A query as it was read.
#[derive(Debug)]
pub(crate) struct Asked {
    pub line: u64,
    pub text: String,
    pub goal: Term,
    pub has_named_variable: bool,
}

/// The queries of one run that were left out, or did not run to their end as the program was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// How many were used by an earlier run.
    pub known: u64,
    /// They depend on the order of answers, so what they call keeps its order and they are left out.
    pub need_order: Tally,
    /// They reached the limit, and count as that many inferences.
    pub cut_off: Tally,
    /// They raise an error, and count until then.
    pub raised: Tally,
    /// They need something that the prover lacks, and are left out.
    pub not_run: Tally,
    /// The first unknown predicate that one of those reached.
    pub unknown: Option<String>,
}

/// Some of the queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// How many.
    pub count: u64,
    /// The line of the first.
    pub first_line: Option<u64>,
}

pub(crate) struct Queries<'p> {
    pub file: String,
    /// The program's names, and those that the queries have added.
    pub symbols: Symbols,
    pub account: Account,
    program: &'p Program,
    text: BufReader<Box<dyn Read + Send>>,
    lines: u64,
    after_cr: bool,
    pending: VecDeque<Asked>,
    novelty: Novelty<Asked>,
    has_ended: bool,
    /// How many queries ask for a predicate that is itself unknown.
    undefined: u64,
}

/// A query as the body of a clause, whose head holds its variables since they are seen from outside.
pub(crate) fn as_clause(goal: Term) -> Clause {
    let mut variables = 0;
    goal.each_var(&mut |var| variables = variables.max(var.index() + 1));
    let head = Term::new(Symbol::BRACES, (0..variables as u32).map(|var| Term::Var(palo_logic::Var(var))));
    Clause { head, body: vec![goal], variables }
}

impl<'p> Queries<'p> {
    pub fn open(source: Source, program: &'p Program, novelty: Novelty<Asked>) -> Result<Self, Error> {
        let (file, symbols) = (source.name().to_owned(), program.symbols().clone());
        let (text, (account, pending)) = (BufReader::new(source.into_text()?), Default::default());
        Ok(Self {
            file,
            symbols,
            account,
            program,
            text,
            lines: 0,
            after_cr: false,
            pending,
            novelty,
            has_ended: false,
            undefined: 0,
        })
    }

    /// The next query that is new.
    pub fn next(&mut self) -> Result<Option<Asked>, Error> {
        loop {
            let asked = self.novelty.pop();
            if asked.is_some() || self.has_ended {
                return Ok(asked);
            }
            while self.pending.is_empty() && self.read_sentences()? {}
            let asked = self.pending.pop_front();
            self.has_ended = asked.is_none();
            let sorted = match asked {
                Some(asked) => self.novelty.push(Fingerprint::of(&asked.goal.show(&self.symbols).to_string()), asked),
                None => self.novelty.end(),
            };
            sorted.map_err(|unknown| Error::new(&self.file, unknown))?;
        }
    }

    /// Refuses a file that has ended without any query, given how many were taken from it.
    pub fn check_any(&self, taken: usize) -> Result<(), Error> {
        let has_any = taken as u64 + self.novelty.old_rows() + self.account.need_order.count > 0;
        if has_any {
            Ok(())
        } else {
            Err(Error::new(&self.file, "it has no queries; write a goal and a full stop on each line"))
        }
    }

    /// Refuses queries of which none is about the program.
    pub fn check_some_are_defined(&self, taken: u64) -> Result<(), Error> {
        match (self.account.not_run.first_line, &self.account.unknown) {
            (Some(line), Some(name)) if self.undefined == taken => {
                let cause =
                    format!("the program defines neither {name} nor what any other query asks; is a file missing?");
                Err(Error::new(&self.file, cause).at(line))
            }
            _ => Ok(()),
        }
    }

    pub fn close(mut self, ledger: &mut Ledger) -> Account {
        ledger.record(&self.novelty);
        self.account.known = self.novelty.old_rows();
        self.account
    }

    /// Counts how a query ended as the program was written.
    pub fn count(&mut self, asked: &Asked, ending: Ending) {
        let line = asked.line;
        match ending {
            Ending::Exhausted | Ending::Stopped => {}
            Ending::CutOff => self.account.cut_off.add(line),
            Ending::Raised => self.account.raised.add(line),
            Ending::Unsupported => self.account.not_run.add(line),
            Ending::Unknown(functor) => {
                self.account.not_run.add(line);
                self.undefined +=
                    u64::from(asked.goal.functor() == Some(functor) && self.program.predicates.find(functor).is_none());
                self.account.unknown.get_or_insert_with(|| functor.show(&self.symbols));
            }
        }
    }

    /// Reads a line, or as many as a comment spans, and says whether there was one.
    fn read_sentences(&mut self) -> Result<bool, Error> {
        let (first, mut text) = (self.lines + 1, String::new());
        if !self.read_line(&mut text)? {
            return Ok(false);
        }
        while let Err(mut fault) = self.parse(&text) {
            let mut is_open = fault.cause == "this comment is never closed";
            let mut has_more = is_open;
            while is_open && has_more {
                let start = text.len();
                has_more = self.read_line(&mut text)?;
                is_open = !text[start..].contains("*/");
            }
            if !has_more {
                fault.line += first - 1;
                return Err(fault.in_file(&self.file));
            }
        }
        Ok(true)
    }

    fn parse(&mut self, text: &str) -> Result<(), SyntaxError> {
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
                line: self.lines,
                text: goal.span().of(text).to_owned(),
                goal: goal.term().clone(),
                has_named_variable,
            });
        }
        self.pending.extend(found);
        Ok(())
    }

    /// Adds a line to `text`, without waiting to see whether a line feed follows a carriage return.
    fn read_line(&mut self, text: &mut String) -> Result<bool, Error> {
        let fault = |cause: &dyn std::fmt::Display| Error::new(&self.file, cause).at(self.lines + 1);
        let mut line = Vec::new();
        while !matches!(line.last(), Some(b'\n' | b'\r')) {
            let buffer = self.text.fill_buf().map_err(|cause| fault(&cause))?;
            let skipped = usize::from(std::mem::take(&mut self.after_cr) && buffer.starts_with(b"\n"));
            let end = buffer[skipped..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let len = end.map_or(buffer.len(), |end| skipped + end + 1);
            if len == 0 {
                break;
            }
            line.extend(&buffer[skipped..len]);
            self.text.consume(len);
            if text.len() + line.len() > LONGEST_QUERY {
                return Err(fault(&format_args!("the line is longer than the limit of {} MiB", LONGEST_QUERY >> 20)));
            }
        }
        text.push_str(&String::from_utf8_lossy(&line));
        (self.after_cr, self.lines) = (line.ends_with(b"\r"), self.lines + 1);
        Ok(!line.is_empty())
    }
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        self.count += 1;
        self.first_line.get_or_insert(line);
    }
}
