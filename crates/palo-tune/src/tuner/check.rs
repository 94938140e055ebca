//! Checking a candidate before any of δ is staked on it: where others failed, and then on the listed instances.
//!
//! A proof draws instances at random and clips what it finds, so it can miss the one where the candidate is wrong or
//! far worse. The check runs that instance. Where costs repeat exactly, a check of the whole list is itself the proof.

use std::collections::VecDeque;

use super::{Fact, Purpose, Stage, Tuner, history::MOST_RECHECKS, pacing::FEWEST_PAIRS};
use crate::{Configuration, Error};

/// A proof's clips are set from at least so many instances, if there are as many.
const FEWEST_CHECKED: usize = 4;
/// A candidate that is clearly losing on this many instances is given up.
const FEWEST_TO_JUDGE: u64 = 20;

pub(super) struct Check {
    /// Whether the candidate must be run on every instance.
    whole_list: bool,
    /// The instances still to look at, with the seed of those where another configuration failed.
    queue: VecDeque<(usize, Option<u64>)>,
    /// The runs in which it hung, or lost more than any gain could repay.
    pub hangs: usize,
}

impl Tuner {
    pub(super) fn new_check(&self, whole_list: bool) -> Check {
        let failed_problems = self
            .history
            .worst_failed_problems(MOST_RECHECKS)
            .into_iter()
            .map(|failed_problem| (failed_problem.instance, Some(failed_problem.seed)));
        let mut listed = self.training.clone();
        // Where the default has run already, a check costs one run and not two.
        listed.sort_by_key(|instance| self.record.first_seed(*instance).is_none());
        Check {
            whole_list,
            queue: failed_problems.chain(listed.into_iter().map(|instance| (instance, None))).collect(),
            hangs: 0,
        }
    }

    /// Plans the candidate's next run, unless the check is over or must wait for those that are out.
    pub(super) fn plan_check(&mut self) -> bool {
        if self.has_failed_check() {
            return false;
        }
        while let Stage::Checking(check) = &mut self.stage
            && let Some((instance, failed_problem)) = check.queue.pop_front()
        {
            let whole_list = check.whole_list;
            if self.is_checked(instance, failed_problem) {
                continue;
            }
            let (seed, runs) = self.beside_default(&self.leader, instance, failed_problem);
            let is_needed =
                failed_problem.is_some() || self.record.checked(&self.leader) + self.batches.len() < FEWEST_CHECKED;
            let kept = match self.runs_to_settle(&self.leader) {
                _ if whole_list => 0.0,
                Some(runs) if runs <= self.runs_left() => 0.0,
                _ if is_needed => 2.0 * FEWEST_PAIRS,
                _ => self.runs_kept_from_check(),
            };
            if self.runs_left() - runs.len() as f64 >= kept {
                self.push(Purpose::Check, instance, seed, runs);
                return true;
            } else if let Stage::Checking(check) = &mut self.stage {
                check.queue.clear();
            }
        }
        self.batches.is_empty() && self.plan_repeats()
    }

    fn is_checked(&self, instance: usize, seed: Option<u64>) -> bool {
        let is_same = |other: &u64| !self.settings.is_seeded || seed.is_none_or(|seed| seed == *other);
        let cell = self.record.cells(&self.leader).get(&instance);
        cell.is_some_and(|cell| cell.is_checked && cell.failures == 0 && cell.seeds.iter().any(is_same))
            || self.batches.iter().any(|batch| batch.plan.instance == instance && is_same(&batch.plan.seed))
            || cell.is_some_and(|cell| cell.is_checked && cell.seeds.len() > 1 && seed.is_none())
    }

    fn has_failed_check(&self) -> bool {
        let savings = self.record.beside_default(&self.leader).savings;
        let is_losing = savings.count() >= FEWEST_TO_JUDGE && savings.mean() + 2.5 * savings.standard_error() < 0.0;
        self.has_hung() || self.history.banned.contains(&self.leader) || is_losing && self.default_breaks.is_empty()
    }

    fn has_hung(&self) -> bool {
        matches!(&self.stage, Stage::Checking(check) if check.hangs > self.history.default_hangs.len())
    }

