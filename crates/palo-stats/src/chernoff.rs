//! Equations 2 and 3 of Greiner (1992), with their union bound.
//!
//! Λ is the *width* of a gain's range. The paper's table gives the size of a gain instead, which is up to half as
//! much and makes false climbs.

use std::f64::consts::PI;

use crate::Risk;

/// The paper's two tests as they stand after `i` comparisons.
///
/// Each is wrong with probability at most 3δ/(π²i²). Figure 1 makes two for each i, and these add up to δ.
#[derive(Clone, Copy, Debug)]
pub struct Chernoff {
    nats: f64,
}

impl Chernoff {
    /// The tests after `comparisons` gains have been measured in all: the paper's i.
    pub fn new(comparisons: u64, delta: Risk) -> Self {
        let i = comparisons.max(1) as f64;
        Self { nats: (i * i * PI * PI / 3.0).ln() + delta.nats() }
    }

    /// The chance that one of these tests is wrong.
    pub fn risk(self) -> f64 {
        (-self.nats).exp()
    }

    /// Equation 2: the total gain on `problems` problems that proves a neighbour better.
    pub fn climbing_total(self, width: f64, problems: u64) -> f64 {
        width * (problems as f64 / 2.0 * self.nats).sqrt()
    }

    /// Equation 3, first half: the problems needed before halting, where `width` is the widest move's.
    pub fn halting_problems(self, width: f64, epsilon: f64) -> f64 {
        2.0 * (width / epsilon).powi(2) * self.nats
    }

    /// Equation 3, second half: the total gain that no neighbour may exceed.
    pub fn halting_total(epsilon: f64, problems: u64) -> f64 {
        epsilon * problems as f64 / 2.0
    }
}
