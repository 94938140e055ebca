//! Building each configuration once, however many threads want it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use crate::Error;

/// Empty until the build has run, and then why it failed, if it did.
type Slot = Arc<Mutex<Option<Option<String>>>>;

#[derive(Default)]
pub(super) struct Builds(Mutex<HashMap<u64, Slot>>);

impl Builds {
    /// Makes sure that the build `key` exists, and says why it failed, if it did.
    ///
    /// A build `in_place` overwrites every other, which must then be made again.
    pub fn ensure(
        &self,
        key: u64,
        in_place: bool,
        build: impl FnOnce() -> Result<Option<String>, Error>,
    ) -> Result<Option<String>, Error> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if in_place {
                slots.retain(|other, _| *other == key);
            }
            Arc::clone(slots.entry(key).or_default())
        };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.is_none() {
            *slot = Some(build()?);
        }
        Ok(slot.clone().flatten())
    }
}
