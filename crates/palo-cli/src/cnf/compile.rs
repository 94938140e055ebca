//! `palo horn compile`.

use std::path::PathBuf;

use horn::{Options, State};
use palo_files::Source;

use super::{TheoryFile, summary};
use crate::{
    failure::{EXIT_CODES, Failure},
    learning::LearningArgs,
    outputs,
    progress::Progress,
};

/// Learn two Horn theories that bracket the theory and settle most of its queries, with a certificate
///
/// The strengthening S refutes queries and the weakening W proves them, each in linear time. The score is the share
/// of queries that one of them settles. --epsilon is 0.02 unless it is given.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("id", |arg| arg.hide(true)), mut_arg("group", |arg| arg.hide(true)))]
pub struct Args {
    /// A DIMACS CNF file
    theory: PathBuf,
    /// A clause on each line, as `palo horn ask` takes them; - is standard input
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// The most literals that the weakening may add to the theory's Horn clauses [default: as many as the theory has]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    #[command(flatten)]
    learning: LearningArgs,
    /// Write the strengthening as DIMACS
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    strengthening: Option<PathBuf>,
    /// Write the weakening as DIMACS
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    weakening: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Args { theory, queries, size, learning, strengthening, weakening } = args;
    learning.refuse_columns("queries")?;
    let options = Options { size, choices: learning.choices() };
    let bounds = [("--strengthening", strengthening.as_deref()), ("--weakening", weakening.as_deref())];
    learning.prepare(&[&theory, &queries], &bounds)?;
    let state = learning.stored_state()?.map(State::read).transpose()?;
    let (file, source) = (TheoryFile::read(&theory, Some(&queries))?, Source::open(&queries)?);

    let compiled = {
        let mut progress = Progress::new();
        let source = learning.watched(source, &mut progress)?;
        horn::compile(file.input.theory(), source, &options, state, &mut progress)
    };
    let (compilation, state) = compiled.map_err(|cause| match cause {
        horn::Error::Unsatisfiable(cause) => file.refusal(cause),
        horn::Error::CutShort(cut) => learning.keep(cut),
        _ => Failure::input(cause),
    })?;

    let chosen = if learning.unproven { &compilation.best_guess } else { &compilation.result };
    let files = [
        outputs::file(&learning.output, || chosen.to_text()),
        outputs::file(&strengthening, || chosen.strengthening().to_dimacs()),
        outputs::file(&weakening, || chosen.weakening().to_dimacs()),
        outputs::state(&learning.state, || state.to_text()),
    ];
    let proof = compilation.result.certificate().expect("a result has a certificate");
    let mut summary = summary::of(&compilation, proof, &learning);
    summary.wrote("S", strengthening.as_deref());
    summary.wrote("W", weakening.as_deref());
    learning.exports.finish(
        "horn compile",
        files,
        summary,
        || summary::sections(&compilation, proof),
        &summary::json(&compilation, proof),
    )
}
