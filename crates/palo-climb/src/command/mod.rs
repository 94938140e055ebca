//! Climbing on files and folders that a command measures. All that a climb needs is kept in one private folder:
//!
//! | in the state | what it holds |
//! |---|---|
//! | `journal` | how to measure, and then a line for each [`Fact`](crate::Fact) |
//! | `files/` | each content once, named by its hash |
//! | `versions/` | each version's paths, as changes to an earlier version's |
//! | `work/` | the copies that commands run on, and caches. It may be deleted between commands |

mod copies;
mod driver;
mod journal;
mod manifest;
mod measuring;
mod output;
mod proposer;
mod scan;
mod session;
mod store;

use std::{io, path::Path};

pub use self::{
    driver::Watcher,
    measuring::Measuring,
    proposer::Proposer,
    session::{Session, Status},
};

/// Gives a failure to read or write the name of its file.
fn at(path: &Path) -> impl FnOnce(io::Error) -> palo_files::Error + use<'_> {
    move |cause| match cause.kind() {
        io::ErrorKind::NotFound => palo_files::Error::new(path.display(), "there is no such file or folder"),
        _ => palo_files::Error::new(path.display(), cause),
    }
}
