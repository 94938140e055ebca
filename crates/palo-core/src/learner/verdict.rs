//! What a learner can say beyond its proofs: the best guess, and whether more problems would help.

use palo_stats::Moments;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Learner, sample::LATER_STAKE};
use crate::{Certificate, Measure, Outcome, Trace};

/// Where a climb stands: what is proven, and beside it what is only likely.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict<E> {
    /// What is proven of `result`.
    pub outcome: Outcome,
    /// The element to use.
    pub result: E,
    /// The element that looks best on all the remembered problems. It is not proven.
    pub best_guess: E,
    /// Roughly how many more problems would prove the best guess better, or the result a local optimum.
    ///
    /// It is `None` when all is proven, or when there is nothing to estimate it from.
    pub more_problems: Option<u64>,
    /// How many problems were counted.
    pub problems_used: u64,
    /// How many gains were counted.
    pub evaluations: u64,
    /// The proof.
    pub certificate: Certificate<E>,
    /// The course of the climb, for drawing. It is not serialised.
    #[serde(skip)]
    pub trace: Trace,
}

impl<E> Verdict<E> {
    /// The same verdict with its elements in another form, such as names.
    pub fn map<F>(self, mut convert: impl FnMut(E) -> F) -> Verdict<F> {
        let Self { outcome, result, best_guess, more_problems, problems_used, evaluations, certificate, trace } = self;
        let (result, best_guess) = (convert(result), convert(best_guess));
        let certificate = certificate.map(convert);
        Verdict { outcome, result, best_guess, more_problems, problems_used, evaluations, certificate, trace }
    }
}

impl<M: Measure> Learner<M> {
    /// The result, its certificate and the best guess. Learning can go on afterwards.
    pub fn verdict(&mut self) -> Verdict<M::Element> {
        let certificate = self.certificate();
        let guess = self.propose().or_else(|| self.climber().likeliest_neighbour(&self.measure));
        let best_guess = guess.unwrap_or_else(|| self.current().clone());
        Verdict {
            outcome: certificate.outcome(),
            result: self.current().clone(),
            more_problems: if self.is_done() { None } else { self.more_problems(&best_guess) },
            best_guess,
            problems_used: self.climber().problems_used(),
            evaluations: self.climber().evaluations(),
            certificate,
            trace: self.climber().trace(),
        }
    }

    /// Decides whether a halt ends the climb. Among many rare cases no single move matters, though a leap may.
    ///
    /// This only ever withholds a claim, so rough tests will do.
    pub(super) fn look_for_leap(&mut self) {
        if !self.climber().is_at_rest() {
            return;
        }
        let epsilon = self.epsilon();
        // A fit flatters itself on its own problems, so if even there it gains little, there is little to gain.
        let guess = if self.climber().takes_leaps() { self.propose() } else { None };
        let small_though_flattered = guess.is_none_or(|guess| {
            let gains = self.gains(self.current(), &guess, self.remembered());
            self.is_serious(&guess) && gains.mean() + gains.standard_error() <= epsilon
        });
        let small_on_fresh_problems = |(fitted_to, leap): &(u64, M::Element)| {
            let gains = self.gains(self.current(), leap, self.state.memory.since(*fitted_to));
            // More problems than can be remembered would not shrink the error, so then it is not allowed for.
            let at_limit = gains.count() as usize >= self.state.memory.capacity();
            let enough = gains.count() as f64 >= self.scale(leap);
            at_limit && gains.mean() <= epsilon || enough && gains.mean() + 2.0 * gains.standard_error() <= epsilon
        };
        let latest_leap = self.state.latest_leap.as_ref().filter(|(_, leap)| leap != self.current());
        let content = small_though_flattered || latest_leap.is_some_and(small_on_fresh_problems);
        self.state.content_after = content.then_some(self.climber().steps().len());
    }

    /// The gains of `to` over `from` that a climb could use: the lower bounds, and nothing if they would be vetoed.
    pub(super) fn gains(&self, from: &M::Element, to: &M::Element, problems: &[M::Problem]) -> Moments {
        if from == to {
            return Moments::default();
        }
        let measure = &self.measure;
        let gains = problems.par_iter().map(|problem| measure.gain(from, to, problem));
        let gains: Vec<[f64; 2]> = gains.map(|gain| [gain.low, gain.raw]).collect();
        let [least, raw] = [0, 1].map(|part| gains.iter().map(|gain| gain[part]).sum::<f64>());
        gains.iter().map(|[low, _]| if raw < 0.0 && least > 0.0 { 0.0 } else { *low }).collect()
    }

    fn more_problems(&self, guess: &M::Element) -> Option<u64> {
        let gains = self.gains(self.current(), guess, self.remembered());
        let range = self.measure.range(self.current(), guess);
        let nats = self.climber().nats_to_prove(guess, LATER_STAKE);
        // The guess was fitted to these problems, so its gain is marked down.
        let gain = (gains.mean() - gains.standard_error() / 2.0).max(0.0);
        let to_climb = gains.values_to_win(nats, 0.0, gain, -range.start());
        let to_halt = self.climber().problems_to_halt().filter(|_| gain < self.epsilon());
        let estimate = to_climb.into_iter().chain(to_halt).min();
        estimate.filter(|_| self.climber().takes_leaps() && !self.remembered().is_empty())
    }
}
