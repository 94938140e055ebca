//! Candidates against one baseline, for a caller that chooses each candidate and runs its problems itself.

use std::ops::RangeInclusive;

use palo_stats::{Budget, Risk};

use crate::{
    Attempt, Baseline, Certificate, Error, Evidence, Gain, GainInterval, Point, Population, Route, Settings, Step,
    Trace, gain::checked_range, paired_test::PairedTest,
};

/// Owns the δ of any number of [`Duel`]s with one baseline, and certifies a winner.
///
/// ```
/// use palo_core::{Duels, Outcome, Settings};
///
/// let mut duels = Duels::new("default", Settings::new(0.01, 0.05)?);
/// let mut duel = duels.open("tuned", -10.0..=10.0, 0.5)?;
/// for _ in 0..20 {
///     duel.observe(9.0)?; // the seconds that one pair of runs saved
/// }
/// let certificate = duels.certificate(Some(&duel), "mean seconds saved");
/// assert_eq!((certificate.outcome(), *certificate.result()), (Outcome::Improved, "tuned"));
/// assert!((4.0..9.0).contains(&certificate.gain.low));
/// # Ok::<(), palo_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Duels<E> {
    baseline: E,
    settings: Settings,
    budget: Budget,
}

/// The test that one candidate beats the baseline, with its share of δ.
///
/// A clone has the same share. So clone a new duel only for nested claims, such as "slower by 5%" and "slower at all",
/// where the gains of each are never below those of a stronger one: then a false pass of any of them is a false pass
/// of the weakest false one.
#[derive(Clone, Debug)]
pub struct Duel<E> {
    candidate: E,
    test: PairedTest,
    delta: Risk,
    attempt: Attempt,
}

impl<E: Clone> Duels<E> {
    /// With all of δ to spend.
    pub fn new(baseline: E, settings: Settings) -> Self {
        Self { baseline, settings, budget: Budget::new(settings.delta()) }
    }

    /// Begins a duel whose gains lie in `range`, staking on it the fraction `stake` of what is left of δ, 95% at most.
    ///
    /// The candidate, the range and the stake must be fixed before any of its problems is seen.
    pub fn open(&mut self, candidate: E, range: RangeInclusive<f64>, stake: f64) -> Result<Duel<E>, Error> {
        let range = checked_range(range)?;
        let risk = self.budget.take(stake);
        Ok(self.duel(candidate, range, risk))
    }

    /// Begins a duel with exactly `risk`: one that a record says was opened, or a fixed share of δ.
    pub fn reopen(&mut self, candidate: E, range: RangeInclusive<f64>, risk: f64) -> Result<Duel<E>, Error> {
        let (range, risk) = (checked_range(range)?, Risk::new(risk).map_err(|_| Error::InvalidDelta(risk))?);
        let risk = self.budget.take_exactly(risk).ok_or(Error::Overspent(risk.get()))?;
        Ok(self.duel(candidate, range, risk))
    }

    /// Begins two duels that have half of δ each, for a question with two sides. Nothing is left for any other.
    pub fn open_both_sides(&mut self, candidates: [E; 2], range: RangeInclusive<f64>) -> Result<[Duel<E>; 2], Error> {
        let (range, half) = (checked_range(range)?, self.budget.left().part(0.5));
        self.budget = Budget::new(half.part(0.0));
        Ok(candidates.map(|candidate| self.duel(candidate, range.clone(), half)))
    }

    fn duel(&self, candidate: E, range: RangeInclusive<f64>, risk: Risk) -> Duel<E> {
        let delta = self.settings.delta();
        Duel { candidate, test: PairedTest::new(range, risk, delta), delta, attempt: Attempt::default() }
    }

    /// The risk that a duel would get for `stake`.
    pub fn preview(&self, stake: f64) -> Risk {
        self.budget.preview(stake)
    }

