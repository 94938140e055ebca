//! Which of two things costs less? Sign tests on the ratio of paired runs, which stay true however often one looks.
//!
//! Every claim is a lower or an upper bound on the median ratio. Proving a bound proves each weaker one on its side,
//! so all the claims of one side share half of δ.

mod commands;
mod course;

use palo_stats::{BettingTest, Risk};
use serde::Serialize;

pub use self::{
    commands::{Commands, Costs, Pairs},
    course::Standing,
};
use crate::Error;

/// A sign is never below −1. Allowing for less makes the bets smaller, which suits a win in three pairs of four.
const FLOOR: f64 = -1.25;

/// What is proven of two commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// The first wins the typical pair, and was better in the mean too.
    FirstBetter,
    /// The second does, and was.
    SecondBetter,
    /// The median ratio is within 1 ± ε, and so was the ratio of the means.
    Equivalent,
    /// None of those.
    Undecided,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The median of the second's cost over the first's. An end that is not known yet is 0 or infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    /// The median of the pairs so far.
    pub estimate: f64,
    /// The least that it can be.
    pub low: f64,
    /// The most that it can be.
    pub high: f64,
}

/// A comparison that is told one pair at a time. The two runs of each pair must be made in random order.
///
/// ```
/// use palo_tune::{Comparison, Finding};
///
/// let mut comparison = Comparison::new(0.02, 0.05)?;
/// while comparison.finding() == Finding::Undecided {
///     let load = 1.0 + comparison.pairs() as f64 / 10.0;
///     comparison.observe(2.0 * load, 1.0 * load)?;
/// }
/// assert_eq!((comparison.finding(), comparison.ratio().high), (Finding::SecondBetter, 0.5));
/// # Ok::<(), palo_tune::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    risk: Risk,
    maximise: bool,
    ratios: Vec<Sighted>,
    totals: [f64; 2],
    /// That the median is above 1, below 1, above 1 − ε and below 1 + ε.
    bounds: [Bound; 4],
    /// That it is worse than a tolerance, and that it is not.
    gate: Option<[Bound; 2]>,
}

/// What is known of one pair's ratio. A run that was ended early leaves one side open.
#[derive(Clone, Copy, Debug)]
struct Sighted {
    least: f64,
    most: f64,
}

impl Sighted {
    fn exactly(ratio: f64) -> Self {
        Self { least: ratio, most: ratio }
    }

    /// The ratio of the costs as far as they were seen.
    fn seen(self) -> f64 {
        if self.most.is_finite() { self.most } else { self.least }
    }
}

/// The test that the median is on one side of a ratio.
#[derive(Clone, Debug)]
struct Bound {
    ratio: f64,
    /// 1 for above, and −1 for below.
    side: f64,
    /// What a pair scores that is exactly at the ratio.
    tie: f64,
    test: BettingTest,
}

impl Bound {
    fn new(ratio: f64, side: f64, tie: f64, risk: Risk) -> Self {
        Self { ratio, side, tie, test: BettingTest::new(0.0, FLOOR, risk) }
    }

    /// A pair counts as the ratio that is worst for this claim.
    fn observe(&mut self, pair: Sighted) -> bool {
        let ratio = if self.side > 0.0 { pair.least } else { pair.most };
        self.test.observe(if ratio == self.ratio { self.tie } else { (ratio - self.ratio).signum() * self.side })
    }

    fn admits(&self, ratio: f64) -> bool {
        (ratio - self.ratio) * self.side > 0.0 || ratio == self.ratio && self.tie > 0.0
    }
}

