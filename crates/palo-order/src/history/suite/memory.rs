//! All that is kept of a suite's runs. A test is kept by the hash of its name, whose parameters may be private.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Collection, Race, Results, Savings,
    collection::file,
    file_dependence::FileDependence,
    suite_dependence::{Circumstances, SuiteDependences},
};
use crate::{
    Error,
    history::{
        changes::{Blame, Project, Snapshot},
        past::{Forecast, Tier},
    },
};

/// What is left of a run's weight after one more.
const RETENTION: f32 = 0.9;
/// The seconds that a runner spends on any test, outside the time that it reports.
const OVERHEAD: f64 = 1e-4;
/// What is left of the suite's size after a smaller run. Twice that many names are kept, so the rest expire.
const SIZE_RETENTION: f64 = 0.999;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    runs: u32,
    size: f64,
    tests: HashMap<u64, StoredTest>,
    /// Each fixture's latest run and time.
    fixtures: BTreeMap<u64, (u32, f64)>,
    /// The file of each test that needs its order.
    fragile: BTreeMap<u64, String>,
    #[serde(default)]
    #[serde(rename = "doubts")]
    suite_dependences: SuiteDependences,
    pub snapshot: Snapshot,
    pub blame: Blame,
    pub races: Vec<Race>,
}

/// Its sums are weighted, and it is stored without the names of its fields.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
struct StoredTest {
    latest_run: u32,
    count: f32,
    failures: f32,
    time: f32,
    failed_last: bool,
    file_dependence: FileDependence,
}

type Row = (u32, f32, f32, f32, bool, FileDependence);

impl From<Row> for StoredTest {
    fn from((latest_run, count, failures, time, failed_last, file_dependence): Row) -> Self {
        Self { latest_run, count, failures, time, failed_last, file_dependence }
    }
}

impl From<StoredTest> for Row {
    fn from(StoredTest { latest_run, count, failures, time, failed_last, file_dependence }: StoredTest) -> Self {
        (latest_run, count, failures, time, failed_last, file_dependence)
    }
}

impl Memory {
    pub fn has_run(&self) -> bool {
        self.runs > 0
    }

    pub fn savings(&self) -> Result<Savings, Error> {
        Savings::of(&self.races)
    }

