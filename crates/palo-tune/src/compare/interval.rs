//! The interval on the ratio of two costs: every ratio that the tests of its two sides have not refuted.
//!
//! It spends no δ of its own, since these are the nested claims of `bound`. A side that proves one ratio also proves
//! every weaker one, so bisection finds each end.

use serde::Serialize;

use super::{
    bound::RatioClaim,
    comparison::Comparison,
    pair::{Pair, median},
};

/// The second's cost over the first's: the median, or with a range the ratio of the means. An end that is not known yet
/// is 0 or infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    /// That of the pairs so far.
    pub estimate: f64,
    /// The least that it can be.
    pub low: f64,
    /// The most that it can be.
    pub high: f64,
}

impl Comparison {
    /// The ratio, with an interval that misses it with probability at most δ.
    pub fn ratio(&self) -> Ratio {
        let estimate = match self.range {
            Some(_) => self.mean_ratio(),
            // Until a pair is drawn, those on the chosen instances are all that is known.
            None if self.is_exact() || self.drawn.is_empty() => {
                median(self.benchmarks.first_pairs().map(Pair::ratio).collect()).unwrap_or(1.0)
            }
            None => return self.ratio_after(self.drawn.len()),
        };
        if self.is_exact() {
            return Ratio { estimate, low: estimate, high: estimate };
        }
        let Ratio { low, high, .. } = self.ratio_after(self.drawn.len());
        Ratio { estimate, low: low.min(estimate), high: high.max(estimate) }
    }

    pub(super) fn ratio_after(&self, pairs: usize) -> Ratio {
        let drawn = &self.drawn[..pairs];
        let (estimate, ratios) = if self.range.is_some() {
            let totals = [0, 1].map(|side| drawn.iter().map(|pair| pair.costs[side]).sum());
            let thousandths = (-7000..=7000).map(|step| (f64::from(step) / 1000.0).exp());
            (Pair { costs: totals, cut: None }.ratio(), thousandths.collect())
        } else {
            let mut ratios: Vec<f64> = drawn.iter().map(|pair| pair.ratio()).collect();
            ratios.sort_by(f64::total_cmp);
            (median(ratios.clone()).unwrap_or(1.0), ratios)
        };
        let is_proven = |ratio: f64, side: f64| {
            let mut bound = self.bound(RatioClaim { statistic: self.statistic(1.0), ratio, side });
            drawn.iter().any(|pair| bound.observe(*pair))
        };
        let low = ratios[..ratios.partition_point(|ratio| is_proven(*ratio, 1.0))].last().copied().unwrap_or(0.0);
        let high = ratios.get(ratios.partition_point(|ratio| !is_proven(*ratio, -1.0))).copied();
        Ratio { estimate, low: low.min(estimate), high: high.unwrap_or(f64::INFINITY).max(estimate) }
    }
}
