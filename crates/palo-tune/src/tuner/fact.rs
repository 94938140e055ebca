//! What a tuner has done. Its state follows from these facts alone, whichever planner decided them.
//!
//! Journals store them as they are, with `C` a map of names to values. A field may be added, with a default; none may
//! be renamed or change its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Measured;

/// The largest figure that is stored, since JSON has no infinity.
pub(super) const LARGEST: f64 = 1e70;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fact<C> {
    /// The instances that only proofs may use, the last first.
    HeldBack(Vec<usize>),
    /// Runs are recorded before they start, and are counted in this order. So a kill cannot drop the slow ones.
    Planned(BatchPlan<C>),
    Ran {
        id: u64,
        measured: Measured,
    },
    /// What looks best so far, and the default's mean cost then, where lower is better.
    Guessed {
        configuration: C,
        forecast: Forecast,
        default: f64,
    },
    /// The latest guess is the candidate, and is to be run on the whole list of instances or on what can be afforded.
    Chosen {
        whole_list: bool,
    },
    /// It failed its check or lost its proof, and is never offered.
    Dropped {
        configuration: C,
        has_hung: bool,
    },
    /// `risk` of δ is spent on a proof. Proofs are numbered from 0.
    Opened {
        candidate: C,
        risk: f64,
        clips: Clips,
        patience: f64,
    },
    Closed {
        number: usize,
        how: ProofEnding,
    },
    /// Costs repeat exactly, and this candidate's total over the list is lower.
    Settled(C),
    /// Nothing more is worth doing under this budget. `result` is what was proven, for a reader that does not recount.
    Ended {
        result: Option<C>,
        runs: Option<u64>,
        seconds: Option<f64>,
    },
}

/// Runs on one instance and seed, numbered from `first_id`. If the default is among them, it is the first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BatchPlan<C> {
    pub first_id: u64,
    pub purpose: Purpose,
    pub instance: usize,
    pub seed: u64,
    pub configurations: Vec<C>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Purpose {
    /// The default alone, to see that it works and whether it repeats itself.
    Opening,
    /// A run that takes this many times as long as the default's is hopeless.
    Search { patience: f64, choice: InstanceChoice },
    /// The candidate on the listed instances and where others failed, before any of δ is staked on it.
    Check,
    /// The default and the candidate of a proof, of which the latter may have to start first.
    Proof { number: usize, candidate_first: bool },
}

/// How the search came to an instance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum InstanceChoice {
    InTurn,
    /// By its share of the mean cost, or because it shows where failures begin.
    Return,
    /// To learn why most runs have just failed on it.
    Inquiry,
}

/// What the model expects of a configuration. It only steers the budget and the clips.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Forecast {
    /// What it saves on the default.
    pub gain: f64,
    /// The standard deviation of that saving between pairs on one instance.
    pub noise: f64,
    /// The same between instances.
    pub spread: f64,
    /// Whether those are shares of the default's cost on the instance, or in the cost's own units.
    pub is_relative: bool,
}

/// The most that a pair's difference counts on each instance.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Clips {
    /// Whether every clip is the whole range of a cost, so that nothing is ever clipped.
    pub is_plain: bool,
    /// Whether the difference is in keeping the limit, which the default breaks, and not in the cost.
    #[serde(default)]
    pub of_limit: bool,
    /// The clips of the instances that have their own.
    pub own: BTreeMap<usize, f64>,
    /// Every other instance's.
    pub common: f64,
    /// The savings, all below 0, on instances where the candidate is known to lose. Their clips are centred there.
    #[serde(default)]
    pub losses: BTreeMap<usize, f64>,
    /// Whether nearly every pair should win its whole clip, so that the test bets boldly.
    #[serde(default)]
    pub is_bold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ProofEnding {
    /// Its test passed, and nothing vetoed it.
    Won,
    /// It may be taken up again.
    Unsettled,
}

impl<C> Fact<C> {
    /// The same fact with its configurations in another form.
    pub fn try_map<D, E>(self, mut convert: impl FnMut(C) -> Result<D, E>) -> Result<Fact<D>, E> {
        Ok(match self {
            Self::HeldBack(instances) => Fact::HeldBack(instances),
            Self::Planned(BatchPlan { first_id, purpose, instance, seed, configurations }) => {
                let configurations = configurations.into_iter().map(convert).collect::<Result<_, _>>()?;
                Fact::Planned(BatchPlan { first_id, purpose, instance, seed, configurations })
            }
            Self::Ran { id, measured } => Fact::Ran { id, measured },
            Self::Guessed { configuration, forecast, default } => {
                Fact::Guessed { configuration: convert(configuration)?, forecast, default }
            }
            Self::Chosen { whole_list } => Fact::Chosen { whole_list },
            Self::Dropped { configuration, has_hung } => {
                Fact::Dropped { configuration: convert(configuration)?, has_hung }
            }
            Self::Opened { candidate, risk, clips, patience } => {
                Fact::Opened { candidate: convert(candidate)?, risk, clips, patience }
            }
            Self::Closed { number, how } => Fact::Closed { number, how },
            Self::Settled(candidate) => Fact::Settled(convert(candidate)?),
            Self::Ended { result, runs, seconds } => {
                Fact::Ended { result: result.map(convert).transpose()?, runs, seconds }
            }
        })
    }
}

impl Forecast {
    pub fn new(gain: f64, noise: f64, spread: f64, is_relative: bool) -> Self {
        let [gain, noise, spread] = [gain, noise, spread].map(storable);
        Self { gain, noise, spread, is_relative }
    }

    /// What `gain`, `noise` and `spread` are shares of, where the default costs so much.
    pub fn unit(&self, default: f64) -> f64 {
        if self.is_relative { default.abs() } else { 1.0 }
    }

    /// What it should cost where the default costs so much.
    pub fn cost_beside(&self, default: f64) -> f64 {
        default - self.gain * self.unit(default)
    }
}

impl Clips {
    pub fn of(&self, instance: usize) -> f64 {
        self.own.get(&instance).copied().unwrap_or(self.common)
    }

    pub fn centre(&self, instance: usize) -> f64 {
        self.losses.get(&instance).copied().unwrap_or(0.0)
    }

    pub fn mean_centre(&self, instances: usize) -> f64 {
        self.losses.values().sum::<f64>() / instances as f64
    }

    pub fn mean(&self, instances: usize) -> f64 {
        let others = instances.saturating_sub(self.own.len()) as f64 / instances as f64;
        self.own.values().sum::<f64>() / instances as f64 + others * self.common
    }
}

pub(super) fn storable(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(-LARGEST, LARGEST) }
}
