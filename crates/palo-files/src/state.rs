//! A stored climb, whatever the job, and what a run that was cut short leaves of one.

use std::{fmt::Display, ops::Deref};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Format, Source, same_option};

/// What a job keeps between runs.
pub trait Stored: Serialize + DeserializeOwned {
    /// The kind of file that holds it.
    const FORMAT: Format;
}

/// A climb that can go on under the same δ: its tests, its latest problems, and which problems it has used.
#[derive(Clone, Debug)]
pub struct State<T> {
    file: String,
    body: T,
}

/// A bad line that ended a stream. The problems before it were sound, and a pipe may not give them again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct CutShort {
    /// What is wrong with the line.
    pub fault: Error,
    /// The text of the [`State`] that has counted the problems before it.
    pub state: String,
}

impl<T: Stored> State<T> {
    /// A state that is not in any file yet.
    pub fn new(body: T) -> Self {
        Self { file: "the state".to_owned(), body }
    }

    /// Reads a stored state. One that is damaged is refused.
    pub fn read(source: Source) -> Result<Self, Error> {
        Ok(Self { file: source.name().to_owned(), body: T::FORMAT.open(source)? })
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        T::FORMAT.seal(&self.body)
    }

    /// The name that errors give it, and all that it holds.
    pub fn into_parts(self) -> (String, T) {
        (self.file, self.body)
    }

    /// Why a run cannot go on from it.
    pub fn refusal(&self, cause: impl Display) -> Error {
        Error::new(&self.file, cause)
    }

    /// [`same_option`], for this file.
    pub fn same_option<V: PartialEq + Display>(&self, option: &str, then: V, now: Option<V>) -> Result<(), Error> {
        same_option(&self.file, option, then, now)
    }

    /// Fails with this state if its run ended at a [bad entry](crate::Intake::bad_entry).
    pub fn unless_cut_short(&self, bad_entry: Option<Error>) -> Result<(), CutShort> {
        bad_entry.map_or(Ok(()), |fault| Err(CutShort { fault, state: self.to_text() }))
    }
}

impl<T> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}
