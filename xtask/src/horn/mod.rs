//! Experiments on `palo horn`.

mod check;
mod ddnnife;
mod defects;
mod peers;
mod scale;
mod session;
mod speed;
mod stages;
mod workloads;

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("horn-speed", "The cascade, the command and the paper's method, beside three solvers", speed::run),
    Experiment::new("horn-large", "The same on larger theories", speed::large).without_quick_size(),
    Experiment::new("horn-ddnnife", "The cascade beside ddnnife on a compiled d-DNNF", ddnnife::run),
    Experiment::new("horn-check", "Every way of answering queries, against MiniSat", check::run),
    Experiment::new("horn-defects", "The defects of real feature models, beside flamapy", defects::run),
    Experiment::new("horn-session", "The time of a configurator's click", session::run),
    Experiment::new("horn-stages", "Which stage of the cascade settles each workload", stages::run),
    Experiment::new("horn-scale", "The command's memory over many queries, and its time on two threads", scale::run),
];
