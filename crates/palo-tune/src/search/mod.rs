//! The free search: models of the mean cost, and the runs that are worth making next.
//!
//! It begins one run at a time, with a Gaussian [`process`], and stays with that while runs are quiet. Where they are
//! noisy, or the parameters very many, it goes on in groups of runs, with [`splines`].
//!
//! It only proposes. A poor proposal costs runs, and never the truth of a certificate.

mod conclusion;
mod data;
mod failure_regions;
mod gaussian_process;
mod point;
mod splines;

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub(crate) use self::{
    conclusion::Guess,
    data::{GROUP, Observation, Problem},
    gaussian_process::Request,
};
use self::{
    data::{CostScale, Data},
    failure_regions::FailureRegion,
    gaussian_process::GaussianProcess,
    point::Point,
    splines::Splines,
};
use crate::{Configuration, Space};

/// The runs after which a noisy search goes on in groups, if it will make at least `LONG` in all.
const TRIAL_RUNS: f64 = 40.0;
const LONG: f64 = 200.0;
/// With more parameters than this, it is in groups from the start, until the runs left are a share of those made.
const WIDE: usize = 40;
const LAST_SHARE: f64 = 0.15;
/// Past this many groups, old ones are forgotten, so that a run costs the same however long the search is.
const MOST_GROUPS: usize = 400;

/// Whether a configuration may be proposed.
type MayRun<'a> = &'a dyn Fn(&Configuration) -> bool;

pub(crate) struct Search {
    rng: Pcg64,
    categories: Vec<Option<usize>>,
    evidence: Evidence,
    process: GaussianProcess,
    /// There are some while the search goes in groups.
    splines: Option<Splines>,
    /// Whether the runs have been found too noisy for the process.
    is_noisy: bool,
    has_new_runs: bool,
}

/// What both models may use.
struct Evidence {
    default: Point,
    data: Data,
    failure_regions: Vec<FailureRegion>,
    /// Whether failure regions are avoided even if they seem worth their losses, since one has cost a candidate its proof.
    is_wary: bool,
    /// Recent configurations that ran without fault.
    sound: VecDeque<Point>,
}

impl Search {
    /// A search on so many `instances`, of a program that may or may not take a seed.
    pub fn new(space: &Space, instances: usize, is_seeded: bool, seed: u64) -> Self {
        let categories: Vec<_> = space.parameters().iter().map(|parameter| parameter.categories()).collect();
        let (default, data) = (Point::new(space, space.default().clone()), Data::new(categories.len()));
        Self {
            rng: Pcg64::seed_from_u64(seed),
            process: GaussianProcess::new(&categories, &default, instances, is_seeded),
            evidence: Evidence { default, data, failure_regions: Vec::new(), is_wary: false, sound: VecDeque::new() },
            categories,
            splines: None,
            is_noisy: false,
            has_new_runs: false,
        }
    }

    /// Records runs that shared an instance and a seed. `default` is the run that they are judged by, which may be an
    /// earlier one. Nothing is fitted until it is needed, so a long past is quickly told.
    pub fn observe<'a>(
        &mut self,
        space: &Space,
        runs: impl Iterator<Item = (&'a Configuration, Observation)>,
        default: Observation,
        problem: Problem,
    ) {
        let Evidence { data, sound, default: start, .. } = &mut self.evidence;
        let mut group = data.with_room(problem);
        for (configuration, seen) in runs {
            let point = Point::new(space, configuration.clone());
            self.process.observe(&point, problem, seen, &mut self.rng);
            if point.print == start.print {
                group = None;
                continue;
            }
            let place = group.filter(|group| data.groups[*group].len() < GROUP).unwrap_or_else(|| {
                data.open(&start.positions, default, problem);
                data.groups.len() - 1
            });
            data.add(place, &point.positions, seen);
            group = Some(place);
            sound.extend(seen.loss.is_none().then_some(point));
        }
        sound.drain(..sound.len().saturating_sub(MOST_GROUPS));
        while data.groups.len() > MOST_GROUPS {
            data.remove(self.rng.random_range(0..MOST_GROUPS * 3 / 4));
        }
        self.has_new_runs = true;
    }

    /// Chooses the model for a search that has `room` for so many more runs, and brings it up to date.
    pub fn update(&mut self, space: &Space, room: f64) {
        let made = self.process.runs() as f64;
        let is_long = made >= TRIAL_RUNS && made + room >= LONG;
        self.is_noisy = self.is_noisy || is_long && self.process.is_noisy();
        // The splines find the few parameters that matter, and the last runs then choose among what was really tried.
        let is_wide = self.categories.len() > WIDE && made > 8.0 && room > LAST_SHARE * made;
        if !(self.is_noisy || is_wide) {
            self.splines.take().into_iter().for_each(|splines| self.process.suggest(splines.best));
        } else if self.splines.is_none() {
            self.splines = Some(Splines::new(&self.categories, self.process.best().clone()));
            self.has_new_runs = true;
        }
        if self.splines.is_some() || !self.process.has_runs_ready() {
            self.refit(space);
        }
    }

    fn refit(&mut self, space: &Space) {
        if !std::mem::take(&mut self.has_new_runs) {
            return;
        }
        let Evidence { data, failure_regions, .. } = &mut self.evidence;
        *failure_regions = failure_regions::fit(data, &self.categories);
        let Some(splines) = &mut self.splines else { return };
        let is_covered = |place| {
            failure_regions
                .iter()
                .any(|failure_region| failure_region.covers(|column| data.columns[column].as_flattened()[place]))
        };
        let runs = data.groups.iter().enumerate().flat_map(|(group, runs)| runs.iter().zip(group * GROUP..));
        let explained: Vec<usize> =
            runs.filter(|(run, place)| run.loss.is_some() && is_covered(*place)).map(|(_, place)| place).collect();
        data.prepare(|group, run| explained.binary_search(&(group * GROUP + run)).is_ok());
        splines.update(space, &self.evidence, &mut self.rng);
    }

    /// Whether it wants groups of runs, from [`propose`](Self::propose), or single ones, from [`next`](Self::next).
    pub fn is_in_groups(&self) -> bool {
        self.splines.is_some()
    }

    /// The run that is most worth making, if any is.
    pub fn next(&mut self, space: &Space, request: &Request) -> Option<(Configuration, usize, u64)> {
        self.process.next(space, &self.evidence, request, &mut self.rng)
    }

    /// Up to `count` different configurations to run beside the default.
    pub fn propose(&mut self, space: &Space, count: usize, may_run: MayRun) -> Vec<Configuration> {
        let propose = |splines: &mut Splines| splines.propose(space, &self.evidence, count, may_run, &mut self.rng);
        self.splines.as_mut().map(propose).unwrap_or_default()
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

    /// Whether some configuration has both failed and beaten the default on one instance.
    pub fn fails_by_chance(&self) -> bool {
        self.process.fails_by_chance()
    }

    pub fn knows_hazards(&self) -> bool {
        !self.evidence.failure_regions.is_empty()
    }

    pub fn shun_hazards(&mut self) {
        self.evidence.is_wary = true;
    }

    /// Whether some instances count for much more of the mean than others.
    pub fn instances_differ(&self) -> bool {
        self.evidence.data.classes.is_some() && self.evidence.data.scale != CostScale::Linear
    }

    /// The standard deviation of one run's log cost, if costs are positive and that is known.
    pub fn log_noise(&self) -> Option<f64> {
        match &self.splines {
            Some(splines) => (self.evidence.data.scale == CostScale::Log(1.0)).then(|| splines.noise(&self.evidence)),
            None => self.process.log_noise(),
        }
    }
}
