//! From rows to problems: those that were used before are left out, and those that belong together are joined.

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Ledger, Novelty};

use super::{Case, Example, Examples, LeftOut, Options};

pub(super) struct Intake {
    pub examples: Examples,
    ledger: Ledger,
    /// How rows are known again if they have no ids.
    novelty: Option<Novelty<Example>>,
    grouped: bool,
    ended: bool,
    /// The first row of the next group in a stream.
    held: Option<Example>,
    known_rows: u64,
    late_rows: u64,
}

impl Intake {
    pub fn new(examples: Examples, ledger: Ledger, options: &Options) -> Self {
        let novelty = options.reading.id.is_none().then(|| ledger.novelty(options.all_new));
        let grouped = options.reading.group.is_some();
        Self { examples, ledger, novelty, grouped, ended: false, held: None, known_rows: 0, late_rows: 0 }
    }

    /// All the new problems. A group's rows may be anywhere in the table.
    pub fn all(&mut self) -> Result<Vec<Case>, Error> {
        let (mut cases, mut places) = (Vec::<Case>::new(), HashMap::<Fingerprint, usize>::default());
        while let Some(row) = self.next_new_row()? {
            if !self.grouped {
                cases.push(row.case);
            } else if let Some(&place) = places.get(&row.group) {
                cases[place].absorb(row.case);
            } else if self.admit_group(&row) {
                places.insert(row.group, cases.len());
                cases.push(row.case);
            }
        }
        Ok(cases)
    }

    /// The next new problem. A group is its first unbroken run of rows.
    pub fn next(&mut self) -> Result<Option<Case>, Error> {
        while let Some(mut first) = self.next_new_row()? {
            if !self.grouped {
                return Ok(Some(first.case));
            }
            if self.admit_group(&first) {
                while let Some(row) = self.next_new_row()? {
                    if row.group != first.group {
                        self.held = Some(row);
                        break;
                    }
                    first.case.absorb(row.case);
                }
                return Ok(Some(first.case));
            }
        }
        Ok(None)
    }

    fn admit_group(&mut self, row: &Example) -> bool {
        // Groups and ids share the ledger, and may share values.
        let is_new = self.ledger.admit(row.group.then(Fingerprint::default()));
        self.late_rows += u64::from(!is_new);
        is_new
    }

    fn next_new_row(&mut self) -> Result<Option<Example>, Error> {
        if self.held.is_some() {
            return Ok(self.held.take());
        }
        let Some(novelty) = &mut self.novelty else {
            while let Some(row) = self.examples.next_example()? {
                if self.ledger.admit(row.id) {
                    return Ok(Some(row));
                }
                self.known_rows += 1;
            }
            return Ok(None);
        };
        loop {
            let new_row = novelty.pop();
            if new_row.is_some() || self.ended {
                return Ok(new_row);
            }
            let row = self.examples.next_example()?;
            self.ended = row.is_none();
            let sorted = match row {
                Some(row) => novelty.push(row.content, row),
                None => novelty.end(),
            };
            sorted.map_err(|unknown| self.examples.table().error(unknown))?;
        }
    }

    /// The account of what was left out, and the ledger with all that was taken.
    pub fn close(mut self) -> (Examples, LeftOut, Ledger) {
        if let Some(novelty) = &self.novelty {
            self.ledger.record(novelty);
            self.known_rows += novelty.old_rows();
        }
        let left_out = LeftOut { known_rows: self.known_rows, late_rows: self.late_rows, ..self.examples.left_out() };
        (self.examples, left_out, self.ledger)
    }
}
