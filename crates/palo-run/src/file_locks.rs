//! Runs that are measured by the same file take turns, so that none is given the size of another's product.

use std::{
    collections::HashSet,
    sync::{Condvar, Mutex, PoisonError},
};

#[derive(Default)]
pub(crate) struct FileLocks {
    taken: Mutex<HashSet<String>>,
    freed: Condvar,
}

/// Files that no other run uses until this is dropped.
pub(crate) struct FileLock<'a> {
    file_locks: &'a FileLocks,
    files: Vec<String>,
}

impl FileLocks {
    pub fn wait_for(&self, files: Vec<String>) -> FileLock<'_> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = self.freed.wait_while(taken, |taken| files.iter().any(|file| taken.contains(file)));
        taken.unwrap_or_else(PoisonError::into_inner).extend(files.iter().cloned());
        FileLock { file_locks: self, files }
    }
}

impl Drop for FileLock<'_> {
    fn drop(&mut self) {
        self.file_locks.taken.lock().unwrap_or_else(PoisonError::into_inner).retain(|file| !self.files.contains(file));
        self.file_locks.freed.notify_all();
    }
}
