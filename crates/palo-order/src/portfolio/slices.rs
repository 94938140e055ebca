//! Solvers that share one time limit in slices, each a fresh run, scored by PAR10.

use infgraph::{ArcId, Attempt, Context};
use serde::{Deserialize, Serialize};

use super::instance::Instance;
use crate::items::Item;

/// An instance that is not solved costs this many cutoffs.
pub(super) const PENALTY: f64 = 10.0;

/// Slices whose times add up to at most the cutoff.
pub(super) type Schedule = Vec<Slice>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Slice {
    pub solver: Item,
    pub time: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Schedules {
    pub solvers: usize,
    pub cutoff: f64,
}

impl Slice {
    /// What comes of the slice, if the solver's run is known.
    pub fn attempt(self, on: &Context) -> Option<Attempt> {
        let Attempt { cost, ends } = on.attempt(ArcId::new(self.solver))?;
        Some(Attempt { cost: cost.min(self.time), ends: ends && cost <= self.time })
    }
}

impl Schedules {
    pub fn new(solvers: usize, cutoff: f64) -> Self {
        Self { solvers, cutoff }
    }

    /// The mean PAR10 on an instance, where a run that is not known fails.
    pub fn mean_par10(self, schedule: &[Slice], on: &Instance) -> f64 {
        on.mean(|context| self.par10(schedule, context, false))
    }

    /// The PAR10 on one context, where a run that is not known either succeeds at once or uses up its slice.
    pub fn par10(self, schedule: &[Slice], on: &Context, is_lucky: bool) -> f64 {
        let mut clock = 0.0;
        for slice in schedule {
            let attempt =
                slice.attempt(on).unwrap_or(Attempt { cost: if is_lucky { 0.0 } else { slice.time }, ends: is_lucky });
            clock += attempt.cost;
            if attempt.ends {
                return clock;
            }
        }
        PENALTY * self.cutoff
    }
}
