//! Exactly what a certificate of tuning claims.

use palo_core::{Certificate, GainInterval, Method, Population};
use serde::Serialize;

use super::{Tuner, proof::Proof};
use crate::Configuration;

/// The terms of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// Whether it speaks of unseen instances like the held-back ones, or of the listed instances.
    pub of_unseen_instances: bool,
    /// The mean over the instances of the most that one pair's difference counts. There is none for the plain mean.
    pub mean_clip: Option<f64>,
    /// If the result never failed in the proof, a rate of failure that those runs would miss one time in twenty.
    pub failure_rate_not_excluded: Option<f64>,
    /// How many of the listed instances the proof never drew. It is 0 for a claim of unseen ones.
    pub instances_not_drawn: usize,
}

impl Tuner {
    pub(super) fn claim(&self, proof: &Proof) -> Claim {
        let rate = 3.0 / (proof.pairs() as f64 * proof.design.coverage);
        Claim {
            of_unseen_instances: self.settings.held_back > 0,
            mean_clip: (!proof.design.is_plain).then_some(proof.design.mean_clip),
            failure_rate_not_excluded: (proof.failures == 0).then_some(rate.min(1.0)),
            instances_not_drawn: if self.settings.held_back > 0 {
                0
            } else {
                self.settings.instances - proof.met.len()
            },
        }
    }

    pub(super) fn certificate(
        &self,
        proof: Option<&Proof>,
        proven: Option<Certificate<Configuration>>,
    ) -> Certificate<Configuration> {
        let (settings, start) = (&self.settings, self.space.default().clone());
        let (mut steps, mut gain) =
            (Vec::new(), GainInterval { low: 0.0, estimate: Some(0.0), high: 0.0, confidence: 1.0, problems: 0 });
        if let Some(proven) = proven {
            Certificate { steps, gain, .. } = proven;
            // Each attempt's test, and each one's interval, had a share of δ.
            gain.confidence = (1.0 - 2.0 * settings.delta).max(0.0);
        }
        let instances = match (settings.held_back, settings.instances) {
            (0, 1) => "over runs and seeds".to_owned(),
            (0, count) => format!("over the {count} listed instances"),
            (count, _) => format!("over unseen instances like the {count} that were held back"),
        };
        let clip = match proof.and_then(|proof| self.claim(proof).mean_clip) {
            Some(clip) if settings.held_back > 0 || settings.instances == 1 => {
                format!(", with each pair's difference clipped to ±{}", crate::figures(clip))
            }
            Some(clip) => format!(
                ", with each pair's difference clipped to a bound for its instance (±{} on average)",
                crate::figures(clip)
            ),
            None => String::new(),
        };
        let worst = settings
            .worst_cost
            .map_or(String::new(), |worst| format!("; a run that fails or does worse than {worst} counts as {worst}"));
        Certificate {
            measure: format!("mean {} {instances}{clip}{worst}", if settings.maximise { "score" } else { "cost" }),
            population: Population::Sample,
            method: Method::Betting,
            epsilon: settings.epsilon,
            delta: settings.delta,
            seed: Some(settings.seed),
            start,
            steps,
            halt: None,
            gain,
            withdrawn_after: None,
        }
    }
}
