//! Experiments on `palo tune` and `palo compare`.

mod agreement;
mod choosing;
mod compare;
mod learner;
mod overhead;
mod peers;
mod plain;
mod problems;
mod regret;
mod regret_of_peers;
mod replay;
mod simulated;
mod slurm;
mod solver;
mod suites;
pub mod table;
mod validity;
pub mod world;

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("tune-tables", "regret on tables of real measurements, beside Optuna and irace", replay::run),
    Experiment::new("tune-learner", "a scikit-learn model's error after a few runs, beside Optuna", learner::run)
        .without_quick_size(),
    Experiment::new("tune-plain", "how often a plain gain is proven in a few runs", plain::run),
    Experiment::new("tune-regret", "regret on simulated programs, beside the first release's", regret::run),
    Experiment::new("tune-peers", "the regret of irace, Optuna and SMAC on the same programs", regret_of_peers::run),
    Experiment::new("tune-validity", "results that are worse than an optimal default", validity::run),
    Experiment::new("tune-solver", "cadical's time on unseen instances, beside irace and Optuna", solver::run)
        .without_quick_size(),
    Experiment::new("tune-overhead", "the tuner's own time for each run, and a journal's", overhead::run),
    Experiment::new("tune-slurm", "tuning through a one-node Slurm in a network namespace; needs root", slurm::run)
        .without_quick_size(),
    Experiment::new("compare-validity", "false calls under drifting load, and the pairs for a 5% gain", compare::run),
    Experiment::new("compare-many", "regret among many candidates, beside successive halving", choosing::regret),
    Experiment::new(
        "compare-tables",
        "false claims on grouped rows, and the time for a large table",
        choosing::validity,
    ),
    Experiment::new("tune-agreement", "scenarios and spaces, beside irace and ConfigSpace", agreement::run)
        .without_quick_size(),
];

/// The seeds below this were used to design the search.
const FIRST_SEED: u64 = 1000;
