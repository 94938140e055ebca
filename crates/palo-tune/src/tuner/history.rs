//! What the runs have shown of particular configurations and instances, beside what the model makes of them.

use std::collections::{HashSet, VecDeque};

use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use crate::Configuration;

/// The instances that are remembered as costly, and as treacherous.
const REMEMBERED: usize = 256;
/// How many of the problems on which others failed a candidate must run.
pub(super) const MOST_RECHECKS: usize = 8;
/// Where fewer of the runs failed, it was a wild configuration or noise, and no fault of the instance.
const LEAST_SHARE: f64 = 0.25;
/// Until this many instances have been seen, none is known to be among the costly ones.
const FEWEST_SEEN: usize = 12;

#[derive(Default)]
pub(super) struct History {
    /// The configurations that have given a wrong answer or lost a proof.
    pub banned: HashSet<Configuration>,
    /// The fingerprints of those that have been planned, and of those among them that have been counted.
    planned: HashSet<u64>,
    counted: HashSet<u64>,
    /// Where a run hung, crashed or was wrong, and the default was not; the latest last.
    failed_problems: VecDeque<FailedProblem>,
    /// The latest instances to have had their turn, each with the default's cost there.
    costs: VecDeque<(usize, f64)>,
    /// Whether a configuration that was doing well has failed, so that a few good runs show little.
    pub has_rare_failures: bool,
    /// The instances on which the default hung, and another configuration did not.
    pub default_hangs: HashSet<usize>,
}

/// An instance and a seed on which some configuration failed.
#[derive(Clone, Copy)]
pub(super) struct FailedProblem {
    pub instance: usize,
    pub seed: u64,
    /// The share of the other configurations there that failed.
    pub share: f64,
    pub is_wrong_answer: bool,
}

impl FailedProblem {
    fn danger(&self) -> f64 {
        if self.is_wrong_answer { 2.0 } else { self.share }
    }
}

impl History {
    pub fn note_planned(&mut self, configuration: &Configuration) {
        self.planned.insert(configuration.fingerprint());
    }

    pub fn note_counted(&mut self, configuration: &Configuration) {
        self.counted.insert(configuration.fingerprint());
    }

    /// Whether it is neither banned, nor waiting for the first run, which might ban it.
    pub fn may_run(&self, configuration: &Configuration) -> bool {
        let print = configuration.fingerprint();
        !self.banned.contains(configuration) && (self.counted.contains(&print) || !self.planned.contains(&print))
    }

    pub fn note_failed_problem(&mut self, mut failed_problem: FailedProblem) {
        let known = self.failed_problems.iter().position(|old| old.instance == failed_problem.instance);
        if let Some(old) =
            known.and_then(|at| self.failed_problems.remove(at)).filter(|old| old.danger() > failed_problem.danger())
        {
            failed_problem = old;
        }
        self.failed_problems.push_back(failed_problem);
        self.failed_problems.drain(..self.failed_problems.len().saturating_sub(REMEMBERED));
    }

    /// The `count` problems on which a candidate is likeliest to fail: wrong answers, then those where most others failed.
    pub fn worst_failed_problems(&self, count: usize) -> Vec<FailedProblem> {
        let mut failed_problems: Vec<FailedProblem> = self.failed_problems.iter().rev().copied().collect();
        failed_problems.retain(|failed_problem| failed_problem.danger() >= LEAST_SHARE);
        failed_problems.sort_by(|a, b| b.danger().total_cmp(&a.danger()));
        failed_problems.truncate(count);
        failed_problems
    }

    pub fn note_cost(&mut self, instance: usize, cost: f64) {
        self.costs.push_back((instance, cost.abs()));
        self.costs.drain(..self.costs.len().saturating_sub(REMEMBERED));
    }

    /// An instance that has been seen, drawn by its share of the mean cost.
    pub fn costly_instance(&mut self, rng: &mut Pcg64) -> Option<usize> {
        let seen = Some(self.costs.make_contiguous()).filter(|seen| seen.len() >= FEWEST_SEEN)?;
        seen.choose_weighted(rng, |(_, cost)| *cost).ok().map(|(instance, _)| *instance)
    }
}
