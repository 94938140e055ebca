//! The time that each rule's order would have taken to reach a cycle's first failure, in any of its jobs.

use infgraph::Cost;

use super::{
    Rule, Runner,
    cycle::{Cycle, JobRun},
    missing_tests::Extent,
    past::{Forecast, Past},
    runner::{Harness, Plan},
    setup::OwnTimes,
    slow_tests::SlowTests,
    wait::{Wait, earlier},
};
use crate::{
    Options,
    items::{Item, Items},
    start::Start,
};

/// The memory from which an unreached test's time is expected.
const USUAL_MEMORY: usize = 1;

/// A cycle's times. All are zero if it has no failure, since every order then runs every test.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Score {
    /// The time of the longest job.
    pub total: f64,
    /// The part of the start's time that may be set-up for the test that failed.
    pub set_up: f64,
    /// The least and the most for each of [`Rule::ALL`].
    pub times: [Cost; Rule::ALL.len()],
}

pub(super) struct Scorer {
    start: Option<Start>,
    harness: Harness,
}

impl Scorer {
    pub fn new(options: &Options) -> Self {
        Self { start: options.start.as_deref().map(Start::new), harness: Harness::new(options.emit) }
    }

    pub fn runner(&self) -> Option<Runner> {
        self.harness.runner()
    }

    pub fn has_start(&self) -> bool {
        self.start.is_some()
    }

    /// Forgets the tests' numbers, which have changed.
    pub fn renumber(&mut self) {
        self.harness = Harness::new(self.harness.runner());
        self.start.iter_mut().for_each(Start::renumber);
    }

    pub fn score(
        &mut self,
        cycle: &Cycle,
        extent: Extent,
        (past, own, slow): (&Past, &OwnTimes, &SlowTests),
        items: &Items,
    ) -> Score {
        let (expected, mut total, mut waits) = (past.forecasts(USUAL_MEMORY), 0.0, Vec::new());
        let mut lacking = match extent {
            Extent::Whole if cycle.jobs.iter().any(JobRun::fails) => Vec::new().into_iter(),
            Extent::Lacking(tests) => tests.into_iter(),
            _ => return Score::default(),
        };
        // The clock starts with the first job that fails. Its time in a queue has nothing to do with its tests.
        let origin = cycle.jobs.iter().filter(|run| run.fails()).map(|run| run.job.delay).fold(f64::MAX, f64::min);
        for run in &cycle.jobs {
            let ready_at = (run.job.delay - origin).max(0.0) + run.job.set_up;
            let unreached: Vec<_> =
                lacking.next().into_iter().flatten().map(|test| (test, expected(test).time)).collect();
            let work: f64 = run.tests.iter().map(|test| test.cost).chain(unreached.iter().map(|(_, time)| *time)).sum();
            total = f64::max(total, run.job.set_up + work / run.job.workers as f64);
            waits.extend(run.fails().then(|| Wait {
                run,
                split: own.split(run, &unreached, items),
                excesses: slow.excesses(run, &unreached, items),
                unreached,
                ready_at,
            }));
        }
        self.harness.meet(items);
        let times = Rule::ALL.map(|rule| self.time(rule, &waits, past, items));
        let set_up = waits.iter().map(Wait::possible_set_up).fold(f64::MAX, f64::min);
        Score { total, set_up, times }
    }

    fn time(&mut self, rule: Rule, waits: &[Wait], past: &Past, items: &Items) -> Cost {
        let first = |time: &dyn Fn(&Wait) -> Cost| waits.iter().map(time).reduce(earlier).unwrap_or_default();
        match (rule.memory(), self.harness.runner()) {
            (None, _) if self.start.is_none() => first(&|wait| wait.time(|_| 0)),
            // With no runner to shape the order, only the cycle's own tests need be looked at.
            (Some(memory), None) => {
                let forecast = past.forecasts(memory);
                first(&|wait| wait.time(|test| forecast(test).key(test)))
            }
            _ => {
                let plan = self.plan(rule, waits, past, items);
                first(&|wait| {
                    let keys = self.harness.keys(&plan, wait.tests());
                    wait.time(|test| keys[test])
                })
            }
        }
    }

    /// What a rule asks the runner for. A start that was given also places the tests that are new in `waits`.
    fn plan(&mut self, rule: Rule, waits: &[Wait], past: &Past, items: &Items) -> Plan {
        let mut order = past.order().to_vec();
        match (rule.memory(), &mut self.start) {
            (Some(memory), _) => {
                let forecast = past.forecasts(memory);
                let mut keys: Vec<u64> = order.iter().map(|&test| forecast(test).key(test)).collect();
                keys.sort_unstable();
                order = keys.into_iter().map(Forecast::number_in).collect();
                self.harness.gather(&mut order, forecast);
            }
            (None, Some(start)) => {
                let mut new: Vec<Item> =
                    waits.iter().flat_map(Wait::tests).filter(|&test| !past.has_seen(test)).collect();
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
    order.iter().rposition(|&test| past.goes_first(test)).map_or(0, |place| place + 1)
}
