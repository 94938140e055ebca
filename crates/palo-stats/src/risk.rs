//! The chance of a false claim.

use serde::{Deserialize, Serialize};

/// A chance of being wrong, strictly between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Risk(f64);

/// A number that is not a [`Risk`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a risk must be above 0 and below 1, but this is {0}")]
pub struct InvalidRisk(pub f64);

impl Risk {
    /// Refuses 0, 1, anything outside them, and NaN.
    pub fn new(chance: f64) -> Result<Self, InvalidRisk> {
        if chance > 0.0 && chance < 1.0 { Ok(Self(chance)) } else { Err(InvalidRisk(chance)) }
    }

    /// The chance as a number.
    pub fn get(self) -> f64 {
        self.0
    }

    /// A part of this risk. `fraction` is held within (0, 1].
    pub fn part(self, fraction: f64) -> Self {
        Self((self.0 * fraction).max(f64::MIN_POSITIVE).min(self.0))
    }

    /// ln(1/α): the evidence, in nats, that a test at this risk needs.
    pub fn nats(self) -> f64 {
        -self.0.ln()
    }
}

impl TryFrom<f64> for Risk {
    type Error = InvalidRisk;

    fn try_from(chance: f64) -> Result<Self, InvalidRisk> {
        Self::new(chance)
    }
}

impl From<Risk> for f64 {
    fn from(risk: Risk) -> f64 {
        risk.0
    }
}
