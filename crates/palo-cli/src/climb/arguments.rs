//! The options of `palo climb`.

use std::{num::NonZeroUsize, path::PathBuf};

use crate::{
    exports::ExportArgs,
    failure::EXIT_CODES,
    learning::ProofArgs,
    tune::{
        arguments::{HoldBack, hold_back, variable},
        running::{RunArgs, quantity, seconds},
    },
};

/// Keep or discard each change to a file or a folder, and prove what the kept changes gain
///
/// Keeping is a quick guess, made for progress. Proving is separate: the kept version against the start, on fresh runs.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    Start(StartArgs),
    Try(TryArgs),
    Prove(ProveArgs),
    Run(LoopArgs),
    Status(StatusArgs),
    Restore(RestoreArgs),
}

#[derive(clap::Args)]
pub struct State {
    /// The folder that holds the climb
    #[arg(long = "state", value_name = "DIR")]
    pub folder: PathBuf,
}

/// Record the start and how to measure it
///
/// In COMMAND, {candidate} is the path of a copy of the version to measure. {instance} and {seed} are replaced too. No
/// shell sees it.
#[derive(clap::Args)]
#[command(mut_arg("epsilon", |arg| arg.help("A gain too small to keep a change for, in the units of the cost [default: 0]")))]
pub struct StartArgs {
    /// The file or folder to improve
    pub candidate: PathBuf,
    #[command(flatten)]
    pub state: State,
    /// The program that measures a candidate, and its arguments
    #[arg(last = true, required = true)]
    pub command: Vec<String>,
    /// What making a change costs, in runs; a dearer one is judged more carefully [default: from the time between tries]
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true)]
    pub try_cost: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub run: RunArgs,
    /// What a run that reaches --timeout costs; with --maximise, what it scores
    #[arg(long, visible_alias = "worst-cost", value_name = "X", value_parser = quantity, allow_hyphen_values = true, help_heading = "Runs")]
    pub max_cost: Option<f64>,
    /// Set a variable, such as PYTHONPATH={candidate}
    #[arg(long, value_name = "NAME=TEXT", value_parser = variable, help_heading = "Runs")]
    pub env: Vec<(String, String)>,
    /// An untimed shell command that builds {candidate}, and puts its product in the folder {build}
    #[arg(long, value_name = "COMMAND", help_heading = "Runs")]
    pub build: Option<String>,
    /// End a --build or a --check after this long; it then fails [default: 100 times the start's, and at least 10s]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = "Runs")]
    pub script_timeout: Option<f64>,
    /// How many runs go on at once [default: 1]
    #[arg(long, short, value_name = "N", help_heading = "Runs")]
    pub jobs: Option<NonZeroUsize>,

    /// An untimed shell command that must accept each run, whose output is its input and the file {output}
    #[arg(long, value_name = "COMMAND", help_heading = "Wrong answers")]
    pub check: Option<String>,
    /// Discard a candidate whose output or exit code differs from the start's
    #[arg(long, help_heading = "Wrong answers")]
    pub same_output: bool,
    /// When timing with no check, keep a candidate even if it changes the output
    #[arg(long, conflicts_with = "same_output", help_heading = "Wrong answers")]
    pub allow_different_output: bool,

    /// Keep this many instances, or this share such as 50%, for proofs alone, which then speak of unseen ones
    #[arg(long, value_name = "N", value_parser = hold_back, requires = "instances", help_heading = "Proof")]
    pub hold_back: Option<HoldBack>,
    /// Read --instances as a table, in which rows with the same value in this column are one problem. The instance is
    /// in the column `instance`, or else in the first of the others
    #[arg(long, value_name = "COLUMN", requires = "instances", help_heading = "Proof")]
    pub group: Option<String>,
    #[command(flatten)]
    pub proof: ProofArgs,
}

/// Measure a changed candidate, and say whether to keep it
#[derive(clap::Args)]
#[command(after_help = "Exits with 0 to keep, 3 to discard, 1 for a run that failed, and 2 for bad usage or input.")]
pub struct TryArgs {
    /// The changed file or folder
    pub candidate: PathBuf,
    #[command(flatten)]
    pub state: State,
    /// What the change is
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub note: String,
    /// Run it although it has been discarded before, as after mending the machine
    #[arg(long)]
    pub again: bool,
    /// How many runs go on at once [default: as at the start]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Prove the kept version against the start, on fresh runs
///
/// Ask as often as you like: all of a climb's certificates share the one δ.
#[derive(clap::Args)]
pub struct ProveArgs {
    #[command(flatten)]
    pub state: State,
    /// The most runs that this proof may make [default: 200, and more with instances]
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    /// How many runs go on at once [default: as at the start]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Write the proven version here, which is the start if nothing is proven. Work that was never tried is not replaced
    #[arg(long, short, value_name = "PATH", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write the kept version to --output instead of the proven one
    #[arg(long, requires = "output", help_heading = "Output")]
    pub unproven: bool,
    #[command(flatten)]
    pub exports: ExportArgs,
}

/// Have a command make changes, try each, and then prove what was kept
#[derive(clap::Args)]
pub struct LoopArgs {
    /// A shell command that edits {candidate}, a fresh copy of the kept version. {history} is a file with a line of JSON
    /// for each try, {try} is the number of this one, and the last line that it prints is the note
    #[arg(long, value_name = "COMMAND")]
    pub propose: String,
    /// How many more changes to ask for
    #[arg(long, value_name = "N")]
    pub tries: u64,
    /// End the proposer after this long [default: 1h]
    #[arg(long, visible_alias = "timeout", value_name = "S", value_parser = seconds)]
    pub propose_timeout: Option<f64>,
    /// Leave the proof for later
    #[arg(long, conflicts_with = "runs")]
    pub no_proof: bool,
    #[command(flatten)]
    pub prove: ProveArgs,
}

/// List every try, and say what is kept and what is proven; this runs nothing
#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    pub state: State,
    #[command(flatten)]
    pub exports: ExportArgs,
}

/// Write the kept version, as after a discard. Work that was never tried is not replaced
#[derive(clap::Args)]
pub struct RestoreArgs {
    /// Where to write it
    pub path: PathBuf,
    #[command(flatten)]
    pub state: State,
    /// Write the candidate of this try instead; 0 is the start
    #[arg(long = "try", value_name = "N")]
    pub version: Option<usize>,
}
