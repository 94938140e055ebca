//! How costs become the numbers that the process models: first effects, which compare across instances, then targets.

use palo_stats::Moments;

/// The quantile of the effects above which they are drawn together, for one workload and for many instances, and how
/// gently. One bad instance can undo the gains on the rest, so with several, less is drawn together.
const KNEE: [f64; 2] = [0.7, 0.85];
const ROOM: [f64; 2] = [0.3, 1.3];

/// An effect is a cost's difference from the default's on that instance, as a share of the latter's size.
#[derive(Clone, Copy)]
pub(super) struct EffectScale {
    /// Whether no cost is negative, so that effects multiply, and the logarithm of one plus that share is taken.
    pub is_log: bool,
    /// Whether all costs have one sign, and the default's are not all 0.
    pub is_relative: bool,
    /// It is added to every size, so that a cost at or near 0 is no outlier.
    pub shift: f64,
}

impl EffectScale {
    pub fn size(self, level: f64) -> f64 {
        level.abs() + self.shift
    }

    pub fn effect(self, cost: f64, level: f64) -> f64 {
        if self.is_log { self.size(cost).ln() - self.size(level).ln() } else { (cost - level) / self.size(level) }
    }

    /// The share of the size that an effect adds to the cost.
    pub fn share(self, effect: f64) -> f64 {
        if self.is_log { effect.min(300.0).exp_m1() } else { effect }
    }
}

/// A target is a standardised effect. How bad the bad ones are matters little, so they are drawn together.
#[derive(Clone, Copy)]
pub(super) struct Warp {
    /// Effects above the knee grow as a logarithm, which is nearly linear for the first `room` of them.
    knee: f64,
    room: f64,
    /// The effect that a failure stands at.
    worst: f64,
    mean: f64,
    pub unit: f64,
}

impl Warp {
    /// `noise` is the variance between repeats.
    pub fn fit(effects: &[f64], noise: f64, has_instances: bool) -> Self {
        let mut sorted: Vec<f64> = effects.iter().copied().filter(|effect| effect.is_finite()).chain([0.0]).collect();
        sorted.sort_by(f64::total_cmp);
        let (best, top, blur) = (sorted[0], sorted[sorted.len() - 1], 2.0 * noise.sqrt());
        let (below, gentleness) = (KNEE[usize::from(has_instances)], ROOM[usize::from(has_instances)]);
        // The knee stays above the default, or a search that has settled would see nothing but its own basin.
        let knee = sorted[((sorted.len() - 1) as f64 * below) as usize].max(0.0).max(best + blur);
        let range = if top > best { top - best } else { 1.0 };
        let room = ((knee - best) * gentleness).max(blur).max(1e-3 * range);
        let plain = Self { knee, room, worst: top + 0.2 * range, mean: 0.0, unit: 1.0 };
        let targets: Moments = effects.iter().map(|effect| plain.target(*effect)).collect();
        let unit = targets.mean_square_about(targets.mean()).sqrt();
        Self { mean: targets.mean(), unit: unit.max(1e-12), ..plain }
    }

    pub fn target(self, effect: f64) -> f64 {
        let over = (effect.min(self.worst) - self.knee).max(0.0);
        (effect.min(self.knee) + self.room * (over / self.room).ln_1p() - self.mean) / self.unit
    }

    pub fn effect(self, target: f64) -> f64 {
        let flat = target * self.unit + self.mean;
        let over = (flat - self.knee).max(0.0);
        (flat.min(self.knee) + self.room * (over / self.room).exp_m1()).min(self.worst)
    }
}
