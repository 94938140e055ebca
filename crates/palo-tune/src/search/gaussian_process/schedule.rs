//! The runs that are made by rule and not by the model: new instances, a scattered start, and a few repeats.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::{GaussianProcess, Request, cost::CostModel, pick::KnownRuns, pool::MOST_SCATTERED, sample::SampleRow};
use crate::{Space, search::point::Point};

/// After n runs, this many times nᵖ instances are open.
const WIDTH: f64 = 1.15;
const WIDTH_POWER: f64 = 0.55;
/// The scattered start has this many more configurations than there are parameters, within a share of the search.
const EXTRA_STARTS: f64 = 4.0;
const START_SHARE: f64 = 0.3;
/// Once the runs that are left are this share of those made, the other share of them goes to checking the best.
const CHECKING_FROM: f64 = 0.4;
const CHECKS: f64 = 0.5;
/// The runs without a new gain after which the best is tried where nothing has done well.
const SETTLED: f64 = 5.0;
/// Which failures are run again, in a search of at least so many runs.
const REPEATED_FAILURES: [usize; 3] = [1, 4, 12];
const LONG_ENOUGH_TO_REPEAT: f64 = 60.0;
/// The most instances that the process compares configurations on.
pub(super) const MOST_OPEN: usize = 64;

impl GaussianProcess {
    /// The instances that may be run on. Their number grows about as the square root of the runs, and when it is time
    /// for another, the default's run there is booked.
    pub(super) fn open_instances(&self, request: &Request, known_runs: &mut KnownRuns, rng: &mut Pcg64) -> Vec<usize> {
        let made = (self.runs() + known_runs.out) as f64;
        let due = (WIDTH * made.powf(WIDTH_POWER)).min(1.0 + made / 2.0) as usize;
        let mut open = request.failed_problems.to_vec();
        for (rank, &instance) in request.training.iter().enumerate().take(MOST_OPEN) {
            if known_runs.has_run(&self.default, instance) {
                open.extend((!open.contains(&instance)).then_some(instance));
            } else if rank < due && request.room > 3.0 && known_runs.booked() == 0 {
                known_runs.book(&self.default, instance, rng);
            }
        }
        // Where the default has no cost, nothing can be compared with it.
        let is_pending = |instance: usize| self.sample.seeds(self.default.print, instance).next().is_none();
        open.retain(|instance| self.sample.levels.contains_key(instance) || is_pending(*instance));
        open
    }

    /// Books a run that is due whatever the model hopes for, unless one is booked. It returns the repeats so far.
    pub(super) fn book_duties(
        &self,
        space: &Space,
        request: &Request,
        (costs, best): (&CostModel, &Point),
        open: &[usize],
        known_runs: &mut KnownRuns,
        rng: &mut Pcg64,
    ) -> u64 {
        let repeats = self.repeats.max(if self.is_seeded { self.noise.of_seeds } else { self.noise.of_runs });
        if known_runs.booked() > 0 || open.is_empty() {
            return repeats;
        }
        let made = self.runs() + known_runs.out;
        let mut others: Vec<&Point> = costs.fit.tried().chain(known_runs.runs.iter().map(|(point, _)| point)).collect();
        others.sort_by_key(|point| point.print);
        others.dedup_by_key(|point| point.print);
        let start = ((made as f64 + request.room) * START_SHARE)
            .min(EXTRA_STARTS + best.positions.len() as f64)
            .clamp(3.0, 16.0);
        if others.len() as f64 <= start
            && made < 3 * start as usize
            && let Some(point) = self.scattered(space, request, &others, rng)
        {
            known_runs.book(&point, open[(others.len() - 1) % open.len()], rng);
        } else if repeats < self.repeats_due(made) && request.room > 3.0 {
            // The first is the default's, whose run on a new seed is needed in any case.
            let point = if repeats == 0 { &self.default } else { best };
            let instance = open.iter().find(|instance| known_runs.has_run(point, **instance)).unwrap_or(&open[0]);
            known_runs.book(point, *instance, rng);
            return repeats + 1;
        } else if let Some(row) = self.failure_to_repeat(request, known_runs) {
            known_runs.book(&row.point, row.run_key.instance, rng);
        } else if let Some(instance) =
            self.next_check(request, (costs, best), open, known_runs).filter(|_| rng.random_bool(CHECKS))
        {
            known_runs.book(best, instance, rng);
        } else if self.instances == 1 && request.room < 2.0 && made >= 20 {
            // The last run tries the best without the changes that do not seem to matter.
            let plainer = best.clone().plainer(space, |point| -costs.guess(point).gain);
            if !known_runs.has_run(&plainer, open[0]) && (request.may_run)(&plainer.configuration) {
                known_runs.book(&plainer, open[0], rng);
            }
        }
        repeats
    }

