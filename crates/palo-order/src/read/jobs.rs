//! From the reports of one run to its jobs: which tests ran one after another, and which side by side.

use std::path::Path;

use foldhash::HashSet;
use palo_files::Fingerprint;

use super::{
    junit::{Case, Report},
    times::SECOND,
};
use crate::{
    items::Item,
    run::{Entry, Job, Run, Span, Timing},
};

/// How the class of one of nextest's set-up scripts begins.
const SETUP_SCRIPT: &str = "@setup-script:";
/// The name that pytest gives the one suite of a whole run.
const PYTEST: &str = "pytest";
/// A piece looks for its job among so many of the latest.
const MOST_LANES: usize = 256;
/// Timestamps and times are rounded, so tests that follow each other may seem to overlap by this much.
const ROUNDING: i128 = SECOND / 200;

/// Tests that a report lists in the order in which they ran.
pub(super) struct Part {
    pub entries: Vec<Entry>,
    job: Job,
    pub span: Option<Span>,
    /// A piece is a class or a file that is reported apart from the rest of its job, as by Surefire, Gradle and Jest.
    /// It can follow only a piece from the same folder and host, which this stands for.
    piece_of: Option<Fingerprint>,
}

/// The parts of a report, which has these `entries` for its cases.
pub(super) fn parts(report: &Report, entries: &[Entry], folder: &Path) -> Vec<Part> {
    let mut suites: Vec<Vec<usize>> = vec![Vec::new(); report.suites.len()];
    report.cases.iter().enumerate().for_each(|(row, case)| suites[case.suite].push(row));
    suites.retain(|rows| !rows.is_empty());
    let suite = |rows: &[usize]| &report.suites[report.cases[rows[0]].suite];
    let are_timed = suites.len() > 1 && !report.is_nextest && suites.iter().all(|rows| suite(rows).began.is_some());

    // Suites with no times of their own follow each other, unless they are whole runs that were merged into one file.
    let (mut stretches, mut tests) = (Vec::<Vec<usize>>::new(), HashSet::default());
    for (place, rows) in suites.iter().enumerate() {
        let is_new = are_timed || suite(rows).name == PYTEST || repeats(&tests, rows.iter().map(|&row| entries[row]));
        match stretches.last_mut().filter(|_| !is_new) {
            Some(stretch) => stretch.extend(rows),
            None => {
                stretches.push(rows.clone());
                tests.clear();
            }
        }
        if place + 1 < suites.len() {
            tests.extend(rows.iter().map(|&row| entries[row].item()));
        }
    }
    let is_whole = stretches.len() == 1;
    let part = |mut rows: Vec<usize>| {
        rows.sort_unstable();
        let (first, cases) = (suite(&rows), || rows.iter().map(|&row| &report.cases[row]));
        let class = |case: &Case| &report.names[case.name.start..][..case.class_len];
        let is_script = |case: &Case| class(case).starts_with(SETUP_SCRIPT);
        let time = match (is_whole, suites.len()) {
            (true, 1) => first.time.or(report.suites[0].time),
            (true, _) => report.suites[0].time,
            (false, _) => first.time.filter(|_| are_timed),
        };
        let work: f64 = cases().map(|case| case.cost).sum();
        let workers = most_at_once(cases()).unwrap_or_else(|| time.map_or(1, |time| workers_needed(work, time)));
        // CTest gives each test its own name as its class.
        let is_ctest = || {
            cases().all(|case| {
                report.names[case.name.clone()].ends_with(class(case)) && case.name.len() == 2 * case.class_len + 2
            })
        };
        let timing = if report.is_nextest || is_ctest() { Timing::Isolated } else { Timing::Shared };
        let is_one_class = || cases().all(|case| class(case) == class(&report.cases[rows[0]]));
        let is_piece = first.name != PYTEST && !report.is_nextest && (are_timed || is_one_class());
        let began = first.began.filter(|_| !is_whole).or(report.began).or(report.cases[rows[0]].began);
        let (mut tests, mut set_up) = (Vec::with_capacity(rows.len()), 0.0);
        for (case, &row) in cases().zip(&rows) {
            if is_script(case) { set_up += case.cost } else { tests.push(entries[row]) }
        }
        Part {
            entries: tests,
            job: Job { delay: 0.0, set_up, workers: workers.min(rows.len()), timing, is_in_order: true },
            span: began.map(|began| span(began, time.unwrap_or(0.0).max(work / workers as f64))),
            piece_of: is_piece.then(|| Fingerprint::of(&format!("{} {}", folder.display(), first.host))),
        }
    };
    stretches.into_iter().map(part).collect()
}

/// Whether most of the entries are of these tests.
fn repeats(tests: &HashSet<Item>, entries: impl ExactSizeIterator<Item = Entry>) -> bool {
    let len = entries.len();
    !tests.is_empty() && 2 * entries.filter(|entry| tests.contains(&entry.item())).count() > len
}

