//! A running mean and variance.

use serde::{Deserialize, Serialize};

/// The count, mean and spread of some values, by Welford's method. These are estimates, and prove nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    /// Counts one more value.
    pub fn observe(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation * (1.0 / self.count as f64);
        self.squared_deviations += deviation * (value - self.mean);
    }

    /// How many values there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean, or 0 if there were none.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The mean of (value − `centre`)².
    pub fn mean_square_about(&self, centre: f64) -> f64 {
        self.squared_deviations / self.count.max(1) as f64 + (self.mean - centre).powi(2)
    }

    /// Roughly how many values like these a betting test needs to win `nats`, rounded up to two figures.
    ///
    /// The mean is taken to clear `margin` by `excess`, and no value can fall short of it by more than `room`.
    pub fn values_to_win(&self, nats: f64, margin: f64, excess: f64, room: f64) -> Option<u64> {
        let for_noise = 2.0 * self.mean_square_about(margin) / excess.powi(2);
        let count = nats * for_noise.max(room / excess);
        let unit = 10f64.powi(count.max(10.0).log10() as i32 - 1);
        (excess > 0.0 && count < 1e15).then(|| ((count / unit).ceil().max(1.0) * unit) as u64)
    }

    /// The standard error of the mean.
    pub fn standard_error(&self) -> f64 {
        self.squared_deviations.sqrt() / self.count.max(1) as f64
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.observe(value));
        moments
    }
}
