//! Why tuning or comparing can fail.

use palo_run::{Fault, Transcript};

/// Something that stops the work. A candidate's failure is not one: it is a result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is wrong.
    #[error(transparent)]
    File(#[from] palo_files::Error),
    /// ε or δ is not allowed.
    #[error(transparent)]
    Proof(#[from] palo_core::Error),
    /// Some other setting is not allowed.
    #[error("{0}")]
    Setting(String),
    /// A run was told that is not awaited, or whose cost is not finite.
    #[error("run {0} is not awaited, or its cost is not a finite number")]
    BadResult(u64),
    /// The default, or a command that is being compared, does not work.
    #[error("{what} failed: {cause}")]
    Failed {
        /// What failed.
        what: String,
        /// Why. Any lines after the first are the command and the end of its output.
        cause: String,
    },
    /// A process could not be started or followed, or the journal could not be written.
    #[error("{doing}: {cause}")]
    System {
        /// What could not be done.
        doing: String,
        /// Why.
        cause: std::io::Error,
    },
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl From<palo_run::Error> for Error {
    fn from(cause: palo_run::Error) -> Self {
        match cause {
            palo_run::Error::Setting(cause) => Self::Setting(cause),
            palo_run::Error::Failed { what, fault } => Self::failed(what, &fault),
            palo_run::Error::System { doing, cause } => Self::System { doing, cause },
            palo_run::Error::Interrupted => Self::Interrupted,
        }
    }
}

impl Error {
    pub(crate) fn failed(what: &str, fault: &Fault) -> Self {
        Self::Failed { what: what.into(), cause: fault.reason().into() }.showing(Some(&fault.transcript))
    }

    /// Adds a failed run's command and output. An error is only ever shown to the user, and never stored.
    pub(crate) fn showing(self, transcript: Option<&Transcript>) -> Self {
        match (self, transcript) {
            (Self::Failed { what, cause }, Some(shown)) => Self::Failed { what, cause: format!("{cause}{shown}") },
            (other, _) => other,
        }
    }

    pub(crate) fn system(doing: impl ToString) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::System { doing: doing.to_string(), cause }
    }
}
