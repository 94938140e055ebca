//! The options of `palo tune`.

use std::{num::NonZeroUsize, path::PathBuf};

use palo_tune::{Limit, Reading};

use super::running::{RunArgs, quantity, reading, seconds, share};
use crate::{exports::ExportArgs, failure::EXIT_CODES, learning::ProofArgs};

/// Choose a command's parameters, and prove that the choice beats the default
///
/// In COMMAND, {instance}, {seed} and {NAME} are replaced inside an argument, and {params} becomes all the switches.
/// No shell sees it.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, group = clap::ArgGroup::new("outputs").multiple(true))]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
#[command(mut_arg("epsilon", |arg| arg.help("An expected gain too small to be worth a proof, in the units of the cost [default: any gain is worth one]")))]
pub struct Args {
    #[command(subcommand)]
    pub subcommand: Option<Command>,
    /// The program and its arguments
    #[arg(last = true, required_unless_present_any = ["scenario", "slurm_step"])]
    pub command: Vec<String>,
    /// Run an irace scenario with its target runner
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "space", "instances", "cost", "cost_regex", "ok_exit", "maximise"])]
    pub scenario: Option<PathBuf>,

    /// An irace parameter file, or a PCS file
    #[arg(long, value_name = "FILE", help_heading = "Parameters")]
    pub space: Option<PathBuf>,
    /// A parameter: level=1..19@3, rate=0.001..1.0,log@0.1, mode=fast,small or effort=low<mid<high, perhaps followed
    /// by a condition such as "| mode == fast"
    #[arg(long, short, value_name = "NAME=VALUES[@DEFAULT]", help_heading = "Parameters")]
    pub param: Vec<String>,
    /// A switch that is passed or left out; it is off by default unless @on follows
    #[arg(long, value_name = "SWITCH", allow_hyphen_values = true, help_heading = "Parameters")]
    pub flag: Vec<String>,
    /// A combination that must not be run, such as "level > 19 && mode == fast" or "lc + lp > 4"
    #[arg(long, value_name = "CONDITION", help_heading = "Parameters")]
    pub forbid: Vec<String>,
    /// The default: a line of names and a line of values, as in irace's configurations file
    #[arg(long, value_name = "FILE", help_heading = "Parameters")]
    pub start: Option<PathBuf>,
    /// Configurations to run first, such as an earlier --export-runs; the default stays the one to beat
    #[arg(long = "try", value_name = "FILE", help_heading = "Parameters")]
    pub to_try: Option<PathBuf>,
    /// How {params} spells the parameters of --param and of PCS files [default: "--{name} "]
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, help_heading = "Parameters")]
    pub switch: Option<String>,
    /// Set a variable, such as THREADS={threads} or CFLAGS={params}
    #[arg(long, value_name = "NAME=TEXT", value_parser = variable, help_heading = "Parameters")]
    pub env: Vec<(String, String)>,

    /// The budget in runs
    #[arg(long, value_name = "N", help_heading = "Runs")]
    pub runs: Option<u64>,
    /// The budget in time, summed over the runs, such as 600, 10m or 8h
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = "Runs")]
    pub time: Option<f64>,
    #[command(flatten)]
    pub run: RunArgs,
    /// The worst cost, which a failed run counts as; with --maximise, the lowest score
    #[arg(long, visible_alias = "worst-cost", value_name = "X", value_parser = quantity, allow_hyphen_values = true, help_heading = "Runs")]
    pub max_cost: Option<f64>,
    /// An untimed shell command, run once for each configuration, that puts its product in the folder {build}
    #[arg(long, value_name = "COMMAND", help_heading = "Runs")]
    pub build: Option<String>,
    /// End a --build or a --check after this long; it then fails [default: 100 times the default's, and at least 10s]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = "Runs")]
    pub script_timeout: Option<f64>,
    /// How many runs go on at once [default: 1, or the allocation's tasks]
    #[arg(long, short, value_name = "N", help_heading = "Runs")]
    pub jobs: Option<NonZeroUsize>,
    /// Send each run to Slurm, as a step of the allocation that this is running in
    #[arg(long, help_heading = "Runs")]
    pub slurm: bool,
    /// The journal, from which the same command resumes, or goes on with a larger budget
    #[arg(long, value_name = "FILE", help_heading = "Runs")]
    pub state: Option<PathBuf>,
    /// Go on from the journal although a file that the command names has changed
    #[arg(long, requires = "state", help_heading = "Runs")]
    pub same_program: bool,
    /// Read a second measure, as for --limit, and show how it trades against the cost; lower is better
    #[arg(long, value_name = "WHAT", value_parser = reading, help_heading = "Runs")]
    pub also: Option<Reading>,

    /// An untimed shell command that must accept each run, whose output is its input and the file {output}
    #[arg(long, value_name = "COMMAND", help_heading = "Wrong answers")]
    pub check: Option<String>,
    /// Reject a configuration whose output or exit code differs from the default's
    #[arg(long, help_heading = "Wrong answers")]
    pub same_output: bool,
    /// When timing with no check, offer a result even if it changes the output
    #[arg(long, conflicts_with = "same_output", help_heading = "Wrong answers")]
    pub allow_different_output: bool,
    /// Bound a second measure in each run, by a number or a share of the default's: bytes=105%, file:out.zst=20000,
    /// regex:PATTERN=7
    #[arg(long, value_name = "WHAT=MOST", value_parser = limit, help_heading = "Wrong answers")]
    pub limit: Option<(Reading, Limit)>,

    /// Keep this many instances, or this share such as 50%, from the search, and speak of unseen ones like them
    #[arg(long, value_name = "N", value_parser = hold_back, help_heading = "Proof")]
    pub hold_back: Option<HoldBack>,
    /// Prove the plain mean or nothing, and never a clipped one
    #[arg(long, help_heading = "Proof")]
    pub plain_mean: bool,
    #[command(flatten)]
    pub proof: ProofArgs,

    /// Write the result's switches to this file, or the whole command if it has no {params}
    #[arg(long, short, value_name = "FILE", group = "outputs", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write the result as a file for --start, or for irace
    #[arg(long, value_name = "FILE", group = "outputs", help_heading = "Output")]
    pub output_start: Option<PathBuf>,
    /// Write the best guess to those files instead of the proven result
    #[arg(long, requires = "outputs", help_heading = "Output")]
    pub unproven: bool,
    /// Write a row for each run: its parameters, instance, seed, cost, status and purpose
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    pub export_runs: Option<PathBuf>,
    #[command(flatten)]
    pub exports: ExportArgs,

    /// Carry out one Slurm step
    #[arg(long, hide = true)]
    pub slurm_step: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Status(super::status::Args),
}

#[derive(Clone, Copy)]
pub enum HoldBack {
    Count(usize),
    Share(f64),
}

pub fn hold_back(text: &str) -> Result<HoldBack, String> {
    text.parse().map(HoldBack::Count).or_else(|_| share(text).map(HoldBack::Share))
}

pub fn variable(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=TEXT")?;
    Ok((name.into(), value.into()))
}

fn limit(text: &str) -> Result<(Reading, Limit), String> {
    let (what, most) = text.rsplit_once('=').ok_or("expected WHAT=MOST, such as bytes=105%")?;
    let limit = match quantity(most) {
        Ok(most) => Limit::Absolute(most),
        _ => {
            let share = share(most.trim()).or(Err("expected a number, or a share of the default's such as 105%"))?;
            Limit::Relative(if most.trim().starts_with('+') { 1.0 + share } else { share })
        }
    };
    Ok((reading(what.trim_end_matches('<').trim())?, limit))
}
