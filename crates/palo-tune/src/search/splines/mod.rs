//! The search in groups of runs, for noise that must be averaged out and for many parameters of which few matter.
//!
//! Its model is a sum of steps and hills, which holds thousands of runs at little cost.

mod chain;
mod surface;
mod term;

use std::collections::VecDeque;

use palo_stats::Moments;
use rand::SeedableRng;
use rand_pcg::Pcg64;

pub(super) use self::surface::Surface;
use self::{chain::Chain, term::Term};
use super::{
    Evidence, Guess, MayRun,
    data::{CostScale, GROUP},
    failure_regions,
    point::Point,
};
use crate::{Configuration, Space};

/// Separate chains settle on different explanations, and their average is better than any one.
const CHAINS: usize = 3;
/// The states behind a quick estimate.
const RECENT_STATES: usize = 12;
/// Steps of the chains times groups of data, for one round of sampling.
const WORK: usize = 80_000;
/// The states behind the final choice.
const STATES: usize = 90;
/// The share of the parameters that a proposal moves off its lowest point.
const VARIED_SHARE: f64 = 0.25;
/// The most that it moves, on average.
const MOST_VARIED: f64 = 12.0;
/// How far it moves them, as a share of the range.
const REACH: f64 = 0.25;
/// The rounds of sampling that a chain needs to forget where it began.
const BURN_IN: usize = 10;

pub(super) struct Splines {
    chains: Vec<Chain>,
    /// The chains' latest states, whose average is the prediction.
    states: VecDeque<Vec<Term>>,
    /// The lowest point of the prediction so far.
    pub best: Point,
}

impl Splines {
    pub fn new(categories: &[Option<usize>], start: Point) -> Self {
        Self { chains: vec![Chain::new([categories, &[None]].concat()); CHAINS], states: VecDeque::new(), best: start }
    }

    /// Refits the model to data that have been prepared.
    pub fn update(&mut self, space: &Space, evidence: &Evidence, rng: &mut Pcg64) {
        for _ in 0..if self.states.is_empty() { BURN_IN } else { 1 } {
            self.chains.iter_mut().for_each(|chain| chain.refresh(&evidence.data));
            self.sample(evidence, 1, rng);
        }
        self.best = self.descend(space, evidence, RECENT_STATES, 30, rng);
    }

    /// Moves each chain on `rounds` times, and remembers its states.
    fn sample(&mut self, evidence: &Evidence, rounds: usize, rng: &mut Pcg64) {
        let steps = WORK / (evidence.data.groups.len() + 50) / self.chains.len();
        for _ in 0..rounds {
            for chain in &mut self.chains {
                chain.advance(&evidence.data, steps, rng);
                self.states.push_front(chain.terms.clone());
            }
        }
        self.states.truncate(STATES);
    }

    pub fn surface<'a>(&self, evidence: &'a Evidence, states: usize) -> Surface<'a> {
        let states: Vec<&[Term]> = self.states.iter().take(states).map(Vec::as_slice).collect();
        Surface::new(&states, &evidence.data, &evidence.failure_regions, &evidence.default).shunning(evidence.is_wary)
    }

    /// The lowest point that can be found on the average of the latest `states`.
    fn descend(&self, space: &Space, evidence: &Evidence, states: usize, steps: usize, rng: &mut Pcg64) -> Point {
        let surface = self.surface(evidence, states);
        let starts = evidence.sound.iter().rev().take(GROUP + steps / 8).chain([&self.best, &evidence.default]);
        surface.descend(space, surface.lowest(starts).unwrap_or(&self.best), steps, &mut Pcg64::from_rng(rng))
    }

    /// Up to `count` different configurations to run beside the default.
    ///
    /// Each is near the lowest point of one state, and off it in several parameters at once, to learn their slopes.
    pub fn propose(
        &mut self,
        space: &Space,
        evidence: &Evidence,
        count: usize,
        may_run: MayRun,
        rng: &mut Pcg64,
    ) -> Vec<Configuration> {
        let (mut chosen, default) = (Vec::new(), &evidence.default);
        let share = VARIED_SHARE.min(MOST_VARIED / default.positions.len() as f64);
        for attempt in 0..4 * count {
            if chosen.len() == count {
                break;
            }
            if attempt.is_multiple_of(self.chains.len()) && attempt > 0 && attempt < count {
                self.sample(evidence, 1, rng);
            }
            let state = self.states.get(attempt % self.chains.len()).map_or(&[][..], Vec::as_slice);
            let failure_regions = failure_regions::heeded(&evidence.failure_regions, rng);
            let surface = Surface::new(&[state], &evidence.data, &failure_regions, default).shunning(evidence.is_wary);
            let centre = surface.descend(space, &self.best, 30, rng);
            let around: Vec<Point> = (0..20).filter_map(|_| centre.varied(space, share, REACH, rng)).take(2).collect();
            let mut options = surface.lowest(&around).into_iter().chain([&centre]).map(|point| &point.configuration);
            chosen.extend(options.find(|option| may_run(option) && !chosen.contains(*option)).cloned());
        }
        // In a small space, all that is near may be banned.
        if chosen.is_empty() && count > 0 {
            let anywhere = (0..100).filter_map(|_| default.varied(space, 0.5, 0.5, rng));
            chosen.extend(anywhere.map(|point| point.configuration).find(|option| may_run(option)));
        }
        chosen
    }

    /// A quick estimate, for planning.
    pub fn outlook(&self, evidence: &Evidence) -> Guess {
        self.guess(evidence, &self.surface(evidence, RECENT_STATES), &self.best)
    }

    /// The best configuration that may be offered, without the changes that do not seem to matter.
    ///
    /// With `only_tried`, it is one that has run without fault.
    pub fn conclude(
        &mut self,
        space: &Space,
        evidence: &Evidence,
        may_offer: MayRun,
        only_tried: bool,
        rng: &mut Pcg64,
    ) -> Guess {
        self.sample(evidence, STATES / self.chains.len(), rng);
        let surface = self.surface(evidence, usize::MAX);
        let best = self.descend(space, evidence, usize::MAX, 500, rng).plainer(space, |point| surface.excess(point));
        let allowed = evidence.sound.iter().filter(|point| may_offer(&point.configuration)).chain([&evidence.default]);
        let tried = (only_tried || !may_offer(&best.configuration)).then(|| surface.lowest(allowed)).flatten();
        self.guess(evidence, &surface, tried.unwrap_or(&best))
    }

    pub fn guess(&self, evidence: &Evidence, surface: &Surface, point: &Point) -> Guess {
        let gain = -surface.excess(point);
        let (is_relative, new_size) = match evidence.data.scale {
            CostScale::Log(sign) => (true, 1.0 - sign * gain),
            CostScale::Linear => (false, 1.0),
        };
        let noise = self.noise(evidence) * new_size.hypot(1.0);
        Guess { configuration: point.configuration.clone(), gain, noise, spread: 0.0, is_relative }
    }

    /// The standard deviation of what the model leaves unexplained in one run, on the data's scale.
    pub fn noise(&self, evidence: &Evidence) -> f64 {
        let variances: Moments = self.chains.iter().map(|chain| f64::from(chain.plain_noise)).collect();
        variances.mean().sqrt() * evidence.data.unit
    }
}
