//! Why tuning or comparing can fail.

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

impl Error {
    pub(crate) fn system(doing: impl ToString) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::System { doing: doing.to_string(), cause }
    }
}
