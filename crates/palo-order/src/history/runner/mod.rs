//! Test runners: the files that they take, and the order in which they then really run.

mod nextest;
mod pytest;

use super::past::Forecast;
use crate::items::{Item, Items};

/// A runner that an order can be written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// A plugin, which keeps each module's tests together.
    Pytest,
    /// A tool configuration, with the tests in 201 bands of priority.
    Nextest,
}

/// The known tests in the order that is wanted, and the index at which any other goes.
pub(super) struct Plan {
    pub order: Vec<Item>,
    pub unseen_at: usize,
}

/// What a runner makes of the tests' names.
pub(super) enum Harness {
    /// No runner: a plan is followed as it is.
    Plain(usize),
    Pytest(pytest::Modules),
    Nextest(nextest::Names),
}

impl Runner {
    pub(super) fn file(self, plan: &Plan, items: &Items) -> String {
        match self {
            Self::Pytest => pytest::plugin(plan, items),
            Self::Nextest => nextest::config(plan, items),
        }
    }
}

impl std::fmt::Display for Runner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Pytest => "pytest",
            Self::Nextest => "nextest",
        })
    }
}

impl Plan {
    /// For each of `items` tests, a number that sorts it into its place.
    fn ranks(&self, items: usize) -> Vec<u64> {
        let mut ranks = vec![2 * self.unseen_at as u64; items];
        for (place, &test) in (0..).zip(&self.order) {
            ranks[test] = 2 * place + 1;
        }
        ranks
    }
}

impl Harness {
    pub fn new(runner: Option<Runner>) -> Self {
        match runner {
            None => Self::Plain(0),
            Some(Runner::Pytest) => Self::Pytest(Default::default()),
            Some(Runner::Nextest) => Self::Nextest(Default::default()),
        }
    }

    pub fn runner(&self) -> Option<Runner> {
        match self {
            Self::Plain(_) => None,
            Self::Pytest(_) => Some(Runner::Pytest),
            Self::Nextest(_) => Some(Runner::Nextest),
        }
    }

    /// Takes note of any new tests.
    pub fn meet(&mut self, items: &Items) {
        match self {
            Self::Plain(len) => *len = items.len(),
            Self::Pytest(modules) => modules.meet(items),
            Self::Nextest(names) => names.meet(items),
        }
    }

    /// Brings together the tests that the runner keeps together.
    pub fn gather(&self, order: &mut [Item], forecast: impl Fn(Item) -> Forecast) {
        if let Self::Pytest(modules) = self {
            modules.gather(order, forecast);
        }
    }

    /// For each test, a key that sorts `tests` as the runner will, given the file for `plan`.
    pub fn keys(&self, plan: &Plan, tests: impl Iterator<Item = Item> + Clone) -> Vec<u64> {
        match self {
            Self::Plain(len) => plan.ranks(*len),
            Self::Pytest(modules) => modules.keys(plan, tests),
            Self::Nextest(names) => names.keys(plan),
        }
    }
}

/// Numbers names as they are first met.
#[derive(Default)]
struct Numbering(foldhash::HashMap<String, usize>);

impl Numbering {
    fn number(&mut self, name: &str) -> usize {
        let next = self.0.len();
        self.0.get(name).copied().unwrap_or_else(|| *self.0.entry(name.to_owned()).or_insert(next))
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}
