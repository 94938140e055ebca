//! When something that the user gave no timeout counts as hung.

use std::sync::{Mutex, PoisonError};

const TIMES_THE_DEFAULT: f64 = 100.0;
const LEAST_SECONDS: f64 = 10.0;
/// After a resumption, another candidate can come before the default has been timed.
const SECONDS_IF_UNKNOWN: f64 = 3600.0;

/// The longest that one kind of step has taken for the default.
#[derive(Default)]
pub(crate) struct Longest(Mutex<Option<f64>>);

impl Longest {
    pub fn note(&self, seconds: f64) {
        let mut longest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *longest = Some(longest.unwrap_or(0.0).max(seconds));
    }

    /// The seconds that any other candidate gets.
    pub fn timeout(&self) -> f64 {
        let longest = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        longest.map_or(SECONDS_IF_UNKNOWN, |seconds| (TIMES_THE_DEFAULT * seconds).max(LEAST_SECONDS))
    }
}
