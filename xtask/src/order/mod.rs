//! Experiments on `palo order`.

mod junit;
mod real;
mod runners;
mod scale;
mod validity;

use std::{path::Path, process::Command};

use anyhow::Result;
use serde_json::Value;

use crate::support;

#[derive(clap::Subcommand)]
#[allow(clippy::enum_variant_names, reason = "each is a command's name")]
pub enum Task {
    /// Time to a first failure on real CI histories, beside Smith's rule and pytest-ranking
    OrderHistories,
    /// Orders and schedules on ASlib, beside the greedy order and the single best solver
    OrderPortfolios,
    /// Read the JUnit reports of many producers, and compare the counts
    OrderJunit,
    /// Check --emit against pytest and cargo-nextest, as tests come and go
    OrderRunners,
    /// Time and memory for up to 10,000 tests over 1,000 runs
    OrderScale,
    /// False certificates where no order is better than the start
    OrderValidity {
        /// Histories or samples of each kind
        #[arg(long, default_value_t = 400)]
        repeats: u64,
    },
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::OrderHistories => real::histories(),
            Self::OrderPortfolios => real::portfolios(),
            Self::OrderJunit => junit::run(),
            Self::OrderRunners => runners::run(),
            Self::OrderScale => scale::run(),
            Self::OrderValidity { repeats } => validity::run(repeats),
        }
    }
}

/// What `palo order RUNS --json` prints.
fn ask(palo: &Path, runs: &Path, options: &[&str]) -> Result<Value> {
    let mut command = Command::new(palo);
    Ok(serde_json::from_str(&support::output(command.arg("order").arg(runs).arg("--json").args(options))?)?)
}
