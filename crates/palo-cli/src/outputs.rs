//! The files that a command writes: checked before the work, and replaced only after it.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use palo_files::{FileKey, Replacement, Standard, same_file};
use serde::Serialize;

use crate::failure::Failure;

/// A file to write.
pub struct Output<'a> {
    pub path: &'a Path,
    content: Vec<u8>,
    /// A state holds the user's data, so only its owner may read it.
    pub is_state: bool,
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path, content: impl Into<Vec<u8>>) -> Self {
        Self { path, content: content.into(), is_state: false }
    }

    pub fn write(&self) -> Result<(), Failure> {
        let file = if self.is_state { Replacement::begin_private(self.path) } else { Replacement::begin(self.path) };
        file.and_then(|file| file.finish(&self.content)).map_err(Failure::run)
    }
}

/// A file to write, if it was asked for.
pub fn file<T: Into<Vec<u8>>>(path: &Option<PathBuf>, content: impl FnOnce() -> T) -> Option<Output<'_>> {
    path.as_deref().map(|path| Output::new(path, content()))
}

/// The same, for `--state`.
pub fn state(path: &Option<PathBuf>, text: impl FnOnce() -> String) -> Option<Output<'_>> {
    file(path, text).map(|file| Output { is_state: true, ..file })
}

/// Refuses outputs that cannot be written, or that would replace an input or each other. Each comes with its option.
pub fn check(inputs: &[&Path], outputs: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
    // Of several paths to one file, the first is the one to name.
    let mut taken: HashMap<_, _> = inputs.iter().rev().filter_map(|&path| Some((FileKey::of(path)?, path))).collect();
    for (option, path) in outputs.iter().filter_map(|&(option, path)| Some((option, path?))) {
        if path == Path::new("-") {
            return Err(Failure::input(format_args!("{option} needs the name of a file")));
        }
        // A device or a pipe has nothing to lose, and opening a named pipe would wait for its reader.
        if path.exists() && !path.is_file() && !path.is_dir() {
            continue;
        }
        let key = FileKey::of(path);
        if let Some(other) = key.as_ref().and_then(|key| taken.get(key)) {
            return Err(refusal(option, other.display()));
        } else if Standard::Input.is_file_at(path) {
            return Err(refusal(option, format_args!("{}, which is standard input", path.display())));
        } else if is_printed_to(path) && is_read_back(option) {
            return Err(refusal(option, format_args!("{}, which this command prints to", path.display())));
        }
        Replacement::begin(path)?;
        taken.extend(key.filter(|_| !is_printed_to(path)).map(|key| (key, path)));
    }
    Ok(())
}

/// Whether standard output or error goes to this file, so that an output joins it and replaces nothing.
pub fn is_printed_to(path: &Path) -> bool {
    Standard::Output.is_file_at(path) || Standard::Error.is_file_at(path)
}

/// Whether the option's file is read first, and refused unless it is of our own making.
pub fn is_read_back(option: &str) -> bool {
    matches!(option, "--state" | "--save")
}

/// Whether a file is `whole`, or is inside that folder. The working folder is where outputs go, and does not count.
pub fn is_part_of(file: &Path, whole: &Path) -> bool {
    let is_inside =
        |inner: &Path| matches!((inner.canonicalize(), whole.canonicalize()), (Ok(a), Ok(b)) if a.starts_with(&b));
    if whole.is_dir() { is_inside(file) && !is_inside(Path::new(".")) } else { same_file(file, whole) }
}

pub fn refusal(option: &str, file: impl std::fmt::Display) -> Failure {
    Failure::input(format_args!("{option} would replace {file}; choose another file"))
}

pub fn print(text: &str) -> Result<(), Failure> {
    Ok(io::stdout().lock().write_all(text.as_bytes())?)
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(&(serde_json::to_string_pretty(value).map_err(Failure::run)? + "\n"))
}
