//! What the runs have shown of particular configurations and instances, beside what the model makes of them.

use std::collections::{HashSet, VecDeque};

use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use crate::Configuration;

/// The instances that are remembered as costly, and as treacherous.
const REMEMBERED: usize = 256;
/// The traps in which a candidate is run again.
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
    traps: VecDeque<Trap>,
    /// The latest instances to have had their turn, each with the default's cost there.
    costs: VecDeque<(usize, f64)>,
    /// Whether a configuration that was doing well has failed, so that a few good runs show little.
    pub has_rare_failures: bool,
    /// The instances on which the default hung, and another configuration did not.
    pub default_hangs: HashSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Trap {
    pub instance: usize,
    pub seed: u64,
    /// The share of the other configurations there that failed.
    pub share: f64,
    pub is_wrong_answer: bool,
}

impl Trap {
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

    pub fn note_trap(&mut self, mut trap: Trap) {
        let known = self.traps.iter().position(|old| old.instance == trap.instance);
        if let Some(old) = known.and_then(|at| self.traps.remove(at)).filter(|old| old.danger() > trap.danger()) {
            trap = old;
        }
        self.traps.push_back(trap);
        self.traps.drain(..self.traps.len().saturating_sub(REMEMBERED));
    }

    /// The `count` traps that a candidate is likeliest to fall into: wrong answers, then those that caught the most.
    pub fn worst_traps(&self, count: usize) -> Vec<Trap> {
        let mut traps: Vec<Trap> = self.traps.iter().rev().copied().collect();
        traps.retain(|trap| trap.danger() >= LEAST_SHARE);
        traps.sort_by(|a, b| b.danger().total_cmp(&a.danger()));
        traps.truncate(count);
        traps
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
