//! `palo horn session`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use horn::{Configurator, Explainer, LONGEST_QUERY, Lit, Reason, Theory};
use palo_files::{Lines, Source, printable, quoted_list};
use serde_json::json;

use super::{
    TheoryFile,
    reasons::{Citations, Why, spell},
};
use crate::failure::{EXIT_CODES, Failure};

/// Serve a configurator over a pipe: choose, undo, list what is forced, and ask why
///
/// Each line of standard input is one of `choose NAME !NAME...`, `undo`, `undo NAME`, `forced`, `choices` and
/// `why NAME`, and gets one line in reply. A line that cannot be understood gets `error:`, and changes nothing.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// A feature model in UVL or FeatureIDE's XML, a DIMACS CNF file, or what `palo horn compile` wrote
    theory: PathBuf,
    /// Reply with a JSON object on each line
    #[arg(long)]
    json: bool,
}

enum Reply {
    /// A word for what the literals are, and those.
    List(&'static str, Vec<Lit>),
    Why(Lit, Reason),
}

pub fn run(args: Args) -> Result<(), Failure> {
    let file = TheoryFile::read(&args.theory, Some(Path::new("-")))?;
    let (theory, mut configurator) = (file.input.theory(), Configurator::new(file.cascade()?));
    let (mut lines, mut stdout) = (Lines::open(Source::open("-")?, LONGEST_QUERY)?, io::stdout().lock());
    while let Some(line) = lines.next_line()? {
        let words: Vec<&str> = horn::words(line).collect();
        let Some((command, names)) = words.split_first().filter(|(first, _)| !first.starts_with('#')) else { continue };
        let reply = obey(theory, &mut configurator, command, names);
        let line = if args.json { json(theory, reply).to_string() } else { text(theory, reply) };
        stdout.write_all((line + "\n").as_bytes())?;
        stdout.flush()?;
    }
    Ok(())
}

fn obey(theory: &Theory, configurator: &mut Configurator, command: &str, names: &[&str]) -> Result<Reply, String> {
    let lits = || theory.literals(names).map_err(|cause| cause.to_string());
    let features = |label, mut lits: Vec<Lit>| {
        lits.retain(|lit| !theory.is_helper(lit.var()));
        Reply::List(label, lits)
    };
    let one = || lits()?.pop().filter(|_| names.len() == 1).ok_or(format!("{command} takes one name"));
    Ok(match (&*command.to_lowercase(), names) {
        ("choose", []) => return Err("choose needs a name, or !NAME to turn that off".into()),
        ("choose", _) => match configurator.choose(&lits()?) {
            Ok(forced) => features("forced", forced),
            Err(clashing) => Reply::List("conflict", clashing),
        },
        ("undo", []) => features("freed", configurator.undo().ok_or("nothing is chosen")?),
        ("undo", _) => {
            features("freed", configurator.undo_choice(one()?).ok_or(format!("{} is not chosen", names[0]))?)
        }
        ("forced", []) => features("forced", configurator.forced()),
        ("choices", []) => Reply::List("choices", configurator.choices()),
        ("why", _) => {
            let asked = one()?;
            let lit = [asked, !asked].into_iter().find(|lit| configurator.holds(*lit));
            let Some(lit) = lit else { return Ok(Reply::List("open", vec![asked.var().positive()])) };
            Reply::Why(lit, Explainer::new(theory, &configurator.choices()).forced(lit).unwrap_or_default())
        }
        ("forced" | "choices", _) => return Err(format!("{command} takes no names")),
        _ => return Err(format!("{} is not choose, undo, forced, choices or why", quoted_list(&[command]))),
    })
}

fn text(theory: &Theory, reply: Result<Reply, String>) -> String {
    match reply {
        Ok(Reply::List(label, lits)) => format!("{label}: {}", spell(theory, &lits)).trim_end().to_owned(),
        Ok(Reply::Why(lit, reason)) => {
            let mut citations = Citations::new(theory);
            citations.cite(&reason, false);
            let chosen = (!reason.choices.is_empty()).then(|| format!("you chose {}", spell(theory, &reason.choices)));
            let grounds: Vec<String> = chosen.into_iter().chain(citations.rules()).collect();
            format!("why: {}, because {}", spell(theory, &[lit]), grounds.join("; "))
        }
        Err(cause) => format!("error: {}", printable(&cause)),
    }
}

fn json(theory: &Theory, reply: Result<Reply, String>) -> serde_json::Value {
    match reply {
        Ok(Reply::List(label, lits)) => json!({label: lits.iter().map(|&lit| theory.spell(lit)).collect::<Vec<_>>()}),
        Ok(Reply::Why(lit, reason)) => json!({"literal": theory.spell(lit), "why": Why::of(theory, &reason)}),
        Err(cause) => json!({"error": cause}),
    }
}
