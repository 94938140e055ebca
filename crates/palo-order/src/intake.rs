//! From runs to problems: those that were used before are left out, and those that belong together are joined.

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Ledger, Novelty};

use crate::{Tally, items::Items, read::Runs, run::Run};

pub(crate) struct Intake {
    pub runs: Runs,
    pub items: Items,
    tally: Tally,
    ledger: Ledger,
    /// How runs are known again if they have no ids.
    novelty: Novelty<Run>,
    has_ids: bool,
    /// Whether runs with ids were used before, which a run without one could repeat.
    refuses_nameless: bool,
    ended: bool,
    /// The first run of the next group.
    held: Option<Run>,
}

/// The problems that have been used, and how they were known.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Used {
    ledger: Ledger,
    by_id: bool,
}

impl Intake {
    pub fn new(runs: Runs, items: Items, Used { ledger, by_id }: Used, all_new: bool) -> Self {
        let (novelty, tally, refuses_nameless) = (ledger.novelty(all_new), Tally::default(), by_id && !all_new);
        Self { runs, items, tally, ledger, novelty, has_ids: by_id, refuses_nameless, ended: false, held: None }
    }

    /// All the new problems. A group's runs may be anywhere.
    pub fn all(&mut self) -> Result<Vec<Vec<Run>>, Error> {
        let (mut problems, mut places) = (Vec::<Vec<Run>>::new(), HashMap::<Fingerprint, usize>::default());
        while let Some(run) = self.next_new_run()? {
            if let Some(&place) = run.group.and_then(|group| places.get(&group)) {
                problems[place].push(run);
            } else if self.admit_group(&run) {
                places.extend(run.group.map(|group| (group, problems.len())));
                problems.push(vec![run]);
            }
        }
        Ok(problems)
    }

    /// The next unbroken stretch of one group's runs, and whether it is evidence. Only a group's first stretch is.
    pub fn next(&mut self) -> Result<Option<(Vec<Run>, bool)>, Error> {
        let Some(first) = self.next_new_run()? else { return Ok(None) };
        let (is_evidence, group, mut runs) = (self.admit_group(&first), first.group, vec![first]);
        while group.is_some()
            && let Some(run) = self.next_new_run()?
        {
            if run.group != group {
                self.held = Some(run);
                break;
            }
            runs.push(run);
        }
        Ok(Some((runs, is_evidence)))
    }

    fn admit_group(&mut self, run: &Run) -> bool {
        // Groups and ids share the ledger, and may share values.
        let is_new = run.group.is_none_or(|group| self.ledger.admit(group.then(Fingerprint::default())));
        self.tally.late_problems += u64::from(!is_new);
        is_new
    }

    fn next_new_run(&mut self) -> Result<Option<Run>, Error> {
        loop {
            let ready = self.held.take().or_else(|| self.novelty.pop());
            if ready.is_some() || self.ended {
                return Ok(ready);
            }
            let run = self.runs.next(&mut self.items)?;
            run.iter().for_each(|run| self.tally.add(run));
            self.ended = run.is_none();
            let sorted = match run {
                Some(run @ Run { id: Some(id), .. }) => {
                    self.has_ids = true;
                    if self.ledger.admit(id) {
                        return Ok(Some(run));
                    }
                    self.tally.known_problems += 1;
                    true
                }
                Some(run) => !self.refuses_nameless && self.novelty.push(run.content(), run).is_ok(),
                None => self.novelty.end().is_ok(),
            };
            if !sorted {
                let cause = "it does not begin with the problems that were used before, so old ones cannot be told \
                             from new ones. If every one is new, say so with --all-new";
                return Err(Error::new(&self.runs.file, cause));
            }
        }
    }

    /// The items, the account of what was read, and all that has now been used.
    pub fn close(mut self) -> (Items, Tally, Used) {
        self.ledger.record(&self.novelty);
        self.tally.known_problems += self.novelty.old_rows();
        (self.items, self.tally, Used { ledger: self.ledger, by_id: self.has_ids })
    }
}
