//! Why a command cannot be run.

use crate::fault::Fault;

/// Something that stops the work. A run that crashes is not one: it is a result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is not allowed.
    #[error("{0}")]
    Setting(String),
    /// A step that the work needs has failed.
    #[error("{what} failed: {}", fault.reason())]
    Failed {
        /// The step.
        what: &'static str,
        /// Why.
        fault: Fault,
    },
    /// A process could not be started or followed.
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

impl Error {
    pub(crate) fn system(doing: impl ToString) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::System { doing: doing.to_string(), cause }
    }
}
