//! What the runs so far say of each configuration: the process's posterior.

use std::collections::{BTreeMap, HashSet};

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use palo_stats::Moments;
use rand_pcg::Pcg64;

use super::{
    kernel::{Kernel, Positions, RunKey},
    sample::{Noise, Sample},
    scale::{EffectScale, Warp},
};
use crate::search::point::Point;

/// The runs in the form that the process needs.
pub(super) struct Targets<'a> {
    pub sample: &'a Sample,
    pub points: Vec<&'a Point>,
    run_keys: Vec<RunKey>,
    pub values: Vec<f64>,
    pub scale: EffectScale,
    pub warp: Warp,
    pub noise: Noise,
}

impl<'a> Targets<'a> {
    pub fn new(sample: &'a Sample, has_instances: bool) -> Self {
        let scale = sample.scale();
        let known = sample.rows.iter().filter_map(|row| Some((row, sample.effect(row, scale)?)));
        let ((rows, effects), noise): ((Vec<_>, Vec<_>), _) = (known.unzip(), sample.noise(scale));
        let warp = Warp::fit(&effects, noise.variance, has_instances);
        let (points, run_keys) = rows.iter().map(|row| (&row.point, row.run_key)).unzip();
        let values = effects.iter().map(|effect| warp.target(*effect)).collect();
        Self { sample, points, run_keys, values, scale, warp, noise }
    }

    /// The variance between repeats, in targets.
    pub fn noise(&self) -> f64 {
        self.noise.variance / self.warp.unit.powi(2)
    }

    /// Moves the hyperparameters one step towards those that explain the runs best.
    pub fn teach(&self, kernel: &mut Kernel, rng: &mut Pcg64) {
        let mut pulls = factor(kernel.covariance(&self.points, &self.run_keys)).inverse();
        let weights = &pulls * DVector::from_column_slice(&self.values);
        pulls.ger(1.0, &weights, &weights, -1.0);
        kernel.climb(&self.points, &self.run_keys, &pulls, rng);
    }
}

fn factor(covariance: DMatrix<f64>) -> Cholesky<f64, Dyn> {
    // A pivot that rounding has made negative is replaced, which takes that run for a noisy one.
    Cholesky::new_with_substitute(covariance, 1.0).expect("the substitute is positive")
}

/// The posterior, given the runs that have finished. Those that are out narrow it, and do not move it.
pub(super) struct Fit<'a> {
    pub kernel: &'a Kernel,
    pub targets: Targets<'a>,
    /// The finished runs, and then those that are out.
    pub run_keys: Vec<RunKey>,
    columns: Positions,
    /// The Cholesky factor of their covariance, L.
    lower: DMatrix<f64>,
    /// K⁻¹ times the targets of the finished runs.
    pub weights: Vec<f64>,
    /// Each instance's share of the default's mean cost, and that of each run's instance.
    pub shares: BTreeMap<usize, f64>,
    run_shares: Vec<f64>,
    /// The share of an instance on which the default has not been run.
    even_share: f64,
    /// The sum of all squared shares.
    concentration: f64,
    /// The mean of the instances' sizes.
    pub size: f64,
}

impl<'a> Fit<'a> {
    pub fn new(kernel: &'a Kernel, targets: Targets<'a>, out: &[(Point, RunKey)], instances: usize) -> Self {
        let (mut points, mut run_keys) = (targets.points.clone(), targets.run_keys.clone());
        points.extend(out.iter().map(|(point, _)| point));
        run_keys.extend(out.iter().map(|(_, run_key)| *run_key));
        let lower = factor(kernel.covariance(&points, &run_keys)).unpack();
        let mut weights = DVector::from_column_slice(&targets.values);
        let finished = lower.view((0, 0), (weights.len(), weights.len()));
        finished.solve_lower_triangular_unchecked_mut(&mut weights);
        finished.tr_solve_lower_triangular_unchecked_mut(&mut weights);

        let levels = &targets.sample.levels;
        let sizes = || levels.iter().map(|(instance, level)| (*instance, targets.scale.size(level.mean())));
        let (size, even_share) = (sizes().map(|(_, size)| size).collect::<Moments>().mean(), 1.0 / instances as f64);
        let shares: BTreeMap<usize, f64> = sizes().map(|(instance, own)| (instance, own / size * even_share)).collect();
        let unseen = instances.saturating_sub(shares.len()) as f64;
        Self {
            columns: kernel.columns(&points),
            run_shares: run_keys.iter().map(|run_key| *shares.get(&run_key.instance).unwrap_or(&even_share)).collect(),
            concentration: shares.values().map(|share| share * share).sum::<f64>() + unseen * even_share.powi(2),
            weights: weights.data.into(),
            kernel,
            targets,
            run_keys,
            lower,
            shares,
            even_share,
            size,
        }
    }

    pub fn share(&self, instance: usize) -> f64 {
        self.shares.get(&instance).copied().unwrap_or(self.even_share)
    }

    /// A configuration's correlation with that of each run.
    pub fn alike(&self, point: &Point) -> Vec<f32> {
        self.kernel.alike(point, &self.columns, self.run_keys.len())
    }

    /// A configuration's mean target over the instances, up to a constant, and the covariance of that with each run.
    pub fn forecast(&self, point: &Point) -> (f64, Vec<f64>) {
        let link =
            |((alike, run_key), share): ((f32, &RunKey), &f64)| self.link(alike, run_key.print == point.print, *share);
        let links: Vec<f64> =
            self.alike(point).into_iter().zip(&self.run_keys).zip(&self.run_shares).map(link).collect();
        (links.iter().zip(&self.weights).map(|(link, weight)| link * weight).sum(), links)
    }

    /// The prior covariance of one configuration's mean with another's run on an instance that has this `share`.
    pub fn link(&self, alike: f32, is_same: bool, share: f64) -> f64 {
        let Kernel { shared, specific, nugget, .. } = *self.kernel;
        f64::from(alike) * (shared + specific * share) + if is_same { nugget * share } else { 0.0 }
    }

    /// The prior variance of the difference between two configurations' means.
    pub fn prior_gap(&self, alike: f32) -> f64 {
        2.0 * (self.link(1.0, true, self.concentration) - self.link(alike, false, self.concentration))
    }

    /// L⁻¹ times some covariances with the runs. The runs explain as much of a covariance as the dot product of two.
    pub fn whitened(&self, links: Vec<f64>) -> DVector<f64> {
        let mut links = DVector::from_vec(links);
        self.lower.solve_lower_triangular_unchecked_mut(&mut links);
        links
    }

    /// For a run that might be made, of a configuration so `alike`: its whitened covariances, and its variance.
    pub fn prospect(&self, alike: &[f32], run_key: &RunKey) -> (DVector<f64>, f64) {
        let links = alike.iter().zip(&self.run_keys).map(|(alike, other)| self.kernel.between(*alike, run_key, other));
        let white = self.whitened(links.collect());
        let variance = (self.kernel.variance(run_key) - white.norm_squared()).max(1e-9);
        (white, variance)
    }

    /// Each configuration that is remembered, once.
    pub fn tried(&self) -> impl Iterator<Item = &'a Point> {
        let mut met = HashSet::new();
        self.targets.points.iter().copied().filter(move |point| met.insert(point.print))
    }
}
