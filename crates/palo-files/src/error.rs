//! An error that says where.

use std::fmt;

/// What is wrong with a file, and where: `votes.csv:12: the row has 9 cells, but the header has 8`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file, as the user named it.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<u64>,
    /// The column of text within that line, from 1, if it is known.
    pub column: Option<u64>,
    /// What is wrong and, where we can tell, what to do.
    pub cause: String,
}

impl Error {
    /// A fault of the whole file.
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: None, column: None, cause: cause.to_string() }
    }

    /// The same fault, at a line.
    pub fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The same fault, at a column of its line.
    pub fn at_column(self, column: u64) -> Self {
        Self { column: Some(column), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        self.line.iter().chain(&self.column).try_for_each(|place| write!(f, ":{place}"))?;
        write!(f, ": {}", self.cause)
    }
}

/// A bad line that ended a stream. The problems before it were sound, and a pipe may not give them again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct CutShort {
    /// What is wrong with the line.
    pub fault: Error,
    /// The text of the state that has counted the problems before it.
    pub state: String,
}