    /// A few failures are run again, to learn whether they come by chance.
    fn failure_to_repeat(&self, request: &Request, known_runs: &KnownRuns) -> Option<&SampleRow> {
        let is_long = self.runs() as f64 + request.room >= LONG_ENOUGH_TO_REPEAT;
        let is_due = is_long && REPEATED_FAILURES.contains(&self.sample.failures) && !self.sample.fails_by_chance;
        let row = self.sample.latest_failure().filter(|_| is_due)?;
        let is_new = known_runs.seeds(row.run_key.print, row.run_key.instance).count() == 1;
        (is_new && request.room > 3.0 && (request.may_run)(&row.point.configuration)).then_some(row)
    }

    /// Where the best should run before it is a candidate: where others failed, where nothing has yet matched the default,
    /// and near
    /// the end on the rest of a list that will be checked. A bad surprise then leaves time to find another.
    fn next_check(
        &self,
        request: &Request,
        (costs, best): (&CostModel, &Point),
        open: &[usize],
        known_runs: &KnownRuns,
    ) -> Option<usize> {
        let can_run = best.print != self.default.print && (request.may_run)(&best.configuration);
        let is_missing = |instance: &&usize| can_run && !known_runs.has_run(best, **instance);
        let is_stalled = self.runs().saturating_sub(self.milestone.1) as f64 >= SETTLED;
        let unmatched = || open.iter().filter(is_missing).find(|it| is_stalled && !self.sample.is_matched(**it));
        let is_ending = request.checks_all && request.room < CHECKING_FROM * self.runs() as f64;
        let listed = request.training.iter().take(if is_ending { MOST_OPEN } else { 0 }).filter(is_missing);
        let costliest = listed.max_by(|a, b| costs.fit.share(**a).total_cmp(&costs.fit.share(**b)));
        request.failed_problems.iter().find(is_missing).or_else(unmatched).or(costliest).copied()
    }

    /// Of a few random configurations, the one that is least like the `others`.
    fn scattered(&self, space: &Space, request: &Request, others: &[&Point], rng: &mut Pcg64) -> Option<Point> {
        let (share, columns) =
            ((MOST_SCATTERED / self.default.positions.len() as f64).min(1.0), self.kernel.columns(others));
        let crowding =
            |point: &Point| self.kernel.alike(point, &columns, others.len()).iter().map(|it| it.powi(4)).sum::<f32>();
        let is_new =
            |point: &Point| (request.may_run)(&point.configuration) && others.iter().all(|it| it.print != point.print);
        let options = (0..200).filter_map(|_| self.default.scattered(space, share, rng)).filter(is_new).take(4);
        options.min_by(|a, b| crowding(a).total_cmp(&crowding(b)))
    }

    /// Repeats are few for as long as they agree, or nearly so beside what configurations do.
    fn repeats_due(&self, made: usize) -> u64 {
        let rare = [0, 24, 96, 384].iter().filter(|runs| made >= **runs).count();
        (if self.kernel.noise > 0.01 { rare.max((made / 10).min(6)) } else { rare }) as u64
    }
}
