//! Replacing a file all at once, or not at all.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufWriter, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
};

use rustix::fs::{Access, access};
use tempfile::TempPath;

use crate::{Error, descriptor, paths::resolve, temporary};

const PRIVATE: u32 = 0o600;
/// What a new file gets, less the user's umask.
const USUAL: u32 = 0o666;

/// The new content of a file. The old content stays until [`commit`](Self::commit), and for good if this is dropped.
///
/// A link is followed, the file's permissions are kept, and a read-only file is refused. A device, a pipe or an open
/// descriptor such as `/dev/stdout` cannot be replaced, and is written to.
pub struct Replacement {
    shown: String,
    // Dropped before the writer, whose lock marks the temporary file as in use.
    rename: Option<(TempPath, PathBuf)>,
    writer: BufWriter<File>,
}

impl Replacement {
    /// Begins replacing `path`. It fails now if the file or its folder cannot be written to.
    pub fn begin(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path.as_ref(), false)
    }

    /// The same, for a file that only its owner may read, whoever could read the old one.
    pub fn begin_private(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path.as_ref(), true)
    }

    fn open(path: &Path, is_private: bool) -> Result<Self, Error> {
        let shown = path.display().to_string();
        let opened = match descriptor::open(path) {
            Some(file) => file.map(|file| (file, None)),
            None => open(path, is_private),
        };
        let cause = match opened {
            Ok((file, rename)) => return Ok(Self { shown, rename, writer: BufWriter::new(file) }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
            Err(cause) if cause.get_ref().is_some() => cause.to_string(),
            Err(cause) => cause.kind().to_string(),
        };
        Err(Error::new(shown, format_args!("cannot write it: {cause}")))
    }

    /// A failure to write, with the file's name.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.shown, format_args!("cannot write it: {cause}"))
    }

    /// Writes `bytes` as the whole content, and commits.
    pub fn finish(mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes).map_err(|cause| self.error(cause))?;
        self.commit()
    }

    /// Puts what was written in the file's place.
    pub fn commit(mut self) -> Result<(), Error> {
        self.writer.flush().map_err(|cause| self.error(cause))?;
        let Some((temporary, target)) = self.rename.take() else { return Ok(()) };
        self.writer.get_ref().sync_all().map_err(|cause| self.error(cause))?;
        temporary.persist(target).map_err(|cause| self.error(cause.error))
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn open(path: &Path, is_private: bool) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    // Renaming asks only the folder's permission, and root is given any.
    if old.as_ref().is_some_and(|old| old.permissions().readonly() || access(path, Access::WRITE_OK).is_err()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let target = resolve(path)?;
    let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let (file, temporary) = temporary::file_in(folder, if is_private || old.is_some() { PRIVATE } else { USUAL })?;
    if let Some(old) = old {
        // Only root may give a file away, and only root would otherwise lock its owner out.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
        if !is_private {
            file.set_permissions(Permissions::from_mode(old.mode() & 0o777))?;
        }
    }
    Ok((file, Some((temporary, target))))
}
