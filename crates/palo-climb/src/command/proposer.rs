//! The user's command that makes changes.

use std::{
    fs,
    io::{Read, Seek, SeekFrom},
    path::Path,
    sync::atomic::AtomicBool,
};

use palo_run::{Launch, template};

use super::{at, copies::Copies, measuring::word};
use crate::{Climb, Error};

const LONGEST_NOTE: usize = 200;

/// A script for `sh` that edits `{candidate}`, a fresh copy of the kept version.
///
/// `{history}` is a file with a line of JSON for each try so far, and `{try}` is the number of this one. The last line
/// that it prints is the try's note.
#[derive(Clone, Debug)]
pub struct Proposer {
    /// The script.
    pub script: String,
    /// The seconds after which it counts as hung.
    pub timeout: f64,
}

impl Proposer {
    /// Refuses a script that could not find its copy.
    pub fn validate(&self) -> Result<(), Error> {
        let cause = "the proposer has no {candidate}, so it would never see the copy that it is to edit";
        if template::mentions(&self.script, "candidate") { Ok(()) } else { Err(Error::Setting(cause.into())) }
    }

    /// Runs it on `draft`, and gives its note.
    pub(super) fn edit(
        &self,
        draft: &Path,
        climb: &Climb,
        copies: &Copies,
        stop: &AtomicBool,
    ) -> Result<String, Error> {
        let (history, printed) = (copies.file("history.jsonl"), copies.file("printed"));
        let line = |each| serde_json::to_string(each).expect("a try is JSON") + "\n";
        fs::write(&history, climb.tries().iter().map(line).collect::<String>()).map_err(at(&history))?;
        let values = |name: &str| match name {
            "candidate" => Some(word(draft)),
            "history" => Some(word(&history)),
            "try" => Some(vec![(climb.tries().len() + 1).to_string()]),
            _ => None,
        };
        let words = template::fill_script(&["sh".into()], &self.script, &values);
        let launch = Launch { words, timeout: Some(self.timeout), output: Some(printed.clone()), ..Launch::default() };
        let fault = launch.fault("the proposer", stop);
        let note = last_line(&printed).unwrap_or_default();
        _ = fs::remove_file(printed);
        fault?.map_or(Ok(note), |fault| Err(Error::Proposer(fault)))
    }
}

fn last_line(path: &Path) -> Option<String> {
    let (mut file, mut tail) = (fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(1 << 16))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    let text = String::from_utf8_lossy(&tail);
    Some(text.lines().map(str::trim).rfind(|line| !line.is_empty())?.chars().take(LONGEST_NOTE).collect())
}
