//! Experiments on `palo climb`.

mod keeping;
mod overhead;
mod rules;
mod tables;
mod validity;

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("climb-keeping", "the true gain from a stream of changes, beside three rules in use", keeping::run),
    Experiment::new("climb-tables", "the same on tables of real measurements", tables::run),
    Experiment::new("climb-validity", "false certificates of changes that do nothing, or overfit", validity::run),
    Experiment::new("climb-overhead", "the time and the space for one edit to a folder of 10,000 files", overhead::run),
];

/// The seeds below this were used to design the rule for keeping.
const FIRST_SEED: u64 = 1000;
