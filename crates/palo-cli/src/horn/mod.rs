//! `palo horn`.

mod ask;
mod check;
mod compile;
mod forces;
mod reasons;
mod session;
mod summary;

use std::path::Path;

use horn::{Cascade, Input};
use palo_files::Source;

use crate::failure::{EXIT_CODES, Failure};

/// Answer many questions about one feature model or CNF theory, exactly, and far faster than a SAT solver
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Ask(ask::Args),
    Forces(forces::Args),
    Check(check::Args),
    Session(session::Args),
    Compile(Box<compile::Args>),
}

pub fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Ask(args) => ask::run(args),
        Command::Forces(args) => forces::run(args),
        Command::Check(args) => check::run(args),
        Command::Session(args) => session::run(args),
        Command::Compile(args) => compile::run(*args),
    }
}

/// A theory, compiled or not, and what messages call its file.
struct TheoryFile {
    name: String,
    input: Input,
}

impl TheoryFile {
    /// `queries` is where the command's queries will come from, if it has any.
    fn read(path: &Path, queries: Option<&Path>) -> Result<Self, Failure> {
        if path == Path::new("-") && queries == Some(path) {
            return Err(Failure::input("the theory and the queries cannot both come from standard input"));
        }
        let source = Source::open(path)?;
        Ok(Self { name: source.name().to_owned(), input: Input::read(source)? })
    }

    fn cascade(&self) -> Result<Cascade, Failure> {
        self.input.cascade().map_err(|cause| self.refusal(format_args!("{cause}; `palo horn check` says why")))
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Failure {
        palo_files::Error::new(&self.name, cause).into()
    }
}
