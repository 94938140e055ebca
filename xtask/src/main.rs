//! The project's chores and experiments: `cargo xtask --help`.

mod climb;
mod engine;
mod experiments;
mod horn;
mod layers;
mod order;
mod packages;
mod pollyanna;
mod prolog;
mod python;
mod speed;
mod support;
mod theorist;
mod tune;

use clap::Parser;
use experiments::Experiment;

#[derive(Parser)]
#[command(name = "cargo xtask", about)]
enum Task {
    /// Rerun the figures of docs/results; fails if one misses its goal
    Experiments(experiments::Arguments),
    /// Check that each crate depends only on the layers below it
    Layers,
    /// Install the last commit as docs/install.md says, and run each library's example in a project of its own
    Packages,
    /// Write examples/tickets.csv
    RulesExample,
    /// Write the made-up people and decisions of examples/theorist
    TheoristExample,
    /// The process in which the `speed` experiments time a library call
    #[command(hide = true)]
    LibraryCall { job: String, unit: String, size: usize },
}

fn all_experiments() -> Vec<Experiment> {
    [
        engine::EXPERIMENTS,
        order::EXPERIMENTS,
        prolog::EXPERIMENTS,
        theorist::EXPERIMENTS,
        horn::EXPERIMENTS,
        pollyanna::EXPERIMENTS,
        tune::EXPERIMENTS,
        climb::EXPERIMENTS,
        python::EXPERIMENTS,
        speed::EXPERIMENTS,
    ]
    .concat()
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Experiments(arguments) => experiments::run(&all_experiments(), &arguments),
        Task::Layers => layers::check(),
        Task::Packages => packages::check(),
        Task::RulesExample => engine::example::write(),
        Task::TheoristExample => theorist::example::write(),
        Task::LibraryCall { job, unit, size } => speed::library_call(&job, &unit, size),
    }
}
