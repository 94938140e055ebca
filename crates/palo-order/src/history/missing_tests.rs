//! Why a cycle lacks a test: it was not chosen, or the run stopped at a failure before reaching it.
//!
//! A run that stops at its failure has that failure last, so any other order of the same tests looks better. Unless
//! the tests that it never reached are counted, a rule would be proven on failures that are pure chance.

use serde::{Deserialize, Serialize};

use super::{
    cycle::{Cycle, JobRun},
    lateness::Lateness,
};
use crate::{
    items::{Item, Items, Renumbering},
    run::Entry,
};

/// So many tests may finish on other workers after the failure that stops a run.
const STRAGGLERS: usize = 32;
/// A run with more failures than this was not stopped by them.
const MOST_FAILURES: usize = 10;
/// Tests are being chosen if this share of the whole cycles lack this share of the suite.
const CHOSEN: f64 = 0.25;
/// Where tests are chosen, so many cycles on end must finish on their only failure before it is no coincidence.
const SUSPICIOUS_STREAK: u64 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct MissingTests {
    /// The tests of the latest whole cycle, and any seen since.
    suite: Vec<Item>,
    /// The latest cycle that had each test.
    last_seen: Vec<u64>,
    cycles: u64,
    last_whole: u64,
    whole: u64,
    selections: u64,
    /// How many more failing cycles may finish on their only failure before that is suspicious.
    grace: u64,
    lateness: Lateness,
    #[serde(flatten)]
    pub counts: Counts,
}

/// The cycles that had a failure, and those of them that were not scored as they stand.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub failing: u64,
    pub cut_short: u64,
    pub left_out: u64,
    #[serde(default)]
    pub unordered: u64,
}

/// How much of what was meant to run a cycle has.
pub(super) enum Extent {
    /// All of it.
    Whole,
    /// All but these tests, for each job.
    Lacking(Vec<Vec<Item>>),
    /// There is no telling what it lacks, or in what order it ran.
    Unknown,
}

impl MissingTests {
    /// The order of the rows matters only if it is the start, as it is unless one `has_start`.
    pub fn judge(&mut self, cycle: &Cycle, items: &Items, has_start: bool) -> Extent {
        // Some runners report the tests that they never reached as skipped.
        let jobs: Vec<Vec<Entry>> =
            cycle.jobs.iter().map(|job| job.tests.iter().copied().filter(|test| test.ran()).collect()).collect();
        let extent = self.extent(cycle, &jobs, items, has_start);
        jobs.iter().for_each(|ran| self.lateness.remember(ran, items.len()));
        if !has_start && cycle.jobs.iter().any(|run| !run.job.is_in_order && run.fails()) {
            self.counts.unordered += 1;
            return Extent::Unknown;
        }
        self.counts.cut_short += u64::from(matches!(extent, Extent::Lacking(_)));
        self.counts.left_out += u64::from(matches!(extent, Extent::Unknown));
        extent
    }

    /// Stops expecting tests that have been renamed.
    pub fn excuse(&mut self, mut tests: Vec<Item>) {
        tests.sort_unstable();
        self.suite.retain(|test| tests.binary_search(test).is_err());
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.list(&mut self.suite);
        renumbering.table(&mut self.last_seen);
        self.lateness.renumber(renumbering);
    }

    /// `jobs` has the tests that ran in each job of the cycle.
    fn extent(&mut self, cycle: &Cycle, jobs: &[Vec<Entry>], items: &Items, has_start: bool) -> Extent {
        self.cycles += 1;
        self.last_seen.resize(items.len(), 0);
        let before = self.suite.len();
        for test in jobs.iter().flatten().map(|entry| entry.item()) {
            if std::mem::replace(&mut self.last_seen[test], self.cycles) < self.last_whole.max(1) {
                self.suite.push(test);
            }
        }
        let failures = |job: &[Entry]| job.iter().filter(|entry| entry.ends()).count();
        let failing = jobs.iter().find(|job| failures(job) > 0);
        if let Some(job) = failing {
            let ends_on_only_failure = failures(job) == 1 && job.last().is_some_and(|last| last.ends());
            self.counts.failing += 1;
            self.grace = if ends_on_only_failure { self.grace.saturating_sub(1) } else { SUSPICIOUS_STREAK };
        }
        let lacking: Vec<Item> =
            self.suite.iter().copied().filter(|&test| self.last_seen[test] < self.cycles).collect();
        // A test that no job has may have been meant for any of them.
        let unreached = |(job, run): (&Vec<Entry>, &JobRun)| {
            let may_have_stopped = (1..=MOST_FAILURES).contains(&failures(job))
                && (!run.job.is_in_order || after_last_failure(job, items) <= STRAGGLERS);
            if may_have_stopped { [lacking.clone(), reached_by_others(job, run, jobs)].concat() } else { Vec::new() }
        };
        let unreached: Vec<_> = jobs.iter().zip(&cycle.jobs).map(unreached).collect();
        let is_suite_known = self.selections == 0 || (self.selections as f64) < CHOSEN * self.whole as f64;
        let may_have_stopped = unreached.iter().any(|tests| !tests.is_empty());
        if may_have_stopped && is_suite_known {
            return Extent::Lacking(unreached);
        }
        failing.iter().for_each(|job| self.lateness.weigh(job));
        let is_in_doubt = failing.is_some() && self.lateness.is_suspicious() && !(has_start && lacking.is_empty());
        if is_in_doubt || may_have_stopped && self.grace == 0 {
            return Extent::Unknown;
        }
        // A run that broke before any test says nothing of the suite.
        if jobs.iter().any(|job| !job.is_empty()) {
            self.whole += 1;
            self.selections += u64::from(lacking.len() as f64 > CHOSEN * before as f64);
            self.suite.retain(|&test| self.last_seen[test] == self.cycles);
            self.last_whole = self.cycles;
        }
        Extent::Whole
    }
}

/// The tests that `job` lacks and that another job of the matrix ran, if some came after its own last test.
fn reached_by_others(job: &[Entry], run: &JobRun, jobs: &[Vec<Entry>]) -> Vec<Item> {
    let Some(last) = job.last().filter(|_| jobs.len() > 1) else { return Vec::new() };
    // One worker that goes on after a failure skips only what it was meant to.
    let known = if last.ends() || run.job.workers > 1 { job } else { &run.tests };
    let (mut met, mut lacking): (foldhash::HashSet<Item>, _) = (known.iter().map(|it| it.item()).collect(), Vec::new());
    for other in jobs {
        let mut later = other.iter().map(|entry| entry.item()).skip_while(|&test| test != last.item());
        if later.any(|test| !met.contains(&test)) {
            lacking.extend(other.iter().map(|entry| entry.item()).filter(|&test| met.insert(test)));
        }
    }
    lacking
}

/// Some runners finish the class that failed, so its tests are not counted.
fn after_last_failure(cycle: &[Entry], items: &Items) -> usize {
    let Some(last) = cycle.iter().rposition(|entry| entry.ends()) else { return 0 };
    let class = |entry: &Entry| items.class_and_test(entry.item()).0;
    let failed = class(&cycle[last]);
    cycle[last + 1..].iter().filter(|entry| failed.is_empty() || class(entry) != failed).take(STRAGGLERS + 1).count()
}
