//! `palo horn compile`.

use std::path::{Path, PathBuf};

use horn::{Bounds, Compilation, Compiled, Coverage, Options, Proof, State};
use palo_core::{Certificate, Outcome, Verdict};
use palo_files::{Source, printable};
use serde::Serialize;

use super::TheoryFile;
use crate::{
    failure::{EXIT_CODES, Failure},
    interrupt,
    learning::LearningArgs,
    outputs,
    progress::Progress,
    wording::{self, Nouns, count, line, percent},
};

const NOUNS: Nouns = Nouns { element: "pair of bounds", problem: "query" };

/// Learn two Horn theories that bracket the theory and settle most of its queries, with a certificate
///
/// The strengthening S refutes queries and the weakening W proves them, each in linear time. The score is the share
/// of queries that one of them settles. --epsilon is 0.02 unless it is given.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("id", |arg| arg.hide(true)), mut_arg("group", |arg| arg.hide(true)))]
pub struct Args {
    /// A DIMACS CNF file, gzipped or not
    theory: PathBuf,
    /// A clause on each line, as `palo horn ask` takes them; - is standard input
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// The most literals that W may add to the theory's Horn clauses [default: as many as the theory has]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    #[command(flatten)]
    learning: LearningArgs,
    /// Write S as DIMACS
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    strengthening: Option<PathBuf>,
    /// Write W as DIMACS
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    weakening: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    outcome: Outcome,
    result: &'a Bounds,
    best_guess: &'a Bounds,
    more_problems: Option<u64>,
    problems_used: u64,
    evaluations: u64,
    certificate: &'a Proof,
    start_coverage: Coverage,
    best_guess_coverage: Coverage,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Args { theory, queries, size, learning, strengthening, weakening } = args;
    if learning.id.is_some() || learning.group.is_some() {
        return Err(Failure::input("--id and --group name columns, and a file of queries has none"));
    }
    let options = Options { size, choices: learning.choices() };
    let paths = [
        ("--output", learning.output.as_deref()),
        ("--strengthening", strengthening.as_deref()),
        ("--weakening", weakening.as_deref()),
        ("--state", learning.state.as_deref()),
    ];
    outputs::check(&[&theory, &queries], &paths)?;
    learning.start_threads()?;
    let state = learning.stored_state()?.map(State::read).transpose()?;
    let (file, source) = (TheoryFile::read(&theory, Some(&queries))?, Source::open(&queries)?);

    let compiled = {
        let mut progress = Progress::new();
        let source = if learning.stream { interrupt::ends(source)? } else { progress.reading(source) };
        horn::compile(file.input.theory(), source, &options, state, interrupt::requested)
    };
    let (compilation, state) = compiled.map_err(|cause| match cause {
        horn::Error::Unsatisfiable(cause) => file.refusal(cause),
        _ => Failure::input(cause),
    })?;

    let chosen = if learning.unproven { &compilation.best_guess } else { &compilation.result };
    let texts: [&dyn Fn() -> String; 4] =
        [&|| chosen.to_text(), &|| chosen.strengthening().to_dimacs(), &|| chosen.weakening().to_dimacs(), &|| {
            state.to_text()
        }];
    outputs::replace(paths.iter().zip(texts).filter_map(|((_, path), text)| Some(((*path)?, text()))))?;
    let proof = compilation.result.certificate().expect("a result has a certificate");
    if learning.json {
        return outputs::print_json(&json(&compilation, proof));
    }
    let what = if learning.unproven { "the unproven best guess" } else { "the compiled theory" };
    let wrote = |(what, (_, path)): (&str, &(&str, Option<&Path>))| {
        Some(line("wrote", format_args!("{what} to {}", printable(&(*path)?.display().to_string()))))
    };
    let written: String = [what, "S", "W"].into_iter().zip(&paths).filter_map(wrote).collect();
    outputs::print(&(text(&compilation, proof, learning.state.is_some()) + &written))
}

fn json<'a>(compilation: &'a Compilation, certificate: &'a Proof) -> Json<'a> {
    let &Compilation { outcome, ref result, ref best_guess, start, more_problems, problems_used, evaluations } =
        compilation;
    Json {
        outcome,
        result: result.bounds(),
        best_guess: best_guess.bounds(),
        more_problems,
        problems_used,
        evaluations,
        certificate,
        start_coverage: start,
        best_guess_coverage: best_guess.coverage(),
    }
}

fn text(compilation: &Compilation, proof: &Proof, has_state: bool) -> String {
    let (verdict, bounds) = (joint_verdict(compilation, proof), compilation.result.bounds());
    let moved = bounds.strengthening.iter().zip(&proof.strengthening.start).filter(|(now, then)| now != then).count();
    let (non_horn, lemmas) = (count(bounds.strengthening.len() as u64, "clause"), bounds.weakening.len() as u64);
    let mut text = wording::headline(&verdict, NOUNS) + "\n" + &coverage(proof.coverage, compilation.start);
    text += &line("S", format_args!("strengthens {non_horn}, {moved} of them otherwise than at the start"));
    text += &wording::gain(&proof.strengthening, NOUNS);
    text += &line("W", format_args!("adds {} to the Horn clauses", count(lemmas, "learned clause")));
    text += &(wording::gain(&proof.weakening, NOUNS) + &wording::proof(&verdict, NOUNS));
    if let Some(share) = compilation.best_guess.coverage().estimate.filter(|_| verdict.best_guess != verdict.result) {
        text += &line("best guess", format_args!("(unproven) settles {:.1}%", 100.0 * share));
    }
    text + &wording::next_step(&verdict, NOUNS, has_state)
}

fn coverage(Coverage { low, estimate, high, confidence, problems }: Coverage, start: Coverage) -> String {
    let Some((now, then)) = estimate.zip(start.estimate) else {
        return line("coverage", "unknown: no query was held out");
    };
    // Rounding must not narrow the interval.
    let (low, high) = ((low * 1000.0).floor() / 10.0, (high * 1000.0).ceil() / 10.0);
    let (level, held_out) = (percent(confidence), count(problems, "held-out query"));
    let shares = format!("{:.1}% of {held_out}, from {:.1}% at the start", 100.0 * now, 100.0 * then);
    line("coverage", format_args!("{low:.1}% to {high:.1}% ({level} interval); {shares}"))
}

/// The two climbs as one, for the sentences that every command shares. Of its steps, only whether there are any counts.
fn joint_verdict<'a>(compilation: &'a Compilation, proof: &Proof) -> Verdict<&'a Bounds> {
    let [result, best_guess] = [&compilation.result, &compilation.best_guess].map(Compiled::bounds);
    let mut certificate = proof.strengthening.clone().map(|_| result);
    certificate.steps.extend(proof.weakening.clone().map(|_| result).steps);
    let measure = "the share of queries that S or W settles".to_owned();
    Verdict {
        outcome: compilation.outcome,
        result,
        best_guess,
        more_problems: compilation.more_problems,
        problems_used: compilation.problems_used,
        evaluations: compilation.evaluations,
        certificate: Certificate { measure, epsilon: proof.epsilon, delta: proof.delta, ..certificate },
    }
}
