//! How alike two runs are expected to be, and how that is learnt from the runs.
//!
//! Real programs are rough, so each parameter has a jump, which any change of its value makes, as well as a slope.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::search::{Problem, point::Point};

/// A change of this share of a range makes the whole jump.
const JUMP_WIDTH: f32 = 1.0 / 16.0;
/// The variance of an instance's own level, which is wide enough to leave it free.
pub(super) const LEVEL: f64 = 4.0;
/// Keeps the covariance positive definite in spite of rounding.
const LEAST_NUGGET: f64 = 1e-4;
const LEAST_NOISE: f64 = 1e-8;
/// The means of the hyperparameters' priors. A pair is for one workload and for many instances.
const USUAL_SLOPE: f64 = 0.3;
const USUAL_JUMP: f64 = -3.0;
const USUAL_SPECIFIC: f64 = 0.0;
const USUAL_NUGGET: [f64; 2] = [-4.5, -3.0];
const USUAL_ADDITIVE: [f64; 2] = [-1.5, 0.5];
/// What is added for the jump of a choice without an order, which has no slope.
const UNORDERED_JUMP: f64 = 1.8;
/// The prior standard deviation of one parameter's slope and jump about those of all.
const OWN_DEVIATION: f64 = 1.3;
/// The size of a step of the hyperparameters, and of their priors' drift.
const STEP: f64 = 0.25;
const DRIFT: f64 = 0.3;
/// The prior of a part that cannot be there.
const NONE: (f64, f64) = (-20.0, 1e-3);

/// The places of the hyperparameters. Each parameter's own slope and jump follow them.
const SHARED: usize = 0;
const SPECIFIC: usize = 1;
const NUGGET: usize = 2;
const ADDITIVE: usize = 3;
const OF_SEED: usize = 4;
const SLOPES: usize = 5;
const JUMPS: usize = 6;
const OWN: usize = 7;

/// A run, as far as its likeness to others goes.
#[derive(Clone, Copy)]
pub(super) struct RunKey {
    /// The configuration's fingerprint.
    pub print: u64,
    pub instance: usize,
    pub seed: u64,
}

impl RunKey {
    pub fn new(point: &Point, problem: Problem) -> Self {
        Self { print: point.print, instance: problem.instance, seed: problem.seed }
    }
}

/// Some configurations' positions, in a column for each parameter.
pub(super) struct Positions(Vec<Vec<f32>>);

#[derive(Clone)]
pub(super) struct Kernel {
    is_ordered: Vec<bool>,
    /// Logarithms, or log-odds for a share, each with a normal prior.
    logs: Vec<f64>,
    /// Each prior's mean and standard deviation.
    priors: Vec<(f64, f64)>,
    /// A slowly changing shift of each prior, so that what the runs leave open is not always guessed alike.
    drifts: Vec<f64>,
    /// The recent mean square of each gradient.
    sizes: Vec<f64>,
    /// Each parameter's slope and jump.
    rates: Vec<[f32; 2]>,
    /// The variance of what a configuration does on every instance, and of what it does on one.
    pub shared: f64,
    pub specific: f64,
    /// The variance of what no other configuration tells of this one on this instance.
    pub nugget: f64,
    /// The share of the variance that is a sum of each parameter's own effect.
    additive: f32,
    /// The variance between repeats, and the share of it that runs with one seed have in common.
    pub noise: f64,
    of_seed: f64,
}

impl Kernel {
    pub fn new(categories: &[Option<usize>], has_instances: bool, is_seeded: bool) -> Self {
        // The more parameters there are, the less each is likely to matter.
        let thinning = 0.7 * (categories.len() as f64 / 6.0).max(1.0).ln();
        let mut priors = vec![(0.0, 1.0); OWN];
        priors[SPECIFIC] = if has_instances { (USUAL_SPECIFIC, 1.0) } else { NONE };
        priors[NUGGET] = (USUAL_NUGGET[usize::from(has_instances)], 1.5);
        priors[ADDITIVE] = (USUAL_ADDITIVE[usize::from(has_instances)], 1.3);
        priors[OF_SEED] = if is_seeded { (-0.5, 1.3) } else { NONE };
        priors[SLOPES] = (USUAL_SLOPE - thinning, 1.0);
        priors[JUMPS] = (USUAL_JUMP - thinning, 1.0);
        let jump = |categories: &Option<usize>| if categories.is_some() { UNORDERED_JUMP } else { 0.0 };
        priors
            .extend(categories.iter().flat_map(|categories| [(0.0, OWN_DEVIATION), (jump(categories), OWN_DEVIATION)]));
        let mut kernel = Self {
            is_ordered: categories.iter().map(Option::is_none).collect(),
            logs: priors.iter().map(|prior| prior.0).collect(),
            drifts: vec![0.0; priors.len()],
            sizes: vec![1.0; priors.len()],
            priors,
            rates: Vec::new(),
            shared: 0.0,
            specific: 0.0,
            nugget: 0.0,
            additive: 0.0,
            noise: 0.0,
            of_seed: 0.0,
        };
        kernel.settle();
        kernel
    }