    pub fn fragile_files(&self) -> impl Iterator<Item = &str> {
        self.fragile.values().map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    /// How many tests must begin the run in the runner's own order.
    pub fn fixed_beginning(&self, names: &[String]) -> usize {
        names.iter().rposition(|name| self.suite_dependences.needs_place(hash(name))).map_or(0, |place| place + 1)
    }

    /// Counts a run's race, and takes back those whose failure has turned out to be the order's own.
    pub fn add_race(&mut self, race: Option<Race>) {
        self.races.extend(race);
        let is_dependent =
            |test| self.tests.get(&test).is_some_and(|test| test.file_dependence == FileDependence::Dependent);
        self.races.retain(|race| {
            race.is_in_place || !is_dependent(race.test) && !self.suite_dependences.is_anchored(race.test)
        });
    }

    pub fn fixture_time(&self, name: &str) -> f64 {
        self.fixtures.get(&hash(name)).map_or(0.0, |(_, time)| *time)
    }

    /// A test's failure rate and time begin at those of all the tests.
    pub fn forecasts(&self, names: &[String]) -> Vec<Forecast> {
        let tests: Vec<Option<&StoredTest>> = names.iter().map(|name| self.tests.get(&hash(name))).collect();
        let sum =
            |field: fn(&StoredTest) -> f32| tests.iter().flatten().map(|test| f64::from(field(test))).sum::<f64>();
        let (count, failures, time) = (sum(|it| it.count), sum(|it| it.failures), sum(|it| it.time));
        let (base_rate, mean_time) = ((failures + 1.0) / (count + 2.0), time / count.max(1.0));
        let forecast = |test: &Option<&StoredTest>| {
            let StoredTest { count, failures, time, failed_last, .. } = test.copied().unwrap_or_default();
            Forecast {
                tier: if failed_last { Tier::FailedLast } else { test.map_or(Tier::Unseen, |_| Tier::Rest) },
                failures: (f64::from(failures) + base_rate) / f64::from(count + 1.0),
                time: OVERHEAD + if count > 0.0 { f64::from(time / count) } else { mean_time },
            }
        };
        tests.iter().map(forecast).collect()
    }

    /// Returns whether a failure has made the order suspect.
    pub fn learn(
        &mut self,
        Collection { tests: names, .. }: &Collection,
        order: &[usize],
        results: &Results,
        (project, changed): (&Project, &[String]),
    ) -> bool {
        self.runs += 1;
        let (mut turned, mut suspects_order) = (Vec::new(), false);
        let in_place = in_place(order);
        for (place, (name, was_moved)) in names.iter().zip(moved(names, order)).enumerate() {
            let test = self.tests.entry(hash(name)).or_default();
            test.latest_run = self.runs;
            let Some((time, has_failed)) = results.tests[place] else { continue };
            let ran = Circumstances {
                has_failed,
                is_in_place: in_place[place],
                is_moved_in_file: was_moved,
                has_code_changed: !changed.is_empty(),
                is_second_run: test.count == 1.0,
            };
            suspects_order |= self.suite_dependences.learn(hash(name), ran);
            if has_failed != test.failed_last {
                turned.push((name.as_str(), time));
            }
            let before = test.file_dependence;
            test.file_dependence = before.after(has_failed, was_moved, !changed.is_empty());
            test.count = test.count * RETENTION + 1.0;
            // A failure that lasts is one event.
            test.failures = test.failures * RETENTION + f32::from(has_failed && !test.failed_last);
            test.time = test.time * RETENTION + time as f32;
            test.failed_last = has_failed;
            if test.file_dependence.needs_order() && !before.needs_order() {
                suspects_order |= has_failed;
                self.fragile.insert(hash(name), file(name).to_owned());
            }
        }
        self.fixtures.extend(results.fixtures.iter().map(|(name, time)| (hash(name), (self.runs, *time))));
        self.size = (self.size * SIZE_RETENTION).max(names.len() as f64);
        // A few tests that pass do not clear a change, so it is still evidence for the next run.
        let reached = results.tests.iter().flatten().count() as f64;
        if !turned.is_empty() || 2.0 * reached >= self.size {
            self.snapshot = project.snapshot();
        }
        self.blame.learn(changed, turned.into_iter());
        self.expire();
        suspects_order
    }

    fn expire(&mut self) {
        let oldest_kept = |mut runs: Vec<u32>, most: usize| {
            let Some(surplus) = runs.len().checked_sub(most + 1) else { return 0 };
            (*runs.select_nth_unstable(surplus).1 + 1).min(self.runs)
        };
        let most = 2 * self.size as usize;
        let tests = oldest_kept(self.tests.values().map(|test| test.latest_run).collect(), most);
        let fixtures = oldest_kept(self.fixtures.values().map(|(run, _)| *run).collect(), most);
        self.tests.retain(|_, test| test.latest_run >= tests);
        self.fixtures.retain(|_, (run, _)| *run >= fixtures);
        self.suite_dependences.retain(|name| self.tests.contains_key(name));
        self.fragile.retain(|name, _| self.tests.get(name).is_some_and(|test| test.file_dependence.needs_order()));
    }
}

/// For each test, whether just the tests that precede it in the runner's own order ran before it.
pub(super) fn in_place(order: &[usize]) -> Vec<bool> {
    let mut furthest = 0;
    let is_in_place = |(turn, &test): (usize, &usize)| {
        furthest = furthest.max(test);
        turn == test && furthest == test
    };
    order.iter().enumerate().map(is_in_place).collect()
}

pub(super) fn hash(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

/// For each test, whether the tests of its file that ran before it are other than in the runner's own order.
fn moved(names: &[String], order: &[usize]) -> Vec<bool> {
    let mut files: HashMap<&str, Vec<usize>> = HashMap::default();
    order.iter().for_each(|&test| files.entry(file(&names[test])).or_default().push(test));
    let mut moved = vec![false; names.len()];
    for ran in files.into_values() {
        let (mut own, mut furthest) = (ran.clone(), 0);
        own.sort_unstable();
        for (test, own) in ran.into_iter().zip(own) {
            furthest = furthest.max(test);
            moved[test] = test != own || furthest != test;
        }
    }
    moved
}
