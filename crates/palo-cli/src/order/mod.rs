//! `palo order`.

mod history;
mod parts;
mod portfolio;
mod summary;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use palo_files::Source;
use palo_order::{Columns, Input, Kind, Options, Runner};
use palo_tune::palo_run::template::quoted;

use crate::{
    failure::{EXIT_CODES, Failure},
    learning::LearningArgs,
    outputs,
    summary::{Next, Summary},
};

const LONGEST_START: u64 = 1 << 30;

/// Prove an order of tests that fails sooner, or of solvers that succeeds sooner
///
/// For tests, the cycles keep their order in time, and what is proven is a rule that orders each cycle from those before
/// it. For solvers, the instances are a sample, and --epsilon is 1% of the cutoff unless it is given.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// JUnit reports (a file or a folder for each run), long tables, or an ASlib folder; - is standard input
    #[arg(value_name = "RUNS", required = true)]
    runs: Vec<PathBuf>,
    /// The order to beat: a file with a name on each line, or names with commas between [default: the order they ran in]
    #[arg(long, value_name = "ORDER")]
    start: Option<String>,
    /// Score the order that this runner will follow, and write its file to --output or else to standard output
    #[arg(long, value_enum, value_name = "RUNNER", conflicts_with_all = ["schedule", "cutoff"])]
    emit: Option<RunnerName>,
    /// The files that changed for the next cycle, one on each line; or a folder with such a CYCLE.txt for each past cycle
    #[arg(long, value_name = "LIST")]
    changed: Vec<PathBuf>,
    /// Learn time slices for solvers, which share one cutoff
    #[arg(long)]
    schedule: bool,
    /// The time at which a solver is stopped, in the units of the costs [default: an ASlib scenario's]
    #[arg(long, value_name = "TIME", value_parser = cutoff, allow_negative_numbers = true)]
    cutoff: Option<f64>,
    /// The column of cycles or instances [default: Cycle]
    #[arg(long, value_name = "COLUMN", help_heading = "A long table")]
    problem: Option<String>,
    /// The column of tests or solvers [default: Name]
    #[arg(long, value_name = "COLUMN", help_heading = "A long table")]
    item: Option<String>,
    /// The column of times [default: Duration]
    #[arg(long, value_name = "COLUMN", help_heading = "A long table")]
    cost: Option<String>,
    /// The rows that end the search, such as status=failed,error or failures!=0 [default: a Verdict above 0]
    #[arg(long, value_name = "COLUMN=VALUE", help_heading = "A long table")]
    success: Option<String>,
    /// The column of dates or numbers that puts cycles in time order [default: the cycles' own, or a column of dates]
    #[arg(long, value_name = "COLUMN", help_heading = "A long table")]
    time: Option<String>,
    /// The column of the shards or matrix jobs of a cycle, which run side by side
    #[arg(long, value_name = "COLUMN", help_heading = "A long table")]
    shard: Option<String>,
    /// What the table holds; needed unless another option or the columns' names say so
    #[arg(long, value_enum, help_heading = "A long table")]
    kind: Option<KindName>,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum RunnerName {
    /// A file for cargo nextest run --tool-config-file
    Nextest,
    /// A plugin for pytest -p
    Pytest,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    /// Cycles in time order
    Tests,
    /// A sample of instances
    Portfolio,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (options, learning) = (args.options()?, &args.learning);
    let inputs = Input::Paths(args.runs.clone());
    let mut files = inputs.files();
    files.extend(args.start.iter().map(PathBuf::from).filter(|start| start.is_file()));
    for list in &args.changed {
        let inside = list.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        files.extend(inside.chain([list.clone()]).filter(|file| file.is_file()));
    }
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    learning.prepare(&files, &[])?;
    let state = learning.stored()?;
    let learned = learning.learn(|progress| Ok(palo_order::learn(inputs, &options, state, progress)?))?;

    let (file, parts) = (learned.answer.file(learning.unproven), summary::parts(&learned, &options));
    let mut summary = parts.summary(learning);
    summary.notes = summary::notes(&learned, &options);
    let name = match options.emit {
        Some(Runner::Pytest) => ("palo_order", ".py"),
        Some(Runner::Nextest) => ("order", ".toml"),
        None => ("order", ".txt"),
    };
    learning.suggest_use(&mut summary, &parts.verdict, name, |path| run_in_order(options.emit, path));
    let print = |summary: &Summary| {
        if learning.exports.json {
            summary::print_json(&learned)
        } else if options.emit.is_some() && learning.output.is_none() {
            summary.print_to_stderr();
            outputs::print(&file)
        } else {
            summary.print()
        }
    };
    learning.exports.finish_with(
        "order",
        learning.files(&learned.state, || file.clone()),
        summary,
        || parts.sections(),
        print,
    )
}

