//! Asking SWI-Prolog, through `peers/prolog/swi.pl`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::observe::Observed;
use crate::support::{output, root};

/// A limit of inferences, a file of queries and a program.
pub type Job<'a> = (u64, &'a Path, &'a Path);

fn swipl(options: &[&str]) -> Command {
    let mut command = Command::new("swipl");
    command.args(options).arg(root().join("xtask/peers/prolog/swi.pl")).arg("--");
    command
}

fn number(command: &mut Command) -> Result<f64> {
    output(command)?.trim().parse().context("SWI-Prolog printed no number")
}

/// What each query of each job does.
pub fn observe(jobs: &[Job<'_>]) -> Result<Vec<Observed>> {
    let mut command = swipl(&[]);
    command.arg("observe");
    for (limit, queries, program) in jobs {
        command.arg(limit.to_string()).args([queries, program]);
    }
    let line = |line: &str| {
        let mut fields = line.split('\t').map(str::to_owned);
        Some(Observed { ending: fields.next()?, output: fields.next()?, answers: fields.collect() })
    };
    output(&mut command)?.lines().map(line).collect::<Option<_>>().context("SWI-Prolog printed something else")
}

/// The mean inferences of the queries, for their `first` answer or for `all`.
pub fn inferences(wanted: &str, queries: &Path, program: &Path) -> Result<f64> {
    number(swipl(&[]).args(["inferences", wanted]).args([queries, program]))
}

/// Queries for each second of CPU time, with arithmetic compiled and the indexes already built.
pub fn speed(seconds: f64, queries: &Path, program: &Path) -> Result<f64> {
    number(swipl(&["-O"]).args(["speed", &seconds.to_string()]).args([queries, program]))
}

/// The folder of its library.
pub fn library() -> Result<PathBuf> {
    Ok(Path::new(output(swipl(&[]).arg("home"))?.trim()).join("library"))
}

/// The first call that `top` makes of each predicate.
pub fn calls(most: usize, program: &Path) -> Result<Vec<String>> {
    Ok(output(swipl(&[]).args(["calls", &most.to_string()]).arg(program))?.lines().map(str::to_owned).collect())
}
