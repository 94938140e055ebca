//! The engine: non-delay dispatching, in which no machine idles while a job waits for it.

use std::sync::Arc;

use super::Instance;
use crate::Items;

/// A schedule in the making, at its next decision.
#[derive(Clone, Debug)]
pub struct Shop {
    /// What is being scheduled.
    pub instance: Arc<Instance>,
    /// The job of every operation so far, in the order in which they started.
    pub dispatched: Vec<usize>,
    /// The time of the decision.
    pub now: u64,
    /// The machine that is free; of several, the lowest.
    pub machine: usize,
    /// The jobs that wait for it. There are none when all is done.
    pub queue: Items,
    /// For each job: how many operations it has started, and when the latest ends.
    progress: Vec<(usize, u64)>,
    free_at: Vec<u64>,
}

impl Shop {
    /// At time zero.
    pub fn new(instance: Arc<Instance>) -> Self {
        let (progress, free_at) = (vec![(0, 0); instance.jobs().len()], vec![0; instance.machines()]);
        let mut shop =
            Self { instance, dispatched: Vec::new(), now: 0, machine: 0, queue: Items::NONE, progress, free_at };
        shop.advance();
        shop
    }

    /// The operations of a job that have not started.
    pub fn left(&self, job: usize) -> &[(usize, u64)] {
        &self.instance.jobs()[job][self.progress[job].0..]
    }

    /// The machine that a job is on, and the time that it still needs there.
    pub fn running(&self, job: usize) -> Option<(usize, u64)> {
        let (started, end) = self.progress[job];
        (end > self.now).then(|| (self.instance.jobs()[job][started - 1].0, end - self.now))
    }

    /// Starts a job of the queue.
    ///
    /// # Panics
    /// If it is not in the queue.
    pub fn start(&mut self, job: usize) {
        assert!(self.queue.has(job), "job {job} is not in the queue");
        let end = self.now + self.left(job)[0].1;
        (self.progress[job], self.free_at[self.machine]) = ((self.progress[job].0 + 1, end), end);
        self.dispatched.push(job);
        self.advance();
    }

    /// Schedules the rest, asking `choose` wherever there is a choice, and returns the makespan.
    pub fn finish(&mut self, mut choose: impl FnMut(&Self) -> usize) -> u64 {
        while let Some(first) = self.queue.first() {
            self.start(if self.queue == Items::only(first) { first } else { choose(self) });
        }
        self.free_at.iter().copied().max().unwrap_or(0)
    }

    fn advance(&mut self) {
        let earliest = |job: usize| {
            let &(machine, _) = self.left(job).first()?;
            Some((self.progress[job].1.max(self.free_at[machine]), machine))
        };
        let queue = Items::below(self.progress.len()).filter(|job| !self.left(job).is_empty()).least_by(earliest);
        (self.now, self.machine) = queue.first().and_then(earliest).unwrap_or((self.now, self.machine));
        self.queue = queue;
    }
}
