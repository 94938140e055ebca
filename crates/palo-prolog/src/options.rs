//! What a user can choose.

use palo_core::Method;
use serde::{Deserialize, Serialize};

/// ε unless it is chosen: a fiftieth of what a query costs as the program was written.
pub const DEFAULT_EPSILON: f64 = 0.02;
/// δ unless it is chosen.
pub const DEFAULT_DELTA: f64 = 0.05;
/// The inferences after which a query is cut off, unless that is chosen.
pub const DEFAULT_LIMIT: u64 = 1_000_000;

/// How many of its answers a query is run for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answers {
    /// All of them if it has a named variable. Any other asks yes or no, and stops at its first proof.
    #[default]
    Auto,
    /// The first: the paper's satisficing search.
    First,
    /// All of them.
    All,
}

/// How to learn. Each field is the option of `palo prolog` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// How many answers a query is run for, if not as the state says or [`Answers::Auto`].
    pub answers: Option<Answers>,
    /// Where a query is cut off, if not at the state's limit or [`DEFAULT_LIMIT`].
    pub limit: Option<u64>,
    /// Predicates whose answers must keep their order, each as `NAME/ARITY`.
    pub keep: Vec<String>,
    /// ε, if not the state's or [`DEFAULT_EPSILON`].
    pub epsilon: Option<f64>,
    /// δ, if not the state's or [`DEFAULT_DELTA`].
    pub delta: Option<f64>,
    /// The tests, if not the state's or the default ones.
    pub method: Option<Method>,
    /// The seed of the shuffle.
    pub seed: u64,
    /// Whether to take queries as they come, and stop once all is proven.
    pub stream: bool,
    /// Whether a file that the state does not know has only new queries.
    pub all_new: bool,
}

impl std::fmt::Display for Answers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::First => "first",
            Self::All => "all",
        })
    }
}
