//! What stops a climb's work.

/// A candidate that crashes is not one of these: it is discarded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting or a request is not allowed.
    #[error("{0}")]
    Setting(String),
    /// A run's cost is outside the range that was given, or is not a finite number. It is not counted.
    #[error("a run of {} gave {}, which is {}", crate::name_of(*version), cost.map_or("a held-back cost".to_owned(), |it| it.to_string()), match range {
        Some((low, high)) => format!("outside the range {low}..{high}"),
        None => "not a number of a size that can be counted".to_owned(),
    })]
    OutOfRange {
        /// What was run.
        version: usize,
        /// What it gave, unless that is held back.
        cost: Option<f64>,
        /// The range.
        range: Option<(f64, f64)>,
    },
    /// The start does not work, so nothing can be judged beside it.
    #[error("the start failed: {0}")]
    StartFailed(String),
    /// The command that makes changes has failed or hung.
    #[error("{}", .0.reason())]
    Proposer(palo_run::Fault),
    /// It has left something that cannot be tried.
    #[error("the proposer's candidate cannot be read: {0}")]
    Proposal(String),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// A command cannot be run, or the user has asked to stop.
    #[error(transparent)]
    Run(#[from] palo_run::Error),
    /// A setting of the proof is not allowed.
    #[error(transparent)]
    Proof(#[from] palo_core::Error),
}
