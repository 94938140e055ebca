//! What can go wrong in any job.

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault of a file or an option.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A bad line ended a stream.
    #[error(transparent)]
    CutShort(#[from] palo_files::CutShort),
    /// A fault of the settings, or of the domain.
    #[error(transparent)]
    Climber(#[from] palo_core::Error),
}
