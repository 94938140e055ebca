//! The course of the search, thinned for drawing. No proof rests on it.

const MOST_ROUNDS: usize = 200;

/// Runs of the search that shared an instance and a seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// How many runs had been made in all.
    pub runs: u64,
    /// The default's cost.
    pub default: f64,
    /// The other configurations' costs. One that failed or was rejected has none.
    pub others: Vec<Option<f64>>,
    /// What the model then expected its best configuration to cost, beside that cost of the default's.
    pub expected: f64,
}

/// Evenly spaced rounds, however many there have been.
#[derive(Default)]
pub(super) struct SearchTrace {
    pub rounds: Vec<Round>,
    offered: u64,
    halvings: u32,
}

impl SearchTrace {
    pub fn offer(&mut self, round: impl FnOnce() -> Round) {
        if self.rounds.len() == MOST_ROUNDS {
            self.rounds = self.rounds.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
        self.rounds.extend(self.offered.is_multiple_of(1 << self.halvings).then(round));
        self.offered += 1;
    }
}
