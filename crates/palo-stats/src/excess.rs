//! The betting test from three sums, for running many thousands side by side.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use crate::{
    Risk,
    bets::{self, Returns},
};

/// How far some values lie above a margin, summed so that a betting test can be read off at any time.
///
/// The wealth read from these sums is never more than a [`BettingTest`](crate::BettingTest)'s, so it keeps the same
/// guarantee. Sums add, so many equal values, or one value for many tests, cost a single step.
///
/// ```
/// use palo_stats::{Excess, Risk};
///
/// let sums = Excess::of(1.0) * 30.0 + Excess::of(-1.0) * 10.0;
/// assert!(sums.proves_positive(1.0, Risk::new(0.05)?));
/// assert!(!sums.proves_positive(1.0, Risk::new(0.001)?));
/// # Ok::<(), palo_stats::InvalidRisk>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Excess([f64; 3]);

impl Excess {
    /// The sums for one value that exceeds the margin by `excess`, which may be negative.
    pub fn of(excess: f64) -> Self {
        Self([excess, excess.max(0.0).powi(2), excess.min(0.0).powi(2)])
    }

    /// The sum of the excesses.
    pub fn total(self) -> f64 {
        self.0[0]
    }

    /// The sum of their squares.
    pub fn squares(self) -> f64 {
        self.0[1] + self.0[2]
    }

    /// Whether the mean excess is proven positive, when no value can fall short of the margin by more than `room`.
    ///
    /// The sums lose power on wins of more than 10⁴ times the room. Where those can occur, claim more room.
    pub fn proves_positive(self, room: f64, risk: Risk) -> bool {
        self.total() > 0.0 && (room <= 0.0 || self.returns(room).reach(risk.nats()))
    }

    /// The logarithm of the wealth.
    pub fn log_wealth(self, room: f64) -> f64 {
        self.returns(room).log_wealth()
    }

    fn returns(self, room: f64) -> Returns {
        let per_unit = bets::per_unit(room);
        let [sum, wins, losses] = self.0;
        let squared = |squares: f64| squares.max(0.0) * per_unit * per_unit;
        Returns { sum: sum * per_unit, squares_of_wins: squared(wins), other_squares: squared(losses) }
    }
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
