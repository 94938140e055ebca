//! One term of the model: a weight times a product of shapes, each over one parameter.
//!
//! Shapes run from sharp steps to broad hills, so the same model follows cliffs, plateaus and smooth bowls.

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::search::data::Lanes;

/// A function of one position, between 0 and 1. It is 0 where the parameter is inactive, unless it is inverted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub column: usize,
    form: Form,
    centre: f32,
    width: f32,
    is_inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Rise,
    Fall,
    Hill,
    Category,
}

const NARROWEST: f32 = 0.02;
const WIDEST: f32 = 1.6;

impl Shape {
    pub fn random(column: usize, categories: Option<usize>, rng: &mut Pcg64) -> Self {
        if let Some(count) = categories {
            let (centre, is_inverted) = (rng.random_range(0..count) as f32, count > 2 && rng.random_bool(0.3));
            return Self { column, form: Form::Category, centre, width: 1.0, is_inverted };
        }
        let form = [Form::Rise, Form::Fall, Form::Hill, Form::Hill][rng.random_range(0..4)];
        // Broad shapes are the likelier.
        let narrowness = rng.random::<f32>().powf(if form == Form::Hill { 3.0 } else { 1.5 });
        Self {
            column,
            form,
            centre: rng.random(),
            width: WIDEST * (NARROWEST / WIDEST).powf(narrowness),
            is_inverted: false,
        }
    }

    /// The same shape, moved or stretched a little, unless it is a category.
    pub fn nudged(self, rng: &mut Pcg64) -> Option<Self> {
        let mut normal = || rng.sample::<f32, _>(StandardNormal);
        let (centre, width) =
            (self.centre + 0.15 * self.width.min(0.5) * normal(), self.width * (0.25 * normal()).exp());
        let is_legal =
            self.form != Form::Category && (0.0..=1.0).contains(&centre) && (NARROWEST..=WIDEST).contains(&width);
        is_legal.then_some(Self { centre, width, ..self })
    }

    /// The shape as a function without branches: the lower of two lines, clamped and smoothed.
    fn function(self) -> impl Fn(f32) -> f32 {
        let slope = 1.0 / self.width;
        let (up, down, top) = match self.form {
            Form::Rise => (slope, slope, 0.5),
            Form::Fall => (-slope, -slope, 0.5),
            Form::Hill | Form::Category => (slope, -slope, 1.0),
        };
        let (base, sign) = if self.is_inverted { (1.0, -1.0) } else { (0.0, 1.0) };
        move |position| {
            let (a, b) = (up * (position - self.centre), down * (position - self.centre));
            let line = top + if a < b { a } else { b };
            // NaN fails the comparison, and so gives 0.
            let t = if line > 0.0 { line } else { 0.0 };
            let t = if t < 1.0 { t } else { 1.0 };
            base + sign * t * t * (3.0 - 2.0 * t)
        }
    }

    pub fn at(self, position: f32) -> f32 {
        self.function()(position)
    }
}

pub(super) const MOST_SHAPES: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Term {
    /// With none at all, the term is unused.
    pub shapes: [Option<Shape>; MOST_SHAPES],
    /// The prior's standard deviation for the weight.
    pub size: f32,
    pub weight: f32,
}

impl Term {
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.shapes.iter().flatten().copied()
    }

    /// Its value without the weight, on every run that is `counted`.
    pub fn fill(&self, columns: &[Vec<Lanes>], counted: &[Lanes], values: &mut Vec<Lanes>) {
        values.clear();
        values.extend_from_slice(counted);
        for shape in self.shapes() {
            let function = shape.function();
            for (value, position) in values.as_flattened_mut().iter_mut().zip(columns[shape.column].as_flattened()) {
                *value *= function(*position);
            }
        }
    }
}
