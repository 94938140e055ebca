//! The claim that the second's cost over the first's is on one side of a ratio, and its test.
//!
//! All the claims of one side share one duel's risk, instead of dividing it. That is sound because a pair never gains
//! more for a stronger claim than for a weaker one. So whenever a false claim passes, the weakest false claim has
//! passed too, and that one test is wrong with at most the duel's risk.

use std::ops::RangeInclusive;

use palo_core::{Duel, Gain};

use super::pair::{Pair, ratio_of};

const LARGEST_MULTIPLE: f64 = 10.0;

/// In a certificate, `true` is whichever is proven better, and `false` the other.
pub(super) type SideDuel = Duel<bool>;

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Statistic {
    /// The median ratio: a pair is won or lost. One that is exactly at the ratio gains `tie`.
    Median { tie: f64 },
    /// The mean of each pair's difference, as a share of the larger cost. Identical commands gain 0 at a ratio of 1.
    Shares,
    /// The mean of each pair's difference, as a multiple of the smaller cost, up to [`LARGEST_MULTIPLE`]. It lets a rare
    /// run that is far slower outweigh many that are level. Identical commands gain 0 at a ratio of 1.
    Multiples,
    /// The ratio of the plain means, of costs that lie within these bounds.
    Means { low: f64, high: f64 },
}

impl Statistic {
    /// Where a pair's gain lies.
    pub fn gains(self) -> RangeInclusive<f64> {
        let most = if let Self::Means { low, high } = self { high - low } else { 1.0 };
        -most..=most
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RatioClaim {
    pub statistic: Statistic,
    pub ratio: f64,
    /// 1 for above the ratio, and −1 for below.
    pub side: f64,
}

impl RatioClaim {
    /// A run that was cut counts as whatever is worst for the claim.
    pub fn gain(self, pair: Pair) -> f64 {
        let (Self { statistic, ratio, side }, mut costs) = (self, pair.costs);
        if let Some(cut) = pair.cut.filter(|cut| (*cut == 0) == (side > 0.0)) {
            costs[cut] = if let Statistic::Means { high, .. } = statistic { high } else { f64::INFINITY };
        }
        let seen = ratio_of(costs);
        match statistic {
            Statistic::Median { tie } if seen == ratio => tie,
            Statistic::Median { .. } => side * (seen - ratio).signum(),
            Statistic::Shares if seen > ratio => side * (1.0 - ratio / seen),
            Statistic::Shares => side * (ratio_of([ratio, seen]) - 1.0),
            Statistic::Multiples => {
                let factor = ratio_of([seen.min(ratio), seen.max(ratio)]);
                side * ((factor - 1.0) / LARGEST_MULTIPLE).min(1.0).copysign(seen - ratio)
            }
            Statistic::Means { low, high } => {
                let widest = (ratio * high - low).max(high - ratio * low);
                side * (high - low) * ((costs[1] - ratio * costs[0]) / widest).clamp(-1.0, 1.0)
            }
        }
    }

    pub fn admits(self, ratio: f64) -> bool {
        ratio == self.ratio && self.statistic != (Statistic::Median { tie: -1.0 })
            || (ratio - self.ratio) * self.side > 0.0
    }
}

/// A claim under test.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub claim: RatioClaim,
    pub duel: SideDuel,
}

impl Bound {
    /// Counts a pair, and says whether the claim is proven.
    pub fn observe(&mut self, pair: Pair) -> bool {
        // The means veto elsewhere, as they also count pairs that no test may.
        let gain = Gain::exact(self.claim.gain(pair)).standing_for(0.0);
        self.duel.observe(gain).expect("a checked pair's gain is within the statistic's range");
        self.is_proven()
    }

    pub fn is_proven(&self) -> bool {
        self.duel.is_won()
    }
}
