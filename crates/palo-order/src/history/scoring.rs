//! The time that each rule's order would have taken to reach a cycle's first failure.

use infgraph::Cost;

use super::{
    Rule,
    coverage::Extent,
    past::{Outlook, Past},
    runner::{Harness, Plan},
};
use crate::{
    Options,
    items::{Item, Items},
    run::Entry,
    start::Start,
};

/// The memory from which an unreached test's time is expected.
const USUAL_MEMORY: usize = 1;

/// A cycle's times. All are zero if it has no failure, since every order then runs every test.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Score {
    pub total: f64,
    /// The least and the most for each of [`Rule::ALL`].
    pub times: [Cost; Rule::ALL.len()],
}

pub(super) struct Scorer {
    start: Option<Start>,
    harness: Harness,
}

/// A cycle, with the tests that it never reached and the times that they are expected to take.
struct Cycle<'a> {
    ran: &'a [Entry],
    unreached: Vec<(Item, f64)>,
}

impl Scorer {
    pub fn new(options: &Options) -> Self {
        Self { start: options.start.as_deref().map(Start::new), harness: Harness::new(options.emit) }
    }

    pub fn has_start(&self) -> bool {
        self.start.is_some()
    }

    pub fn score(&mut self, ran: &[Entry], extent: &Extent, past: &Past, items: &Items) -> Score {
        let expected = past.outlooks(USUAL_MEMORY);
        let unreached = match extent {
            Extent::Whole if ran.iter().any(|entry| entry.ends()) => Vec::new(),
            Extent::Lacking(tests) => tests.iter().map(|&test| (test, expected(test).time)).collect(),
            _ => return Score::default(),
        };
        self.harness.meet(items);
        let cycle = Cycle { ran, unreached };
        let times = Rule::ALL.map(|rule| self.time(rule, &cycle, past, items));
        let total = ran.iter().map(|entry| entry.cost).chain(cycle.unreached.iter().map(|(_, time)| *time)).sum();
        Score { total, times }
    }

    fn time(&mut self, rule: Rule, cycle: &Cycle, past: &Past, items: &Items) -> Cost {
        match (rule.memory(), self.harness.runner()) {
            (None, _) if self.start.is_none() => cycle.time(|_| 0),
            // With no runner to shape the order, only the cycle's own tests need be looked at.
            (Some(memory), None) => {
                let outlook = past.outlooks(memory);
                cycle.time(|test| outlook(test).key(test))
            }
            _ => {
                let tests =
                    cycle.ran.iter().map(|entry| entry.item()).chain(cycle.unreached.iter().map(|(test, _)| *test));
                let plan = self.plan(rule, cycle.ran, past, items);
                let keys = self.harness.keys(&plan, tests);
                cycle.time(|test| keys[test])
            }
        }
    }

    /// What a rule asks the runner for. A start that was given also places the tests that are new in `cycle`.
    fn plan(&mut self, rule: Rule, cycle: &[Entry], past: &Past, items: &Items) -> Plan {
        let mut order = past.order().to_vec();
        match (rule.memory(), &mut self.start) {
            (Some(memory), _) => {
                let outlook = past.outlooks(memory);
                let mut keys: Vec<u64> = order.iter().map(|&test| outlook(test).key(test)).collect();
                keys.sort_unstable();
                order = keys.into_iter().map(Outlook::number_in).collect();
                self.harness.gather(&mut order, outlook);
            }
            (None, Some(start)) => {
                let mut new: Vec<Item> =
                    cycle.iter().map(|entry| entry.item()).filter(|&test| !past.has_seen(test)).collect();
                new.sort_unstable();
                new.dedup();
                order.extend(new);
                start.arrange(items, &mut order);
            }
            (None, None) => {}
        }
        Plan { unseen_at: unseen_at(rule, &order, past), order }
    }

    /// The order in which a rule would now run all the known tests.
    pub fn order(&mut self, rule: Rule, past: &Past, items: &Items) -> Vec<Item> {
        self.harness.meet(items);
        let mut plan = self.plan(rule, &[], past, items);
        if rule != Rule::Start {
            let keys = self.harness.keys(&plan, plan.order.iter().copied());
            plan.order.sort_by_key(|&test| keys[test]);
        }
        plan.order
    }

    /// Where a new test goes in that order, and the runner's file.
    pub fn advice(&mut self, rule: Rule, past: &Past, items: &Items) -> (usize, Option<String>) {
        let (order, plan) = (self.order(rule, past, items), self.plan(rule, &[], past, items));
        (unseen_at(rule, &order, past), self.harness.runner().map(|runner| runner.file(&plan, items)))
    }
}

/// A rule runs new tests after those that failed last time. The start favours none, and runs them last.
fn unseen_at(rule: Rule, order: &[Item], past: &Past) -> usize {
    if rule == Rule::Start {
        return order.len();
    }
    order.iter().rposition(|&test| past.failed_last(test)).map_or(0, |place| place + 1)
}

impl Cycle<'_> {
    /// The time to a first failure with tests sorted by `key`, and ties as they ran. No sort is needed to find it.
    ///
    /// At least, the first unreached test fails at once; at most, they all pass.
    fn time(&self, key: impl Fn(Item) -> u64) -> Cost {
        let ran = || self.ran.iter().enumerate();
        let turn = |(row, entry): (usize, &Entry)| (key(entry.item()), row);
        let never = (u64::MAX, usize::MAX);
        let failure = ran().filter(|(_, entry)| entry.ends()).map(turn).min().unwrap_or(never);
        let first_unknown = self.unreached.iter().map(|(test, _)| (key(*test), usize::MAX)).min().unwrap_or(never);
        let mut time = Cost::from(0.0);
        for (turn, cost) in ran().map(|row| (turn(row), row.1.cost)).filter(|(turn, _)| *turn <= failure) {
            time.least += if turn < first_unknown { cost } else { 0.0 };
            time.most += cost;
        }
        time.most +=
            self.unreached.iter().filter(|(test, _)| key(*test) < failure.0).map(|(_, cost)| cost).sum::<f64>();
        time
    }
}
