//! Paths that stand for something already open, such as `/dev/stdout`.
//!
//! Replacing or reopening the file behind one would erase a log that it is appended to.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, RawFd},
    path::Path,
};

use filedescriptor::FileDescriptor;
use rustix::fs::{OFlags, fcntl_getfl};

use crate::paths::{is_at, links, same_file};

/// One of the three streams with which a process begins.
#[derive(Clone, Copy, Debug)]
pub enum Standard {
    /// Standard input.
    Input,
    /// Standard output.
    Output,
    /// Standard error.
    Error,
}

impl Standard {
    /// Whether the shell has redirected it to or from this ordinary file.
    pub fn is_file_at(self, path: &Path) -> bool {
        path.is_file() && self.duplicate().is_ok_and(|file| is_at(&file, path))
    }

    fn duplicate(self) -> io::Result<File> {
        let descriptor = match self {
            Self::Input => io::stdin().as_fd().try_clone_to_owned(),
            Self::Output => io::stdout().as_fd().try_clone_to_owned(),
            Self::Error => io::stderr().as_fd().try_clone_to_owned(),
        };
        descriptor.map(File::from)
    }
}

/// The descriptor that `path` names, or that standard output or error has for its file, if there is one.
pub(crate) fn open(path: &Path) -> Option<io::Result<File>> {
    let named = links(path).map_while(Result::ok).find_map(|link| {
        let (folder, number) = (link.parent()?, link.file_name()?.to_str()?.parse().ok()?);
        let is_of_another = folder.starts_with("/proc") && folder.ends_with("fd");
        if same_file(folder, Path::new("/dev/fd")) {
            Some(duplicate(number))
        } else {
            is_of_another.then(|| File::options().append(true).open(&link))
        }
    });
    named.or_else(|| {
        [Standard::Output, Standard::Error].into_iter().find(|it| it.is_file_at(path)).map(Standard::duplicate)
    })
}

fn duplicate(number: RawFd) -> io::Result<File> {
    let file = FileDescriptor::dup(&number).and_then(|descriptor| descriptor.as_file()).ok();
    let writable =
        file.filter(|file| fcntl_getfl(file).is_ok_and(|flags| flags.intersects(OFlags::WRONLY | OFlags::RDWR)));
    writable.ok_or_else(|| io::Error::other("it is not open for writing"))
}
