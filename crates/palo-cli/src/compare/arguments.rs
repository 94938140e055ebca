//! The options of `palo compare`.

use std::path::PathBuf;

use palo_tune::{Commands, Comparison, Error};

use crate::{
    exports::ExportArgs,
    failure::Failure,
    learning::ProofArgs,
    tune::running::{RunArgs, share},
};

const FEWEST_PAIRS: u64 = 10;
const MOST_PAIRS: u64 = 200;
const EPSILON: f64 = 0.02;

/// Prove which of two commands is faster, or that they are alike
///
/// It runs them in pairs, in random order, and stops as soon as one of those is proven. Each may hold {instance} and
/// {seed}, which are the same within a pair.
#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 for any outcome, 1 for a run that failed, 2 for bad usage, and 3 for a gate that fails."
)]
#[command(mut_arg("epsilon", |arg| arg.value_parser(share).help("A difference too small to care about [default: 2%]")))]
pub struct Args {
    /// The two commands, A and B, each as one argument
    #[arg(value_name = "COMMAND", required = true, num_args = 1..=2)]
    commands: Vec<String>,
    /// The most runs of each command [default: 200, and under a gate 2 more for each instance]
    #[arg(long, short, visible_alias = "max-runs", value_name = "MOST", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Runs")]
    runs: Option<u64>,
    /// The fewest runs of each command [default: 10, or 6 for a fivefold gain]
    #[arg(long, short, value_name = "N", help_heading = "Runs")]
    min_runs: Option<u64>,
    /// Runs of each command that come first and are not counted
    #[arg(long, short, value_name = "N", default_value_t = 1, help_heading = "Runs")]
    warmup: u64,
    /// A shell command to run once, before all else
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    setup: Option<String>,
    /// A shell command to run before each run; give two for one each
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    prepare: Vec<String>,
    /// A shell command to run once, after the last pair
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    cleanup: Option<String>,
    /// Run the commands in this shell, whose start is timed with them [default: none]
    #[arg(long, short = 'S', num_args = 0..=1, default_missing_value = "sh", help_heading = "Runs")]
    shell: Option<String>,
    /// Use no shell, as by default
    #[arg(short = 'N', conflicts_with = "shell", hide = true)]
    no_shell: bool,
    #[command(flatten)]
    pub run: RunArgs,

    #[command(flatten)]
    pub proof: ProofArgs,
    /// Exit with 3 if B is proven slower than A by more than this, such as 5%, overall or on any one instance
    #[arg(long, value_name = "SHARE", value_parser = tolerance, help_heading = "Proof")]
    pub fail_if_slower: Option<f64>,
    /// Exit with 3 unless B is proven not to be that much slower
    #[arg(long, requires = "fail_if_slower", help_heading = "Proof")]
    pub require_proof: bool,

    /// A name that replaces a command in all output; give two for one each
    #[arg(long, short = 'n', value_name = "NAME", help_heading = "Output")]
    command_name: Vec<String>,
    /// Write the JSON object to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub export_json: Option<PathBuf>,
    #[command(flatten)]
    pub exports: ExportArgs,
}

/// A bare 5 would be 500%, which would let nearly anything through.
fn tolerance(text: &str) -> Result<f64, String> {
    share(text).and_then(|share| {
        if share < 1.0 || text.ends_with('%') { Ok(share) } else { Err(format!("write {text}% for a percentage")) }
    })
}

impl Args {
    pub fn epsilon(&self) -> f64 {
        self.proof.epsilon.unwrap_or(EPSILON)
    }

    pub fn comparison(&self) -> Result<Comparison, Error> {
        let comparison = Comparison::new(self.epsilon(), self.proof.delta())?;
        let comparison = comparison.judging(self.run.maximise, self.fail_if_slower);
        self.run.range.into_iter().try_fold(comparison, |comparison, (low, high)| comparison.within(low, high))
    }

    pub fn commands(&self) -> Result<Commands, Failure> {
        let (commands, shell) = match (&self.commands[..], self.shell.as_deref()) {
            ([first, second], shell) => ([first.clone(), second.clone()], shell),
            // A bare --shell has taken the first command for its value.
            ([second], Some(first)) if !matches!(first, "sh" | "bash" | "zsh" | "none" | "default") => {
                ([first.into(), second.clone()], Some("sh"))
            }
            _ => return Err(Failure::input("two commands are needed")),
        };
        if self.prepare.len() > 2 || self.command_name.len() > 2 {
            return Err(Failure::input("--prepare and --command-name may each be given twice at most"));
        }
        if self.min_runs.zip(self.runs).is_some_and(|(fewest, most)| fewest > most) {
            return Err(Failure::input("--min-runs is more than --runs"));
        }
        let fewest_pairs = self.min_runs.unwrap_or(FEWEST_PAIRS);
        let instances = self.run.instances()?;
        let for_gate = if self.fail_if_slower.is_some() { 2 * instances.len() as u64 } else { 0 };
        Ok(Commands {
            commands,
            names: [0, 1].map(|side| self.command_name.get(side).cloned()),
            shell: shell
                .filter(|shell| *shell != "none")
                .map(|shell| if shell == "default" { "sh" } else { shell }.into()),
            setup: self.setup.clone(),
            prepare: [self.prepare.first().cloned(), self.prepare.last().cloned()],
            cleanup: self.cleanup.clone(),
            instances,
            cost: self.run.cost()?,
            timeout: self.run.timeout,
            ok_exits: self.run.ok_exit.clone(),
            warmup: self.warmup,
            fewest_pairs,
            stops_at_plain_gain: self.min_runs.is_none(),
            most_pairs: self.runs.unwrap_or(fewest_pairs.max(MOST_PAIRS + for_gate)),
            seed: self.proof.seed(),
        })
    }
}
