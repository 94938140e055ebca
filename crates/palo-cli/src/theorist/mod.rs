//! `palo theorist`.

mod ask;
mod learn;
mod summary;

use std::path::Path;

use clap::ValueEnum;
use palo_files::{Guessing, Source};
use theorist::{Semantics, Theory};

use crate::failure::{EXIT_CODES, Failure, to_stderr};

/// Reason with defaults that conflict, and prove a better order for them from examples
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Ask(ask::Args),
    Run(ask::StatementsArgs),
    Learn(Box<learn::Args>),
}

#[derive(Clone, Copy, ValueEnum)]
enum SemanticsName {
    /// What every preferred subtheory entails; defaults chain
    Preferred,
    /// The paper's rule: the facts, or else the first single default that settles the query
    Single,
}

impl From<SemanticsName> for Semantics {
    fn from(name: SemanticsName) -> Self {
        match name {
            SemanticsName::Preferred => Self::Preferred,
            SemanticsName::Single => Self::Single,
        }
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Ask(args) => ask::run(args),
        Command::Run(args) => ask::run_statements(args),
        Command::Learn(args) => learn::run(*args),
    }
}

/// Reads the theory, unless it would use up the standard input that `option` needs.
fn read_theory(theory: &Path, guessing: Guessing, option: &str, other: &Path) -> Result<Theory, Failure> {
    if theory == Path::new("-") && other == theory {
        return Err(Failure::input(format_args!("the theory is on standard input, so {option} must name a file")));
    }
    open_theory(theory, guessing)
}

fn open_theory(path: &Path, guessing: Guessing) -> Result<Theory, Failure> {
    let theory = Theory::read(Source::open(path)?.guessing(guessing))?;
    theory.caution().inspect(|caution| to_stderr(format_args!("note: {caution}")));
    Ok(theory)
}
