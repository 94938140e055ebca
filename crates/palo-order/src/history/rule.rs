//! The rules that order a cycle from its past. They are fixed here, before any history is seen.

use serde::{Deserialize, Serialize};

/// How to order the tests of the next cycle.
///
/// Every rule but the start runs the tests that failed last time, then new tests, then the rest. Within each part it
/// goes by failures per second (Smith's rule), and the rules differ in how fast they forget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The order in which the tests ran, or the one that was given.
    Start,
    /// Every run of a test counts alike.
    AllRuns,
    /// Each run of a test counts 0.9 of the next.
    RecentRuns,
    /// Each run of a test counts 0.7 of the next.
    LatestRuns,
}

/// What is left of a run's weight after one more run, for each of [`Rule::LEARNING`].
pub(super) const RETENTION: [f64; 3] = [1.0, 0.9, 0.7];

impl Rule {
    pub(super) const ALL: [Self; 4] = [Self::Start, Self::AllRuns, Self::RecentRuns, Self::LatestRuns];
    pub(super) const LEARNING: [Self; 3] = [Self::AllRuns, Self::RecentRuns, Self::LatestRuns];

    /// Its place among the rules that learn.
    pub(super) fn memory(self) -> Option<usize> {
        (self as usize).checked_sub(1)
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let runs = match self {
            Self::Start => return f.write_str("the start"),
            Self::AllRuns => "all runs",
            Self::RecentRuns => "about the last 10 runs",
            Self::LatestRuns => "about the last 3 runs",
        };
        write!(f, "failed last time, then new, then by failures per second over {runs}")
    }
}
