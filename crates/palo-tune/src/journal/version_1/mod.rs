//! Reading a journal of version 1, and turning it into facts.
//!
//! Such a journal holds only a hash of each configuration, so the one way to learn what was run is to plan it again.
//! This module is the planner of release 0.1.0, cut down to that. It must never change, and nothing else may use it.

mod design;
mod history;
mod pacing;
mod planner;
mod proof;
mod search;
mod stored;

use std::collections::HashMap;

use palo_files::{Fingerprint, Format, Source};

use self::{
    planner::Planner,
    stored::{Entry, Header},
};
use crate::{Configuration, Settings, Space, Target, tuner::Fact};

const HEADER: Format = Format { name: "tuning journal", version: 1 };
const ENTRY: Format = Format { name: "run", version: 1 };

/// The facts behind the whole `lines` of the journal `name`, which must have been begun with the same session.
pub(super) fn convert(
    name: &str,
    lines: &[Vec<u8>],
    (space, target, settings): (&Space, &Target, &Settings),
) -> Result<Vec<Fact<Configuration>>, palo_files::Error> {
    let fault = |cause: String| palo_files::Error::new(name, cause);
    let header: Header = HEADER.open(Source::from_bytes(name, lines[0].clone()))?;
    let settings = header.settings(space, target, settings).map_err(fault)?;
    let mut entries = HashMap::new();
    for (line, number) in lines.iter().zip(1..).skip(1) {
        let entry: Entry = ENTRY.open(Source::from_bytes(name, line.clone())).map_err(|cause| cause.at(number))?;
        entries.insert(entry.id, entry);
    }

    // Every run in the journal was planned from results that are in it too, so the replay must reach them all.
    let space = &space.as_released();
    let mut planner = Planner::new(space, settings).map_err(fault)?;
    while let Some((id, asked)) = planner.awaited().find(|(id, _)| entries.contains_key(id)) {
        if entries[&id].asked != Fingerprint::of(&asked) {
            break;
        }
        planner.tell(id, entries.remove(&id).expect("it has just been found").measured.without_secrets());
    }
    match entries.keys().min() {
        None => Ok(planner.facts),
        Some(id) => Err(fault(format!(
            "run {id} was planned differently: a line is missing, or another kind of machine wrote it; \
             go on with it there, or name a new journal"
        ))),
    }
}
