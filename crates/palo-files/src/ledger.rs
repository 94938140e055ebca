//! Knowing a problem again, so that none is evidence twice.
//!
//! Equal rows may be different problems. A row is known by its id, or by its place in a file whose beginning is
//! unchanged. Only a reader can say that one is a copy of another.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{Fingerprint, repeats::Originals};

/// A run of rows that changes this often does not come up again by chance, so it gives its file away.
const TELLING_CHANGES: u64 = 32;
/// Fewer rows than this can be equal by chance, so they do not overrule a user who says that they are new.
const FEW_ROWS: u64 = 32;
/// The base of the hash of a run of rows, which is a polynomial so that it can slide along a file.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash of consecutive rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct RollingHash {
    rows: u64,
    hash: u64,
}

impl RollingHash {
    fn extend(&mut self, row: Fingerprint) {
        self.rows += 1;
        self.hash = self.hash.wrapping_mul(BASE).wrapping_add(row.0);
    }
}

/// The rows of one file that have been used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Beginning {
    all: RollingHash,
    /// The shortest beginning that is telling, if there is one.
    head: Option<RollingHash>,
    changes: u64,
    last: Fingerprint,
}

impl Beginning {
    fn extend(&mut self, row: Fingerprint) {
        self.all.extend(row);
        self.changes += u64::from(std::mem::replace(&mut self.last, row) != row);
        self.head = self.head.or((self.changes == TELLING_CHANGES).then_some(self.all));
    }
}

/// The problems that have been used: their ids, and the beginnings of the files that had none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    ids: BTreeSet<Fingerprint>,
    files: Vec<Beginning>,
    /// `None` if each repeat has been counted, as in every state of version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) originals: Option<Originals>,
}

/// A file in which old rows cannot be told from new ones. Its message says what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum UnknownFile {
    /// It does not begin with any file that was used.
    #[error(
        "it does not begin with the {rows} rows that were used before, so old rows cannot be told from new ones. \
         If every row is new, say so with --all-new"
    )]
    OtherBeginning {
        /// The rows of the latest file that was used.
        rows: u64,
    },
    /// It holds the beginning of a file that was used, but changed, cut short or after new rows.
    #[error(
        "it repeats rows that were used before, but changed, cut short or in another place, so they would count \
         twice. Give only the new rows, with --all-new"
    )]
    Repeats,
}

impl Ledger {
    /// Whether no problem has been used.
    pub(crate) fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.files.is_empty()
    }

    /// Records an id, and says whether it is new.
    pub(crate) fn admit(&mut self, id: Fingerprint) -> bool {
        self.ids.insert(id)
    }

    /// Begins sorting a file's rows into old and new. It may begin with several files that were used, joined.
    ///
    /// With `all_new`, a file that is not known is accepted whole, unless it plainly holds one that is.
    pub(crate) fn new_rows<T>(&self, all_new: bool) -> NewRows<T> {
        let known: Vec<_> = self.files.iter().copied().filter(|file| !all_new || file.all.rows >= FEW_ROWS).collect();
        NewRows {
            candidates: known.iter().map(|file| (*file, RollingHash::default())).collect(),
            head_search: HeadSearch::new(known.iter().filter_map(|file| file.head)),
            known,
            refusal: self
                .files
                .last()
                .filter(|_| !all_new)
                .map(|file| UnknownFile::OtherBeginning { rows: file.all.rows }),
            grown_from: None,
            read: Beginning::default(),
            taken: Beginning::default(),
            old_rows: 0,
            held: VecDeque::new(),
        }
    }

    /// Records how far a file was used.
    pub(crate) fn record<T>(&mut self, new_rows: &NewRows<T>) {
        // A file that has grown is known only whole, or a change in its later rows would make them new. One that was
        // joined to another is still a file of its own.
        self.files.retain(|file| Some(*file) != new_rows.grown_from || file.all.rows < new_rows.old_rows);
        self.files.extend(Some(new_rows.taken).filter(|file| file.all.rows > 0));
    }
}

/// Sorts the rows of one file into old and new, holding them back for as long as they could be either.
#[derive(Debug)]
pub(crate) struct NewRows<T> {
    known: Vec<Beginning>,
    /// The known files that the rows may still turn out to be, each with as much of it as has been read.
    candidates: Vec<(Beginning, RollingHash)>,
    head_search: HeadSearch,
    /// What is wrong, unless a candidate turns out to match.
    refusal: Option<UnknownFile>,
    grown_from: Option<Beginning>,
    read: Beginning,
    taken: Beginning,
    old_rows: u64,
    held: VecDeque<(Fingerprint, T)>,
}

impl<T> NewRows<T> {
    /// Takes the next row.
    pub fn push(&mut self, content: Fingerprint, row: T) -> Result<(), UnknownFile> {
        if self.head_search.sees_a_head(content) {
            self.refusal = Some(UnknownFile::Repeats);
        }
        // Rows that can only be old, or else be refused, need not be kept.
        if self.refusal.is_none() {
            self.held.push_back((content, row));
        }
        if !self.candidates.is_empty() {
            self.compare(content);
        }
        self.refusal.filter(|_| self.candidates.is_empty()).map_or(Ok(()), Err)
    }

    fn compare(&mut self, content: Fingerprint) {
        self.read.extend(content);
        self.candidates.iter_mut().for_each(|(_, read)| read.extend(content));
        let matched = self.candidates.iter().find(|(file, read)| file.all == *read).map(|(file, _)| *file);
        self.candidates.retain(|(file, read)| {
            read.rows < file.all.rows && file.head.is_none_or(|head| head.rows != read.rows || head == *read)
        });
        let Some(matched) = matched else { return };
        if matched.all == self.read.all {
            self.grown_from = Some(matched);
        }
        (self.taken, self.old_rows, self.refusal) = (self.read, self.read.all.rows, None);
        self.held.clear();
        // Another known file may follow. A few dull rows that equal the last few are new, though.
        self.known.retain(|file| *file != matched || file.head.is_some());
        self.candidates.extend(self.known.iter().map(|file| (*file, RollingHash::default())));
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
        self.old_rows
    }
}

/// Watches for the head of a known file anywhere among the rows, as in Rabin and Karp's search.
#[derive(Debug)]
struct HeadSearch {
    /// The hashes of the heads of each length.
    heads: BTreeMap<usize, BTreeSet<u64>>,
    read: RollingHash,
    /// The hash of all that had been read before each of the latest rows, latest first.
    before: VecDeque<u64>,
}

impl HeadSearch {
    fn new(runs: impl Iterator<Item = RollingHash>) -> Self {
        let mut heads = BTreeMap::<_, BTreeSet<_>>::new();
        runs.for_each(|head| _ = heads.entry(head.rows as usize).or_default().insert(head.hash));
        Self { heads, read: RollingHash::default(), before: VecDeque::new() }
    }

    fn sees_a_head(&mut self, row: Fingerprint) -> bool {
        let Some((&longest, _)) = self.heads.last_key_value() else { return false };
        self.before.truncate(longest - 1);
        self.before.push_front(self.read.hash);
        self.read.extend(row);
        self.heads.range(..=self.before.len()).any(|(&rows, hashes)| {
            let earlier = self.before[rows - 1].wrapping_mul(BASE.wrapping_pow(rows as u32));
            hashes.contains(&self.read.hash.wrapping_sub(earlier))
        })
    }
}
