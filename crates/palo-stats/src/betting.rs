//! The betting test that a mean is above a margin.

use serde::{Deserialize, Serialize};

use crate::{
    Risk,
    bets::{self, BETS},
};

/// Wealths are kept within this and its inverse, so they neither overflow nor turn subnormal.
const RICHEST: f64 = 1e200;
/// The share of its wealth that a bold test moves to the largest bet.
const BOLDNESS: f64 = 0.75;

/// Tests whether values that are never below a floor have a mean above a margin.
///
/// If each value's mean, given the earlier ones, is at most the margin, the test ever passes with probability at most
/// its risk. To show that a mean is *below* a margin, negate the values, the margin and the ceiling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BettingTest {
    margin: f64,
    per_unit: f64,
    risk: Risk,
    wealths: [f64; bets::COUNT],
    passed: bool,
}

impl BettingTest {
    /// A test that the mean is above `margin`, for values that are at least `floor`.
    pub fn new(margin: f64, floor: f64, risk: Risk) -> Self {
        Self { margin, per_unit: bets::per_unit(margin - floor), risk, wealths: BETS.weight, passed: false }
    }

    /// Moves most of a new test's wealth to the largest bet, for values that should all be clear wins. The total is
    /// unchanged, and Ville's inequality asks nothing else of the weights.
    pub(crate) fn bold(mut self) -> Self {
        let moved = BOLDNESS * self.wealth();
        self.wealths.iter_mut().for_each(|wealth| *wealth *= 1.0 - BOLDNESS);
        self.wealths[0] += moved;
        self
    }

    /// Counts a value, and says whether the test has passed. Once it has, values change nothing.
    pub fn observe(&mut self, value: f64) -> bool {
        if self.passed || value == self.margin {
            return self.passed;
        }
        let gain = self.return_of(value);
        for (wealth, bet) in self.wealths.iter_mut().zip(&BETS.size) {
            // Both limits only ever lower a wealth, so they cannot make a test pass.
            let grown = *wealth * (1.0 + bet * gain);
            *wealth = if grown > 1.0 / RICHEST { grown.min(RICHEST) } else { 0.0 };
        }
        self.passed = gain > 0.0 && self.wealth() * self.risk.get() >= 1.0;
        self.passed
    }

    /// Whether the mean is proven to be above the margin.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// What a stake of 1 has become: the evidence, as an e-value. The test passes at 1/risk.
    pub fn wealth(&self) -> f64 {
        self.wealths.iter().sum()
    }

    /// The chance that this test passes falsely.
    pub fn risk(&self) -> Risk {
        self.risk
    }

    /// A new test for values that are at least `floor`, which has passed if this has.
    pub(crate) fn resized(&self, floor: f64) -> Self {
        Self { passed: self.passed, ..Self::new(self.margin, floor, self.risk) }
    }

    pub(crate) fn margin(&self) -> f64 {
        self.margin
    }

    pub(crate) fn per_unit(&self) -> f64 {
        self.per_unit
    }

    pub(crate) fn return_of(&self, value: f64) -> f64 {
        bets::bounded((value - self.margin) * self.per_unit)
    }

    /// A bet that is ruined has a logarithm that is finite, so that it can be stored, and too low ever to count.
    pub(crate) fn log_wealths(&self) -> [f64; bets::COUNT] {
        self.wealths.map(|wealth| wealth.ln().max(-1e300))
    }
}
