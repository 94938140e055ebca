//! The runs that the process is fitted to, and the noise between their repeats.

use std::collections::{BTreeMap, BTreeSet};

use palo_stats::Moments;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::{kernel::RunKey, scale::EffectScale};
use crate::search::{Observation, Problem, point::Point};

/// The share of the default's mean cost that is added to each size, so that a cheap instance's ratios count for little.
const SHIFT: f64 = 0.2;

pub(super) struct SampleRow {
    pub point: Point,
    pub run_key: RunKey,
    seen: Observation,
}

/// One configuration's runs on one instance.
#[derive(Default)]
struct SampleCell {
    seeds: BTreeSet<u64>,
    /// The costs of the first run with each seed, and of all the runs.
    by_seed: Moments,
    by_run: Moments,
    has_failed: bool,
}

pub(super) struct Sample {
    /// The runs that are remembered, oldest first.
    pub rows: Vec<SampleRow>,
    /// How many there have been.
    pub count: usize,
    /// The default's fingerprint.
    pub default: u64,
    /// By fingerprint and instance. They are never forgotten, so that no run is made twice by mistake.
    cells: BTreeMap<(u64, usize), SampleCell>,
    repeated: Vec<(u64, usize)>,
    /// The configurations that have had a failure which no gain could repay.
    pub ruined: BTreeSet<u64>,
    /// The runs of other configurations that have failed, and whether one of those has also beaten the default there.
    pub failures: usize,
    pub fails_by_chance: bool,
    /// The default's costs on each instance.
    pub levels: BTreeMap<usize, Moments>,
    lowest: f64,
    highest: f64,
    /// The least cost above 0.
    finest: f64,
}

/// The variance between repeats, in effects.
#[derive(Clone, Copy, Default)]
pub(super) struct Noise {
    pub variance: f64,
    /// Its degrees of freedom between seeds, and between any runs.
    pub of_seeds: u64,
    pub of_runs: u64,
}

impl Sample {
    pub fn new(default: u64) -> Self {
        let (rows, count, cells, repeated, ruined, failures, fails_by_chance, levels) = Default::default();
        let (lowest, highest, finest) = (f64::MAX, f64::MIN, f64::MAX);
        Self {
            rows,
            count,
            default,
            cells,
            repeated,
            ruined,
            failures,
            fails_by_chance,
            levels,
            lowest,
            highest,
            finest,
        }
    }

    pub fn add(&mut self, point: &Point, problem: Problem, seen: Observation) {
        let (run_key, key) = (RunKey::new(point, problem), (point.print, problem.instance));
        let cell = self.cells.entry(key).or_default();
        let is_new_seed = cell.seeds.insert(run_key.seed);
        cell.has_failed |= seen.loss.is_some();
        self.ruined.extend((seen.loss == Some(f64::INFINITY)).then_some(run_key.print));
        if let Some(cost) = seen.cost.filter(|_| seen.loss.is_none() || run_key.print == self.default) {
            cell.by_run.observe(cost);
            if is_new_seed {
                cell.by_seed.observe(cost);
            }
            self.repeated.extend((cell.by_run.count() == 2).then_some(key));
            if run_key.print == self.default {
                self.levels.entry(run_key.instance).or_default().observe(cost);
            }
            (self.lowest, self.highest) = (self.lowest.min(cost), self.highest.max(cost));
            self.finest = if cost > 0.0 { self.finest.min(cost) } else { self.finest };
        }
        if run_key.print != self.default {
            let is_cheaper = self.levels.get(&run_key.instance).is_some_and(|level| cell.by_run.mean() < level.mean());
            self.fails_by_chance |= cell.has_failed && cell.by_run.count() > 0 && is_cheaper;
            self.failures += usize::from(seen.loss.is_some());
        }
        self.rows.push(SampleRow { point: point.clone(), run_key, seen });
        self.count += 1;
    }

    /// The seeds with which a configuration has run on an instance.
    pub fn seeds(&self, print: u64, instance: usize) -> impl Iterator<Item = u64> {
        self.cells.get(&(print, instance)).into_iter().flat_map(|cell| &cell.seeds).copied()
    }

    /// Whether a remembered run of another configuration did as well as the default on an instance.
    pub fn is_matched(&self, instance: usize) -> bool {
        let level = self.levels.get(&instance).map_or(f64::INFINITY, Moments::mean);
        let mut rivals =
            self.rows.iter().filter(|row| row.run_key.instance == instance && row.run_key.print != self.default);
        rivals.any(|row| row.seen.loss.is_none() && row.seen.cost.is_some_and(|cost| cost <= level))
    }

