//! Choosing where to run: the run that says most about whether the most hopeful configuration beats the best.

use nalgebra::DVector;
use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{fit::Fit, kernel::RunKey, pool::Pool, sample::Sample};
use crate::search::point::Point;

/// A run of the best must tell this many times as much as one of its rival, since it can find nothing new.
const RIVAL_FIRST: f64 = 1.2;
/// The instances that are compared for one configuration's next run.
const OPTIONS: usize = 8;

/// The runs that have been made, are out, or have just been chosen.
pub(super) struct KnownRuns<'a> {
    pub sample: &'a Sample,
    pub default: &'a Point,
    pub is_seeded: bool,
    /// Those that are not in the sample. The ones after `out` are newly chosen.
    pub runs: Vec<(Point, RunKey)>,
    pub out: usize,
}

impl KnownRuns<'_> {
    pub fn seeds(&self, print: u64, instance: usize) -> impl Iterator<Item = u64> {
        let run_keys = self.runs.iter().map(|(_, run_key)| run_key);
        let coming = run_keys
            .filter(move |run_key| run_key.print == print && run_key.instance == instance)
            .map(|run_key| run_key.seed);
        self.sample.seeds(print, instance).chain(coming)
    }

    pub fn has_run(&self, point: &Point, instance: usize) -> bool {
        self.seeds(point.print, instance).next().is_some()
    }

    /// Where a configuration would next run on an instance: with a seed that the default has had and it has not, so
    /// that their luck is shared and the guards have a run to compare with. The seed is 0 if a new one is needed.
    fn run_key(&self, point: &Point, instance: usize) -> RunKey {
        let own: Vec<u64> = self.seeds(point.print, instance).collect();
        let seed = self.seeds(self.default.print, instance).find(|seed| !own.contains(seed));
        RunKey { print: point.print, instance, seed: seed.unwrap_or(0) }
    }

    /// Chooses a run, and before it the default's on that instance and seed if that is needed.
    pub fn book(&mut self, point: &Point, instance: usize, rng: &mut Pcg64) {
        let mut run_key = self.run_key(point, instance);
        let needs_default = run_key.seed == 0 && (self.is_seeded || !self.has_run(self.default, instance));
        // A resumed search draws the same numbers again.
        let is_taken =
            |seed| [self.default, point].iter().any(|it| self.seeds(it.print, instance).any(|it| it == seed));
        if run_key.seed == 0 {
            run_key.seed =
                std::iter::repeat_with(|| rng.random_range(1..1 << 31)).find(|it| !is_taken(*it)).unwrap_or(1);
        }
        if needs_default && point.print != self.default.print {
            self.runs.push((self.default.clone(), RunKey { print: self.default.print, ..run_key }));
        }
        self.runs.push((point.clone(), run_key));
    }

    pub fn booked(&self) -> usize {
        self.runs.len() - self.out
    }
}

/// A run that might be made, of the candidate at `side`.
struct Prospect {
    side: usize,
    run_key: RunKey,
    white: DVector<f64>,
    variance: f64,
}

/// Books `count` runs on the `open` instances, or fewer if no more could tell anything.
pub(super) fn pick(
    fit: &Fit,
    pool: &mut Pool,
    known_runs: &mut KnownRuns,
    open: &[usize],
    count: usize,
    rng: &mut Pcg64,
) {
    while let Some(&rival) = pool.most_hopeful(1).first().filter(|_| known_runs.booked() < count) {
        let mut prospects = Vec::new();
        for side in [rival, 0] {
            let point = &pool.candidates[side].point;
            // A repeat tells nothing where there is no noise.
            let is_useful = |instance: &&usize| fit.kernel.noise > 0.0 || !known_runs.has_run(point, **instance);
            let (alike, useful) = (fit.alike(point), open.iter().filter(is_useful).collect::<Vec<_>>());
            prospects.extend(useful.sample(rng, OPTIONS).map(|instance| {
                let run_key = known_runs.run_key(point, **instance);
                let (white, variance) = fit.prospect(&alike, &run_key);
                Prospect { side, run_key, white, variance }
            }));
        }
        let worth = |prospect: &Prospect| {
            let runs = if prospect.run_key.seed == 0 && known_runs.is_seeded { 2.0 } else { 1.0 };
            told(fit, pool, rival, prospect) / runs / if prospect.side == 0 { RIVAL_FIRST } else { 1.0 }
        };
        let Some((_, best)) = prospects.into_iter().map(|it| (worth(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            pool.candidates.swap_remove(rival);
            continue;
        };
        known_runs.book(&pool.candidates[best.side].point, best.run_key.instance, rng);
        for place in (1..pool.candidates.len()).filter(|_| known_runs.booked() < count) {
            pool.candidates[place].gap -= told(fit, pool, place, &best);
        }
    }
}

/// How much a run would lower the variance of a candidate's difference from the best.
fn told(fit: &Fit, pool: &Pool, candidate: usize, run: &Prospect) -> f64 {
    let covariance = |place: usize| {
        let alike = fit.kernel.correlation(&pool.candidates[place].point, &pool.candidates[run.side].point);
        fit.link(alike, place == run.side, fit.share(run.run_key.instance))
            - pool.candidates[place].white.dot(&run.white)
    };
    (covariance(candidate) - covariance(0)).powi(2) / run.variance
}
