//! The mean cost that some states of the chain predict, failures included, and the descent to its lowest point.

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::{
    data::{CLASSES, Data, Scale},
    hazard::Hazard,
    term::{MOST_SHAPES, Shape, Term},
};
use crate::{Configuration, Space};

/// A configuration with its parameters' positions.
#[derive(Clone)]
pub(super) struct Point {
    pub configuration: Configuration,
    pub positions: Vec<f32>,
}

impl Point {
    pub fn new(space: &Space, configuration: Configuration) -> Self {
        let positions =
            (0..configuration.0.len()).map(|place| space.position(&configuration.0, place) as f32).collect();
        Self { configuration, positions }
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
        Some(Self { positions: (0..self.positions.len()).map(position).collect(), configuration })
    }
}

/// A small overshoot lands on the bound, where the best value often is, and a large one bounces back.
fn within_bounds(position: f64) -> f64 {
    let overshoot = position - position.clamp(0.0, 1.0);
    (position - overshoot - (overshoot - overshoot.clamp(-0.1, 0.1))).clamp(0.0, 1.0)
}

pub(super) struct Surface<'a> {
    /// Each term's shapes over parameters, and its weight on each class of instance.
    terms: Vec<([Option<Shape>; MOST_SHAPES], [f32; CLASSES])>,
    hazards: &'a [Hazard],
    /// Added to each hazard's loss.
    dread: f64,
    scale: Scale,
    unit: f64,
    at_default: [f32; CLASSES],
}

impl<'a> Surface<'a> {
    /// The average of some states.
    pub fn new(states: &[&[Term]], data: &Data, hazards: &'a [Hazard], default: &Point) -> Self {
        let (hardness, classes) = (default.positions.len(), data.classes.unwrap_or([0.5; CLASSES]));
        let split = |term: &Term| {
            let of_hardness =
                |class| term.shapes().filter(|shape| shape.column == hardness).map(move |shape| shape.at(class));
            let weights = classes.map(|class| term.weight / states.len() as f32 * of_hardness(class).product::<f32>());
            (term.shapes.map(|shape| shape.filter(|shape| shape.column != hardness)), weights)
        };
        let terms = states.iter().copied().flatten().map(split).collect();
        let surface =
            Self { terms, hazards, dread: 0.0, scale: data.scale, unit: data.unit, at_default: [0.0; CLASSES] };
        Self { at_default: surface.effects(default), ..surface }
    }

    /// If `is_wary`, no gain makes up for a hazard.
    pub fn shunning(self, is_wary: bool) -> Self {
        let whole_cost = if self.scale == Scale::Linear { 100.0 } else { 1.0 };
        Self { dread: if is_wary { whole_cost } else { 0.0 }, ..self }
    }

    fn effects(&self, point: &Point) -> [f32; CLASSES] {
        self.terms.iter().fold(self.at_default.map(|effect| -effect), |sums, (shapes, weights)| {
            let product: f32 = shapes.iter().flatten().map(|shape| shape.at(point.positions[shape.column])).product();
            std::array::from_fn(|class| sums[class] + product * weights[class])
        })
    }

    /// The mean cost less the default's: on a log scale as a share of the default's, and otherwise in its own units.
    pub fn excess(&self, point: &Point) -> f64 {
        let excess = |effect: f32| match self.scale {
            Scale::Log(sign) => sign * (sign * f64::from(effect) * self.unit).min(50.0).exp_m1(),
            Scale::Linear => f64::from(effect) * self.unit,
        };
        let hazard = self.hazards.iter().find(|hazard| hazard.covers(|column| point.positions[column]));
        let per_loss = if self.scale == Scale::Linear { self.unit } else { 1.0 };
        self.effects(point).map(excess).iter().sum::<f64>() / CLASSES as f64
            + hazard.map_or(0.0, |hazard| (hazard.loss + self.dread) * per_loss)
    }

    /// Takes those of `steps` random steps that do not go uphill.
    pub fn descend(&self, space: &Space, from: &Point, steps: usize, rng: &mut Pcg64) -> Point {
        let (mut best, mut lowest) = (from.clone(), self.excess(from));
        for _ in 0..steps {
            let share = if rng.random_bool(0.6) { 0.0 } else { (2.0 / from.positions.len() as f64).min(0.5) };
            let reach = [0.03, 0.1, 0.3][rng.random_range(0..3)];
            let Some(next) = best.varied(space, share, reach, rng) else { continue };
            let excess = self.excess(&next);
            if excess <= lowest {
                (best, lowest) = (next, excess);
            }
        }
        best
    }
}
