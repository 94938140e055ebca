//! `palo horn compile`.

use std::path::{Path, PathBuf};

use horn::{Input, Options};
use palo_files::Source;

use super::{TheoryFile, summary};
use crate::{
    failure::{EXIT_CODES, Failure},
    learning::LearningArgs,
    outputs,
};

/// Learn two Horn theories that bracket the theory and settle most of its queries, with a certificate
///
/// The strengthening S refutes queries and the weakening W proves them, each in linear time. The score is the share
/// of queries that one of them settles. --epsilon is 0.02 unless it is given.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("id", |arg| arg.hide(true)), mut_arg("group", |arg| arg.hide(true)))]
pub struct Args {
    /// A feature model in UVL or FeatureIDE's XML, or a DIMACS CNF file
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
    let (file, source) = (TheoryFile::read(&theory, Some(&queries))?, Source::open(&queries)?);
    if let Input::Plain(theory) = &file.input {
        let imports: Vec<&Path> = theory.files().iter().skip(1).map(Path::new).collect();
        learning.spare(&imports, &bounds)?;
    }

    let state = learning.stored()?;
    let (compilation, state) = learning.learn(|progress| {
        horn::compile(file.input.theory(), progress.reading(source), &options, state, progress).map_err(|cause| {
            match cause {
                horn::Error::Unsatisfiable(cause) => file.refusal(cause),
                _ => cause.into(),
            }
        })
    })?;

    let chosen = if learning.unproven { &compilation.best_guess } else { &compilation.result };
    let mut files = learning.files(&state, || chosen.to_text());
    files.push(outputs::file(&strengthening, || chosen.strengthening().to_dimacs()));
    files.push(outputs::file(&weakening, || chosen.weakening().to_dimacs()));
    let proof = compilation.result.certificate().expect("a result has a certificate");
    let mut summary = summary::of(&compilation, proof, &learning);
    summary.wrote("S", strengthening.as_deref());
    summary.wrote("W", weakening.as_deref());
    let json = summary::json(&compilation, proof);
    learning.exports.finish("horn compile", files, summary, || summary::sections(&compilation, proof), &json)
}
