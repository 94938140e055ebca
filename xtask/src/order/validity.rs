//! Worlds in which no order is better than the start, so that every proof of one is false.

use std::{fmt::Write, fs};

use anyhow::Result;
use palo_files::Source;
use palo_order::{Answer, Input, Kind, Options};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::experiments::Record;

const ITEMS: usize = 20;
const PROBLEMS: usize = 300;
const COMMITS: usize = 100;

/// Items are alike, and end the search by pure chance.
struct World {
    name: &'static str,
    kind: Kind,
    /// The chance that an item is chosen for a problem.
    chosen: f64,
    /// After how many failures a run stops, and how many more items other workers then finish.
    stop: Option<(usize, usize)>,
    schedule: bool,
}

impl World {
    fn table(&self, rng: &mut Pcg64) -> String {
        let mut table = "Cycle;Name;Duration;Verdict\n".to_owned();
        for problem in 0..PROBLEMS {
            let (mut failures, mut stragglers) = self.stop.unwrap_or((usize::MAX, 0));
            for item in 0..ITEMS {
                let (is_chosen, ends) = (rng.random_bool(self.chosen), rng.random_bool(0.06));
                if is_chosen {
                    // A solver that needs the whole cutoff leaves a schedule nothing to gain.
                    let time = if self.schedule { 1.0 } else { rng.random_range(0.5..1.0) };
                    _ = writeln!(table, "{problem};t{item};{time:.3};{}", u8::from(ends));
                    stragglers -= usize::from(failures == 0);
                    failures = failures.saturating_sub(usize::from(ends));
                    if failures + stragglers == 0 {
                        break;
                    }
                }
            }
        }
        table
    }

    fn is_fooled(&self, seed: u64) -> Result<bool> {
        let input = Input::Table(Source::from_bytes(self.name, self.table(&mut Pcg64::seed_from_u64(seed))));
        let cutoff = self.schedule.then_some(1.0);
        let options = Options { kind: Some(self.kind), schedule: self.schedule, cutoff, ..Options::default() };
        is_proven(input, &options)
    }
}

/// Each commit breaks one test by pure chance, and leaves JUnit reports in one folder.
struct Ci {
    name: &'static str,
    /// The seconds between the starts of its jobs.
    starts: &'static [usize],
    /// Whether the jobs share out the tests, of which only those of the last can break, or each runs them all.
    has_shards: bool,
    /// Whether a report's name tells its commit and its job.
    has_names: bool,
    /// The first of every so many tests pays a set-up for them all.
    sharing: Option<usize>,
    /// This test pays a set-up for all the later ones.
    fixture_at: Option<usize>,
    has_timestamps: bool,
    /// Whether a commit may lack all its jobs but the first two.
    drops_jobs: bool,
}

impl Ci {
    fn is_fooled(&self, seed: u64) -> Result<bool> {
        let (folder, mut rng, jobs) = (tempfile::tempdir()?, Pcg64::seed_from_u64(seed), self.starts.len());
        for commit in 0..COMMITS {
            let size = if self.has_shards { ITEMS / jobs } else { ITEMS };
            let broken = rng.random_range(ITEMS - size..ITEMS);
            let ran = if self.drops_jobs { rng.random_range(2..=jobs) } else { jobs };
            for (job, start) in self.starts[..ran].iter().enumerate() {
                let began =
                    format!("2025-01-{:02}T{:02}:{:02}:{:02}", 1 + commit / 24, commit % 24, start / 60, start % 60);
                let timestamp = if self.has_timestamps { format!("timestamp='{began}'") } else { String::new() };
                let mut report = format!("<testsuite name='pytest' {timestamp}>");
                for test in (0..size).map(|test| if self.has_shards { job * size + test } else { test }) {
                    let pays = self.sharing.is_some_and(|tests| test % tests == 0) || self.fixture_at == Some(test);
                    let set_up = if pays { 20.0 } else { 0.0 };
                    let (class, time) = (test / 5, set_up + rng.random_range(0.5..1.0));
                    let result = if test == broken { "<failure/>" } else { "" };
                    write!(
                        report,
                        "<testcase classname='m{class}' name='t{test}' time='{time:.3}'>{result}</testcase>"
                    )?;
                }
                let name =
                    if self.has_names { format!("{commit}-job{job}") } else { (commit * jobs + job).to_string() };
                fs::write(folder.path().join(name + ".xml"), report + "</testsuite>")?;
            }
        }
        is_proven(Input::Paths(vec![folder.path().to_owned()]), &Options::default())
    }
}

