//! A list of instances: the mean gain over all of it, from pairs on a part of it.

use super::{
    Evidence,
    belief::Estimate,
    differences::{Differences, squares},
};

/// How many pairs a guess at a variance counts for.
const GUESS_PAIRS: f64 = 2.0;
/// A candidate is a clear loser once it is this many standard errors behind, and has lost this many more pairs than it
/// has won.
const CLEAR_LOSS: (f64, u64) = (2.0, 3);

pub(crate) struct Sample {
    gain: f64,
    /// The variances of a pair's gain between instances, and on one instance.
    between: f64,
    within: f64,
    pairs: f64,
    instances: f64,
    runs_per_pair: f64,
    net_losses: u64,
}

impl Sample {
    /// `spread` is a guess at the variance of a pair's gain, and `noise` at that of one run, unless costs repeat exactly.
    pub fn of(differences: &Differences, instances: usize, spread: f64, noise: Option<f64>) -> Self {
        let (means, pairs) = (differences.means(), differences.pairs as f64);
        let seen = means.count() as f64;
        let total = (GUESS_PAIRS * spread + squares(&means)) / (GUESS_PAIRS + seen - 1.0);
        // Repeats in different tries differ by the drift too, which a pair does not.
        let guess = noise.map_or(0.0, |noise| (2.0 * noise).min(total));
        let within = (GUESS_PAIRS * guess + differences.squares_within()) / (GUESS_PAIRS + pairs - seen);
        Self {
            gain: means.mean(),
            between: (total - within).max(0.0),
            within,
            pairs,
            instances: instances as f64,
            runs_per_pair: if noise.is_some() { 2.0 } else { 1.0 },
            net_losses: differences.losses.saturating_sub(differences.wins),
        }
    }

    pub fn is_clear_loser(&self) -> bool {
        let (errors, losses) = CLEAR_LOSS;
        self.net_losses >= losses && self.gain + errors * self.variance_after(0.0).sqrt() < 0.0
    }
}

impl Evidence for Sample {
    fn estimate(&self) -> Estimate {
        Estimate { gain: self.gain, variance: self.variance_after(0.0) }
    }

    fn variance_after(&self, runs: f64) -> f64 {
        let pairs = self.pairs + runs / self.runs_per_pair;
        let unseen = (1.0 - pairs / self.instances).max(0.0);
        ((self.between * unseen + self.within) / pairs).max((1e-9 * self.gain).powi(2)).max(1e-100)
    }
}
