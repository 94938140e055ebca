//! Exactly what a certificate of tuning claims.

use palo_core::{Certificate, Population};
use serde::Serialize;

use super::{Proof, Tuner};
use crate::{Configuration, figures};

/// The terms of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// Whether it speaks of unseen instances like the held-back ones, or of the listed instances.
    pub of_unseen_instances: bool,
    /// Whether it is that the result keeps the limit, which the default breaks. It may then cost more.
    pub of_limit: bool,
    /// The mean over the instances of the most that one pair's difference counts. There is none for the plain mean.
    pub mean_clip: Option<f64>,
    /// If the result never failed, a rate of failure that its runs would miss one time in twenty.
    pub failure_rate_not_excluded: Option<f64>,
    /// On how many instances the result was run and compared with the default.
    pub instances_run: usize,
    /// How many of the listed instances that leaves. It is 0 for a claim of unseen ones.
    pub instances_not_drawn: usize,
    /// If the program gets no seed and every repeat cost exactly what it had before, the repeats that were asked for
    /// as evidence of that, or as many as were made.
    pub exact_repeats: Option<u64>,
    /// Whether it rests on those repeats and a run of each side on every instance, with no statistical test.
    pub is_exact: bool,
}

impl Tuner {
    pub(super) fn claim(&self) -> Option<Claim> {
        let (result, proof) = self.result()?;
        let (instances_run, is_unseen) = (self.record.checked(result), self.settings.held_back > 0);
        let has_failed = self.record.cells(result).values().any(|cell| cell.failures > 0);
        let evidence: usize = self.repeats_needed().iter().sum();
        let rate = |proof: &Proof| 3.0 / (proof.pairs() as f64 * proof.coverage()).max(instances_run as f64);
        Some(Claim {
            of_unseen_instances: is_unseen,
            of_limit: proof.is_some_and(|proof| proof.clips.of_limit),
            mean_clip: proof.filter(|it| !it.clips.is_plain && !it.clips.of_limit).map(|proof| proof.mean_clip),
            failure_rate_not_excluded: proof.filter(|_| !has_failed).map(|proof| rate(proof).min(1.0)),
            instances_run,
            instances_not_drawn: if is_unseen { 0 } else { self.settings.instances - instances_run },
            exact_repeats: self.repeats_exactly().then_some(self.record.agreements.min(evidence as u64)),
            is_exact: proof.is_none(),
        })
    }

    pub(super) fn certificate(&self) -> Certificate<Configuration> {
        let (measure, seed) = (self.measure(), Some(self.settings.seed));
        match self.result() {
            Some((result, None)) => {
                let savings = self.record.beside_default(result).savings;
                let certificate =
                    self.duels.exact_certificate(result.clone(), savings.mean(), savings.count(), measure);
                certificate.about(Population::History, seed)
            }
            result => {
                let duel = result.and_then(|(_, proof)| proof).map(|proof| &proof.duel);
                self.duels.certificate(duel, measure).about(Population::Sample, seed)
            }
        }
    }

    fn measure(&self) -> String {
        let (settings, claim) = (&self.settings, self.claim());
        let repeats = claim.and_then(|claim| claim.exact_repeats);
        let instances = match (settings.held_back, settings.instances) {
            (0, 1) if repeats.is_some() => "on the command's one fixed input".to_owned(),
            (0, 1) => "over runs and seeds".to_owned(),
            (0, count) => format!("over the {count} listed instances"),
            (count, _) => format!("over unseen instances like the {count} that were held back"),
        };
        if claim.is_some_and(|claim| claim.of_limit) {
            return format!(
                "how often a run keeps the limit, {instances}, weighted towards where the default breaks it"
            );
        }
        let clip = match claim.and_then(|claim| claim.mean_clip).map(figures) {
            Some(clip) if settings.held_back > 0 || settings.instances == 1 => {
                format!(", counting at most {clip} of the difference in any one pair")
            }
            Some(clip) => {
                format!(", counting only so much of the difference in any one pair ({clip} on average)")
            }
            None => String::new(),
        };
        let worst = settings
            .worst_cost
            .map_or(String::new(), |worst| format!("; a run that fails or does worse than {worst} counts as {worst}"));
        let repeats = repeats
            .map_or(String::new(), |repeats| format!("; every repeated run agreed exactly (at least {repeats})"));
        format!("mean {} {instances}{clip}{worst}{repeats}", if settings.maximise { "score" } else { "cost" })
    }
}
