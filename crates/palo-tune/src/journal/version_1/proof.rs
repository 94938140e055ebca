//! How a run was judged, and when a proof stopped.

use palo_stats::{BettingTest, Moments, Risk};
use rand::distr::weighted::WeightedIndex;

use super::{
    design::{Design, pairs_to_win},
    search::Sighting,
    stored::{Ending, Measured, Settings},
};
use crate::Configuration;

const FAIR_HEARING: u64 = 12;

pub(super) struct Proof {
    pub candidate: Configuration,
    pub design: Design,
    pub instances: WeightedIndex<f64>,
    pub least_pairs: u64,
    pub is_rejected: bool,
    test: BettingTest,
    gains: Moments,
    savings: Moments,
    total_saving: f64,
    hidden_hangs: [u64; 2],
}

impl Proof {
    pub fn new(candidate: Configuration, design: Design, least_pairs: u64, risk: Risk, count: usize) -> Option<Self> {
        let instances = WeightedIndex::new((0..count).map(|instance| design.clip(instance) / design.mean_clip)).ok()?;
        let test = BettingTest::new(0.0, -design.mean_clip, risk);
        let (is_rejected, gains, savings, total_saving, hidden_hangs) = Default::default();
        Some(Self {
            candidate,
            design,
            instances,
            least_pairs,
            is_rejected,
            test,
            gains,
            savings,
            total_saving,
            hidden_hangs,
        })
    }

    pub fn count(&mut self, instance: usize, [default, candidate]: [&Measured; 2], patience: f64, settings: &Settings) {
        let (clip, weight) = (self.design.clip(instance), self.design.mean_clip / self.design.clip(instance));
        let [old, new] = [default, candidate].map(|run| finished_cost(run, settings));
        let saving = match (old.or(settings.worst()), new.or(settings.worst())) {
            (Some(old), Some(new)) => old - new,
            (Some(_), None) => -clip,
            (None, _) => 0.0,
        };
        let is_hidden = saving.abs() > clip || settings.worst().is_none();
        self.hidden_hangs[0] += u64::from(is_hidden && hangs(default, candidate, patience, settings));
        self.hidden_hangs[1] += u64::from(is_hidden && hangs(candidate, default, patience, settings));
        self.savings.observe(saving * weight);
        self.total_saving += saving * weight;
        let gain = (saving / clip).clamp(-1.0, 1.0) * self.design.mean_clip;
        self.gains.observe(gain);
        self.test.observe(gain);
    }

    pub fn pairs(&self) -> u64 {
        self.savings.count()
    }

    pub fn has_unshared_hangs(&self) -> bool {
        self.hidden_hangs[1] > self.hidden_hangs[0]
    }

    pub fn has_passed(&self) -> bool {
        !self.is_rejected && !self.has_unshared_hangs() && self.total_saving >= 0.0 && self.test.passed()
    }

    pub fn is_out_of_reach(&self, left: f64) -> bool {
        let is_overdue = self.pairs() as f64 >= self.design.expected_pairs.max(2.0 * FAIR_HEARING as f64);
        let nats = (self.test.risk().nats() - self.test.wealth().ln()).max(1.0);
        let more = pairs_to_win(nats, &self.gains, self.design.mean_clip);
        is_overdue && !self.has_passed() && more.is_none_or(|more| more > 2.0 * left)
    }

    pub fn is_lost(&self, default_hangs: bool) -> bool {
        let is_losing =
            self.pairs() >= FAIR_HEARING && self.savings.mean() + 0.5 * self.savings.standard_error() <= 0.0;
        self.is_rejected || is_losing || self.has_unshared_hangs() && !default_hangs
    }
}

/// The cost of a run that finished below the worst cost, where lower is better.
pub(super) fn finished_cost(run: &Measured, settings: &Settings) -> Option<f64> {
    let Ending::Cost(cost) = run.ending else { return None };
    Some(settings.oriented(cost)).filter(|cost| settings.worst().is_none_or(|worst| *cost < worst))
}

/// Whether a run failed where `other`, on the same instance and seed, finished with room to spare.
///
/// One that only just misses a timeout which the other only just meets is ordinary noise.
pub(super) fn hangs(run: &Measured, other: &Measured, patience: f64, settings: &Settings) -> bool {
    let is_unshared = finished_cost(run, settings).is_none() && finished_cost(other, settings).is_some();
    is_unshared && sighting(run, other, patience, settings).loss.is_some()
}

/// What the search should learn from a run. One that costs `patience` times the default's counts as a failure.
pub(super) fn sighting(run: &Measured, default: &Measured, patience: f64, settings: &Settings) -> Sighting {
    let worst = settings.worst();
    let reference = finished_cost(default, settings).or(worst);
    let slack = settings.timing_slack.unwrap_or(0.0);
    let bound =
        reference.filter(|cost| *cost > 0.0).map(|cost| patience * cost + slack).filter(|bound| bound.is_finite());
    let loss_at = |cost: Option<f64>| Some(cost.zip(reference).map_or(f64::INFINITY, |(cost, default)| cost - default));
    match (&run.ending, finished_cost(run, settings).or(worst)) {
        (Ending::Rejected(_), _) => Sighting { cost: None, loss: loss_at(None) },
        (Ending::Crashed(_), _) | (_, None) => Sighting { cost: None, loss: loss_at(worst) },
        (_, Some(cost)) if bound.is_some_and(|bound| cost > bound) => {
            Sighting { cost: bound, loss: loss_at(Some(cost)) }
        }
        (_, Some(cost)) => Sighting { cost: Some(cost), loss: None },
    }
}
