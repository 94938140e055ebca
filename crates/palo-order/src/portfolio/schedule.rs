//! Schedules as a domain for the climber.

use std::ops::RangeInclusive;

use palo_core::{Gain, Measure, Space};

use super::{
    fit,
    instance::Instance,
    measure::Portfolio,
    slices::{PENALTY, Schedule, Schedules, Slice},
};
use crate::{Error, items::Item};

impl Space for Schedules {
    type Element = Schedule;

    fn range(&self, _: &Schedule, _: &Schedule) -> RangeInclusive<f64> {
        -Self::unit(Some(self.cutoff))..=Self::unit(Some(self.cutoff))
    }

    fn measure_name(&self) -> String {
        format!(
            "mean PAR10 saved: the time to a solution, or {} if there is none within {}",
            Self::unit(Some(self.cutoff)),
            self.cutoff
        )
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
    fn of(names: &[String], cutoff: Option<f64>) -> Result<Self, Error> {
        let refusal = || Error::usage("--schedule shares out a time limit; give it with --cutoff");
        Ok(Self::new(names.len(), cutoff.ok_or_else(refusal)?))
    }

    fn unit(cutoff: Option<f64>) -> f64 {
        PENALTY * cutoff.unwrap_or(1.0)
    }

    /// Nobody would give all the time to a solver because it is the first in a file. To choose the best on the
    /// instances that test it flatters the start, and so counts against a schedule.
    fn first(&self, sample: &[Instance]) -> Option<Item> {
        Some(fit::single_best(*self, sample).0[0].solver)
    }

    /// Under one time limit, the first solver has all of it.
    fn following(&self, order: &[Item]) -> Result<Schedule, Error> {
        Ok(vec![Slice { solver: order[0], time: self.cutoff }])
    }

    fn cost(&self, schedule: &Schedule, on: &Instance) -> f64 {
        self.mean_par10(schedule, on)
    }
}
