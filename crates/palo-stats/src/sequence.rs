//! A confidence sequence for a bounded mean.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{
    Moments, Risk,
    bets::{self, Returns},
};

/// An interval that holds the mean at every moment at once, except with probability `risk`.
///
/// It is the set of means that no betting test has refuted from either side. A value may be known only within bounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfidenceSequence {
    range: RangeInclusive<f64>,
    risk: Risk,
    lows: Moments,
    negated_highs: Moments,
}

impl ConfidenceSequence {
    /// For values within `range`.
    pub fn new(range: RangeInclusive<f64>, risk: Risk) -> Self {
        Self { range, risk, lows: Moments::default(), negated_highs: Moments::default() }
    }

    /// Counts a value.
    pub fn observe(&mut self, value: f64) {
        self.observe_between(value, value);
    }

    /// Counts a value that is known only to lie between `low` and `high`.
    pub fn observe_between(&mut self, low: f64, high: f64) {
        self.lows.observe(low);
        self.negated_highs.observe(-high);
    }

    /// How many values were counted.
    pub fn count(&self) -> u64 {
        self.lows.count()
    }

    /// The mean of the values so far, taking the middle of any bounds.
    pub fn estimate(&self) -> f64 {
        (self.lows.mean() - self.negated_highs.mean()) / 2.0
    }

    /// The moments of the values, taking the lower of any bounds.
    pub fn moments(&self) -> &Moments {
        &self.lows
    }

    /// Whether the interval lies wholly below `level`. It is far quicker than finding the interval.
    pub fn is_below(&self, level: f64) -> bool {
        let (highs, ceiling) = (&self.negated_highs, *self.range.end());
        highs.mean() > -level && refutes(highs, -level, -ceiling, self.risk.part(0.5).nats())
    }

    /// The means that are still possible. Each end is a test of its own, with half of the risk.
    pub fn interval(&self) -> RangeInclusive<f64> {
        lower_bound(&self.lows, *self.range.start(), self.risk.part(0.5).nats())..=self.greatest_mean()
    }

    /// The upper end of the [`interval`](Self::interval).
    pub fn greatest_mean(&self) -> f64 {
        -lower_bound(&self.negated_highs, -self.range.end(), self.risk.part(0.5).nats())
    }
}

/// A refuted margin refutes every lower one, since a true wealth falls as the margin rises. So bisection is sound.
fn lower_bound(values: &Moments, floor: f64, nats: f64) -> f64 {
    let (mut refuted, mut open) = (floor, values.mean().max(floor));
    for _ in 0..60 {
        let margin = refuted.midpoint(open);
        if refutes(values, margin, floor, nats) { refuted = margin } else { open = margin }
    }
    refuted
}

/// Whether the mean is shown to be above `margin`.
fn refutes(values: &Moments, margin: f64, floor: f64, nats: f64) -> bool {
    Returns::of(values, margin, bets::per_unit(margin - floor)).reach(nats)
}
