//! How long a job keeps its user waiting for a failure, in any order of its tests.

use std::{cmp::Reverse, collections::BinaryHeap};

use infgraph::Cost;

use super::{cycle::JobRun, setup::Split};
use crate::items::Item;

/// A job that has a failure.
pub(super) struct Wait<'a> {
    pub run: &'a JobRun,
    /// The tests that it never reached, with the times that they are expected to take.
    pub unreached: Vec<(Item, f64)>,
    pub split: Split,
    /// When its set-up has ended.
    pub ready_at: f64,
}

impl Wait<'_> {
    pub fn tests(&self) -> impl Iterator<Item = Item> + Clone {
        self.run.tests.iter().map(|test| test.item()).chain(self.unreached.iter().map(|(test, _)| *test))
    }

    /// The time to a first failure with tests sorted by `key`, and ties as they ran. A worker that is free takes the next.
    ///
    /// At least, the first unreached test fails at once; at most, they all pass.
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
        for (_, row) in turns {
            let (mut worker, (own, scopes)) = (free_at.peek_mut().expect("a job has a worker"), self.split.tests[row]);
            let began = f64::from_bits(worker.0);
            let ended = began + own + scopes.map(|scope| std::mem::take(&mut unpaid[scope])).iter().sum::<f64>();
            worker.0 = ended.to_bits();
            if row >= tests.len() {
                time.least = time.least.min(began);
            } else if fails(row) {
                time = earlier(time, ended.into());
            }
        }
        time
    }
}

/// The sooner of two times.
pub(super) fn earlier(one: Cost, other: Cost) -> Cost {
    Cost { least: one.least.min(other.least), most: one.most.min(other.most) }
}
