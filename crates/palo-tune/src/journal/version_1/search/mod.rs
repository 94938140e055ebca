//! The free search: a model of the mean cost, and the configurations that are worth running next.
//!
//! It only proposes. A poor proposal costs runs, and never the truth of a certificate.

mod chain;
mod conclusion;
mod data;
mod hazard;
mod surface;
mod term;

use std::collections::VecDeque;

use palo_stats::Moments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use self::{
    chain::Chain,
    data::{Data, Scale},
    hazard::Hazard,
    surface::{Point, Surface},
    term::Term,
};
pub use self::{
    conclusion::Guess,
    data::{GROUP, Problem, Sighting},
};
use crate::{Configuration, Space};

/// Past this many groups, old ones are forgotten, so that a run costs the same however long the search is.
const MOST_GROUPS: usize = 400;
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
/// The chance that a proposal ignores a hazard.
const DOUBT: f64 = 0.1;
/// How far it moves them, as a share of the range.
const REACH: f64 = 0.25;

/// Whether a configuration may be proposed.
type MayRun<'a> = &'a dyn Fn(&Configuration) -> bool;

#[derive(Clone)]
pub struct Search {
    rng: Pcg64,
    categories: Vec<Option<usize>>,
    data: Data,
    chains: Vec<Chain>,
    hazards: Vec<Hazard>,
    /// Whether a hazard is shunned even if it seems worth its losses, since it has cost a candidate its proof.
    is_wary: bool,
    /// The chains' latest states, whose average is the prediction.
    states: VecDeque<Vec<Term>>,
    default: Point,
    /// The lowest point of the prediction so far.
    best: Point,
    /// Recent configurations that ran without fault.
    sound: VecDeque<Point>,
}

impl Search {
    pub fn new(space: &Space, seed: u64) -> Self {
        let categories: Vec<_> = space.parameters().iter().map(|parameter| parameter.categories()).collect();
        let default = Point::new(space, space.default().clone());
        Self {
            rng: Pcg64::seed_from_u64(seed),
            data: Data::new(categories.len()),
            chains: vec![Chain::new([&categories[..], &[None]].concat()); CHAINS],
            categories,
            hazards: Vec::new(),
            is_wary: false,
            states: VecDeque::new(),
            best: default.clone(),
            default,
            sound: VecDeque::new(),
        }
    }

    /// Records runs that shared an instance and a seed, the default's first.
    pub fn observe<'a>(
        &mut self,
        space: &Space,
        group: impl Iterator<Item = (&'a Configuration, Sighting)>,
        problem: Problem,
    ) {
        let (points, sightings): (Vec<_>, Vec<_>) =
            group.map(|(run, seen)| (Point::new(space, run.clone()), seen)).unzip();
        self.sound.extend(
            points.iter().zip(&sightings).skip(1).filter(|(_, seen)| seen.loss.is_none()).map(|(at, _)| at.clone()),
        );
        self.sound.drain(..self.sound.len().saturating_sub(MOST_GROUPS));
        self.data.push(&points.into_iter().map(|point| point.positions).collect::<Vec<_>>(), sightings, problem);
        if self.data.groups.len() > MOST_GROUPS {
            self.data.remove(self.rng.random_range(0..MOST_GROUPS * 3 / 4));
        }
    }

    /// Refits the model to all that has been observed.
    pub fn update(&mut self, space: &Space) {
        let defaults: Moments = self.data.groups.iter().filter_map(|group| group[0].cost.map(f64::abs)).collect();
        let hazards = hazard::fit(&self.data, &self.categories, defaults.mean().max(f64::MIN_POSITIVE));
        let is_covered = |place| {
            hazards.iter().any(|hazard| hazard.covers(|column| self.data.columns[column].as_flattened()[place]))
        };
        let runs = self.data.groups.iter().enumerate().flat_map(|(group, runs)| runs.iter().zip(group * GROUP..));
        let explained: Vec<usize> =
            runs.filter(|(run, place)| run.loss.is_some() && is_covered(*place)).map(|(_, place)| place).collect();
        self.data.prepare(|group, run| explained.binary_search(&(group * GROUP + run)).is_ok());
        self.hazards = hazards;
        self.chains.iter_mut().for_each(|chain| chain.refresh(&self.data));
        self.sample(1);
        self.best = self.descend(space, RECENT_STATES, 30);
    }

