//! What a user can choose.

use palo_core::Choices;
use serde::{Deserialize, Serialize};

/// ε unless it is chosen: a fiftieth of what a query costs as the program was written.
pub const DEFAULT_EPSILON: f64 = 0.02;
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
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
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
