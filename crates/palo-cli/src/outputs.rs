//! The files that a command writes: checked before the work, and replaced only after all of it.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use palo_files::{Replacement, same_file};
use serde::Serialize;

use crate::failure::Failure;

/// Refuses outputs that cannot be written, or that would replace an input or each other. Each comes with its option.
pub fn check(inputs: &[&Path], outputs: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
    let mut taken = inputs.to_vec();
    for (option, path) in outputs.iter().filter_map(|(option, path)| Some((option, (*path)?))) {
        if path == Path::new("-") {
            return Err(Failure::input(format_args!("{option} needs the name of a file")));
        }
        if let Some(other) = taken.iter().find(|other| same_file(other, path)) {
            return Err(Failure::input(format_args!(
                "{option} would replace {}; choose another file",
                other.display()
            )));
        }
        // Opening a named pipe would wait for its reader, and closing it would end what the reader sees.
        if !path.exists() || path.is_file() || path.is_dir() {
            Replacement::begin(path)?;
        }
        taken.push(path);
    }
    Ok(())
}

/// Replaces files, all of which are written in full before any takes its place.
pub fn replace<'a>(files: impl IntoIterator<Item = (&'a Path, impl AsRef<[u8]>)>) -> Result<(), Failure> {
    let mut written = Vec::new();
    for (path, content) in files {
        let mut file = Replacement::begin(path).map_err(Failure::run)?;
        file.write_all(content.as_ref())
            .and_then(|()| file.flush())
            .map_err(|cause| Failure::run(file.error(cause)))?;
        written.push(file);
    }
    written.into_iter().try_for_each(Replacement::commit).map_err(Failure::run)
}

/// A file to write, if it was asked for.
pub fn file<T: Into<Vec<u8>>>(path: &Option<PathBuf>, content: impl FnOnce() -> T) -> Option<(&Path, Vec<u8>)> {
    path.as_deref().map(|path| (path, content().into()))
}

pub fn print(text: &str) -> Result<(), Failure> {
    Ok(io::stdout().lock().write_all(text.as_bytes())?)
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(&(serde_json::to_string_pretty(value).map_err(Failure::run)? + "\n"))
}
