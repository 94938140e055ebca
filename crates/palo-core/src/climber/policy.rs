//! The two policies: how Figure 1 and the default method judge the same sums.

use std::ops::RangeInclusive;

use palo_stats::{Excess, Risk, chernoff::Chernoff, values_to_win};
use serde::{Deserialize, Serialize};

use super::move_sums::Sums;
use crate::Evidence;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Policy {
    /// Equations 2 and 3. Every move is tested until all pass together.
    Figure1 {
        delta: Risk,
        /// The paper's i.
        comparisons: u64,
        /// The paper's Λ_max.
        widest: f64,
    },
    /// A false halt needs some move that gains more than ε to pass its test. Fix one such move: the halt is no likelier
    /// than that one pass, so each move's test may have all of the halting risk. A false climb needs only any one move
    /// to pass, so the moves divide the climbing risk.
    Betting { halting: Risk, climbing_each: Risk },
}

/// One move as it stands.
pub(super) struct MoveStats<'a> {
    pub sums: Sums,
    pub range: &'a RangeInclusive<f64>,
    pub problems: u64,
    pub epsilon: f64,
}

impl MoveStats<'_> {
    fn width(&self) -> f64 {
        self.range.end() - self.range.start()
    }

    /// The sums of ε above the greatest gain.
    fn shortfalls(&self) -> Excess {
        self.sums.halting + Excess::of(self.epsilon) * self.problems as f64
    }

    /// Roughly how many more problems its halting test needs. What looks like a gain near ε may be luck.
    pub fn problems_to_halt(&self, risk: f64) -> Option<u64> {
        let range = self.epsilon - self.range.end()..=self.epsilon - self.range.start();
        let nats = -risk.ln() - self.shortfalls().log_wealth(&range)?;
        let excess = (self.epsilon - self.greatest_mean()).max(self.epsilon / 2.0);
        values_to_win(nats.max(1.0), excess, self.shortfalls().squares() / self.problems as f64, -range.start())
    }

    pub fn least_mean(&self) -> f64 {
        self.sums.least_total() / self.problems as f64
    }

    pub fn greatest_mean(&self) -> f64 {
        self.sums.greatest_total() / self.problems as f64
    }
}

impl Policy {
    /// The climbing test: the proof that this move gains.
    pub fn proves_better(&self, at: &MoveStats) -> Option<Evidence> {
        let (risk, log_wealth, least_gain) = match *self {
            _ if at.sums.least_total() <= 0.0 => return None,
            Self::Figure1 { delta, comparisons, .. } => {
                let test = Chernoff::new(comparisons, delta);
                let surplus = at.sums.least_total() - test.climbing_total(at.width(), at.problems);
                (surplus >= 0.0).then(|| (test.risk(), None, surplus / at.problems as f64))?
            }
            Self::Betting { climbing_each: risk, .. } => {
                let gains = at.sums.climbing;
                let proof = || (risk.get(), gains.log_wealth(at.range), gains.least_mean(at.problems, at.range, risk));
                gains.proves_positive(at.range, risk).then(proof)?
            }
        };
        Some(Evidence { problems: at.problems, mean_gain: at.least_mean(), least_gain, risk, log_wealth })
    }

    /// The halting test: whether this move is proven to gain at most ε.
    pub fn proves_small(&self, at: &MoveStats) -> bool {
        match *self {
            Self::Figure1 { delta, comparisons, widest } => {
                at.sums.greatest_total() <= Chernoff::halting_total(at.epsilon, at.problems)
                    && at.problems as f64 >= Chernoff::new(comparisons, delta).halting_problems(widest, at.epsilon)
            }
            Self::Betting { halting, .. } => {
                let range = at.epsilon - at.range.end()..=at.epsilon - at.range.start();
                // A move whose range ends at ε or below needs no evidence.
                *range.start() >= 0.0 || at.shortfalls().proves_positive(&range, halting)
            }
        }
    }

    /// Whether a move that passes the halting test is done with, while others have not passed. A betting test holds at
    /// whatever moment it passes, so the moves need not pass together.
    pub fn retires_moves(&self) -> bool {
        matches!(self, Self::Betting { .. })
    }

    /// Records that so many more gains were measured.
    pub fn compared(&mut self, moves: usize) {
        if let Self::Figure1 { comparisons, .. } = self {
            *comparisons += moves as u64;
        }
    }

    /// The paper's i, which the default method has no use for.
    pub fn comparisons(&self) -> u64 {
        match *self {
            Self::Figure1 { comparisons, .. } => comparisons,
            Self::Betting { .. } => 0,
        }
    }

    /// The problems that can pass before this move's climbing test is worth trying again.
    ///
    /// Figure 1 looks after every problem, so it skips only those on which the test cannot pass.
    pub fn wait_to_climb(&self, at: &MoveStats) -> f64 {
        match *self {
            Self::Figure1 { delta, comparisons, .. } if *at.range.end() > 0.0 => {
                let needed = Chernoff::new(comparisons, delta).climbing_total(at.width(), at.problems);
                (needed - at.sums.least_total()) / at.range.end()
            }
            _ => f64::INFINITY,
        }
    }

    /// The problems that can pass before the halting test is worth trying again, with `live` moves left.
    pub fn wait_to_halt(&self, problems: u64, live: usize, epsilon: f64) -> f64 {
        match *self {
            Self::Figure1 { delta, comparisons, widest } => {
                Chernoff::new(comparisons, delta).halting_problems(widest, epsilon) - problems as f64
            }
            // A look costs as much as there are moves, and a late look costs under 1% more problems on average.
            Self::Betting { .. } => (problems as f64 / 64.0).max(live as f64 / 48.0),
        }
    }

    pub fn halting_risk(&self) -> f64 {
        match *self {
            Self::Figure1 { delta, comparisons, .. } => Chernoff::new(comparisons, delta).risk(),
            Self::Betting { halting, .. } => halting.get(),
        }
    }
}