impl Comparison {
    /// `epsilon` is a share too small to care about, and `delta` the chance of a false claim.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self, Error> {
        let risk = palo_core::Settings::new(epsilon, delta)?.delta().part(0.5);
        if epsilon >= 1.0 {
            return Err(Error::Setting("epsilon is a share of the cost here, so it must be below 1".into()));
        }
        let bounds = [(1.0, 1.0, 0.0), (1.0, -1.0, 0.0), (1.0 - epsilon, 1.0, 1.0), (1.0 + epsilon, -1.0, 1.0)];
        let bounds = bounds.map(|(ratio, side, tie)| Bound::new(ratio, side, tie, risk));
        Ok(Self { risk, maximise: false, ratios: Vec::new(), totals: [0.0; 2], bounds, gate: None })
    }

    /// Before any pair, says whether higher is better, and by what share the second may be worse, if that matters.
    pub fn judging(self, maximise: bool, tolerance: Option<f64>) -> Self {
        let worse = if maximise { -1.0 } else { 1.0 };
        let gate = |ratio| [Bound::new(ratio, worse, -1.0, self.risk), Bound::new(ratio, -worse, 1.0, self.risk)];
        Self { maximise, gate: tolerance.map(|share| gate(1.0 + worse * share)), ..self }
    }

    /// Counts a pair's costs, which cannot be negative.
    pub fn observe(&mut self, first: f64, second: f64) -> Result<(), Error> {
        self.observe_for_means(first, second)?;
        self.observe_ratio(Sighted::exactly(ratio_of([first, second])));
        Ok(())
    }

    fn observe_ratio(&mut self, ratio: Sighted) {
        self.bounds.iter_mut().chain(self.gate.iter_mut().flatten()).for_each(|bound| _ = bound.observe(ratio));
        self.ratios.push(ratio);
    }

    /// Counts a pair that was not drawn at random, and so can only veto.
    fn observe_for_means(&mut self, first: f64, second: f64) -> Result<(), Error> {
        if let Some(cost) = [first, second].into_iter().find(|cost| !(0.0..f64::INFINITY).contains(cost)) {
            return Err(Error::Setting(format!("a ratio needs costs that are not negative, but one was {cost}")));
        }
        self.totals = [self.totals[0] + first, self.totals[1] + second];
        Ok(())
    }

    /// The pairs that have been tested.
    pub fn pairs(&self) -> u64 {
        self.ratios.len() as u64
    }

    /// The second's mean cost over the first's. It is an estimate, and only ever vetoes.
    pub fn mean_ratio(&self) -> f64 {
        ratio_of(self.totals)
    }

    /// What is proven of the median, if the means do not disagree.
    pub fn finding(&self) -> Finding {
        self.judge(|bound| bound.test.passed() && bound.admits(self.mean_ratio()))
    }

    /// Whether there would be a finding but for the means.
    pub fn mean_disagrees(&self) -> bool {
        self.finding() == Finding::Undecided && self.judge(|bound| bound.test.passed()) != Finding::Undecided
    }

    fn judge(&self, holds: impl Fn(&Bound) -> bool) -> Finding {
        let is_median_close = self.bounds[2..].iter().all(|bound| bound.test.passed());
        match self.bounds.each_ref().map(holds) {
            [.., true, true] => Finding::Equivalent,
            _ if is_median_close => Finding::Undecided,
            [is_above, is_below, ..] if is_above == is_below => Finding::Undecided,
            [is_above, ..] if is_above == self.maximise => Finding::SecondBetter,
            _ => Finding::FirstBetter,
        }
    }

    /// Whether the second is proven worse than the tolerance, or proven not to be, with the means in agreement.
    pub fn exceeds_tolerance(&self) -> Option<bool> {
        let [beyond, within] = self.gate.as_ref()?;
        if beyond.test.passed() && (self.mean_ratio() - 1.0) * beyond.side > 0.0 {
            return Some(true);
        }
        (within.test.passed() && within.admits(self.mean_ratio())).then_some(false)
    }

    /// The median ratio, with an interval that misses it with probability at most δ.
    pub fn ratio(&self) -> Ratio {
        self.ratio_after(self.ratios.len())
    }

    fn ratio_after(&self, pairs: usize) -> Ratio {
        let mut sorted: Vec<f64> = self.ratios[..pairs].iter().map(|pair| pair.seen()).collect();
        sorted.sort_by(f64::total_cmp);
        let is_proven = |ratio: f64, side: f64| {
            let mut bound = Bound::new(ratio, side, 1.0, self.risk);
            self.ratios[..pairs].iter().any(|ratio| bound.observe(*ratio))
        };
        let low = sorted[..sorted.partition_point(|ratio| is_proven(*ratio, 1.0))].last().copied().unwrap_or(0.0);
        let high =
            sorted.get(sorted.partition_point(|ratio| !is_proven(*ratio, -1.0))).copied().unwrap_or(f64::INFINITY);
        let estimate = median(&sorted).unwrap_or(1.0);
        Ratio { estimate, low: low.min(estimate), high: high.max(estimate) }
    }

    /// A rate of unusual runs that this many pairs would miss altogether one time in twenty.
    pub fn rate_not_excluded(&self) -> f64 {
        1.0 - 0.05f64.powf(1.0 / self.pairs().max(1) as f64)
    }
}

fn ratio_of([first, second]: [f64; 2]) -> f64 {
    if first == second { 1.0 } else { second / first }
}

fn median(sorted: &[f64]) -> Option<f64> {
    sorted.get(sorted.len() / 2).map(|upper| upper.midpoint(sorted[(sorted.len() - 1) / 2]))
}
