//! Changed files as evidence of which tests will fail.
//!
//! A change gives [`Leads`], and [`weigh`] joins them with each test's past. The weights were chosen on faults injected
//! into two projects; docs/results/pytest.md has those, and a third that was held back.

mod blame;
mod keys;
mod leads;
mod lists;
mod outline;
mod project;

use foldhash::HashMap;

use self::outline::Definition;
pub(super) use self::{
    blame::Blame,
    keys::Keys,
    leads::Leads,
    lists::Lists,
    project::{Project, Snapshot},
};
use super::past::{Outlook, Tier};

/// The weights, beside those of the leads, of a test's being new, of its past failures, and of nothing at all.
const NOVELTY: f64 = 1.0;
const PAST: f64 = 0.5;
const CHANCE: f64 = 0.3;
/// The weight of a failure's outlasting a change. It is high, since it is nearly all on one test.
const RELAPSE: f64 = 8.0;

/// A file that was added, edited or removed.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub path: String,
    /// Those that are new or edited, if that is known.
    definitions: Vec<Definition>,
}

impl Change {
    fn of_file(path: &str) -> Self {
        Self { path: path.to_owned(), definitions: Vec::new() }
    }
}

/// Turns what the past expects of each test into a weight for its being the first to fail, given the leads.
pub(super) fn weigh(outlooks: &mut [Outlook], tests: &[Keys], leads: &Leads) {
    let usual: f64 = outlooks.iter().map(|outlook| outlook.failures).sum();
    let count = |tier| outlooks.iter().filter(|outlook| outlook.tier == tier).count() as f64;
    let (unseen, all) = (count(Tier::Unseen), outlooks.len() as f64);
    for (outlook, suspicion) in outlooks.iter_mut().zip(leads.suspicions(tests)) {
        let novelty = if outlook.tier == Tier::Unseen { NOVELTY / unseen } else { 0.0 };
        outlook.failures = suspicion + novelty + PAST * outlook.failures / usual + CHANCE / all;
    }
    discount(outlooks, |test| tests[test].function, |turn| turn);
    discount(outlooks, |test| tests[test].class, f64::sqrt);
    // After a change, a failure may have been mended. Once a few of the last failures pass, the others likely will.
    if !leads.is_empty() {
        let mut failed: Vec<&mut Outlook> = outlooks.iter_mut().filter(|it| it.tier == Tier::FailedLast).collect();
        failed.sort_by(|a, b| a.time.total_cmp(&b.time));
        (1..).zip(failed).for_each(|(turn, outlook)| outlook.failures += RELAPSE / f64::from(turn).powi(3));
        outlooks.iter_mut().for_each(|outlook| outlook.tier = Tier::Rest);
    }
}

/// Tests that are alike fail together, so each that passes makes the next of its group less likely to fail.
fn discount(outlooks: &mut [Outlook], group: impl Fn(usize) -> u64, divisor: fn(f64) -> f64) {
    let mut order: Vec<u64> = outlooks.iter().enumerate().map(|(test, outlook)| outlook.key(test)).collect();
    order.sort_unstable();
    let mut turns: HashMap<u64, f64> = HashMap::default();
    for test in order.into_iter().map(Outlook::number_in) {
        let turn = turns.entry(group(test)).or_default();
        *turn += 1.0;
        outlooks[test].failures /= divisor(*turn);
    }
}
