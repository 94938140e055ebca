//! What a user chooses before tuning.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The budget, the instances, the meaning of a cost, and what counts as a wrong answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The most runs.
    pub runs: Option<u64>,
    /// The most seconds, summed over the runs. Those already planned when it is reached still finish.
    pub seconds: Option<f64>,
    /// How many instances there are; 1 if there are none.
    pub instances: usize,
    /// How many of them are kept from the search, and used once each for the proof.
    pub held_back: usize,
    /// What a failed run costs, and the worst that any run counts as: the timeout, if the cost is time.
    pub worst_cost: Option<f64>,
    /// Bounds on every cost, under which the plain mean is proven. A cost outside them is an error.
    pub range: Option<(f64, f64)>,
    /// Whether the program gets a run's seed. If not, and its costs repeat exactly, they settle the mean without a test.
    pub is_seeded: bool,
    /// Whether runs can be told as rejected. More of the budget then goes to trying the result on every instance.
    pub has_check: bool,
    /// Whether a higher cost is better.
    pub maximise: bool,
    /// If the cost is time, the seconds by which a run may be late by accident. Hopeless runs are then cut short.
    pub timing_slack: Option<f64>,
    /// Whether a result must answer as the default does.
    pub outputs: Outputs,
    /// A bound on each run's second measure.
    pub limit: Option<Limit>,
    /// Prove the plain mean, and never a clipped one, even if the budget seems too small for that.
    pub plain_mean: bool,
    /// An expected gain too small to be worth a proof, in the cost's units.
    pub epsilon: f64,
    /// The chance of a false certificate.
    pub delta: f64,
    /// The seed of every random choice.
    pub seed: u64,
    /// How many runs may go on at once. From 1 to 4, it does not change the result.
    pub jobs: usize,
}

/// Whether a configuration is rejected when its exit code or output differs from the default's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outputs {
    /// It is not.
    MayDiffer,
    /// It is, for as long as the default repeats its own.
    SameIfRepeatable,
    /// It is, and a default that does not repeat its own is an error.
    Same,
}

/// The most that a second measure may be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// This value.
    Absolute(f64),
    /// This multiple of the default's, on the same instance and seed.
    Relative(f64),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            runs: None,
            seconds: None,
            instances: 1,
            held_back: 0,
            worst_cost: None,
            range: None,
            is_seeded: true,
            has_check: false,
            maximise: false,
            timing_slack: None,
            outputs: Outputs::MayDiffer,
            limit: None,
            plain_mean: false,
            epsilon: 1e-9,
            delta: palo_core::DEFAULT_DELTA,
            seed: 0,
            jobs: 1,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<palo_core::Settings, Error> {
        let fault = if self.runs.is_none() && self.seconds.is_none() {
            "there is no budget, in runs or in time"
        } else if self.runs == Some(0) || self.seconds.is_some_and(|seconds| !(seconds > 0.0 && seconds.is_finite())) {
            "the budget must be above 0"
        } else if self.held_back >= self.instances {
            "at least one instance must be left for the search"
        } else if self.worst_cost.is_some_and(|worst| !worst.is_finite()) {
            "the worst cost must be a finite number"
        } else if self.range.is_some_and(|(low, high)| !(low < high && (high - low).is_finite())) {
            "the range must be two finite numbers, the lower one first"
        } else if self.plain_mean && self.width().is_none() {
            "the plain mean can be proven only of costs in a range, or between 0 and a timeout or worst cost, with lower \
             being better"
        } else {
            return Ok(palo_core::Settings::new(self.epsilon, self.delta)?);
        };
        Err(Error::Setting(fault.into()))
    }

    /// Refuses a cost that would void the proof of the plain mean.
    pub(super) fn check_cost(&self, cost: f64) -> Result<(), Error> {
        match self.range {
            Some((low, high)) if !(low..=high).contains(&cost) => {
                Err(Error::Setting(format!("a run gave {cost}, which is outside the range {low}..{high}")))
            }
            None if self.plain_mean && cost < 0.0 => {
                Err(Error::Setting("a cost was negative, so the plain mean cannot be proven".into()))
            }
            _ => Ok(()),
        }
    }

    /// The most that two costs can differ by, if that is known. Without a range, it takes them not to be negative.
    pub(super) fn width(&self) -> Option<f64> {
        let Some((low, high)) = self.range else {
            return self.worst_cost.filter(|worst| *worst > 0.0 && !self.maximise);
        };
        Some(self.worst_cost.map_or(high - low, |worst| high.max(worst) - low.min(worst)))
    }

    /// Whether this budget allows more than one of so many `runs` and `seconds` did.
    pub(super) fn has_larger_budget(&self, runs: Option<u64>, seconds: Option<f64>) -> bool {
        runs.is_some_and(|then| self.runs.is_none_or(|now| now > then))
            || seconds.is_some_and(|then| self.seconds.is_none_or(|now| now > then))
    }

    /// A cost as the tuner sees it, where lower is always better.
    pub(crate) fn oriented(&self, cost: f64) -> f64 {
        if self.maximise { -cost } else { cost }
    }

    pub(super) fn worst(&self) -> Option<f64> {
        self.worst_cost.map(|worst| self.oriented(worst))
    }
}
