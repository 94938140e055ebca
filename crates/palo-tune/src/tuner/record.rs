//! What was measured, by configuration and instance. Lower costs are better throughout.

use std::collections::{BTreeMap, HashMap};

use palo_stats::Moments;

use super::{Settings, judging::finished_cost};
use crate::{Configuration, Measured, Space};

/// With fewer different costs than this, as with right-or-wrong scores, two runs can easily agree by chance.
const VARIED: usize = 5;

pub(super) struct Record {
    default: Configuration,
    is_seeded: bool,
    cells: HashMap<Configuration, Cells>,
    /// The default's first run on each instance and seed, and its first seed on each instance.
    default_runs: HashMap<(usize, u64), Measured>,
    first_seeds: HashMap<usize, u64>,
    /// The runs that cost exactly what the same configuration had before on that instance, and those that did not.
    pub agreements: u64,
    pub disagreements: u64,
    /// The squares of the shares by which repeats differed from their earlier mean, scaled to stand for one run.
    squared_noise: Moments,
    values: Vec<f64>,
}

/// By instance.
pub(super) type Cells = BTreeMap<usize, Cell>;

/// One configuration's runs on one instance, but for those that were cut short.
#[derive(Default)]
pub(super) struct Cell {
    /// A run that failed counts as the worst cost, and is left out if there is none.
    pub costs: Moments,
    /// What the runs saved on the default's with the same seed.
    savings: Moments,
    /// The second measure.
    pub also: Moments,
    pub seeds: Vec<u64>,
    pub failures: u64,
    /// Whether some run had one of the default's to be compared with.
    pub is_checked: bool,
}

/// A configuration beside the default, on the instances where both have a cost.
pub(super) struct AgainstDefault {
    pub default: Moments,
    pub savings: Moments,
}

impl Record {
    pub fn new(space: &Space, settings: &Settings) -> Self {
        let (cells, default_runs, first_seeds, agreements, disagreements, squared_noise, values) = Default::default();
        let (default, is_seeded) = (space.default().clone(), settings.is_seeded);
        Self { default, is_seeded, cells, default_runs, first_seeds, agreements, disagreements, squared_noise, values }
    }

    /// Counts a run. `default` is the one that it was compared with, which for the default is itself.
    pub fn note(
        &mut self,
        configuration: &Configuration,
        (instance, seed): (usize, u64),
        run: &Measured,
        default: Option<&Measured>,
        settings: &Settings,
    ) {
        if *configuration == self.default {
            self.default_runs.entry((instance, seed)).or_insert_with(|| run.clone());
            self.first_seeds.entry(instance).or_insert(seed);
        }
        let cost_of = |run| finished_cost(run, settings).or(settings.worst());
        let (cell, cost) =
            (self.cells.entry(configuration.clone()).or_default().entry(instance).or_default(), cost_of(run));
        if !cell.seeds.is_empty() {
            let agrees = cost == (cell.costs.count() > 0).then(|| cell.costs.mean());
            *(if agrees { &mut self.agreements } else { &mut self.disagreements }) += 1;
        }
        cell.seeds.push(seed);
        cell.failures += u64::from(finished_cost(run, settings).is_none());
        cell.is_checked |= default.is_some();
        run.also.into_iter().for_each(|also| cell.also.observe(also));
        let Some(cost) = cost else { return };
        if let (earlier @ 1.., 0) = (cell.costs.count(), cell.failures) {
            let share = (cost - cell.costs.mean()) / cost.abs().max(cell.costs.mean().abs()).max(f64::MIN_POSITIVE);
            self.squared_noise.observe(share.powi(2) * earlier as f64 / (earlier + 1) as f64);
        }
        cell.costs.observe(cost);
        default.and_then(cost_of).into_iter().for_each(|default| cell.savings.observe(default - cost));
        if self.values.len() < VARIED && !self.values.contains(&cost) {
            self.values.push(cost);
        }
    }

    /// The standard deviation between one configuration's runs on one instance, as a share of their cost.
    pub fn relative_noise(&self) -> f64 {
        self.squared_noise.mean().sqrt()
    }

    /// The default's run on the same problem, if it has had one. The seed matters only if the program gets it.
    pub fn default_run(&self, instance: usize, seed: u64) -> Option<&Measured> {
        if self.is_seeded { self.default_runs.get(&(instance, seed)) } else { self.first_default(instance) }
    }

    pub fn first_seed(&self, instance: usize) -> Option<u64> {
        self.first_seeds.get(&instance).copied()
    }

    pub fn first_default(&self, instance: usize) -> Option<&Measured> {
        self.default_runs.get(&(instance, self.first_seed(instance)?))
    }

    pub fn has_run(&self, configuration: &Configuration) -> bool {
        self.cells.contains_key(configuration)
    }

    pub fn configurations(&self) -> impl Iterator<Item = &Configuration> {
        self.cells.keys()
    }

    pub fn cells(&self, configuration: &Configuration) -> &Cells {
        static NONE: Cells = Cells::new();
        self.cells.get(configuration).unwrap_or(&NONE)
    }

    /// The default's mean cost on each instance where it has one.
    pub fn baseline(&self) -> impl Iterator<Item = (usize, f64)> {
        let cells = self.cells(&self.default).iter().filter(|(_, cell)| cell.costs.count() > 0);
        cells.map(|(instance, cell)| (*instance, cell.costs.mean()))
    }

    /// How many instances the default has run on.
    pub fn instances_seen(&self) -> usize {
        self.first_seeds.len()
    }

    pub fn default_cost(&self) -> Option<f64> {
        let costs: Moments = self.baseline().map(|(_, cost)| cost).collect();
        (costs.count() > 0).then(|| costs.mean())
    }

    /// On how many instances a configuration has been run and compared with the default.
    pub fn checked(&self, configuration: &Configuration) -> usize {
        self.cells(configuration).values().filter(|cell| cell.is_checked).count()
    }

    /// Each instance where both sides have a cost, with the default's and what the configuration saves on it.
    pub fn savings(&self, configuration: &Configuration) -> impl Iterator<Item = (usize, f64, f64)> {
        let defaults = self.cells(&self.default);
        self.cells(configuration).iter().filter_map(move |(instance, cell)| {
            let default =
                defaults.get(instance).filter(|it| it.costs.count() > 0 && cell.costs.count() > 0)?.costs.mean();
            // Runs with one seed may share their luck, which a difference removes.
            let is_paired = self.is_seeded && cell.savings.count() > 0;
            Some((*instance, default, if is_paired { cell.savings.mean() } else { default - cell.costs.mean() }))
        })
    }

    pub fn beside_default(&self, configuration: &Configuration) -> AgainstDefault {
        let default = self.savings(configuration).map(|(_, default, _)| default).collect();
        AgainstDefault { default, savings: self.savings(configuration).map(|(_, _, saving)| saving).collect() }
    }

    /// A configuration's mean cost less `other`'s, on the instances where both have one.
    pub fn excess(&self, configuration: &Configuration, other: &Configuration) -> f64 {
        let others = self.cells(other);
        let excess = |(instance, cell): (&usize, &Cell)| {
            let other = others.get(instance).filter(|other| other.costs.count() > 0 && cell.costs.count() > 0)?;
            Some(cell.costs.mean() - other.costs.mean())
        };
        self.cells(configuration).iter().filter_map(excess).collect::<Moments>().mean()
    }

    pub fn has_varied_costs(&self) -> bool {
        self.values.len() >= VARIED
    }
}
