//! Choosing what to prove, before any of the proof's runs: the plain mean if that is affordable, or a clipped one.
//!
//! Each instance gets a clip Kᵢ and is drawn in proportion to it. With a pair's saving clipped to ±Kᵢ and multiplied
//! by K̄/Kᵢ, the mean of what is tested is the mean clipped saving over all the instances, each counted equally.

use std::collections::BTreeMap;

use palo_stats::{Moments, Risk};

use super::{search::Guess, stored::Settings};

/// The pairs that are allowed for the plain mean, over those expected. They grow as the default's mean cost falls, and
/// the plain mean looks affordable just when a few hard instances have made that seem higher than it is.
pub(super) const PLAIN_MARGIN: f64 = 2.5;

/// The default's costs in the search, by instance.
pub(super) type Baseline = BTreeMap<usize, Moments>;

#[derive(Clone, Debug)]
pub(super) struct Design {
    /// Whether every clip is the whole range of a cost, so that nothing is ever clipped.
    pub is_plain: bool,
    /// The clips of the instances that have their own.
    pub own: BTreeMap<usize, f64>,
    /// Every other instance's.
    pub common: f64,
    /// K̄.
    pub mean_clip: f64,
    /// The gain that the model expects, in the cost's units.
    pub expected_gain: f64,
    /// The pairs that the test should need.
    pub expected_pairs: f64,
}

impl Design {
    /// `spare` is the pairs that the plain mean may take, and `least` those that will be run in any case.
    pub fn choose(guess: &Guess, baseline: &Baseline, settings: &Settings, risk: Risk, least: f64, spare: f64) -> Self {
        let size = |costs: &Moments| if guess.is_relative { costs.mean().abs() } else { 1.0 };
        let sizes: Moments = baseline.values().map(size).collect();
        let expected_gain = guess.gain * sizes.mean();
        let pairs = |sizes: &mut dyn Iterator<Item = f64>, clip: f64| {
            let savings = sizes
                .flat_map(|size| [-1.0, 1.0].map(|sign| (size * (guess.gain + sign * guess.noise)).clamp(-clip, clip)));
            let savings: Moments = savings.collect();
            pairs_to_win(risk.nats() + 1.0, &savings, clip).unwrap_or(f64::INFINITY)
        };
        let uniform = |is_plain, clip: f64| Self {
            is_plain,
            own: BTreeMap::new(),
            common: clip,
            mean_clip: clip,
            expected_gain,
            expected_pairs: pairs(&mut baseline.values().map(size), clip),
        };
        let has_floor = !settings.maximise && baseline.values().all(|costs| costs.mean() >= 0.0);
        let plain = settings.worst_cost.filter(|worst| has_floor && *worst > 0.0).map(|worst| uniform(true, worst));
        if let Some(plain) = plain.filter(|plain| settings.plain_mean || PLAIN_MARGIN * plain.expected_pairs <= spare) {
            return plain;
        }

        // Wide enough for the noise, and wider if the pairs that will be run anyway can pay for it.
        let width = (guess.gain.abs() + 2.5 * guess.noise).max(guess.gain * least / 12.0).clamp(1e-12, 1e100);
        // An instance of unknown size may be a large one.
        let unknown = sizes.mean_square_about(0.0).sqrt().max(1e-12);
        if settings.held_back > 0 {
            return uniform(false, width * unknown);
        }
        // Half of each clip is the same for all, so that easy instances are drawn too, and their hangs are met.
        let clip = |size: f64| width * size.midpoint(sizes.mean()).max(1e-12);
        let own: BTreeMap<usize, f64> =
            baseline.iter().map(|(instance, costs)| (*instance, clip(size(costs)))).collect();
        let (common, others) = (clip(unknown), (settings.instances - own.len()) as f64);
        let mean_clip = (own.values().sum::<f64>() + others * common) / settings.instances as f64;
        let expected_pairs = pairs(&mut [sizes.mean()].into_iter(), mean_clip) * unknown / sizes.mean().max(1e-12);
        Self { is_plain: false, own, common, mean_clip, expected_gain, expected_pairs }
    }

    pub fn clip(&self, instance: usize) -> f64 {
        self.own.get(&instance).copied().unwrap_or(self.common)
    }
}

/// Roughly how many pairs like these win `nats`, rounded up to two figures.
pub(super) fn pairs_to_win(nats: f64, savings: &Moments, clip: f64) -> Option<f64> {
    let mean = savings.mean();
    let count = nats * (2.0 * savings.mean_square_about(0.0) / mean.powi(2)).max(clip / mean);
    let unit = 10f64.powi(count.max(10.0).log10() as i32 - 1);
    (mean > 0.0 && count < 1e15).then(|| (count / unit).ceil().max(1.0) * unit)
}
