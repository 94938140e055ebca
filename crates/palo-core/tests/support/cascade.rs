//! A cascade of three classifiers, each dearer and better than the last. An element says how sure each of the first two
//! must be to answer, in twentieths, and a problem scores 1 if it is answered rightly, less what was spent on it.

use std::ops::RangeInclusive;

use palo_core::{Cause, Score};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const STEPS: i32 = 20;
const COSTS: [f64; 3] = [0.0, 0.08, 0.32];
/// The chance that the last classifier is right.
const LAST_RIGHT: f64 = 0.97;

pub struct Cascade;

/// How sure each of the first two classifiers is, which is uniform, and whether each of the three is right.
pub struct Item {
    sure: [f64; 2],
    is_right: [bool; 3],
}

/// The chance that a classifier is right when it is so sure.
fn chance(stage: usize, sure: f64) -> f64 {
    [0.3, 0.45][stage] + [0.7, 0.55][stage] * sure
}

impl Item {
    pub fn sample(count: usize, seed: u64) -> Vec<Self> {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut item = || {
            let sure: [f64; 2] = rng.random();
            let is_right = [chance(0, sure[0]), chance(1, sure[1]), LAST_RIGHT].map(|chance| rng.random_bool(chance));
            Self { sure, is_right }
        };
        (0..count).map(|_| item()).collect()
    }
}

impl Cascade {
    /// Everything goes to the dearest classifier.
    pub const START: [i32; 2] = [STEPS; 2];

    /// The exact mean score.
    pub fn mean(thresholds: &[i32; 2]) -> f64 {
        (0..2).rev().fold(LAST_RIGHT - COSTS[2], |passed_on, stage| {
            let threshold = f64::from(thresholds[stage]) / f64::from(STEPS);
            (1.0 - threshold) * chance(stage, threshold.midpoint(1.0)) + threshold * passed_on - COSTS[stage]
        })
    }

    pub fn best_mean() -> f64 {
        (0..=STEPS).flat_map(|a| (0..=STEPS).map(move |b| Self::mean(&[a, b]))).fold(f64::MIN, f64::max)
    }
}

impl Score for Cascade {
    type Element = [i32; 2];
    type Problem = Item;

    fn range(&self) -> RangeInclusive<f64> {
        -0.41..=1.0
    }

    fn score(&self, thresholds: &[i32; 2], item: &Item) -> Result<f64, Cause> {
        let answers = |stage: &usize| item.sure[*stage] * f64::from(STEPS) >= f64::from(thresholds[*stage]);
        let stage = (0..2).find(answers).unwrap_or(2);
        Ok(f64::from(item.is_right[stage]) - COSTS[..=stage].iter().sum::<f64>())
    }

    fn neighbours(&self, &[a, b]: &[i32; 2]) -> Vec<[i32; 2]> {
        let near = [[a - 1, b], [a + 1, b], [a, b - 1], [a, b + 1]];
        near.into_iter().filter(|to| to.iter().all(|threshold| (0..=STEPS).contains(threshold))).collect()
    }
}
