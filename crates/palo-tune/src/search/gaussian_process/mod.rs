//! The search one run at a time, with one Gaussian process over configurations and instances.
//!
//! A run's target is its instance's level, plus what its configuration does everywhere, plus what it does there, plus
//! the noise that repeats have shown. So a configuration is judged after a single run, and on more if it looks good.

mod cost;
mod fit;
mod kernel;
mod pick;
mod pool;
mod region;
mod sample;
mod scale;
mod schedule;

use std::collections::VecDeque;

use rand::RngExt;
use rand_pcg::Pcg64;

use self::{
    cost::CostModel,
    fit::{Fit, Targets},
    kernel::{Kernel, RunKey},
    pick::KnownRuns,
    pool::Pool,
    region::Region,
    sample::{Noise, Sample},
};
use super::{Evidence, Guess, MayRun, Observation, Problem, failure_regions, point::Point};
use crate::{Configuration, Space};

/// The runs that the process remembers, of one workload and of many instances. Its work grows as their cube.
const MOST_RUNS: [usize; 2] = [160, 320];
/// The share of the choices that look away from the best, once it has not improved for `STALL` runs.
const RESTARTS: [f64; 2] = [0.3, 0.1];
const STALL: f64 = 10.0;
/// The search stops exploring when the runs that are left are this share of those that it has made.
const ENDING: [f64; 2] = [0.05, 0.35];
/// The [`Pool`]'s margin until then, as a share of the gain so far, and its boldness before and after.
const MARGIN: [f64; 2] = [0.08, 0.02];
const BOLDNESS: [f64; 2] = [1.9, 0.6];
/// Runs are noisy if repeats have this share of the targets' variance.
const NOISY: f64 = 0.1;
/// The runs at which the hyperparameters take one step for each.
const ONE_STEP_AT: f64 = 40.0;
/// After every so many runs, one fit chooses one more.
const RUNS_PER_EXTRA_CHOICE: usize = 50;
/// The hopeful configurations that one choice hands to the next.
const LEADS: usize = 12;

/// What the next run is chosen from.
pub(crate) struct Request<'a> {
    /// The instances that the search may use, in the order in which it takes them up.
    pub training: &'a [usize],
    /// Those on which runs have failed.
    pub failed_problems: &'a [usize],
    /// Whether the result will be run on every instance in any case.
    pub checks_all: bool,
    /// A configuration that has run on fewer instances than this can no longer be checked and proven.
    pub least_checked: usize,
    /// The runs that are planned and not yet told.
    pub out: Vec<(&'a Configuration, Problem)>,
    /// How many more the search may make.
    pub room: f64,
    pub may_run: MayRun<'a>,
}

pub(super) struct GaussianProcess {
    kernel: Kernel,
    sample: Sample,
    default: Point,
    instances: usize,
    is_seeded: bool,
    /// Runs that were chosen together, and have not been asked for yet.
    queue: VecDeque<(Point, RunKey)>,
    leads: Vec<Point>,
    /// The steps that the hyperparameters are owed, for the runs since their last.
    owed: f64,
    noise: Noise,
    /// The runs that have been chosen only to measure the noise.
    repeats: u64,
    /// The best so far, and what is expected of it.
    best: Point,
    outlook: Guess,
    /// The gain when it last changed much, and the runs that had been made by then.
    milestone: (f64, usize),
}

impl GaussianProcess {
    pub fn new(categories: &[Option<usize>], default: &Point, instances: usize, is_seeded: bool) -> Self {
        let configuration = default.configuration.clone();
        Self {
            kernel: Kernel::new(categories, instances > 1, is_seeded),
            sample: Sample::new(default.print),
            default: default.clone(),
            instances,
            is_seeded,
            queue: VecDeque::new(),
            leads: Vec::new(),
            owed: 0.0,
            noise: Noise::default(),
            repeats: 0,
            best: default.clone(),
            outlook: Guess { configuration, gain: 0.0, noise: 0.0, spread: 0.0, is_relative: true },
            milestone: (0.0, 0),
        }
    }

