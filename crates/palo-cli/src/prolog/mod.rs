//! `palo prolog`.

mod folder;
mod summary;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use palo_files::Source;
use palo_prolog::{Answers, Options, Program};

use self::folder::Folder;
use crate::{
    failure::{EXIT_CODES, Failure, to_stderr},
    learning::LearningArgs,
    outputs,
    summary::{Next, unused_name},
};

/// Prove a faster order for the goals and clauses of a Prolog program, from its queries
///
/// The new program has the same answers, though perhaps in another order, and ends whenever the old one did. A query
/// scores the share of its inferences that is saved. --epsilon is 0.02 unless it is given.
///
/// --output FILE joins the program's files into one, and --output FOLDER/ writes them apart.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("id", |arg| arg.hide(true)), mut_arg("group", |arg| arg.hide(true)))]
pub struct Args {
    /// The program's files, in the order in which they are consulted; those that they load are read too
    #[arg(value_name = "PROGRAM", required = true)]
    files: Vec<PathBuf>,
    /// A goal and a full stop on each line; - is standard input
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// How many answers a query is run for [default: auto]
    #[arg(long, value_enum)]
    answers: Option<AnswersName>,
    /// Cut a query off after this many inferences [default: 1000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    limit: Option<u64>,
    /// Keep the order of this predicate's answers, for callers outside the program; may be repeated
    #[arg(long, value_name = "NAME/ARITY")]
    keep: Vec<String>,
    #[command(flatten)]
    learning: LearningArgs,
    /// Draw the inference graph and its strategy for Graphviz
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    dot: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum AnswersName {
    /// All if it has a named variable, and otherwise the first
    Auto,
    /// The first
    First,
    /// All
    All,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Args { files, queries, answers, limit, keep, mut learning, dot } = args;
    learning.refuse_columns("queries")?;
    let options = Options {
        answers: answers.map(|name| match name {
            AnswersName::Auto => Answers::Auto,
            AnswersName::First => Answers::First,
            AnswersName::All => Answers::All,
        }),
        limit,
        keep,
        choices: learning.choices(),
    };
    let inputs: Vec<&Path> = files.iter().chain([&queries]).map(PathBuf::as_path).collect();
    let folder = learning.output.take_if(|path| Folder::is_meant(path));
    learning.prepare(&inputs, &[("--dot", dot.as_deref())])?;

    let state = learning.stored()?;
    let open = |path| Source::open(path).map(|source| source.guessing(palo_prolog::State::guessing(state.as_ref())));
    let source = open(&queries)?;
    let file = source.name().to_owned();
    let program = Program::read(files.iter().map(open).collect::<Result<Vec<_>, _>>()?)?;
    learning.exports.spare(|| program.loaded_files())?;
    let others = [("--state", learning.state.as_deref()), ("--dot", dot.as_deref())];
    let folder = folder.map(|path| Folder::check(path, &program, &inputs, &others, &learning.exports)).transpose()?;
    learning.output.as_ref().map(|_| program.check_joinable()).transpose()?;
    for (place, name) in program.unread_files() {
        to_stderr(format_args!(
            "note: {place}: this loads {name:?}, which was not found, so its predicates are unknown"
        ));
    }
    let learned = learning
        .learn(|progress| Ok(palo_prolog::learn(&program, progress.reading(source), &options, state, progress)?))?;

    let drawn = |graph: infgraph::Graph| graph.dot(&graph.start());
    let mut files = learning.files(&learned.state, || program.encoding().encode(&learned.rewritten(learning.unproven)));
    files.push(outputs::file(&dot, || drawn(learned.graph(learning.unproven))));
    let mut summary = summary::of(&learned, &learning, &file);
    let done = || Next::advice("nothing more is needed; load the new program in place of the old");
    // A folder takes any program, and one file does not.
    let name = if program.check_joinable().and(learned.check_joinable(false)).is_ok() { ".pl" } else { "/" };
    if learned.refuted_by.is_none() {
        learning.suggest_use(&mut summary, &learned.verdict, ("faster", name), |_| done());
    }
    if let Some(folder) = &folder {
        summary.next = if learned.verdict.result.is_empty() { summary.next } else { Some(done()) };
        files.extend(folder.outputs(learned.rewritten_files(learning.unproven)));
        let what = if learning.unproven { "a file of the unproven best guess" } else { "a file of the program" };
        folder.files.iter().for_each(|path| summary.wrote(what, Some(path)));
    }
    // Whether a file that was not named has to be joined too is known only now.
    let unjoined =
        learning.output.as_ref().and_then(|path| Some((path, learned.check_joinable(learning.unproven).err()?)));
    if let Some((path, _)) = unjoined {
        files.retain(|file| file.as_ref().is_some_and(|file| file.path != path));
        summary.did_not_write(std::slice::from_ref(path));
        summary.next = Some(Next::again("write the files apart", [("--output", unused_name("faster", "/"))]));
    }
    learning.exports.finish("prolog", files, summary, || summary::sections(&learned), &summary::json(&learned))?;
    unjoined.map_or(Ok(()), |(_, fault)| Err(fault.into()))
}
