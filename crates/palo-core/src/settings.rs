//! What a user chooses before a climb.

use palo_stats::Risk;
use serde::{Deserialize, Serialize};

use crate::{Error, gain::LARGEST_GAIN};

/// The most that the upper end of a gain's interval risks, on top of δ.
const INTERVAL_RISK: f64 = 0.05;

/// The paper's ε and δ, and the tests to use.
///
/// ```
/// use palo_core::{Method, Settings};
///
/// let reference = Settings::new(0.1, 0.05)?.with_method(Method::Figure1);
/// assert_eq!(reference.epsilon(), 0.1);
/// assert!(Settings::new(0.1, 1.0).is_err());
/// # Ok::<(), palo_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    epsilon: f64,
    delta: Risk,
    method: Method,
}

/// Which tests decide when to climb and when to halt. Both keep the paper's Theorem 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Betting tests, with leaps.
    #[default]
    #[serde(rename = "betting")]
    Betting,
    /// The paper's own Chernoff tests, one move at a time. It needs hundreds of times more problems.
    #[serde(rename = "figure-1")]
    Figure1,
}

impl Settings {
    /// `epsilon` is a gain too small to care about; `delta` is the chance of a false certificate.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self, Error> {
        if !(epsilon > 0.0 && epsilon <= LARGEST_GAIN) {
            return Err(Error::InvalidEpsilon(epsilon));
        }
        let delta = Risk::new(delta).map_err(|_| Error::InvalidDelta(delta))?;
        Ok(Self { epsilon, delta, method: Method::default() })
    }

    /// The same ε and δ with other tests.
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The settings for each of so many `climbs`, of which one will be chosen by [`Certificate::any_of`].
    ///
    /// [`Certificate::any_of`]: crate::Certificate::any_of
    pub fn for_any_of(self, climbs: usize) -> Self {
        Self { delta: self.delta.part(1.0 / climbs as f64), ..self }
    }

    /// The settings for each of so many `climbs`, whose gains will be added by [`Certificate::all_of`].
    ///
    /// [`Certificate::all_of`]: crate::Certificate::all_of
    pub fn for_all_of(self, climbs: usize) -> Self {
        Self { epsilon: self.epsilon / climbs as f64, ..self.for_any_of(climbs) }
    }

    /// A gain too small to care about.
    pub fn epsilon(self) -> f64 {
        self.epsilon
    }

    /// The chance of a false certificate.
    pub fn delta(self) -> Risk {
        self.delta
    }

    /// The tests in use.
    pub fn method(self) -> Method {
        self.method
    }
}

/// The risk of the upper ends of all the intervals of a climb under `delta`.
pub(crate) fn interval_risk(delta: f64) -> f64 {
    delta.min(INTERVAL_RISK)
}

/// The chance that both ends of an interval hold.
pub(crate) fn confidence(delta: f64) -> f64 {
    (1.0 - (delta + interval_risk(delta))).max(0.0)
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Betting => "betting",
            Self::Figure1 => "figure-1",
        })
    }
}
