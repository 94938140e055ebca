//! The evidence that one element beats another, from their gains on the same problems.

use std::ops::RangeInclusive;

use palo_stats::{BettingTest, ConfidenceSequence, LowerBound, Risk};

use crate::{
    Evidence, Gain, GainInterval, Point,
    settings::{confidence, interval_risk},
};

/// Where nothing can be lost, bets are sized as if this share of the largest gain could. Bets without limit would
/// prove a gain a problem or two sooner, and say nothing of its size.
const ASSUMED_LOSS: f64 = 1e-3;

/// The gains of a challenger over a baseline.
#[derive(Clone, Debug)]
pub(crate) struct PairedTest {
    pub range: RangeInclusive<f64>,
    /// The estimate and the upper end.
    pub gains: ConfidenceSequence,
    /// That the challenger is better, and by how much at least.
    pub better: LowerBound,
    /// That it loses less than ε. This only ever blocks a step, so it costs no δ.
    pub keeps_up: Option<BettingTest>,
    pub raw_total: f64,
}

impl PairedTest {
    /// A test that spends `risk`. Its upper bound takes the same share of the intervals' risk as that is of `delta`.
    pub fn new(range: RangeInclusive<f64>, risk: Risk, delta: Risk) -> Self {
        let gains = ConfidenceSequence::new(range.clone(), risk.part(interval_risk(delta.get()) / delta.get()));
        Self { better: LowerBound::new(0.0, floor(&range), risk), range, gains, keeps_up: None, raw_total: 0.0 }
    }

    /// Adds the test that the challenger loses less than `epsilon`.
    pub fn testing_keeps_up(self, epsilon: f64, risk: Risk) -> Self {
        Self { keeps_up: Some(BettingTest::new(-epsilon, *self.range.start(), risk)), ..self }
    }

    /// Counts a gain that has been checked against the range, or the worst case for a problem that was lost.
    ///
    /// The test reads the lower bound. The true gain is never less, so a proof about the bound is one about the gain.
    pub fn count(&mut self, gain: Option<Gain>) {
        let gain = gain.unwrap_or(Gain { low: *self.range.start(), high: *self.range.end(), raw: 0.0 });
        self.gains.observe_between(gain.low, gain.high);
        self.raw_total += gain.raw;
        self.better.observe(gain.low);
        if let Some(test) = &mut self.keeps_up {
            test.observe(gain.low);
        }
    }

    /// Whether the challenger is proven better, and what users really pay does not veto it. A veto only withholds a
    /// claim, so it costs no δ.
    pub fn is_won(&self) -> bool {
        self.raw_total >= 0.0 && self.better.test().passed()
    }

    pub fn keeps_up(&self) -> bool {
        self.raw_total >= 0.0 && self.keeps_up.as_ref().is_some_and(BettingTest::passed)
    }

    /// The proof, if it [is won](Self::is_won).
    pub fn win(&self) -> Option<Evidence> {
        self.is_won().then(|| Evidence {
            problems: self.gains.count(),
            mean_gain: self.gains.estimate(),
            least_gain: self.better.least_mean(),
            risk: self.better.test().risk().get(),
            log_wealth: Some(self.better.test().wealth().ln()),
        })
    }

    /// The interval on the gain, under `delta`. Other tests have shown the gain to be at least `inherited`.
    pub fn interval(&self, inherited: f64, delta: Risk) -> GainInterval {
        let (high, problems) = (self.gains.greatest_mean(), self.gains.count());
        // A bound from earlier problems that later ones contradict is not quoted.
        let low = self.better.least_mean().min(high).max(if inherited <= high { inherited } else { 0.0 });
        GainInterval {
            low,
            estimate: (problems > 0).then(|| self.gains.estimate()),
            high: high.max(low),
            confidence: confidence(delta.get()),
            problems,
        }
    }

    /// A point of a trace that shows these gains.
    pub fn point(&self, problems: u64) -> Point {
        let (gains, least_gain) = (Some(self.gains.clone()), Some(self.better.least_mean()));
        Point { gains, least_gain, ..Point::after(problems) }
    }

    pub fn nats_to_go(&self) -> f64 {
        self.better.test().risk().nats() - self.better.test().wealth().ln()
    }

    /// The nats won, as a share of those needed.
    pub fn share_won(&self) -> f64 {
        let test = self.better.test();
        if test.passed() { 1.0 } else { test.wealth().max(f64::MIN_POSITIVE).ln() / test.risk().nats() }
    }

    /// Roughly how many more problems would win it, if they are like those so far.
    pub fn problems_to_go(&self) -> Option<u64> {
        let gains = self.gains.moments();
        gains.values_to_win(self.nats_to_go().max(1.0), 0.0, gains.mean(), -self.range.start())
    }
}

/// The loss that the bets are sized for.
pub(crate) fn floor(range: &RangeInclusive<f64>) -> f64 {
    if *range.start() < 0.0 { *range.start() } else { -ASSUMED_LOSS * range.end() }
}
