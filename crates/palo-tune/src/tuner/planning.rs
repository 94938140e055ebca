//! All that the tuner asks of the search, and tells it.

use rand::{RngExt, seq::IndexedRandom};

use super::{
    Choice, Forecast, Plan, Purpose, Stage, Tuner,
    history::MOST_RECHECKS,
    judging::{finished_cost, sighting},
};
use crate::{
    Configuration, Measured,
    search::{GROUP, Guess, Problem, Sighting},
};

/// The share of the groups that return to where runs have failed, to learn where the failures begin.
const TO_TRAPS: f64 = 0.1;
/// The share that return to a costly instance.
const TO_COSTLY: f64 = 0.35;
/// The updates that bring the model back after a journal has been read.
const CATCHING_UP: usize = 20;

impl Tuner {
    /// Plans a group or closes the search, unless it must first hear of the runs that are out.
    pub(super) fn plan_search(&mut self) -> bool {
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
            let group = [self.space.default().clone()].into_iter().chain(rivals).collect();
            self.push(Purpose::Search { patience: self.patience(), choice }, instance, seed, group);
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
        (self.training[self.turns % self.training.len()], None, Choice::InTurn)
    }

    /// Tells the search of a counted batch of any purpose. `default` is the run that the others were judged by.
    pub(super) fn teach(&mut self, plan: &Plan<Configuration>, default: Option<&Measured>, sightings: Vec<Sighting>) {
        let Some(default) = default.filter(|_| plan.configurations.last() != Some(self.space.default())) else {
            return;
        };
        // Close to the worst cost, the runs that do worse than the default all look alike.
        let has_room = |cost: &f64| self.settings.worst().is_none_or(|worst| cost + cost.abs() <= worst);
        if let Some(cost) =
            finished_cost(default, &self.settings).filter(|it| plan.problem().is_in_turn && has_room(it))
        {
            self.history.note_cost(plan.instance, cost);
        }
        let earlier = (self.space.default(), sighting(default, Some(default), f64::INFINITY, &self.settings));
        let earlier = Some(earlier).filter(|_| plan.configurations[0] != *self.space.default());
        let group = earlier.into_iter().chain(plan.configurations.iter().zip(sightings));
        self.search.observe(&self.space, group, plan.problem());
        self.has_new_data = true;
    }

    /// Fits the model to the batches of a journal, of which it has been told all at once.
    pub(super) fn catch_up(&mut self) {
        for _ in 0..if self.has_new_data { CATCHING_UP } else { 0 } {
            self.search.update(&self.space);
        }
    }

    /// What looks best now, by a quick estimate.
    pub(super) fn outlook(&self) -> (Configuration, Forecast) {
        forecast(self.search.outlook())
    }

    /// The search's choice of a candidate.
    pub(super) fn conclude(&mut self) -> (Configuration, Forecast) {
        self.refit();
        forecast(self.search.conclude(&self.space, &self.history.banned, self.failures.rejected > 0))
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
    pub(super) fn lookahead(&self) -> usize {
        let usual = (self.total_runs() / 60.0).clamp(2.0, 4.0) as usize;
        let for_jobs = if self.settings.jobs > 4 { self.settings.jobs.min(self.total_runs() as usize / 24) } else { 0 };
        usual.max(for_jobs)
    }
}

impl Plan<Configuration> {
    pub(super) fn problem(&self) -> Problem {
        let is_in_turn = matches!(self.purpose, Purpose::Search { choice: Choice::InTurn, .. });
        Problem { instance: self.instance, seed: self.seed, is_in_turn }
    }
}

fn forecast(guess: Guess) -> (Configuration, Forecast) {
    (guess.configuration, Forecast::new(guess.gain, guess.noise, 0.0, guess.is_relative))
}
