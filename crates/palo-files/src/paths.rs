//! Which file a path leads to.

use std::{
    fs::{self, File, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// The path and each that its links lead to in turn, all in their true folders.
pub(crate) fn links(path: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    let follow = |link: &io::Result<PathBuf>| {
        let link = link.as_ref().ok()?;
        Some(in_true_folder(&link.with_file_name(link.read_link().ok()?)))
    };
    std::iter::successors(Some(in_true_folder(path)), follow).take(MOST_LINKS)
}

fn in_true_folder(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(fs::canonicalize(folder)?.join(name))
}

/// The one true path of a file that need not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    links(path).last().expect("it begins with the path")
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn same_file(a: &Path, b: &Path) -> bool {
    FileKey::of(a).is_some_and(|key| Some(key) == FileKey::of(b))
}

/// What all the paths to one file share, for finding it among many.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileKey {
    /// Its device and its inode.
    Existing(u64, u64),
    /// The one true path of a file that does not exist yet.
    Missing(PathBuf),
}

impl FileKey {
    /// There is none if the file's folder cannot be found.
    pub fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(file) => Some(Self::Existing(file.dev(), file.ino())),
            Err(_) => resolve(path).ok().map(Self::Missing),
        }
    }
}

/// Whether `path` leads to this open file.
pub(crate) fn is_at(file: &File, path: &Path) -> bool {
    matches!((file.metadata(), fs::metadata(path)), (Ok(a), Ok(b)) if identity(&a) == identity(&b))
}

fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
