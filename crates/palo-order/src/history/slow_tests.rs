//! Tests so slow beside their neighbours that they may have set up a fixture for later ones.
//!
//! A report cannot tell such a test from one that is simply slow, and a rule that put it off would save nothing if a test
//! that it brought forward then paid for the fixture. So against a rule, the time counts as needed by every later test,
//! except those that have been seen to run before it and leave it as slow.

use serde::{Deserialize, Serialize};

use super::cycle::JobRun;
use crate::{
    items::{Item, Items, Renumbering},
    run::Timing,
};

/// A slow test's excess is more than this share of its job, so a job has few.
const LEAST_SHARE: f64 = 0.05;
/// A worker pays for a fixture once. So where more tests than this are about as slow, they are taken to do their own work.
const MOST_ALIKE: usize = 2;
/// Times that differ by more than this factor are not the same work.
const TELLING: f64 = 2.0;

/// The time of a slow test beyond what is usual in its job and its class.
pub(super) struct Excess {
    /// The test's place in its job.
    pub row: usize,
    pub time: f64,
    /// For each row, whether that test would pay the time if it ran first.
    pub is_needed_by: Vec<bool>,
}

/// What is known of the latest slow tests, each of which has a bit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SlowTests {
    /// The oldest is first.
    known: Vec<Known>,
    /// For each test, the bits of the slow tests that were still slow after it had run.
    independent_of: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Known {
    test: Item,
    bit: u64,
    excess: f64,
}

impl SlowTests {
    /// The excesses in a job. The tests that it never reached have the last rows.
    pub fn excesses(&self, run: &JobRun, unreached: &[(Item, f64)], items: &Items) -> Vec<Excess> {
        let tests = run.tests.iter().map(|test| test.item()).chain(unreached.iter().map(|(test, _)| *test));
        let excess = |(row, time): (usize, f64)| {
            // A test that has become much slower may be paying for something new.
            let known = self.known.iter().find(|it| it.test == run.tests[row].item() && time <= TELLING * it.excess);
            let is_independent =
                |test| self.independent_of.get(test).zip(known).is_some_and(|(of, it)| of & it.bit != 0);
            let needs = |(other, test)| (other > row || !run.job.is_in_order) && !is_independent(test);
            Excess { row, time, is_needed_by: tests.clone().enumerate().map(needs).collect() }
        };
        slow_rows(run, items).into_iter().map(excess).collect()
    }

    /// A test that ran before a slow one needs none of its set-up, or it would have paid for that itself.
    pub fn learn(&mut self, run: &JobRun, items: &Items) {
        let slow = if run.job.is_in_order { slow_rows(run, items) } else { Vec::new() };
        for &(row, excess) in &slow {
            self.independent_of.resize(items.len(), 0);
            let bit = self.bit_of(run.tests[row].item(), excess);
            // Each worker sets up its own fixtures, so a test may have had them from any slow test before it.
            let earlier = &run.tests[..if run.job.workers == 1 { row } else { slow[0].0 }];
            earlier.iter().filter(|test| test.ran()).for_each(|test| self.independent_of[test.item()] |= bit);
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.known.retain_mut(|it| renumbering.update(&mut it.test));
        renumbering.table(&mut self.independent_of);
    }

    /// A test starts afresh if its time has changed, and may displace the oldest. To forget only counts against a rule.
    fn bit_of(&mut self, test: Item, excess: f64) -> u64 {
        self.known.retain(|it| it.test != test || excess.max(it.excess) <= TELLING * excess.min(it.excess));
        if let Some(known) = self.known.iter().find(|it| it.test == test) {
            return known.bit;
        }
        let taken = self.known.iter().fold(0, |bits, it| bits | it.bit);
        let bit = 1_u64.checked_shl(taken.trailing_ones()).unwrap_or_else(|| self.known.remove(0).bit);
        self.independent_of.iter_mut().for_each(|bits| *bits &= !bit);
        self.known.push(Known { test, bit, excess });
        bit
    }
}

/// The slow tests of a job, in their order, each as its row and its excess.
fn slow_rows(run: &JobRun, items: &Items) -> Vec<(usize, f64)> {
    if run.job.timing != Timing::Shared {
        return Vec::new();
    }
    let least = LEAST_SHARE * run.tests.iter().map(|test| test.cost).sum::<f64>();
    let (ran, class) = (|| run.tests.iter().filter(|test| test.ran()), |test| items.class_and_test(test).0);
    let mut in_job = None;
    let excess = |row: usize| {
        let slow = run.tests[row];
        let in_job = *in_job.get_or_insert_with(|| median(ran().map(|test| test.cost).collect()));
        let in_class = ran().filter(|test| test.item() != slow.item() && class(test.item()) == class(slow.item()));
        let usual = median(in_class.map(|test| test.cost).collect()).max(in_job);
        let is_rare =
            run.tests.iter().filter(|test| TELLING * test.cost >= slow.cost).count() <= MOST_ALIKE * run.job.workers;
        (is_rare && slow.cost > TELLING * usual && slow.cost - usual > least).then_some((row, slow.cost - usual))
    };
    (0..run.tests.len()).filter(|&row| run.tests[row].cost > least).filter_map(excess).collect()
}

/// The lower median, or 0 of none.
fn median(mut times: Vec<f64>) -> f64 {
    times.len().checked_sub(1).map_or(0.0, |last| *times.select_nth_unstable_by(last / 2, f64::total_cmp).1)
}
