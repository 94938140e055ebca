//! Tests that seem to depend on the order of the whole suite.
//!
//! A test that keeps failing, though its own file ran in order, gets one run in the runner's own order. If it then
//! passes, every later run keeps the runner's order up to that test.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// So many strikes call for a run in the runner's own order. A failure with no change is much more telling.
const MOST_STRIKES: u8 = 6;
const STRIKES_WITHOUT_CHANGE: u8 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SuiteDependences(BTreeMap<u64, SuiteDependence>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SuiteDependence {
    Strikes(u8),
    /// It fails in the runner's own order too.
    Confirmed,
    /// It passed in that order, but a change may have mended it.
    Cured,
    Anchored,
}

/// How one test ran.
pub(super) struct Circumstances {
    pub has_failed: bool,
    /// Whether just the tests that precede it in the runner's own order ran before it.
    pub is_in_place: bool,
    pub is_moved_in_file: bool,
    pub has_code_changed: bool,
    /// Whether it had run only once before.
    pub is_second_run: bool,
}

impl SuiteDependences {
    /// Returns whether a failure is now put down to the order, or is to be checked.
    pub fn learn(&mut self, test: u64, ran: Circumstances) -> bool {
        use SuiteDependence::*;
        let before = self.0.get(&test).copied();
        let strikes = match (ran.has_code_changed, ran.is_second_run) {
            (true, _) => 1,
            (false, false) => STRIKES_WITHOUT_CHANGE,
            (false, true) => MOST_STRIKES,
        };
        let after = match (before, ran.has_failed, ran.is_in_place) {
            (Some(Anchored), ..) | (Some(Cured), true, false) => Some(Anchored),
            (Some(Strikes(MOST_STRIKES)), false, true) => Some(if ran.has_code_changed { Cured } else { Anchored }),
            (Some(Cured), false, true) => before,
            (_, false, _) => None,
            (_, true, true) | (Some(Confirmed), true, false) => Some(Confirmed),
            _ if ran.is_moved_in_file => before,
            (Some(Strikes(earlier)), ..) => Some(Strikes(MOST_STRIKES.min(earlier.saturating_add(strikes)))),
            (None, ..) => Some(Strikes(strikes)),
        };
        match after {
            Some(dependence) => self.0.insert(test, dependence),
            None => self.0.remove(&test),
        };
        ran.has_failed && after != before && self.needs_place(test)
    }

    /// Whether the suite must begin in the runner's own order, as far as this test.
    pub fn needs_place(&self, test: u64) -> bool {
        matches!(self.0.get(&test), Some(SuiteDependence::Anchored | SuiteDependence::Strikes(MOST_STRIKES)))
    }

    pub fn is_anchored(&self, test: u64) -> bool {
        self.0.get(&test) == Some(&SuiteDependence::Anchored)
    }

    pub fn retain(&mut self, is_known: impl Fn(&u64) -> bool) {
        self.0.retain(|test, _| is_known(test));
    }
}
