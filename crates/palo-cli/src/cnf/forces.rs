//! `palo horn forces`.

use std::{
    collections::BTreeSet,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use horn::{Consequences, Explainer, Lit, Reason, Theory};
use palo_files::printable;
use serde::Serialize;

use super::TheoryFile;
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
    /// A DIMACS CNF file, or what `palo horn compile` wrote
    theory: PathBuf,
    /// A name or a DIMACS number; '!NAME' or -NUMBER turns it off
    #[arg(value_name = "CHOICE", allow_negative_numbers = true)]
    choices: Vec<String>,
    /// Give the choices and the clauses, numbered from 1 in the file's order, that each line follows from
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
    let (choices, found, is_conflict) = match file.cascade()?.forces(&choices) {
        Consequences::Conflict(clashing) => (clashing, vec![None], true),
        Consequences::Forced(mut forced) => {
            forced.retain(|lit| only.is_empty() || only.iter().any(|wanted| wanted.var() == lit.var()));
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
}

fn print_text(
    theory: &Theory,
    conflict: Option<&[Lit]>,
    findings: impl Iterator<Item = Finding>,
) -> Result<(), Failure> {
    let (mut out, mut cited) = (BufWriter::new(io::stdout().lock()), BTreeSet::new());
    let spell = |lits: &[Lit]| printable(&theory.spell_clause(lits));
    for Finding { lit, reason } in findings {
        let mut line =
            lit.map_or_else(|| format!("conflict: {}", spell(conflict.unwrap_or_default())), |lit| spell(&[lit]));
        if let Some(Reason { choices, clauses }) = reason {
            if lit.is_some() && !choices.is_empty() {
                line += &format!("  from {}", spell(&choices));
            }
            if !clauses.is_empty() {
                let numbers: Vec<String> = clauses.iter().map(|clause| (clause + 1).to_string()).collect();
                line += &format!("  by clause{} {}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "));
            }
            cited.extend(clauses);
        }
        writeln!(out, "{line}")?;
    }
    for (place, &clause) in cited.iter().enumerate() {
        let lits: Vec<String> = theory.clauses()[clause].iter().map(|&lit| spell(&[lit])).collect();
        writeln!(out, "{}clause {}: {}", if place == 0 { "\n" } else { "" }, clause + 1, lits.join(" or "))?;
    }
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct Json {
    conflict: Option<Vec<String>>,
    forced: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Vec<Why>>,
}

#[derive(Serialize)]
struct Why {
    /// None for a conflict.
    literal: Option<String>,
    choices: Vec<String>,
    clauses: Vec<usize>,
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
        why.extend(reason.map(|Reason { choices, clauses }| Why {
            literal,
            choices: spell(&choices),
            clauses: clauses.into_iter().map(|clause| clause + 1).collect(),
        }));
    }
    outputs::print_json(&Json { conflict: conflict.map(spell), forced, why: explains.then_some(why) })
}
