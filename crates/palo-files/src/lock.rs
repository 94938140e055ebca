//! Keeping two runs from updating one file at once.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use crate::{
    Error,
    paths::{is_at, resolve},
};

/// The sole right to read a file and replace it. It ends when this is dropped or the process dies.
///
/// Replacing a file would drop a lock on the file itself, so the lock is on a hidden one beside it.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Takes the lock on `path`, which need not exist, or fails at once if another run has it.
    pub fn take(path: &Path) -> Result<Self, Error> {
        Self::beside(path).map_err(|cause| match cause {
            TryLockError::WouldBlock => Error::new(path.display(), "another run is using it"),
            TryLockError::Error(cause) => Error::new(path.display(), format_args!("cannot lock it: {}", cause.kind())),
        })
    }

    fn beside(path: &Path) -> Result<Self, TryLockError> {
        let target = resolve(path).map_err(TryLockError::Error)?;
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let path = target.with_file_name(format!(".{name}.lock"));
        let file = File::options().append(true).create(true).open(&path).map_err(TryLockError::Error)?;
        file.try_lock()?;
        // The last holder may have removed the file between our opening it and locking it.
        if is_at(&file, &path) { Ok(Self { path, _file: file }) } else { Err(TryLockError::WouldBlock) }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
