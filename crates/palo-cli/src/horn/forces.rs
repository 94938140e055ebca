//! `palo horn forces`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use horn::{Consequences, Explainer, Lit, Reason, Theory};
use serde::Serialize;

use super::{
    TheoryFile,
    reasons::{Citations, Why, spell},
};
use crate::{
    failure::{EXIT_CODES, Failure, to_stderr},
    outputs,
};

/// List everything that a partial configuration forces; with none, the core and dead features
///
/// Each line is NAME if the feature must be on, or !NAME if it must be off. The choices are not repeated. If no
/// configuration has them all, the one line is `conflict:` and the choices that clash.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// A feature model in UVL or FeatureIDE's XML, a DIMACS CNF file, or what `palo horn compile` wrote
    theory: PathBuf,
    /// A name or a DIMACS number; '!NAME' or -NUMBER turns it off
    #[arg(value_name = "CHOICE", allow_negative_numbers = true)]
    choices: Vec<String>,
    /// Give the choices, and the model's lines or the numbers of the clauses, that each line follows from
    #[arg(long)]
    why: bool,
    /// List only this feature; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A forced literal, or with none a conflict.
struct Finding {
    lit: Option<Lit>,
    reason: Option<Reason>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let file = TheoryFile::read(&args.theory, None)?;
    let theory = file.input.theory();
    let literals = |words: &[String]| theory.literals(words).map_err(|cause| file.refusal(cause));
    let (choices, only) = (literals(&args.choices)?, literals(&args.only)?);
    let (consequences, void) = match file.cascade() {
        Ok(mut cascade) => (cascade.forces(&choices), Ok(())),
        Err(void) if args.why => (Consequences::Conflict(Vec::new()), Err(void)),
        Err(void) => return Err(void),
    };
    let (choices, found, is_conflict) = match consequences {
        Consequences::Conflict(clashing) => (clashing, vec![None], true),
        Consequences::Forced(mut forced) => {
            let is_listed = |lit: &Lit| only.is_empty() && !theory.is_helper(lit.var());
            forced.retain(|lit| is_listed(lit) || only.iter().any(|wanted| wanted.var() == lit.var()));
            (choices, forced.into_iter().map(Some).collect(), false)
        }
    };
    if found.is_empty() && !args.json {
        to_stderr(if choices.is_empty() { "note: nothing is forced" } else { "note: nothing more is forced" });
    }
    let mut explainer = args.why.then(|| Explainer::new(theory, &choices));
    let findings = found.into_iter().map(|lit: Option<Lit>| Finding {
        lit,
        reason: explainer.as_mut().and_then(|explainer| match lit {
            Some(lit) => explainer.forced(lit),
            None => explainer.conflict(),
        }),
    });
    let conflict = is_conflict.then_some(&choices[..]);
    if args.json { print_json(theory, conflict, findings, args.why) } else { print_text(theory, conflict, findings) }
        .and(void)
}

fn print_text(
    theory: &Theory,
    conflict: Option<&[Lit]>,
    findings: impl Iterator<Item = Finding>,
) -> Result<(), Failure> {
    let (mut out, mut citations) = (BufWriter::new(io::stdout().lock()), Citations::new(theory));
    for Finding { lit, reason } in findings {
        let clash = || format!("conflict: {}", spell(theory, conflict.unwrap_or_default())).trim_end().to_owned();
        let cited = reason.map(|reason| citations.cite(&reason, lit.is_some())).unwrap_or_default();
        writeln!(out, "{}{cited}", lit.map_or_else(clash, |lit| spell(theory, &[lit])))?;
    }
    write!(out, "{}", citations.footnotes())?;
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct Json<'a> {
    conflict: Option<Vec<String>>,
    forced: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Vec<Explained<'a>>>,
}

#[derive(Serialize)]
struct Explained<'a> {
    /// None for a conflict.
    literal: Option<String>,
    #[serde(flatten)]
    why: Why<'a>,
}

fn print_json(
    theory: &Theory,
    conflict: Option<&[Lit]>,
    findings: impl Iterator<Item = Finding>,
    explains: bool,
) -> Result<(), Failure> {
    let spell = |lits: &[Lit]| lits.iter().map(|&lit| theory.spell(lit)).collect();
    let (mut forced, mut why) = (Vec::new(), Vec::new());
    for Finding { lit, reason } in findings {
        let literal = lit.map(|lit| theory.spell(lit));
        forced.extend(literal.clone());
        why.extend(reason.map(|reason| Explained { literal, why: Why::of(theory, &reason) }));
    }
    outputs::print_json(&Json { conflict: conflict.map(spell), forced, why: explains.then_some(why) })
}
