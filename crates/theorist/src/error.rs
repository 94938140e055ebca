//! What can go wrong in learning, from a theory or from a table.

use crate::rules::InvalidWrongCost;

/// Why learning failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is at fault.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A bad row or example ended a stream.
    #[error(transparent)]
    CutShort(#[from] palo_files::CutShort),
    /// ε, δ or the method is at fault.
    #[error(transparent)]
    Climber(#[from] palo_core::Error),
    /// The cost of a wrong answer is.
    #[error(transparent)]
    WrongCost(#[from] InvalidWrongCost),
}