    /// Drops the candidate, takes it as settled, or goes on to its proof.
    pub(super) fn end_check(&mut self) -> Result<(), Error> {
        let (candidate, has_hung) = (self.leader.clone(), self.has_hung());
        let earlier = self.result().filter(|(earlier, _)| **earlier != candidate);
        let is_outdone = earlier.is_some_and(|(earlier, _)| self.record.excess(&candidate, earlier) >= 0.0);
        let is_whole = self.record.checked(&candidate) == self.settings.instances;
        let savings = self.record.beside_default(&candidate).savings;
        // A few noisy runs, or a part of the list, may hide a gain. The proof then decides.
        let is_sure = is_whole && self.repeats_exactly()
            || savings.mean() + savings.standard_error() < 0.0 && savings.count() > 1;
        let is_dearer = savings.mean() <= 0.0 && is_sure && self.default_breaks.is_empty();
        if self.has_failed_check() || is_outdone || is_dearer {
            self.note(Fact::Dropped { configuration: candidate, has_hung })
        } else if !is_whole && matches!(&self.stage, Stage::Checking(check) if check.whole_list) {
            self.end()
        } else if self.missing_repeats().is_some_and(|missing| missing.is_empty()) {
            self.note(Fact::Settled(candidate))?;
            self.end()
        } else {
            self.begin_proof()
        }
    }

    /// Whether one run might stand for all on its instance: nothing is timed or seeded, and no repeat has differed.
    pub(super) fn may_be_exact(&self) -> bool {
        let settings = &self.settings;
        !settings.is_seeded && settings.timing_slack.is_none() && self.record.disagreements == 0
    }

    pub(super) fn repeats_exactly(&self) -> bool {
        self.may_be_exact() && self.record.agreements > 0
    }

    /// The repeats of the default and of the candidate that count as evidence that costs repeat exactly.
    ///
    /// Few different costs can agree by chance, as right-or-wrong scores do, so they need more. The candidate's grow
    /// with the budget, in order to meet a rare hang.
    pub(super) fn repeats_needed(&self) -> [usize; 2] {
        let [default, candidate] = match (self.record.has_varied_costs(), self.settings.instances) {
            (true, _) => [2, 3],
            (false, 1) => [6, 6],
            (false, _) => [12, 12],
        };
        [default, candidate.max((self.total_runs() / 40.0).min(20.0) as usize)]
    }

    /// Roughly the runs that would settle a configuration without a test, if that seems possible.
    pub(super) fn runs_to_settle(&self, configuration: &Configuration) -> Option<f64> {
        let [default, candidate] = self.repeats_needed();
        let made =
            if self.settings.instances == 1 { self.default_seconds.count().saturating_sub(1) as usize } else { 0 };
        let is_possible = self.repeats_exactly() && self.settings.held_back == 0 && self.default_breaks.is_empty();
        is_possible.then(|| self.runs_to_check(configuration) + (default.saturating_sub(made) + candidate) as f64)
    }

    /// The runs that a check of the whole list still needs.
    pub(super) fn runs_to_check(&self, configuration: &Configuration) -> f64 {
        (2 * self.settings.instances - self.record.checked(configuration) - self.record.instances_seen()) as f64
    }

    /// The repeats that the candidate still lacks, if they would settle it. They go where it gains most, since that is
    /// where luck would have made it look good.
    fn missing_repeats(&self) -> Option<Vec<(usize, Configuration)>> {
        let mut savings: Vec<(usize, f64, f64)> = self.record.savings(&self.leader).collect();
        let is_whole = savings.len() == self.settings.instances && self.record.checked(&self.leader) == savings.len();
        let gain = self.record.beside_default(&self.leader).savings.mean();
        if !(is_whole && self.repeats_exactly() && self.settings.held_back == 0 && gain > self.settings.epsilon) {
            return None;
        }
        savings.retain(|(_, _, saving)| *saving > 0.0);
        savings.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut missing = Vec::new();
        for (side, needed) in [self.space.default(), &self.leader].into_iter().zip(self.repeats_needed()) {
            let instances = savings.iter().take(needed).map(|(instance, ..)| *instance);
            let made: usize = instances.clone().map(|at| self.record.cells(side)[&at].seeds.len() - 1).sum();
            missing
                .extend(instances.cycle().take(needed.saturating_sub(made)).map(|instance| (instance, side.clone())));
        }
        Some(missing)
    }

    fn plan_repeats(&mut self) -> bool {
        let missing = self.missing_repeats().filter(|missing| missing.len() as f64 <= self.runs_left());
        for (instance, configuration) in missing.into_iter().flatten() {
            self.push(Purpose::Check, instance, None, vec![configuration]);
        }
        !self.batches.is_empty()
    }
}
