//! Reasons in words and in JSON: a CNF file's clauses by their numbers, and a feature model's rules by their lines.

use std::collections::BTreeSet;

use horn::{Lit, Origin, Reason, Theory};
use palo_files::printable;
use serde::Serialize;

/// Writes reasons, and remembers what they cite.
pub struct Citations<'a> {
    theory: &'a Theory,
    cited: BTreeSet<usize>,
}

/// A [`Reason`] as JSON.
#[derive(Serialize)]
pub struct Why<'a> {
    choices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clauses: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<Origin<'a>>>,
}

impl<'a> Why<'a> {
    pub fn of(theory: &'a Theory, Reason { choices, clauses }: &Reason) -> Self {
        Self {
            choices: choices.iter().map(|&lit| theory.spell(lit)).collect(),
            clauses: (!theory.is_feature_model()).then(|| clauses.iter().map(|clause| clause + 1).collect()),
            lines: theory.is_feature_model().then(|| clauses.iter().filter_map(|rule| theory.origin(*rule)).collect()),
        }
    }
}

pub fn spell(theory: &Theory, lits: &[Lit]) -> String {
    printable(&theory.spell_clause(lits))
}

impl<'a> Citations<'a> {
    pub fn new(theory: &'a Theory) -> Self {
        Self { theory, cited: BTreeSet::new() }
    }

    fn noun(&self) -> &'static str {
        if self.theory.is_feature_model() { "line" } else { "clause" }
    }

    /// The file, unless it is the model's own, and the number.
    fn place(&self, rule: usize) -> (Option<&'a str>, u64) {
        let is_import = |file: &&str| *file != self.theory.files()[0];
        self.theory.origin(rule).map_or((None, rule as u64 + 1), |it| (Some(it.file).filter(is_import), it.line))
    }

    fn number((file, number): (Option<&str>, u64)) -> String {
        file.map_or_else(|| number.to_string(), |file| format!("{number} of {}", printable(file)))
    }

    /// What follows a finding on its line, as in `  from A  by lines 3, 7`. A conflict has named its choices already.
    pub fn cite(&mut self, reason: &Reason, names_choices: bool) -> String {
        let mut text = String::new();
        if names_choices && !reason.choices.is_empty() {
            text += &format!("  from {}", spell(self.theory, &reason.choices));
        }
        let places: BTreeSet<_> = reason.clauses.iter().map(|rule| self.place(*rule)).collect();
        if !places.is_empty() {
            let (plural, numbers) = (if places.len() == 1 { "" } else { "s" }, places.into_iter().map(Self::number));
            text += &format!("  by {}{plural} {}", self.noun(), numbers.collect::<Vec<_>>().join(", "));
        }
        self.cited.extend(&reason.clauses);
        text
    }

    /// A rule with its place, as in `line 7: Glass => Roof`.
    pub fn rule(&self, rule: usize) -> String {
        let clause =
            || self.theory.clauses()[rule].iter().map(|&lit| self.theory.spell(lit)).collect::<Vec<_>>().join(" or ");
        let text = self.theory.origin(rule).map_or_else(clause, |origin| origin.text.to_owned());
        format!("{} {}: {}", self.noun(), Self::number(self.place(rule)), printable(&text))
    }

    /// Each rule that was cited, in the order of the files.
    pub fn rules(&self) -> Vec<String> {
        let mut cited: Vec<usize> = self.cited.iter().copied().collect();
        cited.sort_by_key(|rule| self.place(*rule));
        cited.into_iter().map(|rule| self.rule(rule)).collect()
    }

    /// The same as a paragraph that ends the output.
    pub fn footnotes(&self) -> String {
        let lines: String = self.rules().into_iter().map(|rule| rule + "\n").collect();
        if lines.is_empty() { lines } else { format!("\n{lines}") }
    }
}
