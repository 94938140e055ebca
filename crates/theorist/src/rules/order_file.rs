//! The file that holds an order: one rule's name on each line, first to last.

use std::{collections::BTreeSet, fmt};

use palo_files::{Error, Source, numbered_lines};

use super::{Examples, Reading, table::flag};

const LONGEST: u64 = 16 << 20;

/// An order of rules, with whatever is needed to read their votes as they were read in learning.
///
/// A line that begins with `#` is a comment, unless it is a directive, which begins with `#!`. A name that would be
/// misread, and the value of a directive, is written as a JSON string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OrderFile {
    /// The rules' names, first to last.
    pub rules: Vec<String>,
    /// `#! votes`: true/false columns, as `COLUMN=LABEL`.
    pub(super) votes: Vec<String>,
    /// `#! abstain`: the value with which rules abstain.
    pub(super) abstain: Option<String>,
    /// `#! label`: classes, such as −1, that would otherwise be taken for abstentions.
    pub(super) labels: Vec<String>,
    /// `#! match-case`.
    pub(super) match_case: bool,
}

impl OrderFile {
    pub(super) fn for_reading(examples: &Examples, reading: &Reading) -> Self {
        let table = examples.table();
        let flags = reading.votes.iter().filter_map(|pair| flag(table, pair).ok());
        Self {
            rules: Vec::new(),
            votes: flags.map(|(column, class)| format!("{}={class}", table.header()[column])).collect(),
            abstain: reading.abstain.clone(),
            labels: examples.odd_labels(),
            match_case: reading.match_case,
        }
    }

    pub(super) fn with_rules(&self, rules: &[String]) -> Self {
        let is_kept =
            |pair: &&String| rules.iter().any(|rule| pair.strip_prefix(rule).is_some_and(|rest| rest.starts_with('=')));
        Self { rules: rules.to_vec(), votes: self.votes.iter().filter(is_kept).cloned().collect(), ..self.clone() }
    }

    /// Reads an order that `palo rules` wrote, or that a person typed.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let (mut order, mut seen) = (Self::default(), BTreeSet::new());
        let text = source.read_text(LONGEST)?;
        for (number, line) in numbered_lines(&text).map(|(number, line)| (number, line.trim())) {
            let fault = |cause: String| Error::new(&file, cause).at(number);
            if let Some(directive) = line.strip_prefix("#!") {
                order.obey(directive.trim()).map_err(fault)?;
            } else if !line.is_empty() && !line.starts_with('#') {
                let name = unquote(line).map_err(fault)?;
                if !seen.insert(name.clone()) {
                    return Err(fault(format!("the rule {name:?} is listed twice")));
                }
                order.rules.push(name);
            }
        }
        if text.trim().is_empty() {
            Err(Error::new(file, "it is empty; list one rule on each line"))
        } else {
            Ok(order)
        }
    }

    fn obey(&mut self, directive: &str) -> Result<(), String> {
        let (word, value) = directive.split_once(char::is_whitespace).unwrap_or((directive, ""));
        match word.to_lowercase().as_str() {
            "votes" => self.votes.push(unquote(value.trim())?),
            "abstain" => self.abstain = Some(unquote(value.trim())?),
            "label" => self.labels.push(unquote(value.trim())?),
            "match-case" => self.match_case = true,
            _ => return Err(format!("{word:?} is not a directive; they are votes, abstain, label and match-case")),
        }
        Ok(())
    }
}

impl fmt::Display for OrderFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        if self.rules.is_empty() {
            writeln!(f, "# Every rule was dropped.")?;
        }
        for name in &self.rules {
            let is_plain =
                !name.starts_with(['#', '"']) && !name.contains(|it: char| it.is_control() || it == '\u{feff}');
            writeln!(f, "{}", if is_plain { name.clone() } else { quoted(name) })?;
        }
        for (word, values) in
            [("votes", &self.votes[..]), ("abstain", self.abstain.as_slice()), ("label", &self.labels)]
        {
            values.iter().try_for_each(|value| writeln!(f, "#! {word} {}", quoted(value)))?;
        }
        if self.match_case { writeln!(f, "#! match-case") } else { Ok(()) }
    }
}

fn unquote(text: &str) -> Result<String, String> {
    if !text.starts_with('"') {
        return Ok(text.to_owned());
    }
    serde_json::from_str(text).map_err(|_| format!("{text} begins with a quote, but is not a JSON string"))
}
