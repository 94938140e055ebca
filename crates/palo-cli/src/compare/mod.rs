//! `palo compare`.

mod report;
mod summary;

use std::path::{Path, PathBuf};

use palo_tune::{Commands, Comparison};

use self::summary::Account;
use crate::{
    exports::ExportArgs,
    failure::Failure,
    learning::ProofArgs,
    named_files, outputs,
    progress::Progress,
    tune::running::{RunArgs, failure, share, stop_on_signal},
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
    /// The most runs of each command [default: 200, or --min-runs if that is more]
    #[arg(long, short, visible_alias = "max-runs", value_name = "MOST", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Runs")]
    runs: Option<u64>,
    /// The fewest runs of each command [default: 10]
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
    run: RunArgs,

    #[command(flatten)]
    proof: ProofArgs,
    /// Exit with 3 if B is proven slower than A by more than this, such as 5%
    #[arg(long, value_name = "SHARE", value_parser = tolerance, help_heading = "Proof")]
    fail_if_slower: Option<f64>,
    /// Exit with 3 unless B is proven not to be that much slower
    #[arg(long, requires = "fail_if_slower", help_heading = "Proof")]
    require_proof: bool,

    /// A name for a command in the output; give two for one each
    #[arg(long, short = 'n', value_name = "NAME", help_heading = "Output")]
    command_name: Vec<String>,
    /// Write the JSON object to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    export_json: Option<PathBuf>,
    #[command(flatten)]
    exports: ExportArgs,
}

/// A bare 5 would be 500%, which would let nearly anything through.
fn tolerance(text: &str) -> Result<f64, String> {
    share(text).and_then(|share| {
        if share < 1.0 || text.ends_with('%') { Ok(share) } else { Err(format!("write {text}% for a percentage")) }
    })
}

impl Args {
    fn epsilon(&self) -> f64 {
        self.proof.epsilon.unwrap_or(EPSILON)
    }

    fn commands(&self) -> Result<Commands, Failure> {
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
        Ok(Commands {
            commands,
            shell: shell
                .filter(|shell| *shell != "none")
                .map(|shell| if shell == "default" { "sh" } else { shell }.into()),
            setup: self.setup.clone(),
            prepare: [self.prepare.first().cloned(), self.prepare.last().cloned()],
            cleanup: self.cleanup.clone(),
            instances: self.run.instances()?,
            cost: self.run.cost()?,
            timeout: self.run.timeout,
            ok_exits: self.run.ok_exit.clone(),
            warmup: self.warmup,
            fewest_pairs,
            most_pairs: self.runs.unwrap_or(MOST_PAIRS.max(fewest_pairs)),
            seed: self.proof.seed(),
        })
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let commands = args.commands()?;
    let comparison = Comparison::new(args.epsilon(), args.proof.delta())
        .map_err(failure)?
        .judging(args.run.maximise, args.fail_if_slower);
    let json_file = args.export_json.as_deref();
    let inputs: Vec<&Path> =
        args.run.instances.as_deref().into_iter().chain(commands.instances.iter().map(Path::new)).collect();
    args.exports.check(&inputs, &[("--export-json", json_file)])?;
    args.exports.spare(|| named_files::of_comparison(&commands))?;

    let mut progress = Progress::new();
    let pairs = commands.compare(comparison, stop_on_signal()?, |pairs| progress.count("pairs", pairs, None));
    drop(progress);
    let pairs = pairs.map_err(failure)?;

    let names = [0, 1].map(|side| args.command_name.get(side).unwrap_or(&commands.commands[side]).as_str());
    let account = Account { pairs: &pairs, commands: &commands, names, args: &args };
    let json = account.json();
    let file = outputs::file(&args.export_json, || format!("{json:#}\n"));
    let printed = args.exports.finish("compare", [file], account.summary(), || account.sections(), &json);

    // The gate stands even if nobody reads the output.
    let fails = pairs.comparison.exceeds_tolerance().unwrap_or(args.require_proof);
    account.gate().filter(|_| fails).map_or(printed, |cause| Err(Failure::Gate(cause)))
}
