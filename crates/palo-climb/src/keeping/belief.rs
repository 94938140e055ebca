//! What a change is believed to gain, as a mixture of normal laws, and what a further measurement would be worth.

use std::f64::consts::{SQRT_2, TAU};

/// What the runs alone say of a gain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub gain: f64,
    pub variance: f64,
}

/// Before anything is learned: the shares of changes that do nothing, harm and help.
const FIRST_SHARES: [f64; 3] = [0.2, 0.5, 0.3];
/// Sizes of change, as powers of two times the noise.
const SIZES: std::ops::RangeInclusive<i32> = -3..=7;
/// Wide laws with little weight, so that a change of any size is believed.
const OUTLANDISH: [f64; 3] = [1e3, 1e6, 1e12];
/// How many tries the first guess counts for.
const FIRST_GUESS_TRIES: f64 = 15.0;
const FITTING_ROUNDS: usize = 6;
const NEGLIGIBLE: f64 = 1e-5;

#[derive(Clone, Default)]
pub(crate) struct Belief(Vec<Normal>);

#[derive(Clone, Copy)]
struct Normal {
    weight: f64,
    mean: f64,
    variance: f64,
}

impl Normal {
    /// The logarithm of the density of an estimate, less a constant.
    fn log_density(&self, seen: Estimate) -> f64 {
        let variance = self.variance + seen.variance;
        -0.5 * ((seen.gain - self.mean).powi(2) / variance + variance.ln())
    }

    fn given(&self, seen: Estimate, weight: f64) -> Self {
        let trust = self.variance / (self.variance + seen.variance);
        Self { weight, mean: self.mean + trust * (seen.gain - self.mean), variance: trust * seen.variance }
    }
}

impl Belief {
    /// The law of the next change, fitted to the `earlier` ones by expectation–maximisation. `noise` is the standard
    /// deviation of one run.
    pub fn of_changes(noise: f64, earlier: &[Estimate]) -> Self {
        let first = Self::first_guess(noise);
        let densities: Vec<Vec<f64>> = earlier.iter().map(|seen| first.densities(*seen)).collect();
        let mut fitted = first.clone();
        for _ in 0..FITTING_ROUNDS {
            let mut counts: Vec<f64> = first.0.iter().map(|part| FIRST_GUESS_TRIES * part.weight).collect();
            for densities in &densities {
                let joint = || fitted.0.iter().zip(densities).map(|(part, density)| part.weight * density);
                let total: f64 = joint().sum();
                counts.iter_mut().zip(joint()).for_each(|(count, joint)| *count += joint / total);
            }
            let total = FIRST_GUESS_TRIES + earlier.len() as f64;
            fitted.0.iter_mut().zip(counts).for_each(|(part, count)| part.weight = count / total);
        }
        fitted
    }

    fn first_guess(noise: f64) -> Self {
        let [idle, harmful, helpful] = FIRST_SHARES;
        // Large changes are soon seen for what they are, and small ones are not. So the guess leans to small ones, about
        // half the noise.
        let commonness = |power: i32| 0.5f64.powi((power + 1).max(0)) / (1.0 + (f64::from(power + 1) / 1.5).powi(2));
        let total: f64 = SIZES.map(commonness).sum();
        let mut parts = vec![Normal { weight: idle, mean: 0.0, variance: 0.0 }];
        for power in SIZES {
            let size = noise * 2f64.powi(power);
            for (share, mean) in [(harmful, -size), (helpful, size)] {
                parts.push(Normal { weight: share * commonness(power) / total, mean, variance: (0.4 * size).powi(2) });
            }
        }
        parts.extend(OUTLANDISH.map(|times| Normal {
            weight: 0.01 / times,
            mean: 0.0,
            variance: (times * noise).powi(2),
        }));
        Self(parts)
    }

    /// The density of an estimate under each part, as a share of the largest.
    fn densities(&self, seen: Estimate) -> Vec<f64> {
        let logs: Vec<f64> = self.0.iter().map(|part| part.log_density(seen)).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        logs.into_iter().map(|log| (log - top).exp()).collect()
    }

    /// Bayes' rule.
    pub fn given(&self, seen: Estimate) -> Self {
        let joint: Vec<f64> = self.0.iter().zip(self.densities(seen)).map(|(part, it)| part.weight * it).collect();
        let total: f64 = joint.iter().sum();
        let parts = self.0.iter().zip(joint).map(|(part, joint)| part.given(seen, joint / total));
        Self(parts.filter(|part| part.weight > NEGLIGIBLE).collect())
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|part| part.weight * part.mean).sum()
    }

    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.0.iter().map(|part| part.weight * (part.variance + (part.mean - mean).powi(2))).sum()
    }

    /// The expected gain over `bar` if the change is measured once more, with this `variance`, and is then kept if
    /// that pays.
    pub fn worth_after(&self, variance: f64, bar: f64) -> f64 {
        // The believed gain rises with the measurement, so the change is kept above a threshold.
        let (mut threshold, mut step) = (bar, 4.0 * variance.sqrt());
        for _ in 0..8 {
            let seen = Estimate { gain: threshold, variance };
            let excess =
                |part: &Normal| part.weight * part.log_density(seen).exp() * (part.given(seen, 1.0).mean - bar);
            threshold += if self.0.iter().map(excess).sum::<f64>() > 0.0 { -step } else { step };
            step /= 2.0;
        }
        let above = |part: &Normal| {
            let spread = (part.variance + variance).sqrt();
            let z = (part.mean - threshold) / spread;
            let (chance, density) = (0.5 * libm::erfc(-z / SQRT_2), (-0.5 * z * z).exp() / TAU.sqrt());
            part.weight * ((part.mean - bar) * chance + part.variance / spread * density)
        };
        self.0.iter().map(above).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worth_of_a_measurement_is_what_summing_over_a_grid_gives() {
        let parts = [(0.3, 0.0, 0.01), (0.5, -1.0, 0.5), (0.2, 1.5, 0.8)];
        let belief = Belief(parts.map(|(weight, mean, variance)| Normal { weight, mean, variance }).to_vec());
        let bell = |x: f64, variance: f64| (-x * x / (2.0 * variance)).exp() / (TAU * variance).sqrt();
        let grid = || (-300..=300).map(|step| f64::from(step) * 0.04);
        let prior = |gain: f64| parts.iter().map(|(weight, mean, it)| weight * bell(gain - mean, *it)).sum::<f64>();
        for (variance, bar) in [(0.3, 0.0), (2.0, 0.1), (4.0, 0.0)] {
            let kept = |seen: f64| grid().map(|it| prior(it) * bell(seen - it, variance) * (it - bar)).sum::<f64>();
            let summed: f64 = grid().map(|seen| kept(seen).max(0.0) * 0.04 * 0.04).sum();
            assert!((belief.worth_after(variance, bar) - summed).abs() < 1e-3, "{variance} {bar}");
        }
    }
}
