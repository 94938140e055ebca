//! What the model concludes: its best configuration, and what each change in that is worth.

use std::collections::HashSet;

use super::{
    RECENT_STATES, STATES, Search,
    data::Scale,
    surface::{Point, Surface},
};
use crate::{Configuration, Space};

/// A change that is worth less than this share of the gain is undone.
const NEGLIGIBLE: f64 = 0.003;
/// The evenly spaced values at which a parameter's effect is shown.
const SWEPT: usize = 7;

/// A configuration, and what the model expects of it.
#[derive(Clone, Debug)]
pub(crate) struct Guess {
    pub configuration: Configuration,
    /// What it saves on the default.
    pub gain: f64,
    /// The standard deviation of that saving in one pair of runs.
    pub noise: f64,
    /// Whether those two are shares of the default's cost on the instance, or in the cost's own units.
    pub is_relative: bool,
}

impl Guess {
    /// What it should cost where the default costs so much.
    pub fn cost_beside(&self, default: f64) -> f64 {
        default - self.gain * if self.is_relative { default.abs() } else { 1.0 }
    }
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

    /// For each parameter that `configuration` changes, the share of its gain that undoing the change would lose.
    pub fn importance(&self, space: &Space, configuration: &Configuration) -> Vec<(usize, Option<f64>)> {
        let (surface, point) = (self.surface(usize::MAX), Point::new(space, configuration.clone()));
        let excess = surface.excess(&point);
        let changed = (0..self.categories.len()).filter(|place| !configuration.agrees_on(space.default(), *place));
        let share = |undone: Point| (excess < 0.0).then(|| (1.0 - surface.excess(&undone) / excess).clamp(0.0, 1.0));
        changed.map(|place| (place, self.reverted(space, &point, place).and_then(share))).collect()
    }

    /// The point with one parameter back at its default, if that is allowed and changes anything.
    fn reverted(&self, space: &Space, point: &Point, place: usize) -> Option<Point> {
        let mut values = point.configuration.0.clone();
        values[place] = space.default().0[place];
        space.settle(values).filter(|undone| *undone != point.configuration).map(|undone| Point::new(space, undone))
    }

    /// `configuration` with one parameter at its own value, at the default's and at some others, in their order.
    pub fn sweep(&self, space: &Space, configuration: &Configuration, place: usize) -> Vec<Guess> {
        let positions: Vec<f64> = match self.categories[place] {
            Some(count) => (0..count.min(2 * SWEPT)).map(|choice| choice as f64).collect(),
            None => (0..SWEPT).map(|step| step as f64 / (SWEPT - 1) as f64).collect(),
        };
        let spaced = positions.into_iter().map(|position| space.raw_at(&configuration.0, place, position));
        let mut raws: Vec<f64> = spaced.chain([configuration.0[place], space.default().0[place]]).collect();
        raws.sort_by(f64::total_cmp);
        raws.dedup();
        let surface = self.surface(usize::MAX).shunning(false);
        let guess = |raw: f64| {
            let mut values = configuration.0.clone();
            values[place] = raw;
            let varied = space.settle(values).filter(|varied| varied.0[place] == raw)?;
            Some(self.guess(&surface, &Point::new(space, varied)))
        };
        raws.into_iter().filter_map(guess).collect()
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
