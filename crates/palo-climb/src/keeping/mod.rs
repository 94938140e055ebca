//! The rule for keeping: keep what is probably better, and run on only while that is worth more than a new try.
//!
//! Nothing here proves anything, or spends any of δ.

mod belief;
mod differences;
mod list;
mod workload;

use self::belief::Belief;
pub(crate) use self::{
    belief::Estimate,
    differences::{Differences, squares},
    list::Sample,
    workload::Workload,
};

/// How many of the latest changes the next is expected to be like.
const REMEMBERED: usize = 80;
/// The numbers of further runs that are weighed.
const HORIZONS: [f64; 6] = [1.0, 2.0, 5.0, 14.0, 50.0, 200.0];
/// Runs are weighed as a batch of fixed size, but are made one by one and can stop early. So they cost only this share.
const PATIENCE: f64 = 0.4;

/// What a try's runs have shown.
pub(crate) trait Evidence {
    fn estimate(&self) -> Estimate;

    /// What the estimate's variance would be after so many more runs.
    fn variance_after(&self, runs: f64) -> f64;
}

/// The rule for one try.
pub(crate) struct Rule {
    pub changes: Belief,
    /// What a run would gain if it went to new tries instead.
    price: f64,
    /// The gain above which a change is kept.
    bar: f64,
}

impl Rule {
    /// `noise` is the variance of one run, and `try_cost` is in runs.
    pub fn new(earlier: &[Estimate], noise: f64, try_cost: f64, epsilon: f64) -> Self {
        let changes = Belief::of_changes(noise.sqrt(), &earlier[earlier.len().saturating_sub(REMEMBERED)..]);
        let rate = |runs: f64| changes.worth_after(1.5 * noise / runs, 0.0) / (try_cost + runs);
        let price = HORIZONS.map(rate).into_iter().fold(0.0, f64::max);
        // One huge gain must not make every modest one look unworthy of a run.
        let price = price.min(0.1 * (noise / (1.0 + try_cost / 5.0)).sqrt());
        // Keeping costs a run, since less is known of the new version than of the old.
        Self { changes, price: PATIENCE * price, bar: epsilon + price }
    }

    /// The gain that is expected, which is nearer to that of a usual change than the estimate is.
    pub fn gain(&self, evidence: &impl Evidence) -> f64 {
        self.changes.given(evidence.estimate()).mean()
    }

    pub fn would_keep(&self, evidence: &impl Evidence) -> bool {
        self.gain(evidence) > self.bar
    }

    /// Whether some number of further runs is expected to gain more, by changing the decision, than it costs.
    pub fn wants_more(&self, evidence: &impl Evidence) -> bool {
        let now = evidence.estimate();
        let belief = self.changes.given(now);
        let (worth_now, most) = ((belief.mean() - self.bar).max(0.0), 0.5 * belief.variance().sqrt());
        HORIZONS.into_iter().take_while(|runs| runs * self.price < most).any(|runs| {
            let precision = 1.0 / evidence.variance_after(runs) - 1.0 / now.variance;
            precision > 0.0 && belief.worth_after(1.0 / precision, self.bar) - worth_now > runs * self.price
        })
    }
}
