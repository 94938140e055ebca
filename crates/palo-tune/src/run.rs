//! One run that a tuner asks for.

use crate::Configuration;

/// A run that a [`Tuner`](crate::Tuner) wants.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its number. The same settings and results always give the same run the same number.
    pub id: u64,
    /// The parameters to run with.
    pub configuration: Configuration,
    /// The instance, counted from 0.
    pub instance: usize,
    /// A seed for the program, below 2³¹.
    pub seed: u64,
    /// Seconds after which the run is hopeless, and may be stopped and told as timed out. A proof's runs have none.
    pub cutoff: Option<f64>,
}