    /// Moves each chain on `rounds` times, and remembers its states.
    fn sample(&mut self, rounds: usize) {
        let steps = WORK / (self.data.groups.len() + 50) / self.chains.len();
        for _ in 0..rounds {
            for chain in &mut self.chains {
                chain.advance(&self.data, steps, &mut self.rng);
                self.states.push_front(chain.terms.clone());
            }
        }
        self.states.truncate(STATES);
    }

    fn surface(&self, states: usize) -> Surface<'_> {
        let states: Vec<&[Term]> = self.states.iter().take(states).map(Vec::as_slice).collect();
        Surface::new(&states, &self.data, &self.hazards, &self.default).shunning(self.is_wary)
    }

    /// The lowest point that can be found on the average of the latest `states`.
    fn descend(&mut self, space: &Space, states: usize, steps: usize) -> Point {
        let mut rng = Pcg64::from_rng(&mut self.rng);
        let surface = self.surface(states);
        let starts = self.sound.iter().rev().take(GROUP + steps / 8).chain([&self.best, &self.default]);
        let start = starts.map(|point| (surface.excess(point), point)).min_by(|a, b| a.0.total_cmp(&b.0));
        surface.descend(space, start.map_or(&self.best, |(_, point)| point), steps, &mut rng)
    }

    /// Up to `count` different configurations to run beside the default.
    ///
    /// Each is near the lowest point of one state, and off it in several parameters at once, to learn their slopes.
    pub fn propose(&mut self, space: &Space, count: usize, may_run: MayRun) -> Vec<Configuration> {
        let mut chosen = Vec::new();
        let share = VARIED_SHARE.min(MOST_VARIED / self.categories.len() as f64);
        for attempt in 0..4 * count {
            if chosen.len() == count {
                break;
            }
            if attempt.is_multiple_of(self.chains.len()) && attempt > 0 && attempt < count {
                self.sample(1);
            }
            let state = self.states.get(attempt % self.chains.len()).map_or(&[][..], Vec::as_slice);
            // A hazard is sometimes doubted, or one that was blamed in error would never be cleared.
            let hazards: Vec<Hazard> = self.hazards.iter().filter(|_| !self.rng.random_bool(DOUBT)).cloned().collect();
            let surface = Surface::new(&[state], &self.data, &hazards, &self.default).shunning(self.is_wary);
            let centre = surface.descend(space, &self.best, 30, &mut self.rng);
            let around = (0..20).filter_map(|_| centre.varied(space, share, REACH, &mut self.rng)).take(2);
            let point = around.map(|point| (surface.excess(&point), point)).min_by(|a, b| a.0.total_cmp(&b.0));
            let options = point.map(|(_, point)| point).into_iter().chain([centre]).map(|point| point.configuration);
            let new = options.into_iter().find(|option| may_run(option) && !chosen.contains(option));
            chosen.extend(new);
        }
        // In a small space, all that is near may be banned.
        if chosen.is_empty() && count > 0 {
            let anywhere = (0..100).filter_map(|_| self.default.varied(space, 0.5, 0.5, &mut self.rng));
            chosen.extend(anywhere.map(|point| point.configuration).find(|option| may_run(option)));
        }
        chosen
    }

    /// Up to `count` configurations between the default and one that failed, to learn which change was to blame.
    pub fn suspects(
        &mut self,
        space: &Space,
        failed: &Configuration,
        count: usize,
        may_run: MayRun,
    ) -> Vec<Configuration> {
        let mut chosen = Vec::new();
        for _ in 0..4 * count {
            let mixed =
                failed.0.iter().zip(&space.default().0).map(|(new, old)| if self.rng.random() { *new } else { *old });
            let new = space.settle(mixed.collect()).filter(|mix| may_run(mix) && !chosen.contains(mix));
            chosen.extend(new);
        }
        chosen.truncate(count);
        chosen
    }

    pub fn knows_hazards(&self) -> bool {
        !self.hazards.is_empty()
    }

    pub fn shun_hazards(&mut self) {
        self.is_wary = true;
    }

    /// Whether some instances count for much more of the mean than others.
    pub fn instances_differ(&self) -> bool {
        self.data.classes.is_some() && self.data.scale != Scale::Linear
    }

    /// The standard deviation of one run's log cost, if costs are positive.
    pub fn log_noise(&self) -> Option<f64> {
        (self.data.scale == Scale::Log(1.0)).then(|| self.noise())
    }

    fn noise(&self) -> f64 {
        self.chains.iter().map(|chain| f64::from(chain.plain_noise)).collect::<Moments>().mean().sqrt() * self.data.unit
    }
}