/// The time in which something surely ran. A timestamp in whole seconds may be nearly a second early.
fn span(began: i128, seconds: f64) -> Span {
    let doubt = if began % SECOND == 0 { SECOND } else { ROUNDING };
    Span { began, ended: began + ((seconds.min(1e12) * SECOND as f64) as i128 - doubt).max(1) }
}

/// The most tests that ran at once, if their timestamps are fine enough to tell.
fn most_at_once<'a>(cases: impl Iterator<Item = &'a Case>) -> Option<usize> {
    let mut changes = Vec::new();
    for case in cases {
        let (began, length) = (case.began?, (case.time.min(1e12) * SECOND as f64) as i128 - ROUNDING);
        changes.extend([(began, 1), (began + length.max(0), -1)]);
    }
    changes.iter().any(|(at, change)| *change == 1 && at % SECOND != 0).then(|| {
        changes.sort_unstable();
        let running = changes.iter().scan(0, |running: &mut isize, (_, change)| {
            *running += change;
            Some(*running)
        });
        running.max().unwrap_or(1).max(1) as usize
    })
}

/// The fewest workers that could have done `work` in a `time` that may have been rounded down.
fn workers_needed(work: f64, time: f64) -> usize {
    let most = time + if time.fract() == 0.0 { 1.0 } else { 0.05 };
    // Some producers write 0 for every suite.
    if time == 0.0 { 1 } else { (work / most - 0.1).ceil().max(1.0) as usize }
}

/// The run that these parts make up.
pub(super) fn run(mut parts: Vec<Part>) -> Run {
    if parts.iter().all(|part| part.span.is_some()) {
        // Where timestamps tie, a failure is taken to have come first, which favours the start.
        let is_failing_piece = |part: &Part| part.piece_of.is_some() && part.entries.iter().any(|it| it.ends());
        parts.sort_by_cached_key(|part| (part.span.map(|it| it.began), !is_failing_piece(part)));
    } else {
        parts.iter_mut().for_each(|part| part.span = None);
    }
    let mut jobs: Vec<(Part, HashSet<Item>)> = Vec::new();
    for part in with_retries_joined(parts) {
        let is_followed = |(job, tests): &&mut (Part, HashSet<Item>)| {
            job.piece_of.is_some_and(|place| part.piece_of == Some(place))
                && job.span.zip(part.span).is_none_or(|(job, part)| job.ended <= part.began + 1)
                && !repeats(tests, part.entries.iter().copied())
        };
        let tests = part.entries.iter().filter(|_| part.piece_of.is_some()).map(|entry| entry.item());
        let recent = jobs.len().saturating_sub(MOST_LANES);
        match jobs[recent..].iter_mut().find(is_followed) {
            Some((job, known)) => {
                known.extend(tests);
                job.append(part);
            }
            None => {
                let tests = tests.collect();
                jobs.push((part, tests));
            }
        }
    }
    let spans = || jobs.iter().filter_map(|(job, _)| job.span);
    let span = spans().reduce(|a, b| Span { began: a.began.min(b.began), ended: a.ended.min(b.ended) });
    let mut run = Run { span, ..Run::default() };
    for (number, (Part { mut entries, job, span: own, .. }, _)) in jobs.into_iter().enumerate() {
        let delay = own.zip(span).map_or(0.0, |(own, run)| (own.began - run.began) as f64 / SECOND as f64);
        entries.iter_mut().for_each(|entry| entry.job = number.try_into().unwrap_or(u16::MAX));
        run.entries.append(&mut entries);
        run.jobs.push(Job { delay, ..job });
    }
    run
}

/// A later report of just the tests that failed in a job, as from `pytest --last-failed`, holds more attempts at them.
fn with_retries_joined(parts: Vec<Part>) -> Vec<Part> {
    let mut joined: Vec<(Part, HashSet<Item>)> = Vec::new();
    for part in parts {
        let failed = part.entries.iter().filter(|entry| entry.ends()).map(|entry| entry.item()).collect();
        let is_retried = |(job, failed): &&mut (Part, HashSet<Item>)| {
            (part.piece_of.is_none() && part.entries.len() == failed.len() && failed.len() < job.entries.len())
                && part.entries.iter().all(|entry| failed.contains(&entry.item()))
                && job.span.zip(part.span).is_none_or(|(job, part)| job.ended <= part.began + 1)
        };
        match joined.iter_mut().rev().take(MOST_LANES).find(is_retried) {
            Some((job, left)) => {
                job.entries.extend(part.entries);
                *left = failed;
            }
            None => joined.push((part, failed)),
        }
    }
    joined.into_iter().map(|(part, _)| part).collect()
}

impl Part {
    fn append(&mut self, next: Self) {
        self.entries.extend(next.entries);
        self.job.workers = self.job.workers.max(next.job.workers);
        self.job.is_in_order = next.span.is_some();
        if next.job.timing == Timing::Shared {
            self.job.timing = Timing::Shared;
        }
        self.span = self.span.zip(next.span).map(|(own, next)| Span { ended: next.ended, ..own });
    }
}
