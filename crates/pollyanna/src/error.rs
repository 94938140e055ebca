//! What can go wrong.

/// A fault in a file, in an assumption, or in the settings of a climb.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A theory, an example or a stored file is at fault.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A stream ended at a bad line, and this has what was learned before it.
    #[error(transparent)]
    CutShort(#[from] palo_files::CutShort),
    /// An assumption is misspelt, or does not fit the theory.
    #[error("cannot assume {assumption:?}: {cause}")]
    Assumption {
        /// As it was written.
        assumption: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A choice would depend on something that the chooser cannot see.
    #[error("the theory is not operational: it still needs the hidden fact {0}; assume something in its place")]
    Hidden(String),
    /// The climber refused its settings.
    #[error(transparent)]
    Climb(#[from] palo_core::Error),
}
