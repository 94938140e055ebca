//! The options that every command that learns has.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use clap::ValueEnum;
use palo_core::{Choices, Method, Settings, Verdict};
use palo_files::{CutShort, Lock, Source};
use palo_job::{Kept, State};

use crate::{
    exports::ExportArgs,
    failure::Failure,
    interrupt,
    outputs::{self, Output},
    progress::Progress,
    summary::{Next, Summary, argument, unused_name},
};

#[derive(clap::Args)]
pub struct LearningArgs {
    #[command(flatten)]
    pub proof: ProofArgs,
    /// The tests to use [default: betting]
    #[arg(long, value_enum, hide_possible_values = false, help_heading = "Proof")]
    method: Option<MethodName>,

    /// Take problems in the order given, as they arrive, and stop once all is proven or on Ctrl-C
    #[arg(long, help_heading = "Problems")]
    pub stream: bool,
    /// Save the climber here, and go on from it under the same δ
    #[arg(long, value_name = "FILE", help_heading = "Problems")]
    pub state: Option<PathBuf>,
    /// Promise that a file which the state does not know has only new problems
    #[arg(long, requires = "state", help_heading = "Problems")]
    pub all_new: bool,
    /// The column by which a problem is known again
    #[arg(long, value_name = "COLUMN", help_heading = "Problems")]
    pub id: Option<String>,
    /// Count rows with the same value in this column as one problem
    #[arg(long, value_name = "COLUMN", help_heading = "Problems")]
    pub group: Option<String>,

    /// Write the result to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write the best guess to --output instead of the proven result
    #[arg(long, requires = "output", help_heading = "Output")]
    pub unproven: bool,
    #[command(flatten)]
    pub exports: ExportArgs,
    /// How many threads to use; it never changes the result [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = "Output")]
    jobs: Option<NonZeroUsize>,
    #[arg(skip)]
    state_lock: OnceLock<Lock>,
}

// What every proof takes, in commands that have no table of problems too.
#[derive(clap::Args)]
pub struct ProofArgs {
    /// The chance of a false certificate [default: 0.05]
    #[arg(long, value_name = "P", value_parser = delta, allow_negative_numbers = true, help_heading = "Proof")]
    delta: Option<f64>,
    /// A gain too small to care about, in the units of the score
    #[arg(long, value_name = "E", value_parser = epsilon, allow_negative_numbers = true, help_heading = "Proof")]
    pub epsilon: Option<f64>,
    /// The seed of every random choice. Trying seeds until one gives a proof voids the certificate [default: 0]
    #[arg(long, value_name = "N", help_heading = "Proof")]
    pub seed: Option<u64>,
}

impl ProofArgs {
    pub fn delta(&self) -> f64 {
        self.delta.unwrap_or(palo_core::DEFAULT_DELTA)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_default()
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Betting tests with leaps
    Betting,
    /// The paper's own tests, for reference
    #[value(name = "figure-1")]
    Figure1,
}

impl LearningArgs {
    pub fn choices(&self) -> Choices {
        let method = self.method.map(|name| match name {
            MethodName::Betting => Method::Betting,
            MethodName::Figure1 => Method::Figure1,
        });
        let &Self { proof: ProofArgs { epsilon, delta, .. }, stream, all_new, .. } = self;
        Choices { epsilon, delta, method, seed: self.proof.seed(), stream, all_new }
    }

    /// Checks the outputs, with any `more` that the command has, and applies `--jobs`.
    pub fn prepare(&self, inputs: &[&Path], more: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
        self.spare(inputs, more)?;
        start_threads(self.jobs)
    }

    /// Refuses outputs that would replace these inputs.
    pub fn spare(&self, inputs: &[&Path], more: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
        let shared = [("--state", self.state.as_deref()), ("--output", self.output.as_deref())];
        self.exports.check(inputs, &[&shared, more].concat())
    }

    /// For a command whose `problems` are lines, and no table.
    pub fn refuse_columns(&self, problems: &str) -> Result<(), Failure> {
        let refusal = |_| Failure::input(format_args!("--id and --group name columns, which {problems} do not have"));
        self.id.as_ref().or(self.group.as_ref()).map(refusal).map_or(Ok(()), Err)
    }

    /// Reads `--state`, if there is one yet. No other run can use that until these arguments are dropped.
    pub fn stored<K: Kept>(&self) -> Result<Option<State<K>>, Failure> {
        let Some(path) = &self.state else { return Ok(None) };
        let lock = Lock::take(path)?;
        self.state_lock.get_or_init(|| lock);
        Ok(path.exists().then(|| State::read(Source::open(path)?)).transpose()?)
    }

    /// Runs a job. If a bad line ends a stream, what was learned before it is saved.
    pub fn learn<T>(&self, job: impl FnOnce(&mut Progress) -> Result<T, Failure>) -> Result<T, Failure> {
        interrupt::watch()?;
        let learned = job(&mut Progress::new().of_stream(self.stream));
        match (learned, &self.state) {
            (Err(Failure::CutShort(CutShort { fault, state })), Some(path)) => {
                outputs::state(&self.state, || state).map_or(Ok(()), |state| state.write())?;
                Err(Failure::input(format_args!("{fault}. What was learned before it is saved in {}", path.display())))
            }
            (learned, _) => {
                // Ctrl-C is how a stream ends. A sample that it cut short must be given again whole, to the old state.
                if interrupt::requested() && !self.stream {
                    self.exports.write_nothing();
                }
                interrupt::wait_for_verdict();
                learned
            }
        }
    }

    /// The files that every job writes, if they were asked for: its state, and the `result`.
    pub fn files<K: Kept, T: Into<Vec<u8>>>(
        &self,
        state: &State<K>,
        result: impl FnOnce() -> T,
    ) -> Vec<Option<Output<'_>>> {
        vec![outputs::state(&self.state, || state.to_text()), outputs::file(&self.output, result)]
    }

    /// The element to write.
    pub fn chosen<'a, E>(&self, verdict: &'a Verdict<E>) -> &'a E {
        if self.unproven { &verdict.best_guess } else { &verdict.result }
    }

    /// Says where `--output` went. `result` names the proven one.
    pub fn wrote(&self, summary: &mut Summary, result: &str) {
        summary.wrote(if self.unproven { "the unproven best guess" } else { result }, self.output.as_deref());
    }

    /// Once a new result is proven, the next step is to write it, to a file named like `name`, or else to use that file.
    pub fn suggest_use<E>(
        &self,
        summary: &mut Summary,
        verdict: &Verdict<E>,
        (stem, ending): (&str, &str),
        usage: impl FnOnce(&str) -> Next,
    ) {
        if !verdict.certificate.steps.is_empty() {
            summary.next = Some(match &self.output {
                Some(path) => usage(&argument(path)),
                None => Next::again("write the result to a file", [("--output", unused_name(stem, ending))]),
            });
        }
    }
}

/// Starts so many threads, or else one for each core.
pub fn start_threads(jobs: Option<NonZeroUsize>) -> Result<(), Failure> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = jobs.map_or(cores, |jobs| jobs.get().min(4 * cores));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::run)
}

fn delta(text: &str) -> Result<f64, String> {
    let delta = number(text)?;
    Settings::new(1.0, delta).map(|_| delta).map_err(|cause| cause.to_string())
}

fn epsilon(text: &str) -> Result<f64, String> {
    let epsilon = number(text)?;
    Settings::new(epsilon, 0.5).map(|_| epsilon).map_err(|cause| cause.to_string())
}

fn number(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| "expected a number such as 0.05".to_owned())
}
