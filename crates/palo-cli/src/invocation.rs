//! How this command was started, for those that must name it again.

use std::{ffi::OsString, io, sync::OnceLock};

static STARTED: OnceLock<(Vec<String>, Option<Vec<String>>)> = OnceLock::new();

pub fn note(arguments: &[OsString], launcher: Option<Vec<String>>) {
    STARTED.get_or_init(|| (arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(), launcher));
}

/// The command line, with the program's name first.
pub fn words() -> impl Iterator<Item = String> {
    STARTED.get().into_iter().flat_map(|(words, _)| words.iter().cloned())
}

/// The words that start another `palo` like this one.
pub fn launcher() -> io::Result<Vec<String>> {
    let given = STARTED.get().and_then(|(_, launcher)| launcher.clone());
    given.map_or_else(|| Ok(vec![std::env::current_exe()?.display().to_string()]), Ok)
}
