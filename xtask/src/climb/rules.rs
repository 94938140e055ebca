//! The rules by which people keep or discard a change, and ours, on any stream of changes.

use std::collections::HashSet;

use anyhow::Result;
use palo_climb::{Climb, Measured, Settings};

use crate::support::mean;

/// In runs, with the making of the changes.
const BUDGET: f64 = 400.0;
/// The share of it that we leave for a proof.
const FOR_PROOF: f64 = 0.1;
pub const TRY_COSTS: [f64; 2] = [1.0, 5.0];
pub const TITLES: [&str; 4] = ["one run", "twice the noise", "three seeds", "palo climb"];

/// Candidates by number, and their scores.
pub trait World {
    fn start(&self) -> usize;
    fn instances(&self) -> usize;
    /// The standard deviation of a mean over the instances, which only the three rules are told.
    fn noise(&self) -> f64;
    fn change(&mut self, kept: usize) -> usize;
    fn run(&mut self, candidate: usize, instance: usize) -> f64;
    fn true_gain(&self, candidate: usize) -> f64;
}

/// For each of [`TITLES`], the mean true gain and the mean gain that it believes in.
pub fn compare<W: World>(
    try_cost: f64,
    seeds: std::ops::Range<u64>,
    world: impl Fn(u64) -> W,
) -> Result<Vec<[f64; 2]>> {
    let trial = |rule: usize, seed: u64| {
        let mut spending = Spending { world: world(seed), try_cost, spent: 0.0, seen: HashSet::new() };
        let (kept, believed) = match rule {
            0 => spending.by_margin(0.0),
            1 => spending.by_margin(2.0),
            2 => spending.by_three_seeds(),
            _ => spending.by_climb(seed)?,
        };
        Ok([spending.world.true_gain(kept), believed])
    };
    let means = |rule| {
        let trials: Vec<[f64; 2]> = seeds.clone().map(|seed| trial(rule, seed)).collect::<Result<_>>()?;
        Ok([0, 1].map(|figure| mean(trials.iter().map(|trial| trial[figure]))))
    };
    (0..TITLES.len()).map(means).collect()
}

/// The mean true gain of a judge that needs no runs and is never wrong.
pub fn ceiling<W: World>(try_cost: f64, seeds: std::ops::Range<u64>, world: impl Fn(u64) -> W) -> f64 {
    mean(seeds.map(world).map(|mut world| {
        let kept = (0..(BUDGET / try_cost) as u64).fold(world.start(), |kept, _| {
            let change = world.change(kept);
            if world.true_gain(change) > world.true_gain(kept) { change } else { kept }
        });
        world.true_gain(kept)
    }))
}

/// Our true gain over that of the best of the three rules, and over that of three seeds.
pub fn ratios(gains: &[[f64; 2]]) -> [f64; 2] {
    [gains[3][0] / gains[0][0].max(gains[1][0]).max(gains[2][0]), gains[3][0] / gains[2][0]]
}

struct Spending<W> {
    world: W,
    try_cost: f64,
    spent: f64,
    seen: HashSet<usize>,
}

impl<W: World> Spending<W> {
    fn run(&mut self, candidate: usize) -> f64 {
        self.spent += self.world.instances() as f64;
        self.seen.insert(candidate);
        mean((0..self.world.instances()).map(|instance| self.world.run(candidate, instance)))
    }

    /// The next change that has not been run, while the budget lasts.
    fn change(&mut self, kept: usize) -> Option<usize> {
        while self.spent < BUDGET {
            self.spent += self.try_cost;
            let change = self.world.change(kept);
            if !self.seen.contains(&change) {
                return Some(change);
            }
        }
        None
    }

    fn by_margin(&mut self, noises: f64) -> (usize, f64) {
        let first = self.run(self.world.start());
        let (mut kept, mut record) = (self.world.start(), first);
        while let Some(change) = self.change(kept) {
            let score = self.run(change);
            if score > record + noises * self.world.noise() {
                (kept, record) = (change, score);
            }
        }
        (kept, record - first)
    }

    fn by_three_seeds(&mut self) -> (usize, f64) {
        let (first, noise) = (mean((0..3).map(|_| self.run(self.world.start()))), self.world.noise());
        let (mut kept, mut record) = (self.world.start(), first);
        while let Some(change) = self.change(kept) {
            let score = self.run(change);
            if score > record - noise {
                let score = (score + self.run(change) + self.run(change)) / 3.0;
                if score > record + 1.64 * noise * (2.0f64 / 3.0).sqrt() {
                    (kept, record) = (change, score);
                }
            }
        }
        (kept, record - first)
    }

    fn by_climb(&mut self, seed: u64) -> Result<(usize, f64)> {
        let (world, try_cost) = (&mut self.world, Some(self.try_cost));
        let settings = Settings { instances: world.instances(), maximise: true, try_cost, seed, ..Settings::default() };
        let mut versions = vec![world.start()];
        let mut climb = Climb::new(&versions[0].to_string(), settings)?;
        loop {
            climb.carry_out(|run| Measured::cost(world.run(versions[run.version], run.instance)))?;
            if climb.runs() as f64 + self.try_cost * climb.tries().len() as f64 >= (1.0 - FOR_PROOF) * BUDGET {
                return Ok((versions[climb.kept()], climb.verdict().guessed_gain));
            }
            let change = world.change(versions[climb.kept()]);
            versions.push(change);
            climb.offer_proposal(&change.to_string(), "", None)?;
        }
    }
}
