//! Replacing a file all at once, or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use crate::Error;

/// The new content of a file. The old content stays until [`commit`](Self::commit), and for good if this is dropped.
///
/// A link is followed and the file's permissions are kept. A device or a pipe, which cannot be replaced, is written to.
pub struct Replacement {
    shown: String,
    writer: BufWriter<File>,
    rename: Option<(TempPath, PathBuf)>,
}

impl Replacement {
    /// Begins replacing `path`. It fails now if the folder cannot be written to.
    pub fn begin(path: impl AsRef<Path>) -> Result<Self, Error> {
        let shown = path.as_ref().display().to_string();
        match open(path.as_ref()) {
            Ok((file, rename)) => Ok(Self { shown, writer: BufWriter::new(file), rename }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(Error::new(shown, "cannot write it: its folder does not exist"))
            }
            Err(cause) => Err(Error::new(shown, format_args!("cannot write it: {}", cause.kind()))),
        }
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

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    let target = resolve(path)?;
    let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // tempfile's own files are private, whereas a new output should have the usual permissions.
    let temporary = tempfile::Builder::new().prefix(".palo-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let (file, temporary) = temporary.into_parts();
    Ok((file, Some((temporary, target))))
}

/// The one true path of a file that need not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(fs::canonicalize(folder)?.join(name))
    })
}

/// Whether replacing one path would replace the other.
pub fn same_file(a: &Path, b: &Path) -> bool {
    matches!((resolve(a), resolve(b)), (Ok(a), Ok(b)) if a == b)
}
