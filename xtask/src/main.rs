//! The project's chores and experiments: `cargo xtask --help`.

mod engine;
mod layers;
mod support;

use clap::Parser;

/// Chores and experiments. An experiment prints its figures, and fails if one misses its goal.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Check that each crate depends only on the layers below it
    Layers,
    #[command(flatten)]
    Engine(engine::Task),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Layers => layers::check(),
        Task::Engine(task) => task.run(),
    }
}
