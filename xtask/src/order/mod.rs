//! Experiments on `palo order`.

mod junit;
mod plugin;
mod real;
mod recipe;
mod runners;
mod validity;

use std::{path::Path, process::Command};

use anyhow::Result;
use serde_json::Value;

use crate::{experiments::Experiment, support};

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new(
        "order-histories",
        "Time to a first failure, beside Smith's rule and pytest-ranking",
        real::histories,
    ),
    Experiment::new("order-faults", "pytest --palo beside pytest-ranking, on faults in real projects", plugin::faults)
        .without_quick_size(),
    Experiment::new("order-plugin-cost", "What pytest --palo adds to 10,000 tests", plugin::cost).without_quick_size(),
    Experiment::new("order-portfolios", "ASlib, beside the greedy order and the single best solver", real::portfolios),
    Experiment::new("order-validity", "False certificates where no order is better than the start", validity::run),
    Experiment::new("order-junit", "The counts in the JUnit reports of many producers", junit::run),
    Experiment::new("order-runners", "--emit against pytest and cargo-nextest, as tests come and go", runners::run)
        .without_quick_size(),
    Experiment::new("order-recipe", "The manual's step of CI under cargo-nextest, from a cold cache", recipe::run)
        .without_quick_size(),
];

/// What `palo order RUNS --json` prints.
fn ask(palo: &Path, runs: &Path, options: &[&str]) -> Result<Value> {
    let mut command = Command::new(palo);
    Ok(serde_json::from_str(&support::output(command.arg("order").arg(runs).arg("--json").args(options))?)?)
}
