//! Moving from stage to stage, and planning the search's groups.

use rand::{RngExt, seq::IndexedRandom};

use super::{
    Outputs, Stage, Tuner,
    batch::{Batch, Choice, Purpose},
    history::MOST_RECHECKS,
};
use crate::{Configuration, Error, search::GROUP};

/// The share of the groups that return to where runs have failed, to learn where the failures begin.
const TO_TRAPS: f64 = 0.1;
/// The share that return to a costly instance.
const TO_COSTLY: f64 = 0.35;

impl Tuner {
    /// Plans batches until enough are out.
    pub(super) fn plan(&mut self) -> Result<(), Error> {
        loop {
            let is_idle = self.batches.is_empty();
            match self.stage {
                Stage::Opening if is_idle => self.plan_opening(),
                Stage::Searching if self.batches.len() < self.lookahead() => match self.plan_search() {
                    true => {}
                    false => return Ok(()),
                },
                Stage::Closing if is_idle => self.choose_candidate(),
                Stage::Rechecking { .. } if is_idle => self.begin_proof()?,
                Stage::Proving(_) if self.batches.len() < 2 * self.lookahead() => match self.plan_pair() {
                    true => {}
                    false if is_idle => self.end_proof(),
                    false => return Ok(()),
                },
                _ => return Ok(()),
            }
        }
    }

    fn plan_opening(&mut self) {
        let repeats = if self.settings.outputs == Outputs::MayDiffer { 1 } else { self.runs_left().min(3.0) as usize };
        let instance = self.training[self.default_timeouts as usize];
        self.push(Purpose::Opening, instance, None, vec![self.space.default().clone(); repeats.saturating_sub(1)]);
    }

    /// Plans a group or closes the search, unless it must first hear of the runs that are out.
    fn plan_search(&mut self) -> bool {
        self.refit();
        let room = self.runs_left() - self.reserve();
        // A small budget is spread over smaller groups, so that the search can still learn as it goes.
        let size = room.min(self.total_runs() / 12.0).clamp(4.0, GROUP as f64).min(room) as usize;
        // The cause of a failure is worth a part of the reserve, or the next candidate might fail in the same way.
        let asking = if size < 4 && self.runs_left() >= 6.0 * GROUP as f64 { GROUP } else { size };
        let (space, history, search) = (&self.space, &self.history, &mut self.search);
        let may_run = |option: &Configuration| option != space.default() && history.may_run(option);
        let suspects =
            |(problem, failed)| (problem, search.suspects(space, &failed, asking.saturating_sub(1), &may_run));
        // With a single suspect there is nothing to ask.
        let (asked, rivals) = match self.unexplained.take().map(suspects).filter(|(_, suspects)| suspects.len() > 1) {
            Some((problem, suspects)) => (Some((problem.instance, Some(problem.seed), Choice::Inquiry)), suspects),
            None => (None, search.propose(space, size.saturating_sub(1), &may_run)),
        };
        if !rivals.is_empty() {
            let (instance, seed, choice) = asked.unwrap_or_else(|| self.next_problem());
            self.push(Purpose::Search { patience: self.patience(), choice }, instance, seed, rivals);
        } else if size > 1 && !self.batches.is_empty() {
            return false;
        } else {
            self.stage = Stage::Closing;
        }
        true
    }

    /// The search goes round the instances, and returns to those that say the most. A seed is given if it matters.
    fn next_problem(&mut self) -> (usize, Option<u64>, Choice) {
        if self.search.knows_hazards()
            && self.rng.random_bool(TO_TRAPS)
            && let Some(trap) = self.history.worst_traps(MOST_RECHECKS).choose(&mut self.rng)
        {
            return (trap.instance, Some(trap.seed), Choice::Return);
        }
        // A budget in time goes mostly to the costly instances as it is.
        if self.search.instances_differ()
            && self.settings.seconds.is_none()
            && self.rng.random_bool(TO_COSTLY)
            && let Some(instance) = self.history.costly_instance(&mut self.rng)
        {
            return (instance, None, Choice::Return);
        }
        self.turns += 1;
        (self.training[(self.turns - 1) % self.training.len()], None, Choice::InTurn)
    }

    /// Plans the default and its `rivals` on one instance, with a new seed unless one is given.
    pub(super) fn push(&mut self, purpose: Purpose, instance: usize, seed: Option<u64>, rivals: Vec<Configuration>) {
        let (first_id, seed) = (self.planned_runs, seed.unwrap_or(self.rng.random_range(1..1 << 31)));
        rivals.iter().for_each(|rival| self.history.note_planned(rival));
        let configurations: Vec<_> = [self.space.default().clone()].into_iter().chain(rivals).collect();
        self.planned_runs += configurations.len() as u64;
        let results = vec![None; configurations.len()];
        self.batches.push_back(Batch { purpose, first_id, instance, seed, configurations, results, issued: 0 });
    }

    pub(super) fn refit(&mut self) {
        if std::mem::take(&mut self.has_new_data) {
            self.search.update(&self.space);
        }
    }

    /// How many times the default's cost a run may take before it is a failure, and not just noise.
    pub(super) fn patience(&self) -> f64 {
        self.search.log_noise().map_or(5.0, |noise| (5.0 * noise).exp().clamp(4.0, 50.0))
    }

    /// The batches of the search that may be out at once.
    fn lookahead(&self) -> usize {
        let usual = (self.total_runs() / 60.0).clamp(2.0, 4.0) as usize;
        let for_jobs = if self.settings.jobs > 4 { self.settings.jobs.min(self.total_runs() as usize / 24) } else { 0 };
        usual.max(for_jobs)
    }
}
