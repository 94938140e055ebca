//! The project's chores and experiments: `cargo xtask --help`.

mod cnf;
mod defaults;
mod engine;
mod heuristics;
mod layers;
mod order;
mod prolog;
mod support;
mod tune;

use clap::Parser;

/// Chores and experiments. An experiment prints its figures, and fails if one misses its goal.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Check that each crate depends only on the layers below it
    Layers,
    #[command(flatten)]
    Engine(engine::Task),
    #[command(flatten)]
    Order(order::Task),
    #[command(flatten)]
    Prolog(prolog::Task),
    #[command(flatten)]
    Theorist(defaults::Task),
    #[command(flatten)]
    Horn(cnf::Task),
    #[command(flatten)]
    Pollyanna(heuristics::Task),
    #[command(flatten)]
    Tune(tune::Task),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Layers => layers::check(),
        Task::Engine(task) => task.run(),
        Task::Order(task) => task.run(),
        Task::Prolog(task) => task.run(),
        Task::Theorist(task) => task.run(),
        Task::Horn(task) => task.run(),
        Task::Pollyanna(task) => task.run(),
        Task::Tune(task) => task.run(),
    }
}
