//! What the search concludes: its best configuration, and what each change in that is worth.

use std::collections::HashSet;

use super::{Search, point::Point};
use crate::{Configuration, Space};

/// The evenly spaced values at which a parameter's effect is shown.
const SWEPT: usize = 7;

/// A configuration, and what the model expects of it.
#[derive(Clone, Debug)]
pub(crate) struct Guess {
    pub configuration: Configuration,
    /// What it saves on the default.
    pub gain: f64,
    /// The standard deviation of that saving between pairs of runs on one instance.
    pub noise: f64,
    /// The same between instances.
    pub spread: f64,
    /// Whether those are shares of the default's cost on the instance, or in the cost's own units.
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
        self.splines.as_ref().map_or_else(|| self.process.outlook(), |splines| splines.outlook(&self.evidence))
    }

    /// The best configuration that is not `banned`, or else the default.
    ///
    /// Unless runs are noisy it is one that has been tried, and with `only_tried` it always is. Among those, one
    /// that has run on `least_checked` instances is preferred.
    pub fn conclude(
        &mut self,
        space: &Space,
        banned: &HashSet<Configuration>,
        only_tried: bool,
        least_checked: usize,
    ) -> Guess {
        self.update(space, 0.0);
        self.refit(space);
        let may_offer = |configuration: &Configuration| !banned.contains(configuration);
        match &mut self.splines {
            Some(splines) => splines.conclude(space, &self.evidence, &may_offer, only_tried, &mut self.rng),
            None => self.process.conclude(&self.evidence, &may_offer, least_checked, &mut self.rng),
        }
    }

    /// Calls `work` with the model's guess for any point.
    fn guessing<T>(&self, work: impl FnOnce(&dyn Fn(&Point) -> Guess) -> T) -> T {
        let Some(splines) = &self.splines else { return self.process.guessing(work) };
        let surface = splines.surface(&self.evidence, usize::MAX).shunning(false);
        work(&|point| splines.guess(&self.evidence, &surface, point))
    }

    /// For each parameter that `configuration` changes, the share of its gain that undoing the change would lose.
    pub fn importance(&self, space: &Space, configuration: &Configuration) -> Vec<(usize, Option<f64>)> {
        let point = Point::new(space, configuration.clone());
        let changed = (0..self.categories.len()).filter(|place| !configuration.agrees_on(space.default(), *place));
        self.guessing(|guess| {
            let gain = guess(&point).gain;
            let share = |undone: Point| (gain > 0.0).then(|| (1.0 - guess(&undone).gain / gain).clamp(0.0, 1.0));
            changed.map(|place| (place, point.reverted(space, place).and_then(share))).collect()
        })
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
        let point = Point::new(space, configuration.clone());
        let varied = |raw: f64| point.with(space, place, raw).filter(|varied| varied.configuration.0[place] == raw);
        self.guessing(|guess| raws.into_iter().filter_map(varied).map(|varied| guess(&varied)).collect())
    }
}