fn is_proven(input: Input, options: &Options) -> Result<bool> {
    Ok(match palo_order::learn(input, options, None, &mut ())?.answer {
        Answer::Tests(found) => !found.verdict.certificate.steps.is_empty(),
        Answer::Order(found) => !found.verdict.certificate.steps.is_empty(),
        Answer::Schedule(found) => !found.verdict.certificate.steps.is_empty(),
    })
}

pub fn run(record: &mut Record) -> Result<()> {
    let whole = World { name: "whole cycles", kind: Kind::Tests, chosen: 1.0, stop: None, schedule: false };
    let worlds = [
        World { name: "cycles that stop at a failure", stop: Some((1, 0)), ..whole },
        World { name: "cycles of chosen tests", chosen: 0.5, ..whole },
        World { name: "cycles of chosen tests that stop at a failure", chosen: 0.5, stop: Some((1, 0)), ..whole },
        World { name: "cycles of chosen tests that stop at two failures", chosen: 0.5, stop: Some((2, 0)), ..whole },
        World { name: "cycles of chosen tests on three workers that stop", chosen: 0.5, stop: Some((1, 2)), ..whole },
        World { name: "solvers", kind: Kind::Portfolio, ..whole },
        World { name: "solvers that stop at a solution", kind: Kind::Portfolio, stop: Some((1, 0)), ..whole },
        World { name: "schedules", kind: Kind::Portfolio, schedule: true, ..whole },
        whole,
    ];
    let plain = Ci {
        name: "",
        starts: &[0],
        has_shards: false,
        has_names: false,
        sharing: None,
        fixture_at: None,
        has_timestamps: true,
        drops_jobs: false,
    };
    let pipelines = [
        Ci { name: "a matrix of jobs that overlap in time", starts: &[0, 4, 8], ..plain },
        Ci { name: "a matrix of named jobs that wait in a queue", starts: &[0, 200, 700], has_names: true, ..plain },
        Ci { name: "a matrix of nameless jobs that wait in a queue", starts: &[0, 200, 700], ..plain },
        Ci { name: "a matrix of nameless jobs with no timestamps", starts: &[0; 3], has_timestamps: false, ..plain },
        Ci { name: "a matrix of two to four nameless jobs", starts: &[0, 200, 400, 700], drops_jobs: true, ..plain },
        Ci { name: "shards", starts: &[0, 0], has_shards: true, ..plain },
        Ci { name: "set-up that the suite shares", sharing: Some(ITEMS), ..plain },
        Ci { name: "set-up that each module shares", sharing: Some(5), ..plain },
        Ci { name: "set-up that begins in the middle of a module", fixture_at: Some(2), ..plain },
        Ci { name: "set-up that only later modules share", fixture_at: Some(5), ..plain },
    ];
    let (repeats, mut worst) = (record.size(20, 400), 0);
    record.table(format_args!("world | false certificates in {repeats}"));
    let mut count = |name: &str, is_fooled: &dyn Fn(u64) -> Result<bool>| {
        let fooled = (0..repeats).map(|seed| is_fooled(seed).map(u64::from)).sum::<Result<u64>>()?;
        record.row(format_args!("{name} | {fooled}"));
        worst = worst.max(fooled);
        anyhow::Ok(())
    };
    worlds.iter().try_for_each(|world| count(world.name, &|seed| world.is_fooled(seed)))?;
    pipelines.iter().try_for_each(|ci| count(ci.name, &|seed| ci.is_fooled(seed)))?;
    record.full_size_goal(worst * 20 <= repeats, "false certificates within δ = 5% in each world");
    Ok(())
}
