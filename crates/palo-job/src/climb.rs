//! What a session gives its problems to.

use palo_core::{Error, Learner, LearnerState, Settings, TryMeasure, Watcher};

/// A [`Learner`], or several climbs that share the same problems.
pub trait Climb {
    /// One problem.
    type Problem;

    /// Learns from the next problem of a stream.
    fn observe(&mut self, problem: Self::Problem) -> Result<(), Error>;

    /// Learns from problems that are all at hand, which it shuffles with `seed`.
    fn sample(&mut self, problems: Vec<Self::Problem>, seed: u64, watcher: &mut impl Watcher) -> Result<(), Error>;

    /// Whether all that can be is proven, so that a stream can stop.
    fn is_done(&self) -> bool;

    /// How many problems it has been given, in this run and earlier ones.
    fn problems(&self) -> u64;
}

impl<M: TryMeasure> Climb for Learner<M> {
    type Problem = M::Problem;

    fn observe(&mut self, problem: M::Problem) -> Result<(), Error> {
        self.observe(problem)
    }

    fn sample(&mut self, problems: Vec<M::Problem>, seed: u64, watcher: &mut impl Watcher) -> Result<(), Error> {
        self.sample_watched(problems, seed, watcher)
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn problems(&self) -> u64 {
        self.climber().problems_used().max(self.remembered().len() as u64)
    }
}

/// A learner that goes on from `stored` with the ε of `settings`, or else a new one that stands at `start`.
pub fn learner<M: TryMeasure>(
    measure: M,
    start: M::Element,
    settings: Settings,
    stored: Option<LearnerState<M::Element, M::Problem>>,
) -> Result<Learner<M>, Error> {
    let Some(stored) = stored else { return Learner::new(measure, start, settings) };
    let mut learner = Learner::resume(measure, stored);
    learner.set_epsilon(settings.epsilon()).map(|()| learner)
}
