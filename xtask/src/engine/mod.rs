//! Experiments on the climber and on `palo rules`.

pub mod example;
mod real;
mod rows;
mod scores;
mod stopping;
pub mod tables;
mod traps;
mod validity;
mod worlds;

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("validity", "False certificates on worlds with exactly known utilities", validity::run),
    Experiment::new("rows", "Rows that a stream needs for a local optimum, beside Figure 1", rows::run),
    Experiment::new("scores", "The share of the possible gain that a plain scoring function gets", scores::run),
    Experiment::new("stopping", "One test's stopping time, against its limit and beside ville", stopping::run),
    Experiment::new("rules-real", "How much of an unproven fit's gain survives proof, on public sets", real::run),
    Experiment::new("rules-tables", "Large tables beside the time to read them, and a stream's memory", tables::run),
];
