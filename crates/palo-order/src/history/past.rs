//! What the cycles so far say of each test. A cycle that lacks a test says nothing of it.

use serde::{Deserialize, Serialize};

use super::rule::RETENTION;
use crate::{
    items::{Item, Renumbering},
    run::{Entry, Status},
};

/// Reports round quick tests to zero, so each costs at least this share of the mean.
const LEAST_COST: f64 = 1e-3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Past {
    tests: Vec<TestHistory>,
    overall: WeightedRuns,
    /// The tests that have been seen, in the order in which they last ran.
    order: Vec<Item>,
    /// For each memory, the forecasts for one cycle whose changed files are known.
    #[serde(skip)]
    expected: Option<[Vec<Forecast>; RETENTION.len()]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct TestHistory {
    /// Its place in the order, once it has been seen.
    place: Option<usize>,
    failed_last: bool,
    memories: [WeightedRuns; RETENTION.len()],
}

/// Weighted sums over runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct WeightedRuns {
    count: f64,
    failures: f64,
    time: f64,
}

/// The three parts of every rule's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    FailedLast,
    Unseen,
    Rest,
}

/// What a test's next run is expected to bring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    pub tier: Tier,
    pub failures: f64,
    pub time: f64,
}

impl WeightedRuns {
    fn add(&mut self, entry: Entry, retention: f64) {
        self.count = self.count * retention + 1.0;
        self.failures = self.failures * retention + f64::from(entry.ends());
        self.time = self.time * retention + entry.cost;
    }
}

impl Forecast {
    /// The forecast of running both.
    pub fn and(self, other: Self) -> Self {
        Self { tier: self.tier.min(other.tier), failures: self.failures + other.failures, time: self.time + other.time }
    }

    /// Sorts by tier, then by failures per second, then by `number`, which is its low 31 bits.
    #[inline]
    pub fn key(self, number: usize) -> u64 {
        // The bits of a float that is not negative sort as its value does.
        let slowness = ((self.time / self.failures) as f32).to_bits();
        (self.tier as u64) << 62 | u64::from(slowness) << 31 | number as u64
    }

    pub fn number_in(key: u64) -> usize {
        (key & ((1 << 31) - 1)) as usize
    }
}

impl Past {
    pub fn make_room(&mut self, items: usize) {
        self.tests.resize_with(items, TestHistory::default);
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.table(&mut self.tests);
        renumbering.list(&mut self.order);
        for (place, &test) in self.order.iter().enumerate() {
            self.tests[test].place = Some(place);
        }
    }

    /// The tests that have been seen, in the order in which they last ran.
    pub fn order(&self) -> &[Item] {
        &self.order
    }

    pub fn has_seen(&self, test: Item) -> bool {
        self.tests[test].place.is_some()
    }

    pub fn failed_last(&self, test: Item) -> bool {
        self.tests[test].failed_last
    }

    /// The forecast of any test under one memory. A test's failure rate begins at that of all the tests.
    pub fn forecasts(&self, memory: usize) -> impl Fn(Item) -> Forecast + Sync {
        let base_rate = (self.overall.failures + 1.0) / (self.overall.count + 2.0);
        let mean_time = self.overall.time / self.overall.count.max(1.0);
        move |test| {
            if let Some(expected) = &self.expected {
                return expected[memory][test];
            }
            let TestHistory { place, failed_last, memories } = &self.tests[test];
            let WeightedRuns { count, failures, time } = memories[memory];
            let tier = if *failed_last { Tier::FailedLast } else { place.map_or(Tier::Unseen, |_| Tier::Rest) };
            let time = if count > 0.0 { time / count } else { mean_time };
            Forecast { tier, failures: (failures + base_rate) / (count + 1.0), time: time + LEAST_COST * mean_time }
        }
    }

    /// Has `weigh` change every test's outlook, until [`Past::expect_nothing`].
    pub fn expect(&mut self, weigh: impl Fn(&mut [Forecast])) {
        self.expect_nothing();
        self.expected = Some(std::array::from_fn(|memory| {
            let mut forecasts: Vec<Forecast> = (0..self.tests.len()).map(self.forecasts(memory)).collect();
            weigh(&mut forecasts);
            forecasts
        }));
    }

    pub fn expect_nothing(&mut self) {
        self.expected = None;
    }

    /// Whether a test is in the first part of every rule's order.
    pub fn goes_first(&self, test: Item) -> bool {
        self.expected.as_ref().map_or(self.failed_last(test), |expected| expected[0][test].tier == Tier::FailedLast)
    }

    pub fn learn(&mut self, cycle: &[Entry]) {
        for &entry in cycle.iter().filter(|entry| entry.status != Status::Skipped) {
            let test = &mut self.tests[entry.item()];
            test.failed_last = entry.ends();
            test.memories.iter_mut().zip(RETENTION).for_each(|(runs, retention)| runs.add(entry, retention));
            self.overall.add(entry, 1.0);
        }
        self.follow_order(cycle);
    }

    /// Known tests trade places to match the cycle, and a new one goes after the test that ran before it.
    fn follow_order(&mut self, cycle: &[Entry]) {
        let place = |entry: &Entry| self.tests[entry.item()].place;
        if cycle.first().and_then(place).is_some() && cycle.iter().map(place).is_sorted() {
            return;
        }
        let mut met = foldhash::HashSet::with_capacity_and_hasher(cycle.len(), Default::default());
        let tests: Vec<Item> = cycle.iter().map(|entry| entry.item()).filter(|&test| met.insert(test)).collect();
        let mut places: Vec<usize> = tests.iter().filter_map(|&test| self.tests[test].place).collect();
        places.sort_unstable();
        let (mut gap, mut places, mut new) =
            (places.first().copied().unwrap_or(self.order.len()), places.into_iter(), Vec::new());
        for test in tests {
            match self.tests[test].place.and_then(|_| places.next()) {
                Some(place) => (self.order[place], self.tests[test].place, gap) = (test, Some(place), place + 1),
                None => new.push((gap, test)),
            }
        }
        let Some(&(first, _)) = new.first() else { return };
        let (later, mut new) = (self.order.split_off(first), new.into_iter().peekable());
        for (gap, test) in (first..).zip(later) {
            self.order.extend(std::iter::from_fn(|| new.next_if(|(at, _)| *at == gap)).map(|(_, test)| test));
            self.order.push(test);
        }
        self.order.extend(new.map(|(_, test)| test));
        for (place, &test) in self.order.iter().enumerate().skip(first) {
            self.tests[test].place = Some(place);
        }
    }
}
