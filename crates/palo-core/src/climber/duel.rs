//! One element tested against another.

use std::ops::RangeInclusive;

use palo_stats::{BettingTest, ConfidenceSequence, Risk};
use serde::{Deserialize, Serialize};

use super::draws::{Answer, Entry};
use crate::{Error, Evidence, Gain, Report};

/// The gains of a challenger over a baseline, on the draws issued since the duel began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Duel {
    pub entry: Entry,
    pub gains: ConfidenceSequence,
    range: RangeInclusive<f64>,
    better: Option<BettingTest>,
    keeps_up: Option<BettingTest>,
    raw_total: f64,
}

impl Duel {
    /// A duel that tests nothing yet, and keeps an interval at `interval_risk`.
    pub fn new(entry: Entry, range: RangeInclusive<f64>, interval_risk: Risk) -> Self {
        let gains = ConfidenceSequence::new(range.clone(), interval_risk);
        Self { entry, gains, range, better: None, keeps_up: None, raw_total: 0.0 }
    }

    /// Adds the test that the challenger is better.
    pub fn testing_better(self, risk: Risk) -> Self {
        Self { better: Some(BettingTest::new(0.0, *self.range.start(), risk)), ..self }
    }

    /// Adds the test that the challenger loses less than `epsilon`. It only ever blocks a step, so it costs no δ.
    pub fn testing_keeps_up(self, epsilon: f64, risk: Risk) -> Self {
        Self { keeps_up: Some(BettingTest::new(-epsilon, *self.range.start(), risk)), ..self }
    }

    pub fn check(&self, report: &Report) -> Result<(), Error> {
        if !self.entry.counts(report.draw) {
            return Ok(());
        }
        report.pair(self.entry.id).ok_or(Error::UnknownDraw(report.draw))?.check(&self.range)
    }

    /// Counts a draw, and says whether it was one of this duel's.
    pub fn count(&mut self, answer: &Answer) -> bool {
        if !self.entry.counts(answer.draw()) {
            return false;
        }
        let worst_case = Gain { low: *self.range.start(), high: *self.range.end(), raw: 0.0 };
        let gain = answer.report().and_then(|report| report.pair(self.entry.id)).unwrap_or(worst_case);
        self.gains.observe_between(gain.low, gain.high);
        self.raw_total += gain.raw;
        for test in [&mut self.better, &mut self.keeps_up].into_iter().flatten() {
            test.observe(gain.low);
        }
        true
    }

    /// The proof that the challenger is better, unless what users really pay vetoes it.
    pub fn win(&self) -> Option<Evidence> {
        let test = self.better.as_ref().filter(|_| self.is_won())?;
        Some(Evidence {
            problems: self.gains.count(),
            mean_gain: self.gains.estimate(),
            risk: test.risk().get(),
            log_wealth: Some(test.wealth().ln()),
        })
    }

    pub fn nats_to_go(&self) -> Option<f64> {
        self.better.as_ref().map(|test| test.risk().nats() - test.wealth().ln())
    }

    /// The nats won, as a share of those needed.
    pub fn share_won(&self) -> Option<f64> {
        let share = |test: &BettingTest| test.wealth().max(f64::MIN_POSITIVE).ln() / test.risk().nats();
        self.better.as_ref().map(|test| if test.passed() { 1.0 } else { share(test) })
    }

    /// Roughly how many more problems would win it, if they are like those so far.
    pub fn problems_to_go(&self) -> Option<u64> {
        let gains = self.gains.moments();
        gains.values_to_win(self.nats_to_go()?.max(1.0), 0.0, gains.mean(), -self.range.start())
    }

    pub fn is_won(&self) -> bool {
        self.passed(&self.better)
    }

    pub fn keeps_up(&self) -> bool {
        self.passed(&self.keeps_up)
    }

    fn passed(&self, test: &Option<BettingTest>) -> bool {
        self.raw_total >= 0.0 && test.as_ref().is_some_and(BettingTest::passed)
    }
}
