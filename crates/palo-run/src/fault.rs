//! Why a run failed, in two parts: a reason that may be stored, and a transcript that may hold a secret.

use std::{fmt, process::ExitStatus};

/// A failed command and the end of what it printed. Either can hold a token or a password, so this cannot be
/// serialised, and belongs on the user's standard error alone.
///
/// ```compile_fail
/// serde_json::to_string(&palo_run::Transcript::default());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub(crate) command: Option<String>,
    /// Each line comes after a line end.
    pub(crate) printed: String,
}

impl Transcript {
    /// The same, with a name in the command's place.
    pub fn named(self, name: &str) -> Self {
        Self { command: Some(name.to_owned()), ..self }
    }
}

/// Each line comes after a line end, so that it can follow a reason.
impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.iter().try_for_each(|command| write!(f, "\n$ {command}"))?;
        f.write_str(&self.printed)
    }
}

/// Why a run, a build or a check failed.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The constructors take only constant text, so nothing that a user or a command wrote can get into it.
    reason: String,
    /// What only the user may see.
    pub transcript: Transcript,
}

impl Fault {
    pub(crate) fn new(reason: &'static str) -> Self {
        Self { reason: reason.into(), transcript: Transcript::default() }
    }

    /// A step without a status has timed out.
    pub(crate) fn ended(step: &'static str, status: Option<ExitStatus>) -> Self {
        let reason = status.map_or(format!("{step} timed out"), |status| format!("{step} ended with {status}"));
        Self { reason, transcript: Transcript::default() }
    }

    /// Adds a line to the transcript.
    pub(crate) fn noting(mut self, detail: impl fmt::Display) -> Self {
        self.transcript.printed += &format!("\n({detail})");
        self
    }

    /// What went wrong, in words that hold nothing of the command, its environment or its output.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}
