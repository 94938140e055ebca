//! Runs as the entries of an intake, which leaves out those that were used and joins those that belong together.

use palo_files::{Entries, Error, Fingerprint, Likeness, Marks, Skipped};
use palo_job::Closing;

use crate::{Kind, Tally, items::Items, read::Runs, run::Run};

/// Each problem is the runs of one group.
pub(crate) struct Reader {
    pub runs: Runs,
    pub items: Items,
    pub tally: Tally,
    pub has_ids: bool,
    /// Whether runs with ids were used before, which a run without one could repeat.
    refuses_nameless: bool,
}

/// What is left of a session when either kind of job has taken its answer.
pub(crate) struct Read {
    pub reader: Reader,
    pub skipped: Skipped,
    pub closing: Closing,
}

impl Reader {
    /// `had_ids` says whether the runs that were used before had any.
    pub fn new(mut runs: Runs, items: Items, had_ids: bool, all_new: bool) -> Self {
        let tally = Tally { notes: std::mem::take(&mut runs.notes), ..Tally::default() };
        Self { runs, items, tally, has_ids: had_ids, refuses_nameless: had_ids && !all_new }
    }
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
        let content = run.id.unwrap_or_else(|| run.content(&self.items));
        let is_named_instance = self.runs.kind == Kind::Portfolio && run.id.is_none();
        let likeness = is_named_instance.then(|| Likeness { name: Fingerprint::of(&run.label), content });
        Ok(Some((Marks { id: run.id, group: run.group, content, likeness }, vec![run])))
    }

    fn merges_repeats(&self) -> bool {
        self.runs.kind == Kind::Portfolio
    }

    fn left(&self) -> Option<u64> {
        self.runs.left()
    }

    fn file(&self) -> &str {
        &self.runs.file
    }
}
