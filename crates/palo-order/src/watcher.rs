//! Following the reading of a table.

use palo_core::Watcher;
use palo_files::Source;

/// A [`Watcher`] that can also follow the reading of a table, since only [`learn`](crate::learn) knows whether a path is one.
pub trait TableWatcher: Watcher {
    /// A table is about to be read.
    fn reading(&mut self, source: Source) -> Result<Source, palo_files::Error> {
        Ok(source)
    }
}

impl TableWatcher for () {}
