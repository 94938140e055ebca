//! What candidates scored on the problems that they share, and the terms on which they are judged.

use palo_core::{DEFAULT_DELTA, Settings};

use crate::Error;

/// How candidates are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// The chance that any claim is false.
    pub delta: f64,
    /// Whether a higher score is better.
    pub maximise: bool,
    /// The bounds of every score. With them a claim is about the plain mean, and without them about who wins more
    /// problems, with the mean in agreement.
    pub range: Option<(f64, f64)>,
    /// The seed of the order of the problems and of the runs.
    pub seed: u64,
}

impl Default for Terms {
    fn default() -> Self {
        Self { delta: DEFAULT_DELTA, maximise: false, range: None, seed: 0 }
    }
}

impl Terms {
    /// No claim here has a margin, so ε is as good as 0.
    pub(super) fn settings(&self) -> Result<Settings, Error> {
        self.range.into_iter().try_for_each(crate::compare::pair::check_bounds)?;
        Ok(Settings::new(f64::EPSILON, self.delta)?)
    }

    /// What turns a score into one for which higher is better, and back.
    pub(super) fn sign(&self) -> f64 {
        if self.maximise { 1.0 } else { -1.0 }
    }
}

/// Problems in random order. Each is a row or a whole group of rows.
#[derive(Clone, Debug)]
pub(super) struct Scores {
    /// For each candidate, its mean on each problem. It is NaN, or past the end, where the candidate was not run.
    pub columns: Vec<Vec<f64>>,
    /// The rows of each problem.
    pub sizes: Vec<usize>,
}

impl Scores {
    pub fn get(&self, candidate: usize, problem: usize) -> Option<f64> {
        self.columns[candidate].get(problem).copied().filter(|score| !score.is_nan())
    }

    /// The mean of `value` over the rows of the first `problems` on which it has one, and how many rows that is.
    pub fn mean(&self, problems: usize, value: impl Fn(usize) -> Option<f64>) -> (Option<f64>, usize) {
        let add = |(total, rows), (problem, size): (usize, &usize)| {
            value(problem).map_or((total, rows), |value| (total + value * *size as f64, rows + size))
        };
        let (total, rows) = self.sizes.iter().enumerate().take(problems).fold((0.0, 0), add);
        ((rows > 0).then(|| total / rows as f64), rows)
    }
}
