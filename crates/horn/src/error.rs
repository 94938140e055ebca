//! What can go wrong.

/// A theory without a model. It would entail every clause, so nothing is asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the theory is unsatisfiable: its clauses contradict each other, so it entails everything")]
pub struct Unsatisfiable;

/// Why a theory could not be compiled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in a file.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A bad query ended a stream.
    #[error(transparent)]
    CutShort(#[from] palo_files::CutShort),
    /// The theory has no model.
    #[error(transparent)]
    Unsatisfiable(#[from] Unsatisfiable),
    /// The climber refused its settings.
    #[error(transparent)]
    Climber(#[from] palo_core::Error),
}
