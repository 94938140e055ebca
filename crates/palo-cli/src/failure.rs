//! How a command can fail, and the exit code of each way.

use std::{
    fmt::Display,
    io::{self, Write},
};

use palo_files::{CutShort, printable};

pub const EXIT_CODES: &str = "Exits with 0 for any answer, 1 for a run that failed, and 2 for bad usage or input.";

/// The exit code that shells give for Ctrl-C.
pub const INTERRUPTED: u8 = 130;

pub enum Failure {
    /// The user can mend the command or a file.
    Input(String),
    /// Something went wrong on the way, such as a full disk.
    Run(String),
    /// A file could not be written, and that has been said.
    Unwritten,
    /// A bad line ended a stream, and this has what was learned before it.
    CutShort(CutShort),
    /// The user stopped the work, and has been told what was known by then.
    Interrupted,
    /// The command worked, and what it found fails a gate that the user set.
    Gate(String),
    /// The command worked, and has said that a change is not worth keeping.
    Discarded,
    /// Whoever was reading our output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub fn run(cause: impl Display) -> Self {
        Self::Run(cause.to_string())
    }

    pub fn report(self) -> u8 {
        let (cause, code) = match self {
            Self::Input(cause) => (cause, 2),
            Self::CutShort(cut) => (cut.to_string(), 2),
            Self::Run(cause) => (cause, 1),
            Self::Gate(cause) => (cause, 3),
            Self::Discarded => return 3,
            Self::Unwritten => return 1,
            Self::Interrupted => return INTERRUPTED,
            Self::ClosedPipe => return 0,
        };
        to_stderr(format_args!("error: {cause}"));
        code
    }
}

/// Prints a line that may hold users' text. If even that fails, there is nobody left to tell.
pub fn to_stderr(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

impl From<palo_files::Error> for Failure {
    fn from(cause: palo_files::Error) -> Self {
        Self::input(cause)
    }
}

/// Whatever a job refuses is for the user to mend.
macro_rules! from_jobs {
    ($($job:ident),*) => {$(
        impl From<$job::Error> for Failure {
            fn from(cause: $job::Error) -> Self {
                if let $job::Error::CutShort(cut) = cause { Self::CutShort(cut) } else { Self::input(cause) }
            }
        }
    )*};
}
from_jobs!(palo_job, theorist, palo_order, horn, pollyanna);

/// Inputs are read through `palo_files`, so a bare I/O error is one of writing.
impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::run(format_args!("cannot write the output: {cause}")),
        }
    }
}
