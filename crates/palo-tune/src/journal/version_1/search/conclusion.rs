//! What the model concludes: its best configuration.

use std::collections::HashSet;

use super::{
    RECENT_STATES, STATES, Search,
    data::Scale,
    surface::{Point, Surface},
};
use crate::{Configuration, Space};

/// A change that is worth less than this share of the gain is undone.
const NEGLIGIBLE: f64 = 0.003;

/// A configuration, and what the model expects of it.
#[derive(Clone, Debug)]
pub struct Guess {
    pub configuration: Configuration,
    /// What it saves on the default.
    pub gain: f64,
    /// The standard deviation of that saving in one pair of runs.
    pub noise: f64,
    /// Whether those two are shares of the default's cost on the instance, or in the cost's own units.
    pub is_relative: bool,
}

impl Search {
    /// A quick estimate, for planning.
    pub fn outlook(&self) -> Guess {
        self.guess(&self.surface(RECENT_STATES), &self.best)
    }

    /// The best configuration that is not `banned`, without the changes that do not seem to matter.
    ///
    /// With `only_tried`, it is one that has run without fault.
    pub fn conclude(&mut self, space: &Space, banned: &HashSet<Configuration>, only_tried: bool) -> Guess {
        self.sample(STATES / self.chains.len());
        let mut best = self.descend(space, usize::MAX, 500);
        let surface = self.surface(usize::MAX);
        let mut allowance = -surface.excess(&best) * NEGLIGIBLE;
        for place in 0..self.categories.len() {
            let Some(plainer) = self.reverted(space, &best, place) else { continue };
            let loss = surface.excess(&plainer) - surface.excess(&best);
            if loss <= allowance {
                (best, allowance) = (plainer, allowance - loss.max(0.0) / 4.0);
            }
        }
        if only_tried || banned.contains(&best.configuration) {
            let allowed =
                self.sound.iter().filter(|point| !banned.contains(&point.configuration)).chain([&self.default]);
            let lowest = allowed.map(|point| (surface.excess(point), point)).min_by(|a, b| a.0.total_cmp(&b.0));
            best = lowest.map_or(best, |(_, point)| point.clone());
        }
        self.guess(&surface, &best)
    }

    /// The point with one parameter back at its default, if that is allowed and changes anything.
    fn reverted(&self, space: &Space, point: &Point, place: usize) -> Option<Point> {
        let mut values = point.configuration.0.clone();
        values[place] = space.default().0[place];
        space.settle(values).filter(|undone| *undone != point.configuration).map(|undone| Point::new(space, undone))
    }

    fn guess(&self, surface: &Surface, point: &Point) -> Guess {
        let gain = -surface.excess(point);
        let (is_relative, new_size) = match self.data.scale {
            Scale::Log(sign) => (true, 1.0 - sign * gain),
            Scale::Linear => (false, 1.0),
        };
        Guess {
            configuration: point.configuration.clone(),
            gain,
            noise: self.noise() * new_size.hypot(1.0),
            is_relative,
        }
    }
}
