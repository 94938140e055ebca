//! What a user can choose when learning from a table.

use palo_core::Choices;

/// ε unless it is chosen: on one row in a hundred, an answer where there was none.
pub const DEFAULT_EPSILON: f64 = 0.01;

/// How to read a table of votes. Each field is the option of `palo rules` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The column of right answers, if it is not `label`.
    pub label: Option<String>,
    /// The one value, beside an empty cell, with which rules abstain. Without it, −1 and `NA` are worked out.
    pub abstain: Option<String>,
    /// True/false columns, each as `COLUMN=LABEL`.
    pub votes: Vec<String>,
    /// Columns that are rules, whatever they look like.
    pub rule: Vec<String>,
    /// Columns that are not.
    pub ignore: Vec<String>,
    /// The column that tells rows apart.
    pub id: Option<String>,
    /// The column whose equal values make rows one problem.
    pub group: Option<String>,
    /// Whether `A` and `a` are different classes.
    pub match_case: bool,
    /// Whether rows that repeat with their id or text are independent problems, as in a log, and not copies.
    pub keep_repeats: bool,
}

/// How to learn. Each field is the option of `palo rules` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// How to read the table.
    pub reading: Reading,
    /// Whether rules may be removed.
    pub drop: bool,
    /// What a wrong answer costs, if not 1.
    pub wrong_cost: Option<f64>,
    /// Fixed priorities, each as `A:B`.
    pub before: Vec<String>,
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
}

impl Reading {
    pub(crate) fn label(&self) -> &str {
        self.label.as_deref().unwrap_or("label")
    }
}

/// Each way to split `pair` at a `separator`, since a name may hold one too.
pub(crate) fn splits(pair: &str, separator: char) -> impl Iterator<Item = (&str, &str)> {
    pair.match_indices(separator).map(|(at, found)| (pair[..at].trim(), pair[at + found.len()..].trim()))
}
