//! A Markov chain over sums of terms, after Bayesian adaptive regression splines (Denison, Mallick and Smith 1998).
//!
//! Each state is roughly a draw from the posterior, which is what Thompson sampling needs. Nothing is proven by it.

use palo_stats::Moments;
use rand::{RngExt, seq::IndexedRandom};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::term::{MOST_SHAPES, Shape, Term};
use crate::search::data::{Data, GROUP, Lanes};

/// The prior's standard deviations for a weight, in the data's unit.
const SIZES: [f32; 4] = [0.3, 0.7, 1.5, 4.0];
/// The terms that a chain has, beside one for each parameter.
const SPARE_TERMS: usize = 32;
/// The prior's odds on one more shape in a term.
const FURTHER_SHAPE: f32 = 0.5;
/// The prior that a group has the usual noise is worth at least this many runs.
const LEAST_STEADINESS: f32 = 4.0;

#[derive(Clone)]
pub(super) struct Chain {
    pub terms: Vec<Term>,
    /// The mean variance of the noise, in the data's unit.
    pub plain_noise: f32,
    /// The variance that is left once each group has been multiplied by its `trust`.
    noise: f32,
    /// Below 1 for a group that is noisier than most, and above it for a steadier one.
    trust: Vec<f32>,
    /// Each column's number of categories, if it has no order.
    categories: Vec<Option<usize>>,
    /// Each term's values, less their mean in each group.
    values: Vec<Vec<Lanes>>,
    /// Their sums of squares.
    norms: Vec<f32>,
    residuals: Vec<Lanes>,
    spare: Vec<Lanes>,
    next: usize,
}

impl Chain {
    pub fn new(categories: Vec<Option<usize>>) -> Self {
        let count = (SPARE_TERMS + categories.len()).min(96);
        let (terms, values, norms) =
            (vec![Term { size: 1.0, ..Term::default() }; count], vec![Vec::new(); count], vec![0.0; count]);
        Self {
            terms,
            plain_noise: 1.0,
            noise: 1.0,
            trust: Vec::new(),
            categories,
            values,
            norms,
            residuals: Vec::new(),
            spare: Vec::new(),
            next: 0,
        }
    }

    /// Catches up with data that have changed.
    pub fn refresh(&mut self, data: &Data) {
        self.residuals.clone_from(&data.targets);
        self.trust = vec![1.0; data.groups.len()];
        centre(&mut self.residuals, data, &self.trust);
        for (term, values) in self.terms.iter().zip(&mut self.values) {
            term.fill(&data.columns, &data.counted, values);
            centre(values, data, &self.trust);
            add(&mut self.residuals, -term.weight, values);
        }
        self.weigh_groups(data);
    }

    /// Instances differ in their noise, as satisfiable and unsatisfiable formulas do, so each group has a variance
    /// of its own. It is estimated from the group's residuals, and drawn towards the usual one.
    fn weigh_groups(&mut self, data: &Data) {
        self.plain_noise = variance(&self.residuals, data);
        let steadiness = self.steadiness(data);
        for ((trust, residuals), share) in self.trust.iter_mut().zip(&self.residuals).zip(&data.shares) {
            let squares = dot(&[*residuals], &[*residuals]);
            *trust = ((steadiness + 1.0 / share - 1.0) / (steadiness + squares / self.noise)).sqrt();
        }
        for values in self.values.iter_mut().chain([&mut self.residuals]) {
            values.iter_mut().zip(&self.trust).for_each(|(group, trust)| *group = group.map(|value| value * trust));
        }
        self.norms = self.values.iter().map(|values| dot(values, values)).collect();
    }

    /// The runs that the usual noise is worth: many, unless the groups' variances differ by more than chance.
    ///
    /// The logarithm of a variance with k degrees of freedom itself has a variance of about 2/(k − 1).
    fn steadiness(&self, data: &Data) -> f32 {
        let (mut logs, mut by_chance) = (Moments::default(), Moments::default());
        let freedoms = data.shares.iter().map(|share| 1.0 / share - 1.0);
        for (residuals, freedom) in self.residuals.iter().zip(freedoms).filter(|(_, freedom)| *freedom > 3.5) {
            logs.observe((dot(&[*residuals], &[*residuals]) / freedom + 1e-3).ln().into());
            by_chance.observe((2.0 / (freedom - 1.0)).into());
        }
        let beyond_chance = logs.mean_square_about(logs.mean()) - by_chance.mean();
        ((2.0 / beyond_chance.max(1e-3)) as f32).max(LEAST_STEADINESS)
    }

    pub fn advance(&mut self, data: &Data, steps: usize, rng: &mut Pcg64) {
        for _ in 0..steps {
            self.next = (self.next + 1) % self.terms.len();
            self.revise(self.next, data, rng);
        }
        self.noise = variance(&self.residuals, data);
    }

