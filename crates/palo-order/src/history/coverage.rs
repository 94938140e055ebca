//! Why a cycle lacks a test: it was not chosen, or the run stopped at a failure before reaching it.
//!
//! A run that stops at its failure has that failure last, so any other order of the same tests looks better. Unless
//! the tests that it never reached are counted, a rule would be proven on failures that are pure chance.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::lateness::Lateness;
use crate::{
    items::{Item, Items},
    run::{Entry, Status},
};

/// So many tests may finish on other workers after the failure that stops a run.
const STRAGGLERS: usize = 32;
/// A run with more failures than this was not stopped by them.
const MOST_FAILURES: usize = 10;
/// Tests are being chosen if this share of the whole cycles lack this share of the suite.
const CHOSEN: f64 = 0.25;
/// Where tests are chosen, so many cycles on end must finish on their only failure before it is no coincidence.
const SUSPICIOUS_STREAK: u64 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Coverage {
    /// The tests of the latest whole cycle, and any seen since.
    suite: Vec<Item>,
    /// The latest cycle that had each test.
    last_seen: Vec<u64>,
    cycles: u64,
    last_whole: u64,
    whole: u64,
    selections: u64,
    /// How many more failing cycles may finish on their only failure before that is suspicious.
    grace: u64,
    lateness: Lateness,
    pub failing: u64,
    pub cut_short: u64,
    pub left_out: u64,
}

/// How much of what was meant to run a cycle has.
pub(super) enum Extent {
    /// All of it.
    Whole,
    /// All but these tests.
    Lacking(Vec<Item>),
    /// There is no telling what it lacks, or in what order it ran.
    Unknown,
}

impl Coverage {
    /// The order of the rows matters only if it is the start, as it is unless one `has_start`.
    pub fn judge(&mut self, cycle: &[Entry], items: &Items, has_start: bool) -> Extent {
        // Some runners report the tests that they never reached as skipped.
        let mut ran = Cow::from(cycle);
        if cycle.iter().any(|entry| entry.status == Status::Skipped) {
            ran.to_mut().retain(|entry| entry.status != Status::Skipped);
        }
        let extent = self.extent(&ran, items, has_start);
        self.lateness.remember(&ran, items.len());
        self.cut_short += u64::from(matches!(extent, Extent::Lacking(_)));
        self.left_out += u64::from(matches!(extent, Extent::Unknown));
        extent
    }

    fn extent(&mut self, cycle: &[Entry], items: &Items, has_start: bool) -> Extent {
        self.cycles += 1;
        self.last_seen.resize(items.len(), 0);
        let before = self.suite.len();
        for test in cycle.iter().map(|entry| entry.item()) {
            if std::mem::replace(&mut self.last_seen[test], self.cycles) < self.last_whole.max(1) {
                self.suite.push(test);
            }
        }
        let failures = cycle.iter().filter(|entry| entry.ends()).count();
        let ends_on_only_failure = failures == 1 && cycle.last().is_some_and(|last| last.ends());
        if failures > 0 {
            self.failing += 1;
            self.grace = if ends_on_only_failure { self.grace.saturating_sub(1) } else { SUSPICIOUS_STREAK };
        }
        let lacking: Vec<Item> =
            self.suite.iter().copied().filter(|&test| self.last_seen[test] < self.cycles).collect();
        let is_suite_known = self.selections == 0 || (self.selections as f64) < CHOSEN * self.whole as f64;
        let may_have_stopped = !lacking.is_empty()
            && (1..=MOST_FAILURES).contains(&failures)
            && after_last_failure(cycle, items) <= STRAGGLERS;
        if may_have_stopped && is_suite_known {
            return Extent::Lacking(lacking);
        }
        self.lateness.weigh(cycle);
        let is_in_doubt = failures > 0 && self.lateness.is_suspicious() && !(has_start && lacking.is_empty());
        if is_in_doubt || may_have_stopped && self.grace == 0 {
            return Extent::Unknown;
        }
        // A run that broke before any test says nothing of the suite.
        if !cycle.is_empty() {
            self.whole += 1;
            self.selections += u64::from(lacking.len() as f64 > CHOSEN * before as f64);
            self.suite.retain(|&test| self.last_seen[test] == self.cycles);
            self.last_whole = self.cycles;
        }
        Extent::Whole
    }
}

/// Some runners finish the class that failed, so its tests are not counted.
fn after_last_failure(cycle: &[Entry], items: &Items) -> usize {
    let Some(last) = cycle.iter().rposition(|entry| entry.ends()) else { return 0 };
    let class = |entry: &Entry| items.class_and_test(entry.item()).0;
    let failed = class(&cycle[last]);
    cycle[last + 1..].iter().filter(|entry| failed.is_empty() || class(entry) != failed).take(STRAGGLERS + 1).count()
}
