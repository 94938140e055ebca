//! How good each candidate seems, when they have run different problems. This steers the runs, and proves nothing.
//!
//! A score is taken to be the candidate's quality, plus the problem's ease, plus noise.

use palo_stats::Moments;

/// Qualities are taken to spread by at least this share of the noise's variance, so that a lucky few runs do not lead.
const LEAST_SPREAD: f64 = 1.0;

#[derive(Clone, Debug)]
pub(super) struct Estimates {
    /// Each candidate's scores, less the ease of their problems.
    qualities: Vec<Moments>,
    /// The squares of the residuals.
    noise: Moments,
}

/// A candidate's quality, and its standard error.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub mean: f64,
    pub error: f64,
}

impl Estimates {
    pub fn new(candidates: usize) -> Self {
        Self { qualities: vec![Moments::default(); candidates], noise: Moments::default() }
    }

    /// Takes in two or more candidates' scores on one problem. Higher is better.
    pub fn observe(&mut self, scores: &[(usize, f64)]) {
        let participants = scores.len() as f64;
        let ease = scores.iter().map(|(candidate, score)| score - self.qualities[*candidate].mean()).sum::<f64>()
            / participants;
        for (candidate, score) in scores {
            let quality = &mut self.qualities[*candidate];
            let (residual, runs) = (score - ease - quality.mean(), quality.count() as f64);
            if runs > 0.0 {
                self.noise.observe(residual.powi(2) * runs / (runs + 1.0) * participants / (participants - 1.0));
            }
            quality.observe(score - ease);
        }
    }

    /// Each quality, shrunk towards their mean as far as its noise warrants.
    pub fn all(&self) -> Vec<Estimate> {
        let noise = self.noise.mean();
        let variance = |quality: &Moments| noise / quality.count().max(1) as f64;
        let means: Moments = self.qualities.iter().map(Moments::mean).collect();
        let by_chance = self.qualities.iter().map(variance).collect::<Moments>().mean();
        let spread = (means.mean_square_about(means.mean()) - by_chance).max(0.0) + LEAST_SPREAD * noise;
        let estimate = |quality: &Moments| {
            let trust = if noise > 0.0 { spread / (spread + variance(quality)) } else { 1.0 };
            let mean = means.mean() + trust * (quality.mean() - means.mean());
            Estimate { mean, error: (trust * variance(quality)).sqrt() }
        };
        self.qualities.iter().map(estimate).collect()
    }
}

/// The candidates by a value of each, highest first. Of equals, the earlier comes first.
pub(super) fn ranked(values: impl IntoIterator<Item = f64>) -> Vec<usize> {
    let mut places: Vec<(usize, f64)> = values.into_iter().enumerate().collect();
    places.sort_by(|(_, a), (_, b)| (b + 0.0).total_cmp(&(a + 0.0)));
    places.into_iter().map(|(candidate, _)| candidate).collect()
}
