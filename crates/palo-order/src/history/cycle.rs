//! A cycle as its jobs, in each of which a test is one row however often it was tried.

use crate::run::{Entry, Job, Run, Status, Timing};

pub(super) struct Cycle {
    pub jobs: Vec<JobRun>,
    /// What the rules learn from. A test has failed if it did in any job.
    pub results: Vec<Entry>,
}

/// What one shard or matrix job did.
pub(super) struct JobRun {
    pub job: Job,
    pub tests: Vec<Entry>,
}

/// The attempts at one test so far.
#[derive(Clone, Copy)]
struct Attempts {
    /// Its place among the tests.
    place: usize,
    has_passed: bool,
    has_failed: bool,
    /// Whether every attempt but the last failed and was tried again.
    are_retries: bool,
}

impl Cycle {
    /// The entries of `run` are numbered below `items`.
    pub fn of(Run { mut entries, jobs, .. }: Run, items: usize) -> Self {
        entries.sort_by_key(|entry| entry.job);
        let mut attempts = vec![None; items];
        let job_run = |rows: &[Entry]| {
            let job = jobs.get(usize::from(rows[0].job)).copied().unwrap_or_default();
            JobRun { job, tests: without_retries(rows, job.timing, &mut attempts) }
        };
        let mut jobs: Vec<JobRun> = entries.chunk_by(|a, b| a.job == b.job).map(job_run).collect();
        let mut places = vec![None; items];
        let results = match &jobs[..] {
            [only] if only.job.timing == Timing::Table => entries,
            [only] => only.tests.clone(),
            _ => one_row_each(jobs.iter().flat_map(|run| &run.tests), &mut places),
        };
        // Rows of a table that are apart may be those of jobs which it does not name, and no order is credited with those.
        for run in jobs.iter_mut().filter(|run| run.job.timing == Timing::Table) {
            run.tests = one_row_each(&run.tests, &mut places);
        }
        Self { jobs, results }
    }
}

impl JobRun {
    pub fn fails(&self) -> bool {
        self.tests.iter().any(|test| test.ends())
    }
}

/// Each test where it first ran, with its mean time and any failure. `places` is empty before and after.
fn one_row_each<'a>(rows: impl IntoIterator<Item = &'a Entry>, places: &mut [Option<(usize, f64)>]) -> Vec<Entry> {
    let mut tests = Vec::<Entry>::new();
    for &entry in rows {
        let (place, runs) = places[entry.item()].get_or_insert((tests.len(), 0.0));
        *runs += f64::from(entry.ran());
        match tests.get_mut(*place) {
            None => tests.push(entry),
            Some(test) if entry.ran() => {
                test.cost += (entry.cost - test.cost) / *runs;
                test.status = if test.ends() { Status::Ends } else { entry.status };
            }
            Some(_) => {}
        }
    }
    tests.iter().for_each(|test| places[test.item()] = None);
    tests
}

/// Joins the attempts at each test, which in a table are next to each other. `attempts` is empty before and after.
///
/// A test has passed if a retry did. Retries stop at a pass, so rows that follow one are other tests of the same name,
/// and then any failure counts.
fn without_retries(rows: &[Entry], timing: Timing, attempts: &mut [Option<Attempts>]) -> Vec<Entry> {
    let mut tests = Vec::<Entry>::with_capacity(rows.len());
    for &entry in rows {
        attempts[entry.item()].take_if(|earlier| timing == Timing::Table && earlier.place + 1 < tests.len());
        let new = Attempts { place: tests.len(), has_passed: false, has_failed: false, are_retries: true };
        let so_far = attempts[entry.item()].get_or_insert(new);
        so_far.are_retries &= !so_far.has_passed;
        so_far.has_passed |= entry.status == Status::GoesOn;
        so_far.has_failed |= entry.ends();
        let Some(test) = tests.get_mut(so_far.place) else {
            tests.push(entry);
            continue;
        };
        test.cost += entry.cost;
        test.status = match (so_far.has_failed, so_far.has_passed) {
            (false, false) => Status::Skipped,
            (true, has_passed) if !has_passed || !so_far.are_retries => Status::Ends,
            _ => Status::GoesOn,
        };
    }
    tests.iter().for_each(|test| attempts[test.item()] = None);
    tests
}
