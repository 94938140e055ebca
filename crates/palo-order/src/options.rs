//! What a user can choose.

use std::path::PathBuf;

use palo_core::Choices;
use serde::{Deserialize, Serialize};

use crate::{Error, history::Runner};

/// How to learn. Each field is the option of `palo order` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// How to read a table.
    pub columns: Columns,
    /// What a table holds, if no other option says so.
    pub kind: Option<Kind>,
    /// The names of the order to beat, if it is not the order in which the items ran.
    pub start: Option<Vec<String>>,
    /// The runner whose order is to be scored.
    pub emit: Option<Runner>,
    /// Lists of changed files: a file for the next cycle, or a folder with a `CYCLE.txt` for each past one.
    pub changed: Vec<PathBuf>,
    /// Whether to learn time slices.
    pub schedule: bool,
    /// The time after which a solver is stopped, if not the scenario's.
    pub cutoff: Option<f64>,
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
}

/// The columns of a long table. Those of the first four that are not given are the RETECS layout's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The cycle or the instance.
    pub problem: Option<String>,
    /// The test or the solver.
    pub item: Option<String>,
    /// What running it cost.
    pub cost: Option<String>,
    /// The rows that end the search, as `COLUMN=VALUE`, `COLUMN=ONE,OTHER` or `COLUMN!=VALUE`.
    pub success: Option<String>,
    /// The column by which a problem is known again.
    pub id: Option<String>,
    /// The column whose equal values make problems one.
    pub group: Option<String>,
    /// The column of dates or numbers that puts cycles in time order.
    pub time: Option<String>,
    /// The column of the shards or matrix jobs of a cycle, which run side by side.
    pub shard: Option<String>,
}

/// What is being ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Tests, over cycles in time order.
    Tests,
    /// Solvers, over a sample of instances.
    Portfolio,
}

impl Options {
    pub(crate) fn needs_tests(&self) -> bool {
        self.emit.is_some() || !self.changed.is_empty() || self.columns.time.is_some() || self.columns.shard.is_some()
    }

    pub(crate) fn needs_solvers(&self) -> bool {
        self.schedule || self.cutoff.is_some()
    }

    /// What a table holds, given what an `earlier` state holds. If nothing says so, the user must.
    pub(crate) fn kind_of_table(&self, earlier: Option<Kind>) -> Result<Kind, Error> {
        let kind = self.kind.or(self.needs_tests().then_some(Kind::Tests));
        let kind = kind.or(self.needs_solvers().then_some(Kind::Portfolio)).or(earlier);
        kind.or_else(|| self.columns.kind()).ok_or_else(|| {
            Error::usage(
                "say what the table holds: --kind tests for cycles in time order, where --success marks a failure, \
                 or --kind portfolio for a sample of instances, where it marks a solution",
            )
        })
    }
}

impl Columns {
    /// The kind that the columns name in so many words, unless they name both.
    fn kind(&self) -> Option<Kind> {
        let names = |column: &Option<String>, nouns: &[&str]| {
            words(column.as_deref().unwrap_or_default()).iter().any(|word| nouns.contains(&word.trim_end_matches('s')))
        };
        match (names(&self.item, &["test", "testcase", "testname"]), names(&self.item, &["solver", "algorithm"])) {
            (true, false) => return Some(Kind::Tests),
            (false, true) => return Some(Kind::Portfolio),
            _ => {}
        }
        let of_tests = self.success.as_deref().is_none_or(marks_failures)
            || names(&self.problem, &["cycle", "build", "commit", "pipeline"]);
        let of_solvers = self.success.as_deref().is_some_and(marks_solutions)
            || self.success.is_some() && names(&self.problem, &["instance"]);
        (of_tests != of_solvers).then_some(if of_tests { Kind::Tests } else { Kind::Portfolio })
    }
}

/// `status=failed`, `failures!=0` or `status!=passed`, but not `status!=failed` or `errors=0`.
fn marks_failures(success: &str) -> bool {
    marks(success, &["fail", "error", "broke"], true) || marks(success, &["pass"], false)
}

fn marks_solutions(success: &str) -> bool {
    marks(success, &["solved"], true)
}

/// Whether `--success` picks the rows of which a word with one of these stems is true, or else false.
fn marks(success: &str, stems: &[&str], is_true: bool) -> bool {
    let (column, value) = success.split_once('=').unwrap_or((success, ""));
    let has_stem = |text| words(text).iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)));
    let denies = ["0", "0.0", "false", "no"].contains(&value.trim().to_lowercase().as_str());
    (has_stem(value) || has_stem(column)) && (column.ends_with('!') == denies) == is_true
}

/// The words of `test_name` or `testName`, in lower case.
fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let is_one_word =
        |a: &char, b: &char| a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || b.is_lowercase());
    letters.chunk_by(is_one_word).map(|word| String::from_iter(word).to_lowercase()).collect()
}
