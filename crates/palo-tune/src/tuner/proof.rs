//! One candidate against the default, on pairs of fresh runs. The climber holds the test.

use std::{collections::HashSet, ops::RangeInclusive};

use palo_core::{Certificate, Climber, Gain, Leap, Trace};
use palo_stats::Moments;
use rand::distr::weighted::WeightedIndex;

use super::{
    Settings,
    batch::{finished_cost, hangs},
    design::Design,
};
use crate::{Configuration, Error, Measured};

/// A candidate that is losing after this many pairs is given up.
const FAIR_HEARING: u64 = 12;

pub(super) struct Proof {
    pub candidate: Configuration,
    pub design: Design,
    /// Draws an instance, unless the held-back ones are taken in turn.
    pub instances: WeightedIndex<f64>,
    /// The pairs to run even if the test passes sooner, in order to meet a rare hang.
    pub least_pairs: u64,
    climber: Climber<Side>,
    /// Unclipped, and weighted to stand for an equal chance of each instance.
    savings: Moments,
    /// For the default and the candidate, the hangs that the clip hides.
    hidden_hangs: [u64; 2],
    pub failures: u64,
    /// The instances that its pairs have run on.
    pub met: HashSet<usize>,
    pub is_rejected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Default,
    Candidate,
}

impl palo_core::Space for Design {
    type Element = Side;

    fn range(&self, _: &Side, _: &Side) -> RangeInclusive<f64> {
        -self.mean_clip..=self.mean_clip
    }
}

impl Proof {
    pub fn new(
        candidate: Configuration,
        design: Design,
        least_pairs: u64,
        test: palo_core::Settings,
        instances: usize,
    ) -> Result<Self, Error> {
        let mut climber = Climber::new(&design, Side::Default, test)?;
        climber.hold();
        climber.challenge(&design, Leap::new(Side::Candidate, 1.0))?;
        let instances = WeightedIndex::new((0..instances).map(|instance| design.clip(instance) / design.mean_clip));
        let instances =
            instances.map_err(|cause| Error::Setting(format!("the costs are too large to weigh: {cause}")))?;
        let (savings, hidden_hangs, failures, met, is_rejected) = Default::default();
        Ok(Self {
            candidate,
            design,
            instances,
            least_pairs,
            climber,
            savings,
            hidden_hangs,
            failures,
            met,
            is_rejected,
        })
    }

    pub fn count(
        &mut self,
        instance: usize,
        [default, candidate]: [&Measured; 2],
        patience: f64,
        settings: &Settings,
    ) -> Result<(), Error> {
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
        self.met.insert(instance);
        self.failures += u64::from(new.is_none());
        // A negative cost can exceed the range that was assumed, and then the clipped mean is all that is proven.
        self.design.is_plain &= saving.abs() <= clip;
        self.savings.observe(saving * weight);

        let gain = Gain::exact((saving / clip).clamp(-1.0, 1.0) * self.design.mean_clip).standing_for(saving * weight);
        let report = self.climber.ask().report(|_, _| gain, |_, _| ());
        self.climber.tell(&self.design, report)?;
        Ok(())
    }

    pub fn pairs(&self) -> u64 {
        self.savings.count()
    }

    pub fn has_unshared_hangs(&self) -> bool {
        self.hidden_hangs[1] > self.hidden_hangs[0]
    }

    /// Whether the test has passed, and nothing vetoes it.
    pub fn has_passed(&mut self) -> bool {
        !self.is_rejected && !self.has_unshared_hangs() && !self.climber.proven_leaps().is_empty()
    }

    /// Whether it has had the pairs that it should have needed, and would take far more than are `left`.
    pub fn is_out_of_reach(&mut self, left: f64) -> bool {
        let is_overdue = self.pairs() as f64 >= self.design.expected_pairs.max(2.0 * FAIR_HEARING as f64);
        is_overdue && !self.has_passed() && self.more_pairs().is_none_or(|more| more as f64 > 2.0 * left)
    }

    /// Whether more pairs would be wasted. If `default_hangs` too, one hang of the candidate may be chance.
    pub fn is_lost(&self, default_hangs: bool) -> bool {
        let is_losing =
            self.pairs() >= FAIR_HEARING && self.savings.mean() + 0.5 * self.savings.standard_error() <= 0.0;
        self.is_rejected || is_losing || self.has_unshared_hangs() && !default_hangs
    }

    pub fn more_pairs(&self) -> Option<u64> {
        self.climber.more_problems(&Side::Candidate)
    }

    /// How the evidence grew.
    pub fn trace(&self) -> Trace {
        self.climber.trace()
    }

    /// The certificate of a proof that has passed, and the trace that ends in its step.
    pub fn certificate(&self, default: &Configuration) -> Result<(Certificate<Configuration>, Trace), Error> {
        let mut climber = self.climber.clone();
        climber.settle(&self.design)?;
        let configuration = |side| if side == Side::Default { default.clone() } else { self.candidate.clone() };
        Ok((climber.certificate(&self.design).map(configuration), climber.trace()))
    }
}
