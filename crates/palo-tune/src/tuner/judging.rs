//! What one run's result means.

use super::Settings;
use crate::{Ending, Measured, search::Observation};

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
    is_unshared && observation(run, Some(other), patience, settings).loss.is_some()
}

/// What the search should learn from a run. One that costs `patience` times the default's counts as a failure.
pub(super) fn observation(
    run: &Measured,
    default: Option<&Measured>,
    patience: f64,
    settings: &Settings,
) -> Observation {
    let worst = settings.worst();
    let reference = default.and_then(|default| finished_cost(default, settings)).or(worst);
    let slack = settings.timing_slack.unwrap_or(0.0);
    let bound =
        reference.filter(|cost| *cost > 0.0).map(|cost| patience * cost + slack).filter(|bound| bound.is_finite());
    let loss_at = |cost: Option<f64>| Some(cost.zip(reference).map_or(f64::INFINITY, |(cost, default)| cost - default));
    match (&run.ending, finished_cost(run, settings).or(worst)) {
        (Ending::Rejected(_), _) => Observation { cost: None, loss: loss_at(None) },
        (Ending::Crashed(_), _) | (_, None) => Observation { cost: None, loss: loss_at(worst) },
        (_, Some(cost)) if bound.is_some_and(|bound| cost > bound) => {
            Observation { cost: bound, loss: loss_at(Some(cost)) }
        }
        (_, Some(cost)) => Observation { cost: Some(cost), loss: None },
    }
}
