//! Noticing that a command whose output is measured in bytes prints nothing, because it writes a file.

use std::collections::HashSet;

use crate::Error;

/// A command may rightly print nothing on a few instances, but hardly on so many.
const MOST_SILENT_INSTANCES: usize = 8;

/// What one command has printed so far.
#[derive(Clone, Default)]
pub(crate) struct Silence {
    has_printed: bool,
    silent_instances: HashSet<usize>,
}

impl Silence {
    /// Takes the `bytes` of a run on one of so many `instances`, and refuses to go on measuring nothing.
    pub fn observe(&mut self, bytes: f64, instance: usize, instances: usize, title: &str) -> Result<(), Error> {
        self.has_printed |= bytes > 0.0;
        if self.has_printed {
            return Ok(());
        }
        self.silent_instances.insert(instance);
        if self.silent_instances.len() < instances.min(MOST_SILENT_INSTANCES) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "{title} prints nothing, and `bytes` counts only standard output; to measure a file that it writes, give \
             file:PATH in place of bytes"
        )))
    }
}
