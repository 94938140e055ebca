//! What tuning has proven, and beside it what is only likely.

use palo_core::{Certificate, GainInterval, Method, Outcome, Population};
use palo_stats::Moments;
use serde::Serialize;

use super::{Stage, Tuner, proof::Proof};
use crate::{Configuration, Ending, Error, Named, Value};

/// The result of tuning.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// `Improved` or `Undecided`.
    pub outcome: Outcome,
    /// The configuration to use: the default, unless another was proven better.
    pub result: Configuration,
    /// The configuration that looks best. It is not proven, unless it is the result.
    pub best_guess: Configuration,
    /// How the best guess differs from the default, the most important change first.
    pub changes: Vec<Change>,
    /// The proof.
    pub certificate: Certificate<Named>,
    /// Exactly what the certificate claims, if it claims anything.
    pub claim: Option<Claim>,
    /// The default's mean cost, estimated from its runs in the search.
    pub default_cost: Option<f64>,
    /// Roughly how many more runs a proof of the best guess would have needed.
    pub more_runs: Option<u64>,
    /// The pairs of runs that proofs used.
    pub pairs: u64,
    /// All the runs.
    pub runs: u64,
    /// Their seconds, summed.
    pub seconds: f64,
    /// The runs of other configurations that went wrong.
    pub failures: Failures,
    /// Whether each run's output was compared with the default's.
    pub compared_outputs: bool,
}

/// One parameter that differs from its default.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// Its name.
    pub name: String,
    /// Its default, unless it is inactive there.
    pub from: Option<Value>,
    /// Its new value, unless it is now inactive.
    pub to: Option<Value>,
    /// The share of the gain that undoing it alone would lose: the model's estimate, which is not proven.
    pub importance: Option<f64>,
}

/// The terms of a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// Whether it speaks of unseen instances like the held-back ones, or of the listed instances.
    pub of_unseen_instances: bool,
    /// The mean over the instances of the most that one pair's difference counts. There is none for the plain mean.
    pub mean_clip: Option<f64>,
    /// If the result never failed in the proof, a rate of failure that those runs would miss one time in twenty.
    pub failure_rate_not_excluded: Option<f64>,
}

/// Counts of the runs that went wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Failures {
    /// Timed out, or cut short.
    pub timed_out: u64,
    /// Crashed.
    pub crashed: u64,
    /// Gave a wrong answer or broke the limit.
    pub rejected: u64,
    /// Why the first crash happened.
    pub first_crash: Option<String>,
    /// Why the first rejection did.
    pub first_rejection: Option<String>,
}

impl Failures {
    pub(super) fn count(&mut self, ending: &Ending) {
        let (count, first, cause) = match ending {
            Ending::Cost(_) => return,
            Ending::TimedOut => return self.timed_out += 1,
            Ending::Crashed(cause) => (&mut self.crashed, &mut self.first_crash, cause),
            Ending::Rejected(cause) => (&mut self.rejected, &mut self.first_rejection, cause),
        };
        *count += 1;
        first.get_or_insert_with(|| cause.clone());
    }
}

impl Tuner {
    /// What is proven so far, which is nothing until the tuner is done.
    pub fn verdict(&self) -> Result<Verdict, Error> {
        let default = self.space.default();
        let proof = if let Stage::Done(Some(proof)) = &self.stage { Some(&**proof) } else { None };
        let mut search = self.search.clone();
        let (best_guess, more_pairs) = match (proof, self.attempts.last()) {
            (Some(proof), _) => (proof.candidate.clone(), None),
            (None, Some(last)) if !self.banned.contains(&last.candidate) => (last.candidate.clone(), last.more_pairs()),
            _ if self.baseline.is_empty() => (default.clone(), None),
            _ => {
                search.update(&self.space);
                let guess = search.conclude(&self.space, &self.banned, self.failures.rejected > 0);
                let pairs = Some(self.design(&guess).expected_pairs).filter(|pairs| pairs.is_finite());
                (guess.configuration, pairs.map(|pairs| pairs as u64))
            }
        };
        let change = |(place, importance): (usize, Option<f64>)| {
            let parameter = &self.space.parameters()[place];
            let (from, to) = (parameter.value(default.0[place]), parameter.value(best_guess.0[place]));
            Change { name: parameter.name.clone(), from, to, importance }
        };
        let mut changes: Vec<Change> = search.importance(&self.space, &best_guess).into_iter().map(change).collect();
        changes.sort_by(|a, b| b.importance.unwrap_or(-1.0).total_cmp(&a.importance.unwrap_or(-1.0)));

        let certificate = self.certificate(proof)?;
        let costs: Moments = self.baseline.values().map(Moments::mean).collect();
        Ok(Verdict {
            outcome: certificate.outcome(),
            result: certificate.result().clone(),
            more_runs: more_pairs.filter(|_| best_guess != *default).map(|pairs| 2 * pairs),
            best_guess,
            changes,
            certificate: certificate.map(|configuration| self.space.named(&configuration)),
            claim: proof.map(|proof| self.claim(proof)),
            default_cost: (costs.count() > 0).then(|| self.settings.oriented(costs.mean())),
            pairs: self.attempts.iter().chain(proof).map(Proof::pairs).sum(),
            runs: self.seconds.count(),
            seconds: self.seconds.mean() * self.seconds.count() as f64,
            failures: self.failures.clone(),
            compared_outputs: self.guard.compares_output(),
        })
    }

    fn claim(&self, proof: &Proof) -> Claim {
        let rate = 3.0 / (proof.pairs() as f64 * proof.design.coverage);
        Claim {
            of_unseen_instances: self.settings.held_back > 0,
            mean_clip: (!proof.design.is_plain).then_some(proof.design.mean_clip),
            failure_rate_not_excluded: (proof.failures == 0).then_some(rate.min(1.0)),
        }
    }

    fn certificate(&self, proof: Option<&Proof>) -> Result<Certificate<Configuration>, Error> {
        let (settings, start) = (&self.settings, self.space.default().clone());
        let (mut steps, mut gain) =
            (Vec::new(), GainInterval { low: 0.0, estimate: Some(0.0), high: 0.0, confidence: 1.0, problems: 0 });
        if let Some(proof) = proof {
            Certificate { steps, gain, .. } = proof.certificate(&start)?;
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
        Ok(Certificate {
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
        })
    }
}
