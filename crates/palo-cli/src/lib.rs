//! The `palo` command: arguments, progress and printing. It holds no algorithm.
//!
//! It is a library so that the Python package can hold the same command, and [show](shown) the same verdicts.
//!
//! ```
//! let arguments = ["palo", "completions", "bash"].map(Into::into);
//! assert_eq!(palo_cli::run(arguments.into(), None), 0);
//! ```

mod climb;
mod compare;
mod exports;
mod failure;
mod horn;
mod interrupt;
mod invocation;
mod learning;
mod manual;
mod named_files;
mod order;
mod outputs;
mod pollyanna;
mod progress;
mod prolog;
mod report;
mod rules;
pub mod shown;
mod summary;
mod theorist;
mod tune;
mod wording;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

/// Compare, tune and improve anything that you can run and measure. Each gain is statistically proven, or you are told
/// that the runs cannot tell.
#[derive(Parser)]
#[command(name = "palo", version, max_term_width = 120, after_help = failure::EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    Compare(compare::Args),
    Tune(tune::Args),
    Climb(climb::Args),
    Rules(rules::Args),
    Order(order::Args),
    Prolog(prolog::Args),
    Theorist(theorist::Args),
    Horn(horn::Args),
    Pollyanna(pollyanna::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

/// Runs the command, once in a process, and gives its exit code. Bad usage and `--help` end the process.
///
/// The `launcher` is the words that start `palo`, if this program by itself does not.
pub fn run(arguments: Vec<OsString>, launcher: Option<Vec<String>>) -> u8 {
    invocation::note(&arguments, launcher);
    let finished = match Cli::parse_from(arguments).command {
        Command::Compare(args) => compare::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Climb(args) => climb::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Order(args) => order::run(args),
        Command::Prolog(args) => prolog::run(args),
        Command::Theorist(args) => theorist::run(args),
        Command::Horn(args) => horn::run(args),
        Command::Pollyanna(args) => pollyanna::run(args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    };
    finished.map_or_else(failure::Failure::report, |()| 0)
}
