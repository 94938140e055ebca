//! Planned runs on their way to being counted.

use super::{BatchPlan, Purpose, Record, Settings};
use crate::{Configuration, Ending, Measured, Run};

pub(super) struct Batch {
    pub plan: BatchPlan<Configuration>,
    pub has_default: bool,
    pub results: Vec<Option<Measured>>,
    issued: usize,
}

impl Batch {
    pub fn new(plan: BatchPlan<Configuration>, default: &Configuration) -> Self {
        let (has_default, results) = (plan.configurations[0] == *default, vec![None; plan.configurations.len()]);
        Self { plan, has_default, results, issued: 0 }
    }

    pub fn is_led_by_unissued_default(&self) -> bool {
        let is_search = matches!(self.plan.purpose, Purpose::Search { .. });
        is_search && self.has_default && self.issued == 0 && self.results[0].is_none()
    }

    pub fn place_awaiting(&self, id: u64) -> Option<usize> {
        let place = usize::try_from(id.checked_sub(self.plan.first_id)?).ok()?;
        self.results.get(place)?.is_none().then_some(place)
    }

    /// The next run that is neither out nor known from a journal.
    pub fn issue(&mut self, record: &Record, settings: &Settings) -> Option<Run> {
        let swap = usize::from(matches!(self.plan.purpose, Purpose::Proof { candidate_first: true, .. }));
        let turn = (self.issued..self.results.len()).find(|turn| self.results[turn ^ swap].is_none())?;
        self.issued = turn + 1;
        let (place, BatchPlan { first_id, instance, seed, .. }) = (turn ^ swap, &self.plan);
        let (configuration, cutoff) = (self.plan.configurations[place].clone(), self.cutoff(record, settings));
        Some(Run { id: first_id + place as u64, configuration, instance: *instance, seed: *seed, cutoff })
    }

    fn cutoff(&self, record: &Record, settings: &Settings) -> Option<f64> {
        let Purpose::Search { patience, .. } = self.plan.purpose else { return None };
        let default =
            if self.has_default { self.results[0].as_ref() } else { record.first_default(self.plan.instance) };
        Some(patience * default?.seconds + settings.timing_slack?)
    }

    /// The results, once all are in, each with whether it was cut short.
    ///
    /// A run that began before its cutoff was known is cut on paper, so the order of finishing changes nothing.
    pub fn finished(&self, record: &Record, settings: &Settings) -> Option<Vec<(Measured, bool)>> {
        let cutoff = self.cutoff(record, settings).unwrap_or(f64::INFINITY);
        let cut = |run: &Measured| match run.seconds >= cutoff && cutoff > 0.0 {
            true => (Measured::new(Ending::TimedOut, cutoff), true),
            false => (run.clone(), false),
        };
        self.results.iter().all(Option::is_some).then(|| self.results.iter().flatten().map(cut).collect())
    }
}
