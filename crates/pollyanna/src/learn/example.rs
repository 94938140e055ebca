//! Examples, and how well a heuristic explains them.

use serde::{Deserialize, Serialize};

use crate::{Items, Program, View};

/// What it is worth, in examples, to tie just the options that the teacher ties.
const SAME_TIES: f64 = 0.3;

/// A decision as the chooser saw it, and the options that the teacher would accept.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Example {
    /// The situation.
    pub view: View,
    /// The acceptable options.
    pub choice: Items,
}

impl Example {
    /// The chance that one of `chosen`, taken at random, is acceptable. To tie everything earns only chance.
    pub fn agreement(&self, chosen: Items) -> f64 {
        (chosen & self.choice).len() as f64 / chosen.len().max(1) as f64
    }

    /// What a search holds against `chosen`: its disagreement and, less, the acceptable options that it leaves out.
    pub(crate) fn loss(&self, chosen: Items) -> f64 {
        1.0 - self.agreement(chosen) + SAME_TIES * (self.choice - chosen).len() as f64 / self.choice.len().max(1) as f64
    }

    /// Whether all of `chosen` are acceptable.
    pub fn accepts(&self, chosen: Items) -> bool {
        chosen.is_within(self.choice)
    }
}

/// The two criteria of Figure 5, measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Merit {
    /// The mean agreement with the teacher.
    pub agreement: f64,
    /// The mean number of terms evaluated for a decision.
    pub steps: f64,
}

impl Merit {
    /// Runs `program` on every example.
    pub fn of(program: &Program, examples: &[Example]) -> Self {
        let (mut agreement, mut steps, count) = (0.0, 0, examples.len().max(1) as f64);
        for example in examples {
            let decision = program.decide(&example.view);
            (agreement, steps) = (agreement + example.agreement(decision.choice), steps + decision.steps);
        }
        Self { agreement: agreement / count, steps: steps as f64 / count }
    }
}

/// The mean agreement of any way of choosing.
pub fn agreement(examples: &[Example], choose: impl Fn(&View) -> Items) -> f64 {
    examples.iter().map(|example| example.agreement(choose(&example.view))).sum::<f64>() / examples.len().max(1) as f64
}
