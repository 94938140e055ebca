//! Whether the order of a history's rows depends on their results.
//!
//! It does if runs stop soon after a failure, or if reports list failures last. Failures then seem to come late, and
//! any other order would seem to beat the recorded one. The sign is that a test has fewer tests after it when it fails
//! than when it passes. A test that simply runs late has as many either way.

use serde::{Deserialize, Serialize};

use crate::{items::Renumbering, run::Entry};

/// What is left of a cycle's weight after one more failing cycle, so that a change of habit is noticed.
const RETENTION: f64 = 0.98;
/// How far the late cycles must outnumber the early ones, in square roots of their sum. It is low, since needless doubt
/// only delays a proof.
const MARGIN: f64 = 1.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lateness {
    /// For each test that passed in its latest run, how many tests followed it.
    followers: Vec<Option<u32>>,
    later: f64,
    earlier: f64,
}

impl Lateness {
    /// Compares the place of a cycle's last new failure with where those tests ran when they passed.
    pub fn weigh(&mut self, cycle: &[Entry]) {
        let failures = (0..).zip(cycle.iter().rev()).filter(|(_, entry)| entry.ends());
        let pairs = failures.filter_map(|(now, entry)| Some((now, (*self.followers.get(entry.item())?)?)));
        if let Some((now, before)) = pairs.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))) {
            self.later = self.later * RETENTION + f64::from(now < before);
            self.earlier = self.earlier * RETENTION + f64::from(now > before);
        }
    }

    pub fn remember(&mut self, cycle: &[Entry], items: usize) {
        self.followers.resize(items, None);
        for (followers, entry) in (0..).zip(cycle.iter().rev()) {
            self.followers[entry.item()] = (!entry.ends()).then_some(followers);
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.table(&mut self.followers);
    }

    pub fn is_suspicious(&self) -> bool {
        self.later - self.earlier > MARGIN * (self.later + self.earlier).sqrt()
    }
}