    pub fn latest_failure(&self) -> Option<&SampleRow> {
        self.rows.iter().rfind(|row| row.seen.loss.is_some() && row.run_key.print != self.default)
    }

    pub fn instances_run(&self, print: u64) -> usize {
        self.cells.range((print, 0)..=(print, usize::MAX)).count()
    }

    /// A configuration's mean cost on an instance, if it has run there and never failed.
    pub fn cost(&self, print: u64, instance: usize) -> Option<f64> {
        self.cells.get(&(print, instance)).filter(|cell| !cell.has_failed).map(|cell| cell.by_run.mean())
    }

    /// The default's mean absolute cost.
    pub fn typical(&self) -> f64 {
        self.levels.values().map(|level| level.mean().abs()).collect::<Moments>().mean()
    }

    pub fn scale(&self) -> EffectScale {
        let (typical, is_log) = (self.typical(), self.lowest >= 0.0);
        let is_relative = typical > 0.0 && (is_log || self.highest <= 0.0);
        let shift = match self.levels.len() {
            _ if !is_relative => typical.max(self.highest - self.lowest),
            1 if self.lowest == 0.0 => self.finest,
            1 => 0.0,
            _ => SHIFT * typical,
        };
        EffectScale { is_log, is_relative, shift: shift.max(1e-300) }
    }

    /// Pooled over all repeats. Runs with one seed may agree where seeds differ, so the larger estimate is taken.
    pub fn noise(&self, scale: EffectScale) -> Noise {
        let pooled = |costs: fn(&SampleCell) -> &Moments| {
            let (mut squares, mut freedom) = (0.0, 0);
            for key in &self.repeated {
                let costs = costs(&self.cells[key]);
                let size = scale.size(self.levels.get(&key.1).filter(|_| !scale.is_log).unwrap_or(costs).mean());
                let square = costs.mean_square_about(costs.mean()) / size / size;
                squares += if square.is_finite() { square * costs.count() as f64 } else { 0.0 };
                freedom += costs.count().saturating_sub(1);
            }
            (squares / freedom.max(1) as f64, freedom)
        };
        let ((by_seed, of_seeds), (by_run, of_runs)) = (pooled(|cell| &cell.by_seed), pooled(|cell| &cell.by_run));
        Noise { variance: by_seed.max(by_run), of_seeds, of_runs }
    }

    /// A run's effect. It is infinite for a failure of unknown cost, and there is none unless the default has a cost.
    pub fn effect(&self, row: &SampleRow, scale: EffectScale) -> Option<f64> {
        let level = self.levels.get(&row.run_key.instance)?.mean();
        let cost = row.seen.loss.map(|loss| level + loss.max(0.0)).or(row.seen.cost);
        Some(scale.effect(cost.unwrap_or(f64::INFINITY), level).max(-1e100))
    }

    /// Keeps `most` runs: those of the best configurations, the latest, some of the default's and some of the rest.
    pub fn forget(&mut self, most: usize, rng: &mut Pcg64) {
        let scale = self.scale();
        let mut effects: BTreeMap<u64, Moments> = BTreeMap::new();
        for row in &self.rows {
            effects.entry(row.run_key.print).or_default().observe(self.effect(row, scale).unwrap_or(0.0).min(1e3));
        }
        let merits: Vec<f64> = self.rows.iter().map(|row| effects[&row.run_key.print].mean()).collect();
        let mut order: Vec<usize> = (0..merits.len()).collect();
        order.sort_by(|a, b| merits[*a].total_cmp(&merits[*b]));
        // A row's claim is its best rank of several. No configuration may fill the sample, as one under proof would.
        let (mut claims, mut counts) = (vec![0.0; order.len()], BTreeMap::new());
        for (rank, row) in order.into_iter().enumerate() {
            let print = self.rows[row].run_key.print;
            let count = *counts.entry(print).and_modify(|count| *count += 1).or_insert(0);
            let (age, lot) = (claims.len() - row, rng.random_range(0.0..claims.len() as f64));
            claims[row] = match print == self.default {
                _ if count >= most / 5 => (claims.len() + count) as f64,
                true => 0.0,
                false => lot.min(rank.min(2 * age) as f64),
            };
        }
        let bar = *claims.clone().select_nth_unstable_by(most, f64::total_cmp).1;
        let mut claims = claims.into_iter();
        self.rows.retain(|_| claims.next().is_some_and(|claim| claim < bar));
    }
}