    pub fn observe(&mut self, point: &Point, problem: Problem, seen: Observation, rng: &mut Pcg64) {
        self.sample.add(point, problem, seen);
        let most = MOST_RUNS[self.kind()];
        if self.sample.rows.len() > most + most / 8 {
            self.sample.forget(most, rng);
        }
        // The more runs there are, the less one more changes the hyperparameters.
        let steps = (ONE_STEP_AT / self.sample.count as f64).powf(1.5).clamp(0.02, 2.0);
        self.owed = (self.owed + steps).min(20.0);
    }

    /// The place in a pair of constants: 0 for one workload, and 1 for many instances.
    fn kind(&self) -> usize {
        usize::from(self.instances > 1)
    }

    pub fn runs(&self) -> usize {
        self.sample.count
    }

    pub fn best(&self) -> &Point {
        &self.best
    }

    pub fn outlook(&self) -> Guess {
        self.outlook.clone()
    }

    pub fn has_runs_ready(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Has a configuration looked at in the next choice.
    pub fn suggest(&mut self, point: Point) {
        self.queue.clear();
        self.leads = vec![point];
    }

    /// Whether repeats differ by a good part of what configurations do.
    pub fn is_noisy(&self) -> bool {
        let targets = self.targets();
        targets.noise.of_runs >= 3 && targets.noise() > NOISY
    }

    pub fn fails_by_chance(&self) -> bool {
        self.sample.fails_by_chance
    }

    pub fn log_noise(&self) -> Option<f64> {
        (self.noise.of_runs >= 3 && self.sample.scale().is_log).then(|| self.noise.variance.sqrt())
    }

    fn targets(&self) -> Targets<'_> {
        Targets::new(&self.sample, self.instances > 1)
    }

    fn learn(&mut self, rng: &mut Pcg64) {
        let targets = Targets::new(&self.sample, self.instances > 1);
        (self.noise, self.kernel.noise) = (targets.noise, targets.noise());
        while self.owed >= 1.0 && targets.values.len() > 3 {
            targets.teach(&mut self.kernel, rng);
            self.owed -= 1.0;
        }
    }

    /// The next configuration to run, with its instance and seed.
    pub fn next(
        &mut self,
        space: &Space,
        evidence: &Evidence,
        request: &Request,
        rng: &mut Pcg64,
    ) -> Option<(Configuration, usize, u64)> {
        self.queue.retain(|(point, _)| point.print == self.default.print || (request.may_run)(&point.configuration));
        if self.queue.is_empty() {
            self.choose(space, evidence, request, rng);
        }
        self.queue.pop_front().map(|(point, run_key)| (point.configuration, run_key.instance, run_key.seed))
    }

    fn choose(&mut self, space: &Space, evidence: &Evidence, request: &Request, rng: &mut Pcg64) {
        self.learn(rng);
        let with_site = |(configuration, problem): &(&Configuration, Problem)| {
            let point = Point::new(space, (*configuration).clone());
            (RunKey::new(&point, *problem), point)
        };
        let runs: Vec<(Point, RunKey)> =
            request.out.iter().map(with_site).map(|(run_key, point)| (point, run_key)).collect();
        let (made, fit) = (self.runs() + runs.len(), Fit::new(&self.kernel, self.targets(), &runs, self.instances));
        let (sample, default) = (&self.sample, &self.default);
        let mut known_runs = KnownRuns { sample, default, is_seeded: self.is_seeded, out: runs.len(), runs };
        let costs =
            CostModel { fit: &fit, default, failure_regions: &evidence.failure_regions, is_wary: evidence.is_wary };
        let may_offer = |it: &Configuration| *it == default.configuration || (request.may_run)(it);
        let best = costs.best_checked(costs.ranked(&may_offer), request.least_checked, false).clone();
        let outlook = costs.guess(&best);
        let is_stalled = (0.9..1.02).contains(&(outlook.gain / self.milestone.0)) || outlook.gain == self.milestone.0;
        let milestone = if is_stalled { self.milestone } else { (outlook.gain, made) };

        let open = self.open_instances(request, &mut known_runs, rng);
        let repeats = self.book_duties(space, request, (&costs, &best), &open, &mut known_runs, rng);
        let mut leads = self.leads.clone();
        if known_runs.booked() == 0 && !open.is_empty() {
            let failure_regions = failure_regions::heeded(&evidence.failure_regions, rng);
            let costs = CostModel { failure_regions: &failure_regions, ..costs };
            let stall = (made - milestone.1.min(made)) as f64 / STALL;
            let restarts = request.room > 4.0 && rng.random_bool(RESTARTS[self.kind()] * stall.min(1.0));
            let region = restarts.then(|| Region::away_from(&best, space, &fit, rng)).flatten();
            let count = (1 + made / RUNS_PER_EXTRA_CHOICE).min(8);
            for region in region.map(Some).into_iter().chain([None]) {
                let mut pool = self.pool(space, request, &costs, &costs.ranked(&may_offer), region, rng);
                if region.is_none() {
                    leads =
                        pool.most_hopeful(LEADS).iter().map(|place| pool.candidates[*place].point.clone()).collect();
                }
                pick::pick(&fit, &mut pool, &mut known_runs, &open, count, rng);
                if known_runs.booked() > 0 {
                    break;
                }
            }
        }
        // In a small space, all may have been run on the instances that are open.
        let closed = request.training.iter().take(schedule::MOST_OPEN).find(|it| !known_runs.has_run(default, **it));
        if let Some(&instance) = closed.filter(|_| known_runs.booked() == 0 && request.room > 3.0) {
            known_runs.book(default, instance, rng);
        }
        self.queue = known_runs.runs.split_off(known_runs.out).into();
        (self.best, self.outlook, self.milestone, self.leads, self.repeats) =
            (best, outlook, milestone, leads, repeats);
    }

