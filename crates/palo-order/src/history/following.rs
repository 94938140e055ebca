//! Whether the recorded runs were already ordered by one of our rules.
//!
//! If so, the recorded order is the rule's own. Once the older runs that proved the rule are deleted, the history has
//! no worse order left for it to beat. The start is then taken to be that rule, and not the one order that it last
//! gave.

use serde::{Deserialize, Serialize};

use super::{cycle::Cycle, past::Past};
use crate::items::{Item, Renumbering};

/// Runs follow a rule once chance would have moved their failures to the front less than one time in a hundred.
const TELLING: f64 = 4.6;
/// Evidence stops growing here, so that a change of habit is noticed.
const MOST: f64 = 4.0 * TELLING;
const MOST_STAYS: i8 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Following {
    /// In nats.
    evidence: f64,
    /// The tests that began the latest cycle.
    leaders: Vec<Item>,
    /// A test that has failed, and the one before it then. Under `pytest --ff` it goes back there once it passes.
    watched: Option<[Item; 2]>,
    /// How many more such tests did not go back than did.
    stays: i8,
}

impl Following {
    /// Takes a cycle that `past` has yet to learn.
    pub fn watch(&mut self, cycle: &Cycle, past: &Past) {
        let tests = &cycle.results;
        let jobs = cycle.jobs.iter().filter(|run| run.job.is_in_order);
        let leaders = jobs.flat_map(|run| run.tests.iter().filter(|test| test.ran()).take(run.job.workers));
        let leaders: Vec<Item> = leaders.map(|test| test.item()).collect();
        let has_failure = |tests: &[Item]| tests.iter().any(|&test| past.failed_last(test));
        let failed = tests.iter().filter(|test| past.failed_last(test.item())).count();
        if failed > 0 && !has_failure(&self.leaders) {
            self.evidence = match has_failure(&leaders) {
                true => MOST.min(self.evidence + (tests.len() as f64 / (failed * leaders.len()) as f64).ln().max(0.0)),
                false => self.evidence / 2.0,
            };
        }
        self.leaders = leaders;

        let rest = || tests.iter().filter(|test| !past.failed_last(test.item()));
        let neighbours = || rest().zip(rest().skip(1));
        if let Some([before, mended]) = self.watched.take_if(|[_, test]| !past.failed_last(*test)) {
            let is_back = neighbours().any(|(one, next)| [one.item(), next.item()] == [before, mended]);
            self.stays = (self.stays + if is_back { -1 } else { 1 }).clamp(-MOST_STAYS, MOST_STAYS);
        }
        let failing = || neighbours().find(|(_, next)| next.ends()).map(|(one, next)| [one.item(), next.item()]);
        self.watched = self.watched.or_else(failing);
    }

    pub fn is_following(&self) -> bool {
        self.evidence >= TELLING && self.stays >= 0
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.list(&mut self.leaders);
        self.watched.take_if(|tests| !tests.iter_mut().all(|test| renumbering.update(test)));
    }
}
