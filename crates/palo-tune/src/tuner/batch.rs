//! Runs that share an instance and a seed, the default's first.

use super::Settings;
use crate::{Configuration, Ending, Measured, Run, search::Sighting};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    /// The default alone, to see that it works and whether it repeats its output.
    Opening,
    /// A run that takes this many times as long as the default's is hopeless.
    Search { patience: f64, choice: Choice },
    /// The default and the candidate where another configuration failed, before any of δ is staked on the candidate.
    Recheck,
    /// The default and the candidate, of which the latter may have to start first.
    Proof { candidate_first: bool },
}

/// How the search came to an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice {
    InTurn,
    /// By its share of the mean cost, or because it shows where failures begin.
    Return,
    /// To learn why most runs have just failed on it.
    Inquiry,
}

pub(super) struct Batch {
    pub purpose: Purpose,
    pub first_id: u64,
    pub instance: usize,
    pub seed: u64,
    pub configurations: Vec<Configuration>,
    pub results: Vec<Option<Measured>>,
    pub issued: usize,
}

impl Batch {
    pub fn issue(&mut self, settings: &Settings) -> Option<Run> {
        let is_swapped = self.purpose == Purpose::Proof { candidate_first: true };
        let place = (self.issued < self.results.len()).then(|| self.issued ^ usize::from(is_swapped))?;
        self.issued += 1;
        let (configuration, cutoff) = (self.configurations[place].clone(), self.cutoff(settings));
        Some(Run { id: self.first_id + place as u64, configuration, instance: self.instance, seed: self.seed, cutoff })
    }

    fn cutoff(&self, settings: &Settings) -> Option<f64> {
        let Purpose::Search { patience, .. } = self.purpose else { return None };
        Some(patience * self.results[0].as_ref()?.seconds + settings.timing_slack?)
    }

    /// The results, once all are in.
    ///
    /// A run that began before its cutoff was known is cut on paper, so the order of finishing changes nothing.
    pub fn finished(&self, settings: &Settings) -> Option<Vec<Measured>> {
        let cutoff = self.cutoff(settings).unwrap_or(f64::INFINITY);
        let cut =
            |run: &Measured| if run.seconds > cutoff { Measured::new(Ending::TimedOut, cutoff) } else { run.clone() };
        self.results.iter().all(Option::is_some).then(|| self.results.iter().flatten().map(cut).collect())
    }
}

/// The cost of a run that finished below the worst cost, where lower is better.
pub(super) fn finished_cost(run: &Measured, settings: &Settings) -> Option<f64> {
    let Ending::Cost(cost) = run.ending else { return None };
    Some(settings.oriented(cost)).filter(|cost| settings.worst().is_none_or(|worst| *cost < worst))
}

/// Whether a run failed where `other`, on the same instance and seed, finished with room to spare.
///
/// One that only just misses a timeout which the other only just meets is ordinary noise.
pub(super) fn hangs(run: &Measured, other: &Measured, patience: f64, settings: &Settings) -> bool {
    let is_unshared = finished_cost(run, settings).is_none() && finished_cost(other, settings).is_some();
    is_unshared && sighting(run, other, patience, settings).loss.is_some()
}

/// What the search should learn from a run. One that costs `patience` times the default's counts as a failure.
pub(super) fn sighting(run: &Measured, default: &Measured, patience: f64, settings: &Settings) -> Sighting {
    let worst = settings.worst();
    let reference = finished_cost(default, settings).or(worst);
    let slack = settings.timing_slack.unwrap_or(0.0);
    let bound =
        reference.filter(|cost| *cost > 0.0).map(|cost| patience * cost + slack).filter(|bound| bound.is_finite());
    let loss_at = |cost: Option<f64>| Some(cost.zip(reference).map_or(f64::INFINITY, |(cost, default)| cost - default));
    match (&run.ending, finished_cost(run, settings).or(worst)) {
        (Ending::Rejected(_), _) => Sighting { cost: None, loss: loss_at(None) },
        (Ending::Crashed(_), _) | (_, None) => Sighting { cost: None, loss: loss_at(worst) },
        (_, Some(cost)) if bound.is_some_and(|bound| cost > bound) => {
            Sighting { cost: bound, loss: loss_at(Some(cost)) }
        }
        (_, Some(cost)) => Sighting { cost: Some(cost), loss: None },
    }
}