    fn settle(&mut self) {
        let (logs, share) = (&self.logs, |odds: f64| 1.0 / (1.0 + (-odds).exp()));
        let rates = |(own, is_ordered): (&[f64], &bool)| {
            [if *is_ordered { (logs[SLOPES] + own[0]).exp() } else { 0.0 }, (logs[JUMPS] + own[1]).exp()]
                .map(|rate| rate as f32)
        };
        self.rates = logs[OWN..].chunks(2).zip(&self.is_ordered).map(rates).collect();
        (self.shared, self.specific) = (logs[SHARED].exp(), logs[SPECIFIC].exp());
        self.nugget = logs[NUGGET].exp() + LEAST_NUGGET * (self.shared + self.specific);
        (self.additive, self.of_seed) = (share(logs[ADDITIVE]) as f32, share(logs[OF_SEED]));
    }

    /// An inactive number stands in the middle of its range, and an inactive choice is one more choice.
    fn coordinate(&self, place: usize, position: f32) -> f32 {
        match self.is_ordered[place] {
            _ if !position.is_nan() => position,
            true => 0.5,
            false => -1.0,
        }
    }

    pub fn columns(&self, points: &[&Point]) -> Positions {
        let column = |place| points.iter().map(|point| self.coordinate(place, point.positions[place])).collect();
        Positions((0..self.rates.len()).map(column).collect())
    }

    /// The correlation of one configuration with each of the first `count` of some others.
    pub fn alike(&self, point: &Point, others: &Positions, count: usize) -> Vec<f32> {
        let (mut distances, mut sums) = (vec![0.0; count], vec![0.0; count]);
        for (place, (column, [slope, jump])) in others.0.iter().zip(&self.rates).enumerate() {
            let own = self.coordinate(place, point.positions[place]);
            for ((distance, sum), other) in distances.iter_mut().zip(&mut sums).zip(column) {
                let [far, apart] = gaps(own, *other);
                let part = slope * far + jump * apart;
                *distance += part;
                *sum += 1.0 / (1.0 + part);
            }
        }
        let each = self.additive / self.rates.len() as f32;
        distances
            .iter()
            .zip(sums)
            .map(|(distance, sum)| each * sum + (1.0 - self.additive) * decay(*distance))
            .collect()
    }

    pub fn correlation(&self, one: &Point, other: &Point) -> f32 {
        self.alike(one, &self.columns(&[other]), 1)[0]
    }

    /// The covariance of two runs whose configurations are so `alike`.
    pub fn between(&self, alike: f32, one: &RunKey, other: &RunKey) -> f64 {
        if one.instance != other.instance {
            return self.shared * f64::from(alike);
        }
        let nugget = if one.print == other.print { self.nugget } else { 0.0 };
        let of_seed = if one.seed == other.seed { self.noise * self.of_seed } else { 0.0 };
        (self.shared + self.specific) * f64::from(alike) + LEVEL + nugget + of_seed
    }

    /// The variance of one run.
    pub fn variance(&self, run_key: &RunKey) -> f64 {
        self.between(1.0, run_key, run_key) + self.noise * (1.0 - self.of_seed) + LEAST_NOISE
    }

    /// The lower triangle of some runs' covariance.
    pub fn covariance(&self, points: &[&Point], run_keys: &[RunKey]) -> DMatrix<f64> {
        let (columns, mut matrix) = (self.columns(points), DMatrix::zeros(run_keys.len(), run_keys.len()));
        for (row, (point, run_key)) in points.iter().zip(run_keys).enumerate() {
            for (column, alike) in self.alike(point, &columns, row).into_iter().enumerate() {
                matrix[(row, column)] = self.between(alike, run_key, &run_keys[column]);
            }
            matrix[(row, row)] = self.variance(run_key);
        }
        matrix
    }

