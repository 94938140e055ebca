//! Changed files as evidence of which tests will fail.
//!
//! A change gives [`Leads`], and [`weigher`] joins them with each test's past. The weights were chosen on faults injected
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
use super::past::{Forecast, Tier};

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
pub(super) fn weigher(tests: &[Keys], leads: &Leads) -> impl Fn(&mut [Forecast]) {
    let suspicions = leads.suspicions(tests);
    move |forecasts| weigh(forecasts, tests, &suspicions, !leads.is_empty())
}

fn weigh(forecasts: &mut [Forecast], tests: &[Keys], suspicions: &[f64], has_changed: bool) {
    let usual: f64 = forecasts.iter().map(|forecast| forecast.failures).sum();
    let count = |tier| forecasts.iter().filter(|forecast| forecast.tier == tier).count() as f64;
    let (unseen, all) = (count(Tier::Unseen), forecasts.len() as f64);
    for (forecast, suspicion) in forecasts.iter_mut().zip(suspicions) {
        let novelty = if forecast.tier == Tier::Unseen { NOVELTY / unseen } else { 0.0 };
        forecast.failures = suspicion + novelty + PAST * forecast.failures / usual + CHANCE / all;
    }
    discount(forecasts, |test| tests[test].function, |turn| turn);
    discount(forecasts, |test| tests[test].class, f64::sqrt);
    // After a change, a failure may have been mended. Once a few of the last failures pass, the others likely will.
    if has_changed {
        let mut failed: Vec<&mut Forecast> = forecasts.iter_mut().filter(|it| it.tier == Tier::FailedLast).collect();
        failed.sort_by(|a, b| a.time.total_cmp(&b.time));
        (1..).zip(failed).for_each(|(turn, forecast)| forecast.failures += RELAPSE / f64::from(turn).powi(3));
        forecasts.iter_mut().for_each(|forecast| forecast.tier = Tier::Rest);
    }
}

/// Tests that are alike fail together, so each that passes makes the next of its group less likely to fail.
fn discount(forecasts: &mut [Forecast], group: impl Fn(usize) -> u64, divisor: fn(f64) -> f64) {
    let mut order: Vec<u64> = forecasts.iter().enumerate().map(|(test, forecast)| forecast.key(test)).collect();
    order.sort_unstable();
    let mut turns: HashMap<u64, f64> = HashMap::with_capacity_and_hasher(order.len(), Default::default());
    for test in order.into_iter().map(Forecast::number_in) {
        let turn = turns.entry(group(test)).or_default();
        *turn += 1.0;
        forecasts[test].failures /= divisor(*turn);
    }
}
