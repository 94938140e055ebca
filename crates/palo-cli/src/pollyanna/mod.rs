//! `palo pollyanna`.

mod choose;
mod contest;
mod explain;
mod learn;
mod page;
mod play;
mod players;
mod rules;
mod screen;
mod summary;

use crate::failure::{EXIT_CODES, Failure};

/// Derive heuristics for hearts, a job shop or a domain of your own from an exact theory that is too costly to use
///
/// A heuristic is the theory under some optimistic assumptions. A PLAYER is `root`, which has only the assumptions
/// that make the theory usable at all; a file that `learn` wrote; or a teacher. The teachers of hearts are
/// appendix-ii, lowest-card, shortest-suit, most-cards-out, monte-carlo and random; those of a job shop are spt, lpt,
/// mwkr, mopnr and random.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Teach(choose::TeachArgs),
    Learn(Box<learn::Args>),
    Explain(explain::Args),
    Rules(rules::Args),
    Choose(choose::Args),
    Match(contest::Args),
    Play(play::Args),
    /// Print the exact theory, to read or to edit for --theory
    Theory(players::SettingArgs),
}

pub fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Teach(args) => choose::teach(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Choose(args) => choose::run(&args),
        Command::Match(args) => contest::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Theory(setting) => crate::outputs::print(setting.world(None)?.theory().text()),
    }
}
