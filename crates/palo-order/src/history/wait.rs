//! How long a job keeps its user waiting for a failure, in any order of its tests.

use std::{cmp::Reverse, collections::BinaryHeap};

use infgraph::Cost;

use super::{cycle::JobRun, setup::Split, slow_tests::Excess};
use crate::items::Item;

/// A job that has a failure.
pub(super) struct Wait<'a> {
    pub run: &'a JobRun,
    /// The tests that it never reached, with the times that they are expected to take.
    pub unreached: Vec<(Item, f64)>,
    pub split: Split,
    pub excesses: Vec<Excess>,
    /// When its set-up has ended.
    pub ready_at: f64,
}

impl Wait<'_> {
    pub fn tests(&self) -> impl Iterator<Item = Item> + Clone {
        self.run.tests.iter().map(|test| test.item()).chain(self.unreached.iter().map(|(test, _)| *test))
    }

    /// The time to a first failure with tests sorted by `key`, and ties as they ran. A worker that is free takes the next.
    ///
    /// At least, the first unreached test fails at once; at most, they all pass and every excess is set-up.
    pub fn time(&self, key: impl Fn(Item) -> u64) -> Cost {
        let JobRun { job, tests } = self.run;
        let fails = |row: usize| tests.get(row).is_some_and(|test| test.ends());
        let mut turns: Vec<(u64, usize)> = self.tests().map(key).zip(0..).collect();
        let failures = turns.iter().copied().filter(|(_, row)| fails(*row));
        // Only on another worker can a later failure end sooner.
        let last = if job.workers == 1 { failures.min() } else { failures.max() };
        turns.retain(|turn| Some(*turn) <= last);
        turns.sort_unstable();

        // The bits of a float that is not negative sort as its value does.
        let mut free_at =
            BinaryHeap::from(vec![Reverse((self.ready_at + self.split.first).abs().to_bits()); job.workers]);
        let (mut unpaid, mut time) = (self.split.scopes.clone(), Cost::from(f64::INFINITY));
        for (turn, &(_, row)) in turns.iter().enumerate() {
            let (mut worker, (own, scopes)) = (free_at.peek_mut().expect("a job has a worker"), self.split.tests[row]);
            let began = f64::from_bits(worker.0);
            let ended = began + own + scopes.map(|scope| std::mem::take(&mut unpaid[scope])).iter().sum::<f64>();
            worker.0 = ended.to_bits();
            if row >= tests.len() {
                time.least = time.least.min(began);
            } else if fails(row) {
                time = earlier(time, Cost { least: ended, most: ended + self.owed(&turns[..=turn], &unpaid) });
            }
        }
        time
    }

    /// The excesses that the tests of these `turns` may need, of slow tests that have been put off.
    fn owed(&self, turns: &[(u64, usize)], unpaid: &[f64]) -> f64 {
        let rows = || turns.iter().map(|(_, row)| *row);
        let is_owed = |it: &&Excess| rows().all(|row| row != it.row) && rows().any(|row| it.is_needed_by[row]);
        let owed = self.excesses.iter().filter(is_owed).map(|excess| {
            // What counts as the set-up of its job, its module or its class may have been paid already.
            let (own, scopes) = self.split.tests[excess.row];
            excess.time.min(own + scopes.map(|scope| unpaid[scope]).iter().sum::<f64>())
        });
        let (sum, longest) = owed.fold((0.0, 0.0), |(sum, longest), time| (sum + time, time.max(longest)));
        longest.max(sum / self.run.job.workers as f64)
    }

    /// The time that any first test would pay, or that the first to fail may need, of tests that passed before it.
    pub fn possible_set_up(&self) -> f64 {
        match self.run.tests.iter().position(|test| test.ends()) {
            Some(row @ 1..) => {
                let mut unpaid = self.split.scopes.clone();
                self.split.tests[row].1.into_iter().for_each(|scope| unpaid[scope] = 0.0);
                self.split.first + self.owed(&[(0, row)], &unpaid)
            }
            _ => 0.0,
        }
    }
}

/// The sooner of two times.
pub(super) fn earlier(one: Cost, other: Cost) -> Cost {
    Cost { least: one.least.min(other.least), most: one.most.min(other.most) }
}
