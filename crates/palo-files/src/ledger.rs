//! Knowing a problem again, so that none is evidence twice.
//!
//! Equal rows are different problems. A row is known by its id, or by its place in a file whose beginning is
//! unchanged, and never by its content alone.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Two files that begin with this many equal rows are taken to be the same file.
const HEAD: u64 = 32;

/// A hash of some text that is the same on every machine and in every release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// The fingerprint of some text.
    pub fn of(text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), 0))
    }

    /// The fingerprint of this followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self(xxh3_64_with_seed(&next.0.to_le_bytes(), self.0))
    }

    /// The fingerprint of this together with `other`, in either order.
    pub fn with(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

/// The rows of one file that have been used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Beginning {
    rows: u64,
    head: Fingerprint,
    all: Fingerprint,
}

impl Beginning {
    fn extend(&mut self, row: Fingerprint) {
        self.rows += 1;
        self.all = self.all.then(row);
        if self.rows <= HEAD {
            self.head = self.all;
        }
    }
}

/// The problems that have been used: their ids, and the beginnings of the files that had none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    ids: BTreeSet<Fingerprint>,
    files: Vec<Beginning>,
}

/// A file that does not begin with the rows that were used before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it does not begin with the {rows} rows that were used before")]
pub struct UnknownFile {
    /// The rows of the latest file that was used.
    pub rows: u64,
}

impl Ledger {
    /// Records an id, and says whether it is new.
    pub fn admit(&mut self, id: Fingerprint) -> bool {
        self.ids.insert(id)
    }

    /// Begins sorting a file's rows into old and new. With `all_new`, a file that is not known is accepted whole.
    pub fn novelty<T>(&self, all_new: bool) -> Novelty<T> {
        // A few rows can be equal by chance, so they do not overrule a user who says that they are new.
        let candidates = self.files.iter().copied().filter(|file| !all_new || file.rows >= HEAD).collect();
        let refusal = self.files.last().filter(|_| !all_new).map(|file| UnknownFile { rows: file.rows });
        let (read, taken) = Default::default();
        Novelty { candidates, refusal, matched: None, read, taken, held: VecDeque::new() }
    }

    /// Records how far a file was used.
    pub fn record<T>(&mut self, novelty: &Novelty<T>) {
        self.files.retain(|file| Some(*file) != novelty.matched);
        self.files.extend(Some(novelty.taken).filter(|file| file.rows > 0));
    }
}

/// Sorts the rows of one file into old and new, holding them back for as long as they could be either.
#[derive(Debug)]
pub struct Novelty<T> {
    candidates: Vec<Beginning>,
    refusal: Option<UnknownFile>,
    matched: Option<Beginning>,
    read: Beginning,
    taken: Beginning,
    held: VecDeque<(Fingerprint, T)>,
}

impl<T> Novelty<T> {
    /// Takes the next row.
    pub fn push(&mut self, content: Fingerprint, row: T) -> Result<(), UnknownFile> {
        // Rows that can only be old, or else be refused, need not be kept.
        if self.refusal.is_none() {
            self.held.push_back((content, row));
        }
        if self.candidates.is_empty() {
            return Ok(());
        }
        self.read.extend(content);
        let read = self.read;
        if self.candidates.contains(&read) {
            (self.matched, self.taken, self.refusal) = (Some(read), read, None);
            self.held.clear();
        }
        self.candidates.retain(|file| file.rows > read.rows && (read.rows != HEAD || file.head == read.head));
        self.refusal.filter(|_| self.candidates.is_empty()).map_or(Ok(()), Err)
    }

    /// Says that the file has ended.
    pub fn end(&mut self) -> Result<(), UnknownFile> {
        self.candidates.clear();
        self.refusal.map_or(Ok(()), Err)
    }

    /// The next row that is known to be new.
    pub fn pop(&mut self) -> Option<T> {
        let (content, row) = self.held.pop_front_if(|_| self.candidates.is_empty())?;
        self.taken.extend(content);
        Some(row)
    }

    /// How many rows were found to be old.
    pub fn old_rows(&self) -> u64 {
        self.matched.map_or(0, |file| file.rows)
    }
}
