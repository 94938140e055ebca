//! What a run found, in words. The terminal, `--export-markdown` and `--report` all show this one account of it.

mod costs;
mod markdown;
mod next;
mod table;
mod terminal;
mod verdict;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

pub use costs::CostFormat;
pub use next::{Next, NextCommand, argument, unused_name};
use palo_files::printable;
pub use table::{Column, Table};
pub use verdict::{GainContext, Nouns, fitting_caveat, risk};

/// It says, in this order: what changed, how much better that is, what it was checked on, and what to do next.
#[derive(Clone)]
pub struct Summary {
    /// As in the JSON, such as `improved`.
    pub outcome: String,
    /// The rest of the sentence that the outcome begins. It holds none of the user's text.
    pub claim: String,
    pub facts: Vec<Fact>,
    pub next: Option<Next>,
    pub tables: Vec<Table>,
    /// What to know of how the input was read.
    pub notes: Vec<String>,
    /// Notes that no export gets, as they quote a command or its output, which may hold a secret.
    pub private_notes: Vec<String>,
    /// Only the terminal is told, as paths mean nothing to whoever gets a page.
    written: Vec<(String, PathBuf)>,
}

/// A line under a heading. With an empty heading it goes on from the one before.
#[derive(Clone)]
pub struct Fact {
    pub heading: String,
    pub text: String,
    /// Whether it holds text from the user's files or commands.
    pub is_quoted: bool,
    /// What the terminal shows instead, where that may hold a secret.
    pub private_text: Option<String>,
}

impl Fact {
    pub fn said(heading: &str, text: impl Display) -> Self {
        Self { heading: heading.to_owned(), text: printable(&text.to_string()), is_quoted: false, private_text: None }
    }

    pub fn quoted(heading: &str, text: impl Display) -> Self {
        Self { is_quoted: true, ..Self::said(heading, text) }
    }
}

impl Summary {
    pub fn new(outcome: impl Display, claim: impl Display) -> Self {
        let (outcome, claim) = (outcome.to_string(), claim.to_string());
        Self {
            outcome,
            claim,
            facts: Vec::new(),
            next: None,
            tables: Vec::new(),
            notes: Vec::new(),
            private_notes: Vec::new(),
            written: Vec::new(),
        }
    }

    /// Adds a line in our own words.
    pub fn say(&mut self, heading: &str, text: impl Display) {
        self.facts.push(Fact::said(heading, text));
    }

    /// Adds a line that holds the user's text, such as names.
    pub fn quote(&mut self, heading: &str, text: impl Display) {
        self.facts.push(Fact::quoted(heading, text));
    }

    /// Quotes `private` to the terminal, and `text` in exports.
    pub fn quote_privately(&mut self, heading: &str, text: impl Display, private: &str) {
        self.facts.push(Fact { private_text: Some(printable(private)), ..Fact::quoted(heading, text) });
    }

    /// Quotes the first of some lines under one heading.
    pub fn quote_lines(&mut self, heading: &str, lines: impl ExactSizeIterator<Item = String>) {
        const SHOWN: usize = 12;
        let more = lines.len().saturating_sub(SHOWN);
        for (place, text) in lines.take(SHOWN).enumerate() {
            self.quote(if place == 0 { heading } else { "" }, text);
        }
        if more > 0 {
            self.say("", format_args!("and {more} more, which --json lists"));
        }
    }

    /// Says that `what` was written, if there is a `path`.
    pub fn wrote(&mut self, what: impl Display, path: Option<&Path>) {
        self.written.extend(path.map(|path| (what.to_string(), path.to_owned())));
    }

    /// Takes back what [`wrote`](Self::wrote) said of these files, and any advice to use them.
    pub fn did_not_write(&mut self, paths: &[PathBuf]) {
        self.written.retain(|(_, path)| !paths.contains(path));
        if !paths.is_empty() {
            self.next = Some(Next::advice("not every file was written; see the error, and run this again"));
        }
    }

    /// The lines of an export, which end with what to do next.
    pub fn exported_facts(&self) -> impl Iterator<Item = Fact> {
        let next = self.next.iter().map(Next::facts).flat_map(|(advice, command)| [Some(advice), command]);
        self.facts.iter().cloned().chain(next.flatten())
    }
}