    /// The certificate of `duel` if it is won, and otherwise of the baseline. `measure` says what a gain is.
    ///
    /// δ covers every duel at once, so any that is won may be chosen. See [`Certificate::about`] for the population.
    pub fn certificate(&self, duel: Option<&Duel<E>>, measure: impl Into<String>) -> Certificate<E> {
        let unproven = Certificate::at_start(self.baseline.clone(), self.settings, measure.into(), Population::Sample);
        let Some((duel, evidence)) = duel.and_then(|duel| Some((duel, duel.test.win()?))) else { return unproven };
        let (to, after_problems) = (duel.candidate.clone(), evidence.problems);
        let step = Step { to, by: Route::Leap, better_than: Baseline::Previous, after_problems, evidence };
        Certificate { steps: vec![step], gain: duel.gain(), ..unproven }
    }

    /// The certificate of a `candidate` whose mean `gain` was measured exactly, on all of the `problems` that there are.
    ///
    /// That takes no test and no δ. It certifies the baseline unless the gain is above 0.
    pub fn exact_certificate(
        &self,
        candidate: E,
        gain: f64,
        problems: u64,
        measure: impl Into<String>,
    ) -> Certificate<E> {
        let unproven = self.certificate(None, measure);
        if gain.is_nan() || gain <= 0.0 {
            return unproven;
        }
        let evidence = Evidence { problems, mean_gain: gain, least_gain: gain, risk: 0.0, log_wealth: None };
        let step = Step {
            to: candidate,
            by: Route::Leap,
            better_than: Baseline::Previous,
            after_problems: problems,
            evidence,
        };
        let gain = GainInterval { low: gain, estimate: Some(gain), high: gain, confidence: 1.0, problems };
        Certificate { steps: vec![step], gain, ..unproven }
    }
}

impl<E> Duel<E> {
    /// Readies a new duel for a candidate that should gain the top of the range on nearly every problem.
    ///
    /// It is then won on five or six problems, and takes a few more than it would have if that was too hopeful.
    pub fn bold(mut self) -> Self {
        self.test.better = self.test.better.bold();
        self
    }

    /// Counts what the candidate gained on one fresh problem. It may go on after a win, which raises the lower bound.
    ///
    /// A gain that is NaN or out of range is an error, and changes nothing.
    pub fn observe(&mut self, gain: impl Into<Gain>) -> Result<(), Error> {
        let gain = gain.into();
        gain.check(&self.test.range)?;
        self.test.count(Some(gain));
        if self.attempt.wants_point(self.problems()) || self.attempt.was_short_of_proof() && self.is_won() {
            self.attempt.add(self.point());
        }
        Ok(())
    }

    /// What is under test.
    pub fn candidate(&self) -> &E {
        &self.candidate
    }

    /// Its share of δ.
    pub fn risk(&self) -> f64 {
        self.test.better.test().risk().get()
    }

    /// How many gains have been counted.
    pub fn problems(&self) -> u64 {
        self.test.gains.count()
    }

    /// Whether the candidate is proven better, and the total of what users really pay does not veto it.
    pub fn is_won(&self) -> bool {
        self.test.is_won()
    }

    /// The evidence so far, as a share of what a win needs. It is below 0 while the bets are losing.
    pub fn share_won(&self) -> f64 {
        self.test.share_won()
    }

    /// The mean gain. Its lower end is above 0 once the test has passed, and may be below 0 before.
    pub fn gain(&self) -> GainInterval {
        self.test.interval(f64::MIN, self.delta)
    }

    /// Roughly how many more problems would win it, if it has gained so far.
    pub fn more_problems(&self) -> Option<u64> {
        self.test.problems_to_go()
    }

    /// How its evidence grew. `is_certified` says whether it is the certificate's step.
    pub fn trace(&self, is_certified: bool) -> Trace {
        let mut attempt = Attempt { step: is_certified.then_some(0), ..self.attempt.clone() };
        attempt.add(self.point());
        Trace { attempts: vec![attempt] }
    }

    fn point(&self) -> Point {
        Point { evidence: Some(self.test.share_won()), ..self.test.point(self.problems()) }
    }
}
