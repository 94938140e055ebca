//! Whose fault a failed run is. A version is blamed only where the start works, so a broken machine loses no progress.

use palo_run::{Ending, Measured};

use super::Climb;
use crate::{
    Decision, Reason, Run,
    fact::{Event, Purpose},
};

/// The work stops when the start has failed so often in a row.
const MOST_START_FAILURES: usize = 3;

/// A run that failed, of any version but the start.
pub(super) struct PendingFailure {
    pub run: Run,
    cause: String,
    is_wrong_answer: bool,
    is_confirmed: bool,
}

impl Climb {
    pub(super) fn broken_start(&self) -> Option<String> {
        self.start_failures.last().filter(|_| self.start_failures.len() >= MOST_START_FAILURES).cloned()
    }

    /// The next step, if a failure or a wrong answer is still to be dealt with.
    pub(super) fn blame(&self) -> Option<Event> {
        let on_trial = self.unfinished_try();
        let reject = |version: usize, cause: String| match on_trial == Some(version) {
            true => Event::Decided { decision: Decision::Discard, reason: Reason::Failed(cause), gain: None },
            false => Event::Blamed { version, cause },
        };
        let wrong = |version| Some(reject(version, self.record.wrong_answer(version)?.0));
        [self.kept()].into_iter().chain(on_trial).find_map(wrong).or_else(|| {
            let PendingFailure { run, cause, is_confirmed, .. } = self.pending_failure.as_ref()?;
            Some(match is_confirmed {
                true => reject(run.version, cause.clone()),
                false => self.plan(Purpose::Inquiry, [0, run.version].map(|it| (it, run.instance, run.seed))),
            })
        })
    }

    /// Takes note of the failures in a round that has been recorded.
    pub(super) fn note_failures(&mut self, purpose: Purpose, results: &[(Run, Measured)]) {
        for (_, measured) in results.iter().filter(|(run, _)| run.version == 0) {
            match self.settings.score(measured) {
                Err(cause) => self.start_failures.push(cause.to_owned()),
                Ok(_) if purpose != Purpose::Opening => self.start_failures.clear(),
                Ok(_) => {}
            }
        }
        let failure = |(run, measured): &(Run, Measured)| {
            let cause = self.settings.score(measured).err()?.to_owned();
            let is_wrong_answer = matches!(measured.ending, Ending::Rejected(_));
            // A new candidate gets no second chance where another version is known to work.
            let works = |version| self.record.cell(version, run.instance).is_some_and(|cell| cell.failures == 0);
            let is_confirmed = self.unfinished_try() == Some(run.version) && works(self.kept());
            Some(PendingFailure { run: *run, cause, is_wrong_answer, is_confirmed })
        };
        let mut failures: Vec<PendingFailure> = results.iter().filter_map(failure).collect();
        let excused: Vec<usize> = failures.iter().filter(|it| it.run.version == 0).map(|it| it.run.instance).collect();
        failures.retain(|failure| !excused.contains(&failure.run.instance));
        self.pending_failure = match self.pending_failure.take().filter(|_| purpose == Purpose::Inquiry) {
            Some(first) => (excused.is_empty() && (first.is_wrong_answer || !failures.is_empty()))
                .then_some(PendingFailure { is_confirmed: true, ..first }),
            None => failures.into_iter().min_by_key(|failure| (!failure.is_confirmed, failure.run.version)),
        };
    }

    /// Remembers where a version that is now blamed went wrong, so that later ones meet that instance early.
    pub(super) fn remember_failed_instance(&mut self, version: usize) {
        let failed = self.pending_failure.take_if(|it| it.run.version == version).map(|it| it.run.instance);
        let instance = self.record.wrong_answer(version).map(|(_, instance)| instance).or(failed);
        if let Some(instance) = instance.filter(|instance| !self.is_held_back(*instance)) {
            self.failed_instances.retain(|old| *old != instance);
            self.failed_instances.push(instance);
        }
    }
}