/// How to make the runner follow the file at `path`.
fn run_in_order(runner: Option<Runner>, path: &str) -> Next {
    let (advice, quote) = ("run the tests in this order", |word: &str| quoted(&[word.to_owned()]));
    let module = path.strip_suffix(".py").map(|stem| stem.rsplit_once('/').unwrap_or((".", stem)));
    match (runner, module) {
        (Some(Runner::Pytest), Some((".", module))) => {
            Next::line(advice, format!("python -m pytest -p {}", quote(module)))
        }
        (Some(Runner::Pytest), Some((folder, module))) => {
            let path = format!("PYTHONPATH={}${{PYTHONPATH:+:$PYTHONPATH}}", quote(folder));
            Next::line(advice, format!("{path} python -m pytest -p {}", quote(module)))
        }
        (Some(Runner::Pytest), None) => {
            Next::advice("give the file a name that ends in .py, and load it with pytest -p")
        }
        (Some(Runner::Nextest), _) => {
            let folder = if Path::new(path).is_absolute() { "" } else { "\"$PWD\"/" };
            Next::line(advice, format!("cargo nextest run --tool-config-file palo:{folder}{}", quote(path)))
        }
        (None, _) => Next::advice("nothing more is needed; run them in the order of that file"),
    }
}

impl Args {
    fn options(&self) -> Result<Options, Failure> {
        let (learning, column) = (&self.learning, Option::clone);
        Ok(Options {
            columns: Columns {
                problem: column(&self.problem),
                item: column(&self.item),
                cost: column(&self.cost),
                success: column(&self.success),
                id: column(&learning.id),
                group: column(&learning.group),
                time: column(&self.time),
                shard: column(&self.shard),
            },
            kind: self.kind.map(|name| match name {
                KindName::Tests => Kind::Tests,
                KindName::Portfolio => Kind::Portfolio,
            }),
            start: self.start.as_deref().map(start).transpose()?,
            emit: self.emit.map(|name| match name {
                RunnerName::Nextest => Runner::Nextest,
                RunnerName::Pytest => Runner::Pytest,
            }),
            changed: self.changed.clone(),
            schedule: self.schedule,
            cutoff: self.cutoff,
            choices: learning.choices(),
        })
    }
}

fn start(given: &str) -> Result<Vec<String>, Failure> {
    let (text, separators) = match Path::new(given).exists() {
        true => (Source::open(given)?.read_text(LONGEST_START)?, ['\n', '\r']),
        false => (given.to_owned(), [',', '\n']),
    };
    let names: Vec<String> =
        text.split(separators).map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect();
    if names.is_empty() { Err(Failure::input(format_args!("--start names nothing in {given:?}"))) } else { Ok(names) }
}

fn cutoff(text: &str) -> Result<f64, String> {
    let is_sound = |time: &f64| (1e-9..=palo_order::MOST_COST).contains(time);
    text.parse().ok().filter(is_sound).ok_or_else(|| "expected a time above 0, in the units of the costs".to_owned())
}
