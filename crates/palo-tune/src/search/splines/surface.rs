//! The mean cost that some states of the chain predict, failures included, and the descent to its lowest point.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::term::{MOST_SHAPES, Shape, Term};
use crate::{
    Space,
    search::{
        data::{CLASSES, CostScale, Data},
        failure_regions::FailureRegion,
        point::Point,
    },
};

pub(in crate::search) struct Surface<'a> {
    /// Each term's shapes over parameters, and its weight on each class of instance.
    terms: Vec<([Option<Shape>; MOST_SHAPES], [f32; CLASSES])>,
    failure_regions: &'a [FailureRegion],
    /// Added to each failure region's loss.
    dread: f64,
    scale: CostScale,
    unit: f64,
    at_default: [f32; CLASSES],
}

impl<'a> Surface<'a> {
    /// The average of some states.
    pub(super) fn new(states: &[&[Term]], data: &Data, failure_regions: &'a [FailureRegion], default: &Point) -> Self {
        let (hardness, classes) = (default.positions.len(), data.classes.unwrap_or([0.5; CLASSES]));
        let split = |term: &Term| {
            let of_hardness =
                |class| term.shapes().filter(|shape| shape.column == hardness).map(move |shape| shape.at(class));
            let weights = classes.map(|class| term.weight / states.len() as f32 * of_hardness(class).product::<f32>());
            (term.shapes.map(|shape| shape.filter(|shape| shape.column != hardness)), weights)
        };
        let terms = states.iter().copied().flatten().map(split).collect();
        let surface =
            Self { terms, failure_regions, dread: 0.0, scale: data.scale, unit: data.unit, at_default: [0.0; CLASSES] };
        Self { at_default: surface.effects(default), ..surface }
    }

    /// If `is_wary`, no gain makes up for being in a failure region.
    pub fn shunning(self, is_wary: bool) -> Self {
        let whole_cost = if self.scale == CostScale::Linear { 100.0 } else { 1.0 };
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
            CostScale::Log(sign) => sign * (sign * f64::from(effect) * self.unit).min(50.0).exp_m1(),
            CostScale::Linear => f64::from(effect) * self.unit,
        };
        let failure_region =
            self.failure_regions.iter().find(|failure_region| failure_region.covers(|column| point.positions[column]));
        let per_loss = if self.scale == CostScale::Linear { self.unit } else { 1.0 };
        self.effects(point).map(excess).iter().sum::<f64>() / CLASSES as f64
            + failure_region.map_or(0.0, |failure_region| (failure_region.loss + self.dread) * per_loss)
    }

    pub fn lowest<'p>(&self, points: impl IntoIterator<Item = &'p Point>) -> Option<&'p Point> {
        let lowest = points.into_iter().map(|point| (self.excess(point), point)).min_by(|a, b| a.0.total_cmp(&b.0));
        lowest.map(|(_, point)| point)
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