    /// One step up the hyperparameters' posterior density.
    ///
    /// The likelihood's gradient is half the sum of `pulls` times that of the covariance, where `pulls` is ααᵀ − K⁻¹
    /// (Rasmussen and Williams 2006, equation 5.9).
    pub fn climb(&mut self, points: &[&Point], run_keys: &[RunKey], pulls: &DMatrix<f64>, rng: &mut Pcg64) {
        let (columns, mut gradient) = (self.columns(points), vec![0.0; self.logs.len()]);
        let each = self.additive / self.rates.len() as f32;
        for (row, (point, run_key)) in points.iter().zip(run_keys).enumerate() {
            let own = |place: usize| self.coordinate(place, point.positions[place]);
            let mut distances = vec![0.0; row];
            for (place, (column, [slope, jump])) in columns.0.iter().zip(&self.rates).enumerate() {
                let own = own(place);
                for (distance, other) in distances.iter_mut().zip(column) {
                    let [far, apart] = gaps(own, *other);
                    *distance += slope * far + jump * apart;
                }
            }
            // How the likelihood changes with each correlation, and with each distance through the product's part.
            let (mut by_alike, mut by_distance) = (Vec::with_capacity(row), Vec::with_capacity(row));
            for (column, alike) in self.alike(point, &columns, row).into_iter().enumerate() {
                let (pull, other) = (pulls[(column, row)], &run_keys[column]);
                let on_instance = f64::from(run_key.instance == other.instance);
                let weight = pull * (self.shared + on_instance * self.specific);
                gradient[SHARED] += pull * self.shared * f64::from(alike);
                gradient[SPECIFIC] += pull * on_instance * self.specific * f64::from(alike);
                gradient[NUGGET] += pull * on_instance * f64::from(run_key.print == other.print) * self.nugget;
                gradient[OF_SEED] += pull * on_instance * f64::from(run_key.seed == other.seed);
                gradient[ADDITIVE] += weight * f64::from((alike - decay(distances[column])) * (1.0 - self.additive));
                by_alike.push(weight as f32);
                by_distance.push(weight as f32 * (1.0 - self.additive) * fall(distances[column]));
            }
            for (place, variance) in [(SHARED, self.shared), (SPECIFIC, self.specific), (NUGGET, self.nugget)] {
                gradient[place] += pulls[(row, row)] * variance / 2.0;
            }
            for (place, (column, [slope, jump])) in columns.0.iter().zip(&self.rates).enumerate() {
                let (own, mut sums) = (own(place), [0.0; 2]);
                for ((other, by_alike), by_distance) in column.iter().zip(&by_alike).zip(&by_distance) {
                    let [far, apart] = gaps(own, *other);
                    let by_part = by_distance + by_alike * each / (1.0 + slope * far + jump * apart).powi(2);
                    sums = [sums[0] - by_part * far, sums[1] - by_part * apart];
                }
                for (kind, change) in [sums[0] * slope, sums[1] * jump].into_iter().enumerate() {
                    gradient[SLOPES + kind] += f64::from(change);
                    gradient[OWN + 2 * place + kind] += f64::from(change);
                }
            }
        }
        gradient[OF_SEED] *= self.noise * self.of_seed * (1.0 - self.of_seed);
        self.step(&gradient, rng);
    }

    /// RMSprop, on the likelihood's gradient and the prior's.
    fn step(&mut self, gradient: &[f64], rng: &mut Pcg64) {
        for (place, (mean, deviation)) in self.priors.iter().enumerate() {
            self.drifts[place] = 0.9 * self.drifts[place] + DRIFT * rng.sample::<f64, _>(StandardNormal);
            let off = (self.logs[place] - mean) / deviation - self.drifts[place];
            let slope = gradient[place] - off / deviation;
            self.sizes[place] = 0.8 * self.sizes[place] + 0.2 * slope * slope;
            self.logs[place] += deviation.min(1.0) * STEP * slope / (self.sizes[place] + 0.1).sqrt();
        }
        self.settle();
    }
}

/// What a slope and a jump multiply. Their sum is conditionally negative definite, so [`decay`] of it is a kernel.
fn gaps(one: f32, other: f32) -> [f32; 2] {
    let gap = (one - other).abs();
    let apart = gap / JUMP_WIDTH;
    [gap * gap.sqrt(), if apart < 1.0 { apart } else { 1.0 }]
}

/// A rational quadratic.
fn decay(distance: f32) -> f32 {
    (1.0 + distance / 4.0).powi(-4)
}

/// How fast [`decay`] falls.
fn fall(distance: f32) -> f32 {
    (1.0 + distance / 4.0).powi(-5)
}
