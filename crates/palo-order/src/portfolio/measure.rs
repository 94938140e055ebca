//! What orders and schedules have in common.

use palo_core::Measure;

use super::instance::Instance;
use crate::{Error, items::Item};

/// With more solvers than this only leaps are tested, as no sample could settle all the moves.
pub(super) const MOST_MOVED: usize = 64;

/// A way to run solvers one after another.
pub(super) trait Portfolio: Measure<Problem = Instance> + Sized {
    /// The portfolio of these solvers.
    fn of(names: &[String], cutoff: Option<f64>) -> Result<Self, Error>;
    /// What a gain of one whole run is, in the measure's units.
    fn unit(cutoff: Option<f64>) -> f64;
    /// The solver that the start should begin with on this sample, if that is not to be the first of the input.
    fn first(&self, _sample: &[Instance]) -> Option<Item> {
        None
    }
    /// The same portfolio, for a climb from `start`.
    fn starting_at(self, _start: &Self::Element) -> Self {
        self
    }
    /// The element that runs the solvers in `order`.
    fn following(&self, order: &[Item]) -> Result<Self::Element, Error>;
    fn cost(&self, element: &Self::Element, on: &Instance) -> f64;
}
