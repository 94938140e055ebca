//! Keeping the trace of a climb.

use super::{Climber, contender::Contender};
use crate::{Attempt, Trace};

impl<E: Clone + PartialEq> Climber<E> {
    /// The course of the climb so far.
    pub fn trace(&self) -> Trace {
        let mut trace = self.ended.clone();
        trace.attempts.push(self.current_attempt());
        trace.attempts.extend(self.leaps.iter().map(|leap| leap.attempt_until(self.problems_used)));
        trace.attempts.sort_by_key(|attempt| attempt.began_after);
        trace
    }

    /// Adds a point to each attempt that is due one, or whose proof has just come.
    pub(super) fn trace_points(&mut self) {
        let problems = self.problems_used;
        for contender in std::iter::once(&mut self.incumbent).chain(&mut self.leaps) {
            let is_newly_proven = contender.attempt.was_short_of_proof() && contender.has_won();
            if contender.attempt.wants_point(problems) || is_newly_proven {
                contender.attempt.add(contender.point(problems));
            }
        }
    }

    /// Notes that the next step leads from the current element to `next`.
    pub(super) fn trace_step(&mut self, next: &mut Contender<E>) {
        self.ended.keep(self.current_attempt());
        next.attempt = Attempt { step: Some(self.steps.len()), ..next.attempt_until(self.problems_used) };
    }

    /// Notes that no step stands any longer.
    pub(super) fn trace_withdrawal(&mut self) {
        self.ended.keep(self.current_attempt());
        self.ended.attempts.iter_mut().for_each(|attempt| attempt.step = None);
    }

    /// The step is set here too, since a stored state may have lost its cache.
    fn current_attempt(&self) -> Attempt {
        Attempt { step: self.steps.len().checked_sub(1), ..self.incumbent.attempt_until(self.problems_used) }
    }

    /// Ends the tests of the oldest leaps.
    pub(super) fn drop_leaps(&mut self, count: usize) {
        for leap in self.leaps.drain(..count) {
            self.ended.keep(leap.attempt_until(self.problems_used));
        }
    }
}

impl<E> Contender<E> {
    fn attempt_until(&self, problems: u64) -> Attempt {
        let mut attempt = self.attempt.clone();
        attempt.add(self.point(problems));
        attempt
    }
}
