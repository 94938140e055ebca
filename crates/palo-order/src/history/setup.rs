//! Set-up that tests share, which no order saves.
//!
//! A report charges a fixture's time to the first test that needs it, and would charge it to any other that came first.
//! So the first test of a job, of a package or module, and of a class is taken to be all set-up for the rest of them,
//! but for the time that it has been seen to take where it was not the first.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cycle::JobRun;
use crate::{
    items::{Item, Items, Renumbering},
    run::Timing,
};

/// A table's costs are the tests' own, unless the first takes more than this many times what it does elsewhere.
const TELLING: f64 = 2.0;

/// The tests that may share some time, widest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Scope {
    Job,
    /// A class's name without its last dotted part.
    Parent,
    Class,
    Test,
}

/// For each test, the narrowest scope that it has been the first of, and its latest time there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OwnTimes(Vec<Option<(Scope, f64)>>);

/// A job's time, by who must pay it.
#[derive(Default)]
pub(super) struct Split {
    /// What each worker pays before any test.
    pub first: f64,
    /// For each test, its own time and the numbers of its parent and its class.
    pub tests: Vec<(f64, [usize; 2])>,
    /// What the first test of each parent or class pays.
    pub scopes: Vec<f64>,
}

/// Numbers the parents and classes of a job's tests.
#[derive(Default)]
struct Scopes<'a> {
    numbers: HashMap<(bool, &'a str), usize>,
    latest: Option<(&'a str, [usize; 2])>,
    is_open: Vec<bool>,
    ran: usize,
}

impl OwnTimes {
    /// Splits the time of a job, and of the tests that it never reached.
    pub fn split(&self, run: &JobRun, unreached: &[(Item, f64)], items: &Items) -> Split {
        let (mut split, mut scopes) = (Split::default(), Scopes::default());
        for test in &run.tests {
            let numbers = scopes.of(test.item(), run, items);
            // A test that was skipped, or failed as expected, may have done the set-up or left it to the next.
            let opened = if test.ran() { scopes.open(numbers, run) } else { scopes.widest(numbers, run) };
            let known = self.0.get(test.item()).copied().flatten().filter(|(scope, _)| *scope > opened);
            let (inner, own) = match known {
                Some((_, time)) if run.job.timing == Timing::Table && test.cost <= TELLING * time => {
                    (Scope::Test, test.cost)
                }
                Some((scope, time)) => (scope, time.min(test.cost)),
                None if run.job.timing == Timing::Table => (Scope::Test, test.cost),
                None => (opened, test.cost),
            };
            split.tests.push((0.0, numbers));
            split.scopes.resize(scopes.is_open.len(), 0.0);
            for (scope, time) in [(inner, own), (opened, test.cost - own)] {
                match scope {
                    Scope::Job => split.first += time / run.job.workers as f64,
                    Scope::Parent => split.scopes[numbers[0]] += time,
                    Scope::Class => split.scopes[numbers[1]] += time,
                    Scope::Test => split.tests.last_mut().expect("it was pushed").0 += time,
                }
            }
        }
        split.tests.extend(unreached.iter().map(|&(test, time)| (time, scopes.of(test, run, items))));
        split.scopes.resize(scopes.is_open.len(), 0.0);
        split
    }

    pub fn learn(&mut self, run: &JobRun, items: &Items) {
        // Where the order is unknown, so is which test was the first.
        if !run.job.is_in_order || run.job.timing == Timing::Isolated {
            return;
        }
        self.0.resize(items.len(), None);
        let mut scopes = Scopes::default();
        for test in run.tests.iter().filter(|test| test.ran()) {
            let numbers = scopes.of(test.item(), run, items);
            let (opened, known) = (scopes.open(numbers, run), &mut self.0[test.item()]);
            if known.is_none_or(|(scope, _)| scope <= opened) {
                *known = Some((opened, test.cost));
            }
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.table(&mut self.0);
    }
}

impl<'a> Scopes<'a> {
    fn of(&mut self, test: Item, run: &JobRun, items: &'a Items) -> [usize; 2] {
        let class = if run.job.timing == Timing::Shared { items.class_and_test(test).0 } else { "" };
        // With AVX-512, memcmp is very slow on an empty string, whose address is not mapped.
        let is_same = |latest: &str| if class.is_empty() { latest.is_empty() } else { latest == class };
        if let Some((_, numbers)) = self.latest.filter(|(latest, _)| is_same(latest)) {
            return numbers;
        }
        let parent = class.rsplit_once('.').map_or("", |(parent, _)| parent);
        let numbers = [(true, parent), (false, class)].map(|key| {
            *self.numbers.entry(key).or_insert_with(|| {
                // What has no name is as wide as the job.
                self.is_open.push(key.1.is_empty());
                self.is_open.len() - 1
            })
        });
        self.latest.insert((class, numbers)).1
    }

    /// Takes the next test that ran, and gives the widest scope that it is the first of.
    fn open(&mut self, numbers: [usize; 2], run: &JobRun) -> Scope {
        let widest = self.widest(numbers, run);
        self.ran += 1;
        numbers.into_iter().for_each(|scope| self.is_open[scope] = true);
        widest
    }

    /// The widest scope that the next test would be the first of.
    fn widest(&self, numbers: [usize; 2], JobRun { job, .. }: &JobRun) -> Scope {
        match numbers.map(|scope| self.is_open[scope]) {
            _ if job.timing == Timing::Isolated => Scope::Test,
            _ if self.ran < job.workers && job.is_in_order => Scope::Job,
            [false, _] if job.is_in_order => Scope::Parent,
            [_, false] => Scope::Class,
            _ => Scope::Test,
        }
    }
}
