//! A real program's measurements over its whole space, on which a run is a lookup.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, Result};
use palo_files::Source;
use palo_tune::{Ending, Measured, Settings, Space, Tuner, Verdict};
use rand::RngExt;
use serde::Deserialize;

use super::{
    simulated::{space_without, values},
    world::{Knob, Values, keyed},
};

/// A table's `about.json`.
#[derive(Deserialize)]
struct About {
    name: String,
    /// `instances` or `repeats`.
    columns: String,
    parameters: Vec<Parameter>,
    forbidden: Vec<String>,
    default: Values,
    default_row: usize,
    failed_counts_as: f64,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    r#type: String,
    values: Vec<String>,
    active_if: Option<Condition>,
}

#[derive(Deserialize)]
struct Condition {
    parameter: String,
    values: Vec<String>,
}

/// The rank of each parameter's value among its choices, if it is active.
type Ranks = Vec<Option<usize>>;

pub struct Table {
    pub name: String,
    pub knobs: Vec<Knob>,
    pub forbidden: Vec<String>,
    /// It is 1 if the columns are repeats of one workload.
    pub instances: usize,
    pub default_row: usize,
    pub space: Space,
    ranks: Vec<Ranks>,
    rows: HashMap<Ranks, usize>,
    /// A run that failed has no cost.
    costs: Vec<Vec<Option<f64>>>,
    failure_cost: f64,
    means: Vec<f64>,
}

impl Table {
    /// Reads a folder's `about.json` and `table.csv.gz`.
    pub fn read(folder: &Path) -> Result<Self> {
        let about: About = serde_json::from_str(&fs::read_to_string(folder.join("about.json"))?)?;
        let knob = |Parameter { name, r#type, values, active_if }: Parameter| Knob {
            kind: if r#type == "ordinal" { "o" } else { "c" },
            default: about.default.get(&name).filter(|value| !value.is_empty()).unwrap_or(&values[0]).clone(),
            when: active_if.map(|condition| (condition.parameter, condition.values)),
            domain: values,
            name,
        };
        let knobs: Vec<Knob> = about.parameters.into_iter().map(knob).collect();
        let (mut ranks, mut costs) = (Vec::<Ranks>::new(), Vec::<Vec<Option<f64>>>::new());
        let text = Source::open(folder.join("table.csv.gz"))?.read_text(1 << 30)?;
        for row in csv::Reader::from_reader(text.as_bytes()).records() {
            let row = row?;
            let mut cells = row.iter();
            ranks.push(knobs.iter().map(|knob| rank(knob, cells.next()?)).collect());
            costs.push(cells.map(|cell| cell.parse().ok()).collect());
        }
        let columns = costs.first().context("the table is empty")?.len();
        let total = |row: &Vec<Option<f64>>| row.iter().map(|cost| cost.unwrap_or(about.failed_counts_as)).sum::<f64>();
        Ok(Self {
            name: about.name,
            instances: if about.columns == "instances" { columns } else { 1 },
            default_row: about.default_row,
            space: space_without(&knobs, &about.forbidden)?,
            forbidden: about.forbidden,
            knobs,
            rows: ranks.iter().cloned().zip(0..).collect(),
            ranks,
            means: costs.iter().map(|row| total(row) / columns as f64).collect(),
            costs,
            failure_cost: about.failed_counts_as,
        })
    }

    pub fn row_count(&self) -> usize {
        self.means.len()
    }

    /// A configuration's row, or else the nearest one: Optuna cannot be told what is forbidden.
    pub fn row(&self, values: &Values) -> usize {
        let wanted: Ranks = self.knobs.iter().map(|knob| rank(knob, values.get(&knob.name)?)).collect();
        let apart = |((knob, ours), theirs): ((&Knob, &Option<usize>), &Option<usize>)| match ours.zip(*theirs) {
            Some((ours, theirs)) if knob.kind == "o" => ours.abs_diff(theirs) as f64 / (knob.domain.len() - 1) as f64,
            _ => f64::from(ours != theirs),
        };
        let distance = |ranks: &Ranks| self.knobs.iter().zip(&wanted).zip(ranks).map(apart).sum::<f64>();
        let nearest = || self.ranks.iter().map(distance).zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
        self.rows.get(&wanted).copied().or_else(|| Some(nearest()?.1)).expect("the table has a row")
    }

    /// The rows that differ from one in a single parameter, besides any that this makes active or inactive.
    pub fn neighbours(&self, row: usize) -> Vec<usize> {
        let is_next = |other: &usize| {
            let active = self.ranks[row].iter().zip(&self.ranks[*other]).filter_map(|(ours, theirs)| ours.zip(*theirs));
            active.filter(|(ours, theirs)| ours != theirs).take(2).count() == 1
        };
        (0..self.ranks.len()).filter(is_next).collect()
    }

    /// The instance's cell, or a repeat that is drawn by the row and the seed.
    fn cell(&self, row: usize, instance: usize, seed: u64) -> Option<f64> {
        let cells = &self.costs[row];
        cells[if self.instances > 1 { instance } else { keyed((row, seed)).random_range(0..cells.len()) }]
    }

    /// A run's cost, with a failure counted as the table says.
    pub fn cost(&self, row: usize, instance: usize, seed: u64) -> f64 {
        self.cell(row, instance, seed).unwrap_or(self.failure_cost)
    }

    /// 0 at the best row and 1 at the default.
    pub fn regret(&self, row: usize) -> f64 {
        let best = self.means.iter().copied().fold(f64::MAX, f64::min);
        (self.means[row] - best) / (self.means[self.default_row] - best)
    }

    /// Our tuner, as `palo tune --cost stdout` sets it up for a command that has `{seed}` or not.
    pub fn tune(&self, runs: u64, seed: u64, is_seeded: bool) -> Result<Verdict> {
        let worst_cost = self.costs.iter().flatten().any(Option::is_none).then_some(self.failure_cost);
        let settings = Settings {
            runs: Some(runs),
            instances: self.instances,
            worst_cost,
            is_seeded,
            seed,
            ..Settings::default()
        };
        Ok(Tuner::new(self.space.clone(), settings)?.run(|space, run| {
            // The luck of a program that gets no seed is new in each run.
            let luck = if is_seeded { run.seed } else { run.seed ^ run.id << 32 };
            let cell = self.cell(self.row(&values(space, &run.configuration)), run.instance, luck);
            cell.map_or_else(|| Measured::new(Ending::Crashed("it failed".into()), 0.0), Measured::cost)
        })?)
    }
}

fn rank(knob: &Knob, value: &str) -> Option<usize> {
    knob.domain.iter().position(|choice| choice == value)
}