    /// A Metropolis step on one term with its weight integrated out, and then a draw of the weight.
    fn revise(&mut self, place: usize, data: &Data, rng: &mut Pcg64) {
        let (mut term, noise) = (self.terms[place], self.noise);
        add(&mut self.residuals, term.weight, &self.values[place]);
        let posterior = |term: &Term, norm: f32, overlap: f32| {
            let precision = norm / noise + term.size.powi(-2);
            let mean = overlap / noise / precision;
            let evidence = mean * mean * precision / 2.0 - (norm / noise * term.size.powi(2)).ln_1p() / 2.0;
            (mean, precision.powf(-0.5), evidence)
        };
        let mut fit = posterior(&term, self.norms[place], dot(&self.values[place], &self.residuals));
        for _ in 0..2 {
            let Some((rival, odds)) = self.vary(term, data, rng) else { continue };
            rival.fill(&data.columns, &data.counted, &mut self.spare);
            centre(&mut self.spare, data, &self.trust);
            let norm = dot(&self.spare, &self.spare);
            let rival_fit = posterior(&rival, norm, dot(&self.spare, &self.residuals));
            if rng.random::<f32>() < odds * (rival_fit.2 - fit.2).exp() {
                (term, fit, self.norms[place]) = (rival, rival_fit, norm);
                std::mem::swap(&mut self.values[place], &mut self.spare);
            }
        }
        term.weight = fit.0 + fit.1 * rng.sample::<f32, _>(StandardNormal);
        add(&mut self.residuals, -term.weight, &self.values[place]);
        self.terms[place] = term;
    }

    /// A variation of a term, with the prior's odds on it.
    fn vary(&self, mut term: Term, data: &Data, rng: &mut Pcg64) -> Option<(Term, f32)> {
        let count = term.shapes().count();
        let (slot, size) = (rng.random_range(0..count.max(1)), *SIZES.choose(rng)?);
        let mut odds = 1.0;
        match if count == 0 { 0 } else { rng.random_range(0..10) } {
            0..=2 => {
                term = Term { size, ..Term::default() };
                term.shapes[0] = Some(self.shape(data, rng));
                term.shapes[1] = rng.random_bool(0.35).then(|| self.shape(data, rng));
            }
            3 if count < MOST_SHAPES => (term.shapes[count], odds) = (Some(self.shape(data, rng)), FURTHER_SHAPE),
            4 if count > 1 => {
                term.shapes.swap(slot, count - 1);
                (term.shapes[count - 1], odds) = (None, 1.0 / FURTHER_SHAPE);
            }
            5 => {
                let column = term.shapes[slot]?.column;
                (term.shapes[slot], term.size) = (Some(Shape::random(column, self.categories[column], rng)), size);
            }
            6 => term.size = size,
            _ => term.shapes[slot] = Some(term.shapes[slot]?.nudged(rng)?),
        }
        Some((term, odds))
    }

    /// A new shape, more likely over a parameter that already matters.
    fn shape(&self, data: &Data, rng: &mut Pcg64) -> Shape {
        let hardness = self.categories.len() - 1;
        let used = self.terms.choose(rng).and_then(|term| term.shapes[rng.random_range(0..2)].or(term.shapes[0]));
        let column = match used.filter(|_| rng.random_bool(0.6)) {
            Some(shape) if shape.column != hardness && rng.random_bool(0.2) => return shape,
            Some(shape) if shape.column != hardness => shape.column,
            _ if data.classes.is_some() && rng.random_bool(0.3) => hardness,
            _ => rng.random_range(0..hardness),
        };
        Shape::random(column, self.categories[column], rng)
    }
}

/// Subtracts each group's mean, and multiplies what is left by the group's trust.
fn centre(values: &mut [Lanes], data: &Data, trust: &[f32]) {
    for (((group, counted), share), trust) in values.iter_mut().zip(&data.counted).zip(&data.shares).zip(trust) {
        let [a, b, c, d]: [f32; 4] = std::array::from_fn(|run| group[run] + group[run + GROUP / 2]);
        let mean = ((a + c) + (b + d)) * share;
        *group = std::array::from_fn(|run| (group[run] - mean * counted[run]) * trust);
    }
}

fn variance(residuals: &[Lanes], data: &Data) -> f32 {
    let freedom: f32 = data.shares.iter().map(|share| 1.0 / share - 1.0).sum();
    ((dot(residuals, residuals) + 2.0) / (freedom + 4.0)).max(1e-3)
}

fn dot(left: &[Lanes], right: &[Lanes]) -> f32 {
    let step = |sums: Lanes, (a, b): (&Lanes, &Lanes)| std::array::from_fn(|run| sums[run] + a[run] * b[run]);
    left.iter().zip(right).fold([0.0; GROUP], step).iter().sum()
}

fn add(totals: &mut [Lanes], times: f32, values: &[Lanes]) {
    totals.as_flattened_mut().iter_mut().zip(values.as_flattened()).for_each(|(total, value)| *total += times * value);
}
