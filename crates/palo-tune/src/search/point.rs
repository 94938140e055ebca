//! A configuration as the models see it, and random moves from one.

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::{Configuration, Space};

/// How far past each end of a range a random position may fall, to land on that end. The best value is often there,
/// and rounding would give the ends of a short range only half the chance of its other values.
const MARGIN: f64 = 0.08;
/// A change that is worth less than this share of the gain is undone.
const NEGLIGIBLE: f64 = 0.003;

/// A configuration with its parameters' positions.
#[derive(Clone)]
pub(super) struct Point {
    pub configuration: Configuration,
    pub positions: Vec<f32>,
    /// Its fingerprint.
    pub print: u64,
}

impl Point {
    pub fn new(space: &Space, configuration: Configuration) -> Self {
        let positions =
            (0..configuration.0.len()).map(|place| space.position(&configuration.0, place) as f32).collect();
        Self { print: configuration.fingerprint(), configuration, positions }
    }

    /// Changes each active parameter with probability `share`, and at least one, by about `reach` of its range.
    ///
    /// A parameter that wakes takes any value. There is no point if the result is forbidden.
    pub fn varied(&self, space: &Space, share: f64, reach: f64, rng: &mut Pcg64) -> Option<Self> {
        let mut values = self.configuration.0.clone();
        let surely = (0..8).map(|_| rng.random_range(0..values.len())).find(|place| !values[*place].is_nan());
        for (place, parameter) in space.parameters().iter().enumerate() {
            let old = f64::from(self.positions[place]);
            if !(old.is_nan() || Some(place) == surely || share > 0.0 && rng.random_bool(share)) {
                continue;
            }
            let position = match parameter.categories() {
                Some(count) if old.is_nan() || count == 1 => rng.random_range(0..count) as f64,
                Some(count) => ((old as usize + rng.random_range(1..count)) % count) as f64,
                None if old.is_nan() => rng.random(),
                None => within_bounds(old + reach * rng.sample::<f64, _>(StandardNormal)),
            };
            values[place] = space.raw_at(&values, place, position);
        }
        let configuration = space.settle(values)?;
        let position = |place| match configuration.agrees_on(&self.configuration, place) {
            true => self.positions[place],
            false => space.position(&configuration.0, place) as f32,
        };
        let positions = (0..self.positions.len()).map(position).collect();
        Some(Self { positions, print: configuration.fingerprint(), configuration })
    }

    /// The point with one parameter at this raw value, unless that is forbidden.
    pub fn with(&self, space: &Space, place: usize, raw: f64) -> Option<Self> {
        let mut values = self.configuration.0.clone();
        values[place] = raw;
        space.settle(values).map(|configuration| Self::new(space, configuration))
    }

    /// The point with one parameter back at its default, if that is allowed and changes anything.
    pub fn reverted(&self, space: &Space, place: usize) -> Option<Self> {
        let is_changed = !self.configuration.agrees_on(space.default(), place);
        is_changed.then(|| self.with(space, place, space.default().0[place]))?.filter(|it| it.print != self.print)
    }

    /// The point without the changes from the default that hardly lower its `excess` over the default.
    pub fn plainer(mut self, space: &Space, excess: impl Fn(&Self) -> f64) -> Self {
        let mut allowance = -excess(&self) * NEGLIGIBLE;
        for place in 0..self.positions.len() {
            let Some(plainer) = self.reverted(space, place) else { continue };
            let loss = excess(&plainer) - excess(&self);
            if loss <= allowance {
                (self, allowance) = (plainer, allowance - loss.max(0.0) / 4.0);
            }
        }
        self
    }

    /// Gives each parameter any of its values with probability `share`. There is no point if the result is forbidden.
    pub fn scattered(&self, space: &Space, share: f64, rng: &mut Pcg64) -> Option<Self> {
        let mut values = self.configuration.0.clone();
        for (place, parameter) in space.parameters().iter().enumerate() {
            if values[place].is_nan() || rng.random_bool(share) {
                let position = match parameter.categories() {
                    Some(count) => rng.random_range(0..count) as f64,
                    None => rng.random_range(-MARGIN..1.0 + MARGIN).clamp(0.0, 1.0),
                };
                values[place] = space.raw_at(&values, place, position);
            }
        }
        space.settle(values).map(|configuration| Self::new(space, configuration))
    }
}

/// A small overshoot lands on the bound, where the best value often is, and a large one bounces back.
fn within_bounds(position: f64) -> f64 {
    let overshoot = position - position.clamp(0.0, 1.0);
    (position - overshoot - (overshoot - overshoot.clamp(-0.1, 0.1))).clamp(0.0, 1.0)
}
