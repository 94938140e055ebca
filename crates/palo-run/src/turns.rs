//! Runs that are measured by the same file take turns, so that none is given the size of another's product.

use std::{
    collections::HashSet,
    sync::{Condvar, Mutex, PoisonError},
};

#[derive(Default)]
pub(crate) struct Turns {
    taken: Mutex<HashSet<String>>,
    freed: Condvar,
}

/// Files that no other run uses until this is dropped.
pub(crate) struct Turn<'a> {
    turns: &'a Turns,
    files: Vec<String>,
}

impl Turns {
    pub fn wait_for(&self, files: Vec<String>) -> Turn<'_> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = self.freed.wait_while(taken, |taken| files.iter().any(|file| taken.contains(file)));
        taken.unwrap_or_else(PoisonError::into_inner).extend(files.iter().cloned());
        Turn { turns: self, files }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.taken.lock().unwrap_or_else(PoisonError::into_inner).retain(|file| !self.files.contains(file));
        self.turns.freed.notify_all();
    }
}
