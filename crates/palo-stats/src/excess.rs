//! The betting test from four sums, for running many thousands side by side.

use std::ops::{Add, Mul, RangeInclusive, Sub};

use serde::{Deserialize, Serialize};

use crate::{
    Risk,
    bets::{self, Returns},
};

const LARGEST_WIN: f64 = 1000.0;

/// How far some values lie above a margin, summed so that a betting test can be read off at any time.
///
/// The wealth read from these sums is never more than a [`BettingTest`](crate::BettingTest)'s, so it keeps the same
/// guarantee. Sums add, so many equal values, or one value for many tests, cost a single step.
///
/// ```
/// use palo_stats::{Excess, Risk};
///
/// let sums = Excess::of(1.0) * 30.0 + Excess::of(-1.0) * 10.0;
/// assert!(sums.proves_positive(&(-1.0..=1.0), Risk::new(0.05)?));
/// assert!(!sums.proves_positive(&(-1.0..=1.0), Risk::new(0.001)?));
/// # Ok::<(), palo_stats::InvalidRisk>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Excess([f64; 4]);

impl Excess {
    /// The sums for one value that exceeds the margin by `excess`, which may be negative.
    pub fn of(excess: f64) -> Self {
        Self([excess, excess.max(0.0).powi(2), excess.max(0.0).powi(3), excess.min(0.0).powi(2)])
    }

    /// The sum of the excesses.
    pub fn total(self) -> f64 {
        self.0[0]
    }

    /// The sum of their squares.
    pub fn squares(self) -> f64 {
        self.0[1] + self.0[3]
    }

    /// Whether the mean excess is proven positive, when each excess lies in `range`.
    pub fn proves_positive(self, range: &RangeInclusive<f64>, risk: Risk) -> bool {
        self.total() > 0.0 && (*range.start() >= 0.0 || self.returns(range).reach(risk.nats()))
    }

    /// The logarithm of the wealth. There is none if no excess can be negative, since then any gain is a proof.
    pub fn log_wealth(self, range: &RangeInclusive<f64>) -> Option<f64> {
        (*range.start() < 0.0).then(|| self.returns(range).log_wealth())
    }

    /// The least that the mean excess of `count` values can be, by the test of [`proves_positive`](Self::proves_positive).
    pub fn least_mean(self, count: u64, range: &RangeInclusive<f64>, risk: Risk) -> f64 {
        let n = count as f64;
        if *range.start() >= 0.0 {
            // Markov's inequality, with the share 1/(n(n + 1)) of the risk for the look after n values.
            return self.total() / n * risk.get() / (n * (n + 1.0));
        }
        let growths = self.returns(range).log_growths();
        let wealths = std::array::from_fn(|k| bets::BETS.weight[k].ln() + growths[k]);
        bets::largest_refuted(&wealths, count, risk.nats()) / per_unit(range)
    }

    fn returns(self, range: &RangeInclusive<f64>) -> Returns {
        let per_unit = per_unit(range);
        let [sum, wins, cubes, losses] = self.0;
        Returns {
            sum: sum * per_unit,
            squares_of_wins: wins.max(0.0) * per_unit.powi(2),
            cubes_of_wins: cubes * per_unit.powi(3),
            largest_win: range.end().max(0.0) * per_unit,
            other_squares: losses.max(0.0) * per_unit.powi(2),
        }
    }
}

/// Allowing for larger losses than can occur keeps the test valid, and wins within reach of the smallest bet.
fn per_unit(range: &RangeInclusive<f64>) -> f64 {
    bets::per_unit((-range.start()).max(range.end() / LARGEST_WIN))
}

impl Add for Excess {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k] + other.0[k]))
    }
}

impl Sub for Excess {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k] - other.0[k]))
    }
}

impl Mul<f64> for Excess {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self(self.0.map(|sum| sum * times))
    }
}
