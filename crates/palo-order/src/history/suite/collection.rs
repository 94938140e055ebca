//! What a runner says of its tests, before and after it runs them. A test is known by its place in the runner's order.

use std::{collections::HashMap, ops::Range};

use crate::Error;

/// The tests of one run.
#[derive(Clone, Debug, Default)]
pub struct Collection {
    /// Their names, in the runner's own order.
    pub tests: Vec<String>,
    /// Blocks may nest, but not overlap. They are listed by their starts, and the outer of two first.
    pub blocks: Vec<Block>,
    /// Tests that the runner will keep in this order, though others may come between them.
    pub chains: Vec<Vec<usize>>,
    /// One for each time that the runner's own order starts a shared fixture.
    pub fixtures: Vec<Fixture>,
}

/// Consecutive tests that stay together.
#[derive(Clone, Debug)]
pub struct Block {
    /// Their places.
    pub tests: Range<usize>,
    /// Whether its parts also keep their order.
    pub is_ordered: bool,
}

/// Set-up that tests share. Whichever of them runs first pays for it.
#[derive(Clone, Debug)]
pub struct Fixture {
    /// What it is known by from run to run.
    pub name: String,
    /// The places of the tests that need it.
    pub users: Vec<Range<usize>>,
}

/// What happened in one run.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// For each test that was reached, its seconds without shared set-up, and whether it failed.
    pub tests: Vec<Option<(f64, bool)>>,
    /// The seconds that each fixture took to start.
    pub fixtures: HashMap<String, f64>,
    /// Whether it was known beforehand that the run could not show the time of the runner's own order: it was to stop
    /// at a failure, or was shared among workers. Such a run is no evidence of a gain.
    pub is_partial: bool,
}

/// The file in a test's name.
pub(super) fn file(test: &str) -> &str {
    test.split_once("::").map_or(test, |(file, _)| file)
}

impl Fixture {
    pub(super) fn users(&self) -> impl Iterator<Item = usize> {
        self.users.iter().cloned().flatten()
    }
}

impl Collection {
    pub(super) fn check(&self) -> Result<(), Error> {
        let mut ends = vec![self.tests.len()];
        let nests = |Block { tests, .. }: &Block| {
            ends.retain(|&end| end > tests.start);
            let fits = !tests.is_empty() && ends.last().is_some_and(|&end| tests.end <= end);
            ends.push(tests.end);
            fits
        };
        let is_sound = self.blocks.iter().all(nests)
            && self.blocks.is_sorted_by_key(|block| block.tests.start)
            && self.chains.iter().flatten().all(|&test| test < self.tests.len())
            && self.fixtures.iter().flat_map(|fixture| &fixture.users).all(|users| users.end <= self.tests.len());
        if is_sound { Ok(()) } else { Err(Error::usage("the blocks, chains or fixtures do not fit the tests")) }
    }

    pub(super) fn check_run(&self, order: &[usize], results: &Results) -> Result<(), Error> {
        let mut places = order.to_vec();
        places.sort_unstable();
        let mut times = results.tests.iter().flatten().map(|(time, _)| time).chain(results.fixtures.values());
        let is_sound = places.into_iter().eq(0..self.tests.len())
            && results.tests.len() == self.tests.len()
            && times.all(|time| (0.0..=crate::MOST_COST).contains(time));
        if is_sound { Ok(()) } else { Err(Error::usage("the order or the results do not fit the tests")) }
    }
}
