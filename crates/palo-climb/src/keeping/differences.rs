//! What one version gained on another, in pairs of runs on a list of instances.

use std::collections::BTreeMap;

use palo_stats::Moments;

#[derive(Clone, Default)]
pub(crate) struct Differences {
    by_instance: BTreeMap<usize, Moments>,
    /// Of the instances' means, each counted once. Each later pair leaves it stale.
    means: Option<Moments>,
    pub pairs: u64,
    pub wins: u64,
    pub losses: u64,
}

impl Differences {
    pub fn observe(&mut self, instance: usize, gain: f64) {
        let gains = self.by_instance.entry(instance).or_default();
        gains.observe(gain);
        if self.pairs == 0 {
            self.means = Some(Moments::default());
        }
        self.means.take_if(|_| gains.count() > 1);
        self.means.iter_mut().for_each(|means| means.observe(gain));
        self.pairs += 1;
        self.wins += u64::from(gain > 0.0);
        self.losses += u64::from(gain < 0.0);
    }

    pub fn has(&self, instance: usize) -> bool {
        self.by_instance.contains_key(&instance)
    }

    pub fn instances(&self) -> usize {
        self.by_instance.len()
    }

    /// Each instance with its mean gain.
    pub fn each(&self) -> impl Iterator<Item = (usize, f64)> {
        self.by_instance.iter().map(|(instance, gains)| (*instance, gains.mean()))
    }

    /// The moments of the instances' mean gains.
    pub fn means(&self) -> Moments {
        self.means.unwrap_or_else(|| self.by_instance.values().map(Moments::mean).collect())
    }

    /// The sum of the gains' squared deviations within instances.
    pub fn squares_within(&self) -> f64 {
        if self.means.is_some() { 0.0 } else { self.by_instance.values().map(squares).sum() }
    }
}

/// The sum of some values' squared deviations from their mean.
pub(crate) fn squares(values: &Moments) -> f64 {
    values.mean_square_about(values.mean()) * values.count() as f64
}
