//! `palo horn ask`.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
};

use clap::ValueEnum;
use horn::{Answer, Fallback, Input, Queries, Team};
use palo_files::Source;

use super::TheoryFile;
use crate::{
    failure::{EXIT_CODES, Failure},
    learning::start_threads,
};

/// Say whether the theory entails each clause: yes or no, a line for a line
///
/// A query is DIMACS numbers with their 0, or names: `!Sunroof Glass` asks whether Sunroof implies Glass. A pipe is
/// answered line by line.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// A feature model in UVL or FeatureIDE's XML, a DIMACS CNF file, or what `palo horn compile` wrote
    theory: PathBuf,
    /// A clause on each line; - is standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    queries: PathBuf,
    /// What to do with a query that only the solver could settle
    #[arg(long, value_enum, default_value = "solve")]
    fallback: FallbackName,
    /// Use only a compiled file's two bounds before the fallback; this is implied unless --fallback is solve
    #[arg(long)]
    bounds_only: bool,
    /// Print each answer as a line of JSON
    #[arg(long)]
    json: bool,
    /// How many threads to use; it never changes an answer [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FallbackName {
    /// Run the solver, so that every answer is exact
    Solve,
    /// Print unknown
    Unknown,
    /// Print yes? or no?
    Guess,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let fallback = match args.fallback {
        FallbackName::Solve => Fallback::Solve,
        FallbackName::Unknown => Fallback::Unknown,
        FallbackName::Guess => Fallback::Guess,
    };
    let (file, source) = (TheoryFile::read(&args.theory, Some(&args.queries))?, Source::open(&args.queries)?);
    start_threads(args.jobs)?;
    match &file.input {
        Input::Compiled(compiled) if args.bounds_only || fallback != Fallback::Solve => {
            let mut bracket = compiled.bracket(fallback);
            answer(&file, source, args.json, |queries| {
                Ok(queries.next_batch()?.map(|batch| batch.iter().map(|query| bracket.ask(query)).collect()))
            })
        }
        _ if args.bounds_only => Err(file.refusal("--bounds-only needs a file that `palo horn compile` wrote")),
        _ => {
            let mut team = Team::new(file.cascade()?.with_fallback(fallback));
            answer(&file, source, args.json, |queries| queries.next_answers(&mut team))
        }
    }
}

fn answer(
    file: &TheoryFile,
    source: Source,
    json: bool,
    mut next_answers: impl FnMut(&mut Queries) -> Result<Option<Vec<Answer>>, palo_files::Error>,
) -> Result<(), Failure> {
    let (mut queries, mut stdout) = (Queries::open(file.input.theory(), source)?, io::stdout().lock());
    let mut lines = Vec::new();
    while let Some(answers) = next_answers(&mut queries)? {
        if json {
            lines.clear();
            answers.iter().try_for_each(|answer| writeln!(lines, r#"{{"answer":"{answer}"}}"#))?;
        } else {
            Answer::write_lines(&answers, &mut lines);
        }
        stdout.write_all(&lines)?;
        stdout.flush()?;
    }
    Ok(())
}
