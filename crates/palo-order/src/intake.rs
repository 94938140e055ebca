//! Runs as the entries of an intake, which leaves out those that were used and joins those that belong together.

use palo_files::{Entries, Error, Fingerprint, Ledger, Likeness, Marks};

use crate::{Kind, Tally, items::Items, read::Runs, run::Run};

/// Each problem is the runs of one group.
pub(crate) type Intake = palo_files::Intake<Reader>;

pub(crate) struct Reader {
    pub runs: Runs,
    pub items: Items,
    tally: Tally,
    has_ids: bool,
    /// Whether runs with ids were used before, which a run without one could repeat.
    refuses_nameless: bool,
}

/// The problems that have been used, and how they were known.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Used {
    ledger: Ledger,
    by_id: bool,
}

pub(crate) fn open(runs: Runs, items: Items, Used { ledger, by_id }: Used, all_new: bool) -> Intake {
    let reader = Reader { runs, items, tally: Tally::default(), has_ids: by_id, refuses_nameless: by_id && !all_new };
    Intake::new(reader, ledger, all_new)
}

/// The items, the account of what was read, and all that has now been used.
pub(crate) fn close(intake: Intake) -> (Items, Tally, Used) {
    let (Reader { items, tally, has_ids, .. }, ledger, skipped) = intake.close();
    let tally = Tally { known_problems: skipped.known + skipped.repeated, late_problems: skipped.late, ..tally };
    (items, tally, Used { ledger, by_id: has_ids })
}

impl Entries for Reader {
    type Entry = Vec<Run>;

    fn next_entry(&mut self) -> Result<Option<(Marks, Vec<Run>)>, Error> {
        let Some(run) = self.runs.next(&mut self.items)? else { return Ok(None) };
        if run.id.is_none() && self.refuses_nameless {
            let cause = "its runs have no ids or timestamps, as those that were used before had, so old ones cannot \
                         be told from new ones. If every one is new, say so with --all-new";
            return Err(Error::new(self.file(), cause));
        }
        self.tally.add(&run);
        self.has_ids |= run.id.is_some();
        let content = run.id.unwrap_or_else(|| run.content());
        let is_named_instance = self.runs.kind == Kind::Portfolio && run.id.is_none();
        let likeness = is_named_instance.then(|| Likeness { name: Fingerprint::of(&run.label), content });
        Ok(Some((Marks { id: run.id, group: run.group, content, likeness }, vec![run])))
    }

    fn merges_repeats(&self) -> bool {
        self.runs.kind == Kind::Portfolio
    }

    fn file(&self) -> &str {
        &self.runs.file
    }
}
