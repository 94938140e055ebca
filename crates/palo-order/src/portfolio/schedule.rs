//! Solvers that share one time limit in slices, each a fresh run, scored by PAR10.

use std::ops::RangeInclusive;

use infgraph::{ArcId, Attempt, Context};
use palo_core::{Gain, Measure, Space};
use serde::{Deserialize, Serialize};

use super::{Instance, Portfolio, fit};
use crate::{Error, items::Item};

/// An instance that is not solved costs this many cutoffs.
const PENALTY: f64 = 10.0;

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

    /// The PAR10 on one context, where a run that is not known either succeeds at once or uses up its slice.
    fn par10(self, schedule: &[Slice], on: &Context, is_lucky: bool) -> f64 {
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

impl Space for Schedules {
    type Element = Schedule;

    fn range(&self, _: &Schedule, _: &Schedule) -> RangeInclusive<f64> {
        -self.unit()..=self.unit()
    }

    fn measure_name(&self) -> String {
        format!("mean PAR10 saved: the time to a solution, or {} if there is none within {}", self.unit(), self.cutoff)
    }
}

impl Measure for Schedules {
    type Problem = Instance;

    fn gain(&self, from: &Schedule, to: &Schedule, on: &Instance) -> Gain {
        on.mean_gain(|context| {
            let saved =
                |from_is_lucky| self.par10(from, context, from_is_lucky) - self.par10(to, context, !from_is_lucky);
            Gain::between(saved(true), saved(false))
        })
    }

    fn propose(&self, _current: &Schedule, seen: &[Instance]) -> Option<Schedule> {
        Some(fit::best_schedule(*self, seen))
    }
}

impl Portfolio for Schedules {
    fn unit(&self) -> f64 {
        PENALTY * self.cutoff
    }

    /// Under one time limit, the first solver has all of it.
    fn following(&self, order: &[Item]) -> Result<Schedule, Error> {
        Ok(vec![Slice { solver: order[0], time: self.cutoff }])
    }

    fn cost(&self, schedule: &Schedule, on: &Instance) -> f64 {
        on.mean(|context| self.par10(schedule, context, false))
    }
}
