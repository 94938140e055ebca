//! Temporary files and folders that the next run clears if this one is killed.
//!
//! Each is locked while it is in use. A lock ends with its process, so one that can be taken marks a leftover.

use std::{
    cell::RefCell,
    fs::{self, DirEntry, File, Permissions, TryLockError},
    io,
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tempfile::{Builder, TempDir, TempPath};

use crate::{Fingerprint, paths::is_at};

const RANDOM_LETTERS: usize = 12;
const FILE_PREFIX: &str = ".palo-";
const FILE_SUFFIX: &str = ".tmp";
const FOLDER_LOCK: &str = ".palo-lock";

thread_local! {
    /// The folder that was cleared last. Listing it again for each of many files would take quadratic time.
    static CLEARED: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

/// A new file in `folder`, with these permissions less the umask.
pub(crate) fn file_in(folder: &Path, mode: u32) -> io::Result<(File, TempPath)> {
    if CLEARED.replace(Some(folder.to_owned())).is_none_or(|last| last != folder) {
        for file in named_like(folder, FILE_PREFIX, FILE_SUFFIX).map(|entry| entry.path()) {
            if let Some(_lock) = abandoned(&file) {
                let _ = fs::remove_file(file);
            }
        }
    }
    let mut builder = Builder::new();
    builder.prefix(FILE_PREFIX).suffix(FILE_SUFFIX).rand_bytes(RANDOM_LETTERS);
    Ok(builder.make_in(folder, |path| create_locked(path, mode))?.into_parts())
}

/// A private folder that is removed when this is dropped, or else when the next one is made beside it.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// Makes one in `parent`.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        // A cluster's shared folder may not share its locks, so each machine clears only its own.
        let machine = Fingerprint::of(&rustix::system::uname().nodename().to_string_lossy());
        let prefix = format!("palo-{:08x}-", machine.0 as u32);
        for folder in named_like(parent, &prefix, "").filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())) {
            if let Some(_lock) = abandoned(&folder.path().join(FOLDER_LOCK)) {
                let _ = fs::remove_dir_all(folder.path());
            }
        }
        let mut builder = Builder::new();
        builder.prefix(&prefix).rand_bytes(RANDOM_LETTERS).permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        // The lock gets its name only once it is held.
        let (_lock, unnamed) = file_in(folder.path(), 0o600)?;
        unnamed.persist(folder.path().join(FOLDER_LOCK))?;
        Ok(Self { folder, _lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn create_locked(path: &Path, mode: u32) -> io::Result<File> {
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    // Another run may have taken it for a leftover before we locked it. This error makes tempfile try another name.
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !is_at(&file, path) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

fn named_like(folder: &Path, prefix: &str, suffix: &str) -> impl Iterator<Item = DirEntry> {
    let is_random =
        |middle: &str| middle.len() == RANDOM_LETTERS && middle.bytes().all(|it| it.is_ascii_alphanumeric());
    fs::read_dir(folder).into_iter().flatten().flatten().filter(move |entry| {
        entry
            .file_name()
            .to_str()
            .and_then(|name| name.strip_prefix(prefix)?.strip_suffix(suffix))
            .is_some_and(is_random)
    })
}

/// The lock on an ordinary file that no living run holds.
fn abandoned(path: &Path) -> Option<File> {
    fs::symlink_metadata(path).ok().filter(|about| about.is_file())?;
    File::options().write(true).open(path).ok().filter(|file| file.try_lock().is_ok())
}
