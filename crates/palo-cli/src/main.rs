//! The `palo` command: arguments, progress and printing. It holds no algorithm.

mod failure;
mod interrupt;
mod learning;
mod outputs;
mod progress;
mod rules;
mod wording;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Hill-climbing that proves each step: hand it something that works and the problems that it really meets, and get
/// back something better with a certificate, or a plain "cannot tell".
#[derive(Parser)]
#[command(name = "palo", version, max_term_width = 120, after_help = failure::EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Rules(rules::Args),
}

fn main() -> ExitCode {
    let finished = match Cli::parse().command {
        Command::Rules(args) => rules::run(args),
    };
    finished.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