    /// The candidates in a region, or anywhere, to be measured against the best that has been tried there.
    fn pool<'a>(
        &self,
        space: &Space,
        request: &Request<'a>,
        costs: &'a CostModel<'a>,
        ranked: &[&Point],
        region: Option<Region>,
        rng: &mut Pcg64,
    ) -> Pool<'a> {
        let top = ranked.first().copied().unwrap_or(&self.default);
        let moved =
            region.and_then(|region| region.moved_in(space, top)).filter(|it| (request.may_run)(&it.configuration));
        let inside = ranked.iter().copied().filter(|point| region.is_none_or(|region| region.holds(point)));
        let mut tried: Vec<&Point> = inside.collect();
        if tried.is_empty() {
            tried.push(top);
        }
        tried.splice(1..1, &moved);
        let mut pool = Pool::new(costs, request.may_run, tried[0], region);
        // Near the end, a surprise on one instance could no longer be followed up on the others.
        let progress = request.room / self.runs() as f64;
        let is_ending = progress < ENDING[self.kind()];
        let gain = costs.fit.forecast(&self.default).0 - costs.fit.forecast(top).0;
        pool.boldness = BOLDNESS[usize::from(is_ending)];
        pool.margin = if is_ending { 0.0 } else { gain.max(0.0) * MARGIN[self.kind()] };
        self.leads.iter().for_each(|lead| pool.consider(Some(lead.clone())));
        pool.gather(space, &tried, rng);
        pool
    }

    /// The best configuration that has been tried and may be offered, or else the default.
    pub fn conclude(&mut self, evidence: &Evidence, may_offer: MayRun, least_checked: usize, rng: &mut Pcg64) -> Guess {
        self.queue.clear();
        self.learn(rng);
        let fit = Fit::new(&self.kernel, self.targets(), &[], self.instances);
        let costs = CostModel {
            fit: &fit,
            default: &self.default,
            failure_regions: &evidence.failure_regions,
            is_wary: evidence.is_wary,
        };
        let best = costs.best_checked(costs.ranked(may_offer), least_checked, true).clone();
        (self.outlook, self.best) = (costs.guess(&best), best);
        self.outlook()
    }

    /// Calls `work` with the model's guess for any point.
    pub fn guessing<T>(&self, work: impl FnOnce(&dyn Fn(&Point) -> Guess) -> T) -> T {
        let fit = Fit::new(&self.kernel, self.targets(), &[], self.instances);
        let costs = CostModel { fit: &fit, default: &self.default, failure_regions: &[], is_wary: false };
        work(&|point| costs.guess(point))
    }
}
