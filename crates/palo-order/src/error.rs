//! What can go wrong.

/// Bad input, or options that do not fit it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault of a file, with its place.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A bad line ended a stream.
    #[error(transparent)]
    CutShort(#[from] palo_files::CutShort),
    /// Settings that the climber refuses.
    #[error(transparent)]
    Climber(#[from] palo_core::Error),
    /// A cutoff that no cost can have.
    #[error(transparent)]
    Graph(#[from] infgraph::Error),
    /// Options that do not go with each other, or with this input.
    #[error("{0}")]
    Usage(String),
}

impl Error {
    pub(crate) fn usage(cause: impl std::fmt::Display) -> Self {
        Self::Usage(cause.to_string())
    }
}
