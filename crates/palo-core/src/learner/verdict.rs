//! What a learner can say beyond its proofs: the best guess, and whether more problems would help.

use palo_stats::Moments;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Learner, sample::LATER_STAKE};
use crate::{Certificate, Error, Measure, Outcome, Trace, TryMeasure};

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
        self.try_verdict().expect("only measuring can fail here, and a `Measure` cannot")
    }
}

impl<M: TryMeasure> Learner<M> {
    /// [`verdict`](Self::verdict), where measuring the best guess can fail. The [certificate](Self::certificate) cannot.
    pub fn try_verdict(&mut self) -> Result<Verdict<M::Element>, Error> {
        let certificate = self.certificate();
        let guess = self.propose()?.or_else(|| self.climber().likeliest_neighbour(&self.measure));
        let best_guess = guess.unwrap_or_else(|| self.current().clone());
        Ok(Verdict {
            outcome: certificate.outcome(),
            result: self.current().clone(),
            more_problems: if self.is_done() { None } else { self.more_problems(&best_guess)? },
            best_guess,
            problems_used: self.climber().problems_used(),
            evaluations: self.climber().evaluations(),
            certificate,
            trace: self.climber().trace(),
        })
    }

    /// Decides whether a halt ends the climb. Among many rare cases no single move matters, though a leap may.
    ///
    /// This only ever withholds a claim, so rough tests will do.
    pub(super) fn look_for_leap(&mut self) -> Result<(), Error> {
        if self.climber().is_at_rest() {
            let is_content = self.guess_gains_little()? || self.latest_leap_gains_little()?;
            self.state.content_after = is_content.then_some(self.climber().steps().len());
        }
        Ok(())
    }

    /// A fit flatters itself on its own problems, so if even there it gains little, there is little to gain.
    fn guess_gains_little(&mut self) -> Result<bool, Error> {
        let guess = if self.climber().takes_leaps() { self.propose()? } else { None };
        let Some(guess) = guess else { return Ok(true) };
        let gains = self.gains(self.current(), &guess, self.remembered())?;
        Ok(self.is_serious(&guess) && gains.mean() + gains.standard_error() <= self.epsilon())
    }

    /// The same, on the problems that came after the leap was fitted.
    fn latest_leap_gains_little(&self) -> Result<bool, Error> {
        let latest_leap = self.state.latest_leap.as_ref().filter(|(_, leap)| leap != self.current());
        let Some((fitted_to, leap)) = latest_leap else { return Ok(false) };
        let (gains, epsilon) = (self.gains(self.current(), leap, self.state.memory.since(*fitted_to))?, self.epsilon());
        // More problems than can be remembered would not shrink the error, so then it is not allowed for.
        let at_limit = gains.count() as usize >= self.state.memory.capacity();
        let enough = gains.count() as f64 >= self.scale(leap);
        Ok(at_limit && gains.mean() <= epsilon || enough && gains.mean() + 2.0 * gains.standard_error() <= epsilon)
    }

    /// The gains of `to` over `from` that a climb could use: the lower bounds, and nothing if they would be vetoed.
    pub(super) fn gains(&self, from: &M::Element, to: &M::Element, problems: &[M::Problem]) -> Result<Moments, Error> {
        if from == to {
            return Ok(Moments::default());
        }
        let (measure, mut gains) = (&self.measure, vec![[0.0; 2]; problems.len()]);
        let measured = |(problem, both): (&M::Problem, &mut [f64; 2])| {
            measure.try_gain(from, to, problem).map(|gain| *both = [gain.low, gain.raw])
        };
        problems.par_iter().zip(&mut gains).try_for_each(measured)?;
        let [least, raw] = [0, 1].map(|part| gains.iter().map(|gain| gain[part]).sum::<f64>());
        Ok(gains.iter().map(|[low, _]| if raw < 0.0 && least > 0.0 { 0.0 } else { *low }).collect())
    }

    fn more_problems(&self, guess: &M::Element) -> Result<Option<u64>, Error> {
        let gains = self.gains(self.current(), guess, self.remembered())?;
        let range = self.measure.range(self.current(), guess);
        let nats = self.climber().nats_to_prove(guess, LATER_STAKE);
        // The guess was fitted to these problems, so its gain is marked down.
        let gain = (gains.mean() - gains.standard_error() / 2.0).max(0.0);
        let to_climb = gains.values_to_win(nats, 0.0, gain, -range.start());
        let to_halt = self.climber().problems_to_halt().filter(|_| gain < self.epsilon());
        let estimate = to_climb.into_iter().chain(to_halt).min();
        Ok(estimate.filter(|_| self.climber().takes_leaps() && !self.remembered().is_empty()))
    }
}
