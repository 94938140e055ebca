//! From entries to problems: those that were used before are left out, and those that belong together are joined.

use std::collections::HashMap;

use crate::{Error, Fingerprint, Ledger, Likeness, ledger::NewRows, repeats::NameCounts};

/// How an entry is known again, and what it belongs with.
#[derive(Clone, Copy, Debug)]
pub struct Marks {
    /// Its id. Without one, it is known by its place in its file.
    pub id: Option<Fingerprint>,
    /// Entries of one group are one problem.
    pub group: Option<Fingerprint>,
    /// The same for the same entry, however the file was saved.
    pub content: Fingerprint,
    /// What it shares with its copies, if they are to be one problem.
    pub likeness: Option<Likeness>,
}

/// A reader of rows, lines or runs, each of which is a problem or a part of one.
pub trait Entries {
    /// One of them.
    type Entry;

    /// The next one.
    fn next_entry(&mut self) -> Result<Option<(Marks, Self::Entry)>, Error>;

    /// The name that errors give the file being read.
    fn file(&self) -> &str;

    /// Whether entries with the same [`Likeness`] are one problem. A climb that began otherwise goes on as it began.
    fn merges_repeats(&self) -> bool {
        false
    }

    /// The right answer of the latest entry, as anything that stands for it, if entries have answers.
    fn label(&self) -> Option<Fingerprint> {
        None
    }

    /// How many entries are still to come, if that is known.
    fn left(&self) -> Option<u64> {
        None
    }

    /// Whether the latest error also shows that earlier entries may have been misread.
    fn doubts_earlier(&self) -> bool {
        false
    }
}

/// Takes from some [`Entries`] only those that a [`Ledger`] does not know, and adds them to it.
pub struct Intake<R: Entries> {
    /// The reader.
    pub entries: R,
    ledger: Ledger,
    new_rows: NewRows<(Marks, R::Entry)>,
    ended: bool,
    /// The first entry of the next group.
    held: Option<(Marks, R::Entry)>,
    skipped: Skipped,
    name_counts: NameCounts,
    has_taken: bool,
    bad_entry: Option<Error>,
}

/// The entries that were not evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// They were used before.
    pub known: u64,
    /// Their group was already counted.
    pub late: u64,
    /// They are copies of others.
    pub repeated: u64,
    /// Whether the reader would have merged copies, but the climb has always counted them.
    pub keeps_repeats: bool,
}

impl<R: Entries> Intake<R> {
    /// With `all_new`, a file that the ledger does not know is accepted.
    pub fn new(entries: R, mut ledger: Ledger, all_new: bool) -> Self {
        if entries.merges_repeats() && ledger.is_empty() {
            ledger.originals.get_or_insert_default();
        }
        Self {
            entries,
            new_rows: ledger.new_rows(all_new),
            ledger,
            ended: false,
            held: None,
            skipped: Skipped::default(),
            name_counts: NameCounts::default(),
            has_taken: false,
            bad_entry: None,
        }
    }

    /// All the new problems. A group's entries may be anywhere, and `join` adds each to its first.
    pub fn all(&mut self, mut join: impl FnMut(&mut R::Entry, R::Entry)) -> Result<Vec<R::Entry>, Error> {
        let (mut problems, mut places) = (Vec::new(), HashMap::<Fingerprint, usize>::new());
        while let Some((marks, entry)) = self.next_new()? {
            if let Some(&place) = marks.group.and_then(|group| places.get(&group)) {
                join(&mut problems[place], entry);
            } else if self.admit_group(marks) {
                places.extend(marks.group.map(|group| (group, problems.len())));
                problems.push(entry);
            } else {
                self.skipped.late += 1;
            }
        }
        Ok(problems)
    }

    /// The next new problem. A group is its first unbroken stretch of entries.
    pub fn next(&mut self, mut join: impl FnMut(&mut R::Entry, R::Entry)) -> Result<Option<R::Entry>, Error> {
        loop {
            match self.next_stretch(&mut join)? {
                Some((_, false)) => {}
                stretch => return Ok(stretch.map(|(problem, _)| problem)),
            }
        }
    }

    /// The next unbroken stretch of one group's new entries, and whether it is evidence. Only a group's first is.
    pub fn next_stretch(
        &mut self,
        mut join: impl FnMut(&mut R::Entry, R::Entry),
    ) -> Result<Option<(R::Entry, bool)>, Error> {
        let Some((first, mut problem)) = self.next_new()? else { return Ok(None) };
        let (is_evidence, mut entries) = (self.admit_group(first), 1);
        while first.group.is_some()
            && let Some((marks, entry)) = self.next_new()?
        {
            if marks.group != first.group {
                self.held = Some((marks, entry));
                break;
            }
            join(&mut problem, entry);
            entries += 1;
        }
        self.skipped.late += if is_evidence { 0 } else { entries };
        self.has_taken = true;
        Ok(Some((problem, is_evidence)))
    }

    /// Sorts out how a stream ended. If it was at an entry that could not be read, and some sound problems came before,
    /// this gives that fault, for a [`CutShort`](crate::CutShort). Any other is passed on.
    pub fn bad_entry<E>(&self, streamed: Result<(), E>) -> Result<Option<Error>, E> {
        let bad_entry = self.bad_entry.clone().filter(|_| self.has_taken && !self.entries.doubts_earlier());
        streamed.map(|()| None).or_else(|failure| bad_entry.map(Some).ok_or(failure))
    }

    fn admit_group(&mut self, marks: Marks) -> bool {
        // Groups and ids share the ledger, and may share values.
        marks.group.is_none_or(|group| self.ledger.admit(group.then(Fingerprint::default())))
    }

    /// The next entry that is neither old nor a copy.
    fn next_new(&mut self) -> Result<Option<(Marks, R::Entry)>, Error> {
        if self.held.is_some() {
            return Ok(self.held.take());
        }
        while let Some((marks, entry)) = self.next_unused()? {
            let likeness = marks.likeness.filter(|_| self.entries.merges_repeats());
            let known = likeness.zip(self.ledger.originals.as_mut());
            self.skipped.keeps_repeats |= likeness.is_some() && known.is_none();
            if !known.is_some_and(|(likeness, originals)| originals.repeats(likeness, &mut self.name_counts)) {
                return Ok(Some((marks, entry)));
            }
            self.skipped.repeated += 1;
        }
        Ok(None)
    }

    fn next_unused(&mut self) -> Result<Option<(Marks, R::Entry)>, Error> {
        loop {
            let ready = self.new_rows.pop();
            if ready.is_some() || self.ended {
                return Ok(ready);
            }
            let sorted = match self.entries.next_entry().inspect_err(|fault| self.bad_entry = Some(fault.clone()))? {
                Some(entry @ (Marks { id: Some(id), .. }, _)) => {
                    if self.ledger.admit(id) {
                        return Ok(Some(entry));
                    }
                    self.skipped.known += 1;
                    Ok(())
                }
                Some(entry) => self.new_rows.push(entry.0.content, entry),
                None => {
                    self.ended = true;
                    self.new_rows.end()
                }
            };
            sorted.map_err(|unknown| Error::new(self.entries.file(), unknown))?;
        }
    }

    /// The reader, the ledger with all that was taken, and the count of what was not.
    pub fn close(mut self) -> (R, Ledger, Skipped) {
        self.ledger.record(&self.new_rows);
        (self.entries, self.ledger, Skipped { known: self.skipped.known + self.new_rows.old_rows(), ..self.skipped })
    }
}
