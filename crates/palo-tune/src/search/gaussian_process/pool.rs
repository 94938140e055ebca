//! The configurations that might be run next, and how much each is expected to improve on the best.

use std::collections::HashSet;

use nalgebra::DVector;
use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{cost::CostModel, region::Region};
use crate::{
    Space,
    search::{MayRun, point::Point},
};

/// The tried configurations that may be run again, and those of them whose neighbours are looked at.
const REVISITED: usize = 12;
const PARENTS: usize = 6;
/// The neighbours and the far points that are drawn, and the rounds of steps from the most hopeful of them.
const NEIGHBOURS: usize = 70;
const FAR_POINTS: usize = 40;
const ROUNDS: usize = 3;
/// The most parameters that a far jump changes, on average.
pub(super) const MOST_SCATTERED: f64 = 12.0;
/// How far a step may go, as a share of a range.
const REACHES: [f64; 5] = [0.03, 0.1, 0.3, 0.3, 0.6];

pub(super) struct Candidate {
    pub point: Point,
    mean: f64,
    /// Its mean's whitened covariances with the runs.
    pub white: DVector<f64>,
    /// The variance of its difference from the best.
    pub gap: f64,
}

pub(super) struct Pool<'a> {
    costs: &'a CostModel<'a>,
    may_run: MayRun<'a>,
    region: Option<Region>,
    /// The best that has been tried comes first.
    pub candidates: Vec<Candidate>,
    met: HashSet<u64>,
    /// The part of an improvement that does not count, so that runs are not spent on polishing alone.
    pub margin: f64,
    /// What standard errors are multiplied by. A real program surprises the model more often than it expects.
    pub boldness: f64,
}

impl<'a> Pool<'a> {
    pub fn new(costs: &'a CostModel<'a>, may_run: MayRun<'a>, best: &Point, region: Option<Region>) -> Self {
        let (mean, links) = costs.fit.forecast(best);
        let (mean, white) = (mean + costs.penalty(best), costs.fit.whitened(links));
        let candidates = vec![Candidate { point: best.clone(), mean, white, gap: 0.0 }];
        Self { costs, may_run, region, candidates, met: HashSet::from([best.print]), margin: 0.0, boldness: 1.0 }
    }

    pub fn consider(&mut self, point: Option<Point>) {
        let is_inside = |point: &Point| self.region.is_none_or(|region| region.holds(point));
        let Some(point) = point.filter(is_inside).filter(|point| self.met.insert(point.print)) else { return };
        if (self.may_run)(&point.configuration) {
            let (fit, best) = (self.costs.fit, &self.candidates[0]);
            let (mean, links) = fit.forecast(&point);
            let white = fit.whitened(links);
            let gap =
                fit.prior_gap(fit.kernel.correlation(&point, &best.point)) - (&white - &best.white).norm_squared();
            self.candidates.push(Candidate { mean: mean + self.costs.penalty(&point), point, white, gap });
        }
    }

    /// Looks at the best of those `tried`, their neighbours and some far points, and then around the most hopeful.
    pub fn gather(&mut self, space: &Space, tried: &[&Point], rng: &mut Pcg64) {
        let count = tried[0].positions.len() as f64;
        let step = |from: &Point, rng: &mut Pcg64| {
            let share = if rng.random_bool(0.6) { 0.0 } else { (1.5 / count).min(0.5) };
            from.varied(space, share, *REACHES.choose(rng)?, rng)
        };
        tried.iter().take(REVISITED).for_each(|point| self.consider(Some((*point).clone())));
        for _ in 0..NEIGHBOURS {
            let parent = tried[(rng.random::<f64>().powi(3) * tried.len().min(PARENTS) as f64) as usize];
            self.consider(step(parent, rng));
        }
        for _ in 0..FAR_POINTS {
            let far = tried[0].scattered(space, (MOST_SCATTERED / count).min(1.0), rng);
            self.consider(far.and_then(|far| self.region.map_or(Some(far.clone()), |it| it.moved_in(space, &far))));
        }
        for _ in 0..ROUNDS {
            for place in self.most_hopeful(5).repeat(4) {
                self.consider(step(&self.candidates[place].point, rng));
            }
        }
    }

    /// The places of the `count` candidates with the highest expected improvement.
    pub fn most_hopeful(&self, count: usize) -> Vec<usize> {
        let hope = |candidate: &Candidate| {
            let error = self.boldness * candidate.gap.max(1e-12).sqrt();
            error.ln() + log_improvement((self.candidates[0].mean - self.margin - candidate.mean) / error)
        };
        let mut hopes: Vec<(f64, usize)> = self.candidates.iter().map(hope).zip(0..).skip(1).collect();
        hopes.sort_by(|a, b| b.0.total_cmp(&a.0));
        hopes.into_iter().take(count).map(|(_, place)| place).collect()
    }
}

/// Nearly the logarithm of the mean of max(0, `lead` + z) for a standard normal z, even where that mean underflows.
fn log_improvement(lead: f64) -> f64 {
    // max(0, x) = x + max(0, −x), and the tail's mean is close to its density over this quadratic.
    let tail = -(lead * lead + std::f64::consts::TAU.ln()) / 2.0 - (1.0 + 1.0 * lead.abs() + lead * lead).ln();
    if lead > 0.0 { (lead + tail.exp()).ln() } else { tail }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_expected_improvement_is_close_to_its_integral() {
        for lead in [-6.0, -2.0, -1.0, -0.3, 0.0, 0.5, 3.0] {
            let density = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
            let heights = (-12_000..12_000).map(|step| f64::from(step) / 1e3).map(|z| (lead + z).max(0.0) * density(z));
            let integral = heights.sum::<f64>() / 1e3;
            assert!((super::log_improvement(lead) - integral.ln()).abs() < 0.12, "{lead}");
        }
    }
}
