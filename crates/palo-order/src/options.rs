//! What a user can choose.

use palo_core::Choices;
use serde::{Deserialize, Serialize};

use crate::history::Runner;

/// How to learn. Each field is the option of `palo order` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// How to read a table.
    pub columns: Columns,
    /// What a table holds, if that is not to be told from its columns' names.
    pub kind: Option<Kind>,
    /// The names of the order to beat, if it is not the order in which the items ran.
    pub start: Option<Vec<String>>,
    /// The runner whose order is to be scored.
    pub emit: Option<Runner>,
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
    /// What a table holds. Failures, tests and builds are the words of a history; anything else is a sample.
    pub(crate) fn kind_of_table(&self) -> Kind {
        let Columns { problem, item, success, .. } = &self.columns;
        let mentions = |name: &Option<String>, words: &[&str]| {
            name.as_ref().is_some_and(|name| words.iter().any(|word| name.to_lowercase().contains(word)))
        };
        let of_solvers = self.schedule || self.cutoff.is_some() || mentions(item, &["solver", "algorithm"]);
        let of_tests = success.is_none()
            || mentions(success, &["fail", "error", "broke", "verdict", "!=pass"])
            || mentions(item, &["test"])
            || mentions(problem, &["cycle", "build", "commit", "pipeline"]);
        self.kind.unwrap_or(if self.emit.is_some() || of_tests && !of_solvers { Kind::Tests } else { Kind::Portfolio })
    }
}
