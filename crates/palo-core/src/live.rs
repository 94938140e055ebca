//! A learner shared by the threads of a program that is serving its own users (the paper's N-PALO1).

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;

use crate::{Error, Learner, Trial, TryMeasure};

/// A [`Learner`] that many threads use and feed at once.
///
/// Reading the current element never blocks, and nor does beginning a request. `examples/service.rs` is a whole service.
pub struct Live<M: TryMeasure> {
    current: ArcSwap<M::Element>,
    measure: M,
    learner: Mutex<Learner<M>>,
}

/// One request that the learner is watching. Dropping it unfinished, as a panic does, counts it as lost.
#[must_use = "a request that is not finished counts as lost"]
pub struct Request<'a, M: TryMeasure> {
    live: &'a Live<M>,
    trial: Option<Trial<M::Element>>,
}

impl<M: TryMeasure + Clone> Live<M> {
    /// Shares a learner. Its measure is cloned, so that gains are measured outside the lock.
    pub fn new(learner: Learner<M>) -> Self {
        let current = ArcSwap::from_pointee(learner.current().clone());
        Self { current, measure: learner.measure().clone(), learner: Mutex::new(learner) }
    }
}

impl<M: TryMeasure> Live<M> {
    /// The element to serve with.
    pub fn current(&self) -> Arc<M::Element> {
        self.current.load_full()
    }

    /// Begins a request. Call it before looking at the problem, so that what the problem is cannot decide its place.
    ///
    /// If the learner is busy, or has nothing left to prove, the request goes unwatched and finishing it is free.
    pub fn begin(&self) -> Request<'_, M> {
        self.learner.clear_poison();
        let learner = self.learner.try_lock().ok().filter(|learner| !learner.is_done());
        Request { live: self, trial: learner.map(|mut learner| learner.ask()) }
    }

    /// Uses the learner under its lock: to read its verdict, to store its state, or to restart it.
    pub fn with_learner<T>(&self, action: impl FnOnce(&mut Learner<M>) -> T) -> T {
        let mut learner = self.lock();
        let result = action(&mut learner);
        if **self.current.load() != *learner.current() {
            self.current.store(Arc::new(learner.current().clone()));
        }
        result
    }

    /// A domain that panics while proposing leaves the learner whole, so the lock's poison is ignored.
    fn lock(&self) -> MutexGuard<'_, Learner<M>> {
        self.learner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<M: TryMeasure> Request<'_, M> {
    /// Learns from the problem that this request turned out to be. It may wait for the learner, so answer users first.
    pub fn finish(mut self, problem: M::Problem) -> Result<(), Error> {
        let Some(trial) = &self.trial else { return Ok(()) };
        let report = trial.try_measure(&self.live.measure, &problem)?;
        self.live.with_learner(|learner| learner.tell(report, problem))?;
        self.trial = None;
        Ok(())
    }
}

impl<M: TryMeasure> Drop for Request<'_, M> {
    fn drop(&mut self) {
        if let Some(trial) = self.trial.take() {
            // An error here is a fault in the domain's ranges, which the next `finish` reports.
            let _ = self.live.with_learner(|learner| learner.abandon(trial.draw()));
        }
    }
}
