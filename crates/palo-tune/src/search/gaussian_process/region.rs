//! Restarts: a search that has stalled also looks for the best point at which one parameter is far from the best's.

use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::fit::Fit;
use crate::{Space, search::point::Point};

/// How far a region reaches on each side of its middle, as a share of the range.
const HALF_WIDTH: f32 = 0.15;
/// The regions that one is drawn from.
const OPTIONS: usize = 30;

/// The points at which one parameter has a certain choice, or is near a certain value.
#[derive(Clone, Copy)]
pub(super) struct Region {
    place: usize,
    position: f32,
    raw: f64,
}

impl Region {
    /// A region without the `best`. It is likelier the more its parameter matters, and the less it has been tried.
    pub fn away_from(best: &Point, space: &Space, fit: &Fit, rng: &mut Pcg64) -> Option<Self> {
        let option = |_| {
            let place = rng.random_range(0..best.positions.len());
            let count = space.parameters()[place].categories();
            let position = count.map_or(rng.random(), |count| rng.random_range(0..count) as f64);
            let raw = space.raw_at(&best.configuration.0, place, position);
            let mut moved = best.clone();
            moved.configuration.0[place] = raw;
            moved.positions[place] = space.position(&moved.configuration.0, place) as f32;
            let region = Self { place, position: moved.positions[place], raw };
            let inside = fit.targets.points.iter().filter(|point| region.holds(point)).count();
            let weight = f64::from(1.0 - fit.kernel.correlation(best, &moved)) / (1.0 + inside as f64).sqrt();
            ((region.position - best.positions[place]).abs() > 2.0 * HALF_WIDTH).then_some((weight, region))
        };
        let options: Vec<(f64, Self)> = (0..OPTIONS).filter_map(option).collect();
        options.choose_weighted(rng, |(weight, _)| *weight).ok().map(|(_, region)| *region)
    }

    pub fn holds(self, point: &Point) -> bool {
        (point.positions[self.place] - self.position).abs() < HALF_WIDTH
    }

    pub fn moved_in(self, space: &Space, point: &Point) -> Option<Point> {
        point.with(space, self.place, self.raw)
    }
}
