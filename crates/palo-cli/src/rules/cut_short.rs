//! A stream that ended at a bad line.

use palo_files::CutShort;

use crate::{failure::Failure, learning::LearningArgs, outputs};

impl LearningArgs {
    /// Saves the state, if there is to be one, and gives the failure to end with.
    pub fn keep(&self, CutShort { fault, state }: CutShort) -> Failure {
        let Some(path) = &self.state else { return fault.into() };
        match outputs::replace([(path.as_path(), state)]) {
            Ok(()) => {
                Failure::input(format_args!("{fault}. What was learned before it is saved in {}", path.display()))
            }
            Err(failure) => failure,
        }
    }
}
