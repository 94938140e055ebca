//! One candidate against the default, on pairs of fresh runs: the test, and what may veto it.
//!
//! The candidate, the clips and the share of δ are fixed before the first of these runs. So nothing that the search
//! saw, however lucky, is evidence here. `design` says why the weighted draws still test the mean over all the
//! instances.

use palo_core::{Duel, Gain};
use palo_stats::Moments;
use rand::distr::weighted::WeightedIndex;

use super::{
    Clips, Settings,
    judging::{finished_cost, hangs},
};
use crate::{Configuration, Ending, Error, Measured};

/// A candidate that is losing after this many pairs that differ is given up.
const FEWEST_TO_JUDGE: u64 = 12;
/// Once a clip has hidden a loss, the unclipped savings must be this many standard errors above 0.
const CLEARANCE: f64 = 1.5;

pub(super) struct Proof {
    pub duel: Duel<Configuration>,
    pub clips: Clips,
    /// K̄.
    pub mean_clip: f64,
    /// The known losses, as a mean over all the instances.
    mean_centre: f64,
    /// Draws an instance, unless the held-back ones are taken in turn.
    pub instances: WeightedIndex<f64>,
    /// How many times the default's cost is a hang.
    pub patience: f64,
    /// How often it has been stopped.
    pub closings: u64,
    /// The costs of the default and of the candidate, where both have one.
    pub costs: [Moments; 2],
    /// Unclipped, and weighted to stand for an equal chance of each instance.
    savings: Moments,
    ties: u64,
    /// For the default and the candidate, the hangs that the clip hides.
    hidden_hangs: [u64; 2],
    has_hidden_loss: bool,
    is_rejected: bool,
}

impl Proof {
    pub fn new(duel: Duel<Configuration>, clips: Clips, patience: f64, instances: usize) -> Result<Self, Error> {
        let (mean_clip, mean_centre) = (clips.mean(instances), clips.mean_centre(instances));
        let instances = WeightedIndex::new((0..instances).map(|instance| clips.of(instance) / mean_clip))
            .map_err(|cause| Error::Setting(format!("the costs are too large to weigh: {cause}")))?;
        let (closings, costs, savings, ties, hidden_hangs, has_hidden_loss, is_rejected) = Default::default();
        Ok(Self {
            duel,
            clips,
            mean_clip,
            mean_centre,
            instances,
            patience,
            closings,
            costs,
            savings,
            ties,
            hidden_hangs,
            has_hidden_loss,
            is_rejected,
        })
    }

    pub fn count(
        &mut self,
        instance: usize,
        [default, candidate]: [&Measured; 2],
        default_breaks_limit: bool,
        settings: &Settings,
    ) -> Result<(), Error> {
        let (clip, weight) = (self.clips.of(instance), self.mean_clip / self.clips.of(instance));
        let [old, new] = [default, candidate].map(|run| finished_cost(run, settings));
        let costs = old.or(settings.worst()).zip(new.or(settings.worst()));
        let saving = match costs {
            _ if self.clips.of_limit => f64::from(new.is_some()) - f64::from(old.is_some() && !default_breaks_limit),
            Some((old, new)) => old - new,
            None if old.is_some() => self.clips.centre(instance) - clip,
            None => 0.0,
        };
        if let Some((old, new)) = costs {
            self.costs[0].observe(old);
            self.costs[1].observe(new);
        }
        let surprise = saving - self.clips.centre(instance);
        let is_hidden = surprise.abs() > clip || settings.worst().is_none();
        self.hidden_hangs[0] += u64::from(is_hidden && hangs(default, candidate, self.patience, settings));
        self.hidden_hangs[1] += u64::from(is_hidden && hangs(candidate, default, self.patience, settings));
        self.has_hidden_loss |= surprise < -clip;
        self.is_rejected |= matches!(candidate.ending, Ending::Rejected(_));
        self.ties += u64::from(saving == 0.0);
        // A negative cost can exceed the range that was assumed, and then the clipped mean is all that is proven.
        self.clips.is_plain &= saving.abs() <= clip;
        let unclipped = self.mean_centre + surprise * weight;
        self.savings.observe(unclipped);
        let gain = Gain::exact(self.mean_centre + (surprise / clip).clamp(-1.0, 1.0) * self.mean_clip);
        Ok(self.duel.observe(gain.standing_for(unclipped))?)
    }

    pub fn pairs(&self) -> u64 {
        self.savings.count()
    }

    /// The least chance that an instance has of being drawn, as a share of an equal chance.
    pub fn coverage(&self) -> f64 {
        self.clips.own.values().copied().fold(self.clips.common, f64::min) / self.mean_clip
    }

    pub fn has_unshared_hangs(&self) -> bool {
        self.hidden_hangs[1] > self.hidden_hangs[0]
    }

    /// Whether the test has passed, and nothing vetoes it. A veto only withholds a claim, so it costs no δ.
    pub fn has_passed(&self) -> bool {
        let is_clear = !self.has_hidden_loss || self.savings.mean() > CLEARANCE * self.savings.standard_error();
        !self.is_rejected && !self.has_unshared_hangs() && is_clear && self.duel.is_won()
    }

    /// Whether it has had a fair chance, and would take far more pairs than are `left`.
    pub fn is_out_of_reach(&self, left: f64) -> bool {
        let is_overdue = self.pairs() - self.ties >= 2 * FEWEST_TO_JUDGE && self.closings == 0;
        is_overdue && !self.duel.is_won() && self.duel.more_problems().is_none_or(|more| more as f64 > 3.0 * left)
    }

    /// Whether more pairs would be wasted. If `default_hangs` too, one hang of the candidate may be chance.
    pub fn is_lost(&self, default_hangs: bool) -> bool {
        let is_heard = self.pairs() - self.ties >= FEWEST_TO_JUDGE;
        let is_losing = is_heard && self.savings.mean() + 0.5 * self.savings.standard_error() <= 0.0;
        self.is_rejected || is_losing || self.has_unshared_hangs() && !default_hangs
    }
}
