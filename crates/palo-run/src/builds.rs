//! Building each candidate once, however many threads want it, and knowing which files the build made.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use walkdir::WalkDir;

use crate::{error::Error, fault::Fault, stamp::Stamp};

/// The files that a build made, as it left them; or why it failed.
pub(crate) type Built = Result<Arc<HashSet<Stamp>>, Fault>;

/// Each slot is empty until its build has run.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<u64, Arc<Mutex<Option<Built>>>>>);

impl Builds {
    /// Makes sure that the build `key` has run.
    ///
    /// A build `in_place` overwrites every other, which must then be made again.
    pub fn ensure(
        &self,
        key: u64,
        in_place: bool,
        build: impl FnOnce() -> Result<Built, Error>,
    ) -> Result<Built, Error> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if in_place {
                slots.retain(|other, _| *other == key);
            }
            Arc::clone(slots.entry(key).or_default())
        };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let built = slot.take().map_or_else(build, Ok)?;
        Ok(slot.insert(built).clone())
    }
}

/// Runs a build, which says why it failed if it did. If any files are `measured`, it notes which of those it wrote, and
/// all that it left in its own `folder`.
pub(crate) fn watching(
    measured: &[String],
    folder: &Path,
    build: impl FnOnce() -> Result<Option<Fault>, Error>,
) -> Result<Built, Error> {
    let before: HashSet<Stamp> = measured.iter().filter_map(Stamp::settled).collect();
    if let Some(fault) = build()? {
        return Ok(Err(fault));
    }
    let own = WalkDir::new(folder).into_iter().take_while(|_| !measured.is_empty()).flatten();
    let own = own.filter(|entry| entry.file_type().is_file()).filter_map(|entry| Stamp::settled(entry.path()));
    let written = measured.iter().filter_map(Stamp::settled).filter(|stamp| !before.contains(stamp));
    Ok(Ok(Arc::new(own.chain(written).collect())))
}
