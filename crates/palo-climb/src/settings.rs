//! What is fixed when a climb starts.

use palo_run::{Ending, Measured};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Sums of squares of costs must stay finite.
const LARGEST_COST: f64 = 1e70;

/// How candidates are scored, and what is to be proven.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// How many instances there are, with those held back. One workload is 1.
    pub instances: usize,
    /// Each instance's group, if they have groups. A group is held back whole, and is then one problem.
    pub groups: Vec<usize>,
    /// At least this many instances serve only proofs, which then speak of unseen ones.
    pub held_back: usize,
    /// Whether a higher cost is better.
    pub maximise: bool,
    /// The bounds of every cost. With them, the plain mean is what is proven.
    pub range: Option<(f64, f64)>,
    /// What a run that timed out costs. Without it or a range, such a run has failed.
    pub worst_cost: Option<f64>,
    /// Whether the cost is a time, which never repeats exactly and may always drift.
    pub is_timed: bool,
    /// Whether a run's seed reaches what is run.
    pub is_seeded: bool,
    /// Whether a candidate must answer as the start does.
    pub outputs: Outputs,
    /// What making a change costs, in runs. Without it, that is estimated from the times.
    pub try_cost: Option<f64>,
    /// A gain too small to keep a change for.
    pub epsilon: f64,
    /// The chance that any of the climb's certificates is false.
    pub delta: f64,
    /// The seed of every random choice.
    pub seed: u64,
    /// How many runs are asked for at once.
    pub jobs: usize,
}

/// Whether a candidate's exit code and output must be the start's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outputs {
    /// They need not.
    #[default]
    MayDiffer,
    /// They must, if the start repeats its own.
    SameIfRepeatable,
    /// They must, and a start that does not repeat its own is an error.
    Same,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            instances: 1,
            groups: Vec::new(),
            held_back: 0,
            maximise: false,
            range: None,
            worst_cost: None,
            is_timed: false,
            is_seeded: false,
            outputs: Outputs::default(),
            try_cost: None,
            epsilon: 0.0,
            delta: palo_core::DEFAULT_DELTA,
            seed: 0,
            jobs: 1,
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let is_size = |number: f64| (0.0..=LARGEST_COST).contains(&number);
        let cause = if self.instances == 0 {
            "there are no instances".to_owned()
        } else if !self.groups.is_empty() && self.groups.len() != self.instances {
            format!("there are {} instances, but groups for {}", self.instances, self.groups.len())
        } else if self.held_back >= self.instances {
            format!("holding back {} of {} instances leaves none to try changes on", self.held_back, self.instances)
        } else if let Some((low, high)) = self.range.filter(|(low, high)| !(low < high && is_size(high - low))) {
            format!("{low}..{high} is not a range")
        } else if let Some(worst) = self.worst_cost.filter(|worst| !self.allows(*worst)) {
            format!("the worst cost, {worst}, is out of range")
        } else if let Some(wrong) = self.try_cost.into_iter().chain([self.epsilon]).find(|it| !is_size(*it)) {
            format!("the cost of a try and epsilon must be 0 or more, but one is {wrong}")
        } else {
            return Ok(());
        };
        Err(Error::Setting(cause))
    }

    pub(crate) fn allows(&self, cost: f64) -> bool {
        cost.abs() <= LARGEST_COST && self.range.is_none_or(|(low, high)| (low..=high).contains(&cost))
    }

    /// Turns a cost into a score, for which higher is better, or a score back into a cost.
    pub(crate) fn oriented(&self, number: f64) -> f64 {
        if self.maximise { number } else { 0.0 - number }
    }

    /// A run's score, or why it has none.
    pub(crate) fn score<'a>(&self, measured: &'a Measured) -> Result<f64, &'a str> {
        let worst = self.worst_cost.or(self.range.map(|(low, high)| if self.maximise { low } else { high }));
        match &measured.ending {
            Ending::Cost(cost) => Ok(self.oriented(*cost)),
            Ending::TimedOut => worst.map(|worst| self.oriented(worst)).ok_or("it timed out"),
            Ending::Crashed(reason) | Ending::Rejected(reason) => Err(reason),
        }
    }

    pub(crate) fn group_of(&self, instance: usize) -> usize {
        self.groups.get(instance).copied().unwrap_or(instance)
    }
}
