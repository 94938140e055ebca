//! Measuring the start: that it works, how noisy it is, and whether it repeats its costs and its answers.

use super::{Climb, draw_seed};
use crate::{
    Error, Outputs,
    fact::{Event, Purpose},
};

/// The start is first run on so many instances.
const FIRST_INSTANCES: usize = 4;
/// The repeats that give a first idea of the noise.
const FEWEST_REPEATS: usize = 2;

impl Climb {
    pub(super) fn open(&self) -> Result<Event, Error> {
        if let Some(cause) = self.start_failures.first() {
            return Err(Error::StartFailed(cause.clone()));
        } else if self.runs_made > 0 && !self.record.has_finished {
            return Err(Error::StartFailed("it timed out".into()));
        } else if let Some(part) = self.record.varying_part().filter(|_| self.settings.outputs == Outputs::Same) {
            let cause = format!("its {part} differs between runs on one instance and seed, so it cannot be compared");
            return Err(Error::StartFailed(cause));
        }
        let (made, first) = (self.runs_made as usize, self.listed.len().min(FIRST_INSTANCES));
        // Answers can be compared only on one seed, and noise shows only on several.
        let reruns = if self.settings.is_seeded && self.settings.outputs != Outputs::MayDiffer { first } else { 0 };
        let wanted = match made {
            0 => first + reruns + FEWEST_REPEATS,
            _ if self.repeats_exactly() => {
                self.record.agreements_needed().saturating_sub(self.record.agreements) as usize
            }
            _ => 0,
        };
        let order = self.order("opening", 0);
        let run = |number: usize| {
            let seed = if number < first + reruns { number % first } else { number };
            (0, order[number % first], draw_seed(&mut self.random("opening seed", seed as u64)))
        };
        Ok(if wanted == 0 { Event::Ready } else { self.plan(Purpose::Opening, (made..made + wanted).map(run)) })
    }
}
