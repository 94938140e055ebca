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

    /// [`values_to_win`](crate::values_to_win) for values like these, whose mean is taken to clear `margin` by `excess`.
    pub fn values_to_win(&self, nats: f64, margin: f64, excess: f64, room: f64) -> Option<u64> {
        crate::values_to_win(nats, excess, self.mean_square_about(margin), room)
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
