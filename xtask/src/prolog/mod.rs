//! Experiments on `palo prolog`, beside SWI-Prolog (Debian's package `swi-prolog-nox`).

mod depth;
mod fuzz;
mod gain;
#[path = "../../../crates/palo-prolog/tests/support/generate.rs"]
mod generate;
#[path = "../../../crates/palo-prolog/tests/support/observe.rs"]
mod observe;
mod real;
mod speed;
mod swi;
pub mod workloads;

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("prolog-gain", "Inferences and answers in SWI-Prolog, before and after reordering", gain::run),
    Experiment::new(
        "prolog-real",
        "Loading SWI-Prolog's library, and running and reordering its benchmarks",
        real::run,
    ),
    Experiment::new("prolog-depth", "How the time to learn grows with the depth of calls", depth::run),
    Experiment::new("prolog-speed", "Queries a second of our prover and of SWI-Prolog", speed::run),
    Experiment::new("prolog-fuzz", "Whether every order that is held to be safe means the same", fuzz::run),
];
