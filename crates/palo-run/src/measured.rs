//! What may be stored of one run.

use serde::{Deserialize, Serialize};

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// It finished at this cost.
    Cost(f64),
    /// It reached the timeout or its cutoff.
    TimedOut,
    /// It failed, for this reason.
    Crashed(String),
    /// It gave a wrong answer, for this reason. Its candidate is never offered.
    Rejected(String),
}

/// All that was measured of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// How it ended.
    pub ending: Ending,
    /// How long it took.
    pub seconds: f64,
    /// Hashes of what it answered: its exit code, and its output.
    pub answer: Option<[u64; 2]>,
    /// The second measure, which a limit bounds.
    pub size: Option<f64>,
    /// A further measure, which is only reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub also: Option<f64>,
}

impl Measured {
    /// A run of which only the ending and the time are known.
    pub fn new(ending: Ending, seconds: f64) -> Self {
        Self { ending, seconds, answer: None, size: None, also: None }
    }

    /// A run whose cost is its time.
    pub fn took(seconds: f64) -> Self {
        Self::new(Ending::Cost(seconds), seconds)
    }

    /// A run whose cost is something else.
    pub fn cost(cost: f64) -> Self {
        Self::new(Ending::Cost(cost), 0.0)
    }
}
