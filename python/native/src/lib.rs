//! `palo._native`: each job's state machine, for the Python package in `python/palo`.
//!
//! Candidates and problems stay in Python, and are known here by number. Nothing here calls a user's function.

mod climb;
mod contest;
mod exchange;
mod log;
mod rules;
mod suite;
mod theory;
mod tuner;
mod votes;
mod walk;

use std::{ffi::OsString, path::PathBuf};

use palo_files::Replacement;
use pyo3::prelude::*;

/// Runs the `palo` command, and gives its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>, launcher: Vec<String>) -> u8 {
    py.detach(|| palo_cli::run(arguments, Some(launcher)))
}

/// Replaces a file at once, or not at all.
#[pyfunction]
fn write(path: PathBuf, text: &str) -> PyResult<()> {
    Replacement::begin(&path).and_then(|file| file.finish(text.as_bytes())).map_err(exchange::refused)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        climb::Climb,
        contest::Contest,
        log::Log,
        main,
        rules::{apply_rules, learn_rules},
        suite::Suite,
        theory::Theory,
        tuner::Tuner,
        votes::Votes,
        walk::Walk,
        write,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
