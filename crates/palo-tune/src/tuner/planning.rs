//! All that the tuner asks of the search, and tells it.

use rand::{RngExt, seq::IndexedRandom};

use super::{
    BatchPlan, Forecast, InstanceChoice, Purpose, Stage, Tuner,
    history::MOST_RECHECKS,
    judging::{finished_cost, observation},
};
use crate::{
    Configuration, Measured,
    search::{GROUP, Guess, Observation, Problem, Request},
};

/// The share of the groups that return to where runs have failed, to learn where the failures begin.
const TO_TRAPS: f64 = 0.1;
/// The share that return to a costly instance.
const TO_COSTLY: f64 = 0.25;
/// The single runs that are out at once, so that up to this many jobs give the same result as one.
const SINGLE_RUNS_OUT: usize = 4;

impl Tuner {
    /// Plans some runs or closes the search, unless it must first hear of the runs that are out.
    pub(super) fn plan_search(&mut self) -> bool {
        let room = self.runs_left() - self.reserve();
        self.search.update(&self.space, room);
        let is_planned = self.plan_inquiry(room)
            || if self.search.is_in_groups() { self.plan_group(room) } else { room >= 1.0 && self.plan_run(room) };
        // What is out may give the search more to try, or show that less must be kept back.
        if !is_planned && !self.batches.is_empty() {
            return false;
        }
        if !is_planned {
            self.stage = Stage::Closing;
        }
        true
    }

    fn plan_run(&mut self, room: f64) -> bool {
        let (space, history) = (&self.space, &self.history);
        let failed_problems: Vec<usize> =
            history.worst_failed_problems(MOST_RECHECKS).iter().map(|failed_problem| failed_problem.instance).collect();
        let plans = self.batches.iter().map(|batch| &batch.plan);
        let request = Request {
            training: &self.training,
            failed_problems: &failed_problems,
            checks_all: self.checks_whole_list(),
            least_checked: self.least_checked(),
            out: plans.flat_map(|plan| plan.configurations.iter().map(|it| (it, plan.problem()))).collect(),
            room,
            may_run: &|option| option != space.default() && history.may_run(option),
        };
        let Some((configuration, instance, seed)) = self.search.next(space, &request) else { return false };
        let is_in_turn = configuration == *space.default() && self.record.first_seed(instance).is_none();
        let choice = if is_in_turn { InstanceChoice::InTurn } else { InstanceChoice::Return };
        self.push(Purpose::Search { patience: self.patience(), choice }, instance, Some(seed), vec![configuration]);
        true
    }

    /// A small budget is spread over smaller groups, so that the search can still learn as it goes.
    fn group_size(&self, room: f64) -> usize {
        room.min(self.total_runs() / 12.0).clamp(4.0, GROUP as f64).min(room) as usize
    }

    fn plan_group(&mut self, room: f64) -> bool {
        let (space, history, size) = (&self.space, &self.history, self.group_size(room));
        let may_run = |option: &Configuration| option != space.default() && history.may_run(option);
        let rivals = self.search.propose(space, size.saturating_sub(1), &may_run);
        let is_planned = !rivals.is_empty();
        if is_planned {
            let (instance, seed, choice) = self.next_problem();
            self.push_group(choice, instance, seed, rivals);
        }
        is_planned
    }

    /// Plans a group that asks which change was to blame for a failure, if one is unexplained.
    fn plan_inquiry(&mut self, room: f64) -> bool {
        let Some((problem, failed)) = self.unexplained.take() else { return false };
        // The cause of a failure is worth a part of the reserve, or the next candidate might fail in the same way.
        let size = self.group_size(room);
        let size = if size < 4 && self.runs_left() >= 6.0 * GROUP as f64 { GROUP } else { size };
        let (space, history) = (&self.space, &self.history);
        let may_run = |option: &Configuration| option != space.default() && history.may_run(option);
        let suspects = self.search.suspects(space, &failed, size.saturating_sub(1), &may_run);
        // With a single suspect there is nothing to ask.
        let is_planned = suspects.len() > 1;
        if is_planned {
            self.push_group(InstanceChoice::Inquiry, problem.instance, Some(problem.seed), suspects);
        }
        is_planned
    }

    fn push_group(&mut self, choice: InstanceChoice, instance: usize, seed: Option<u64>, rivals: Vec<Configuration>) {
        let group = [self.space.default().clone()].into_iter().chain(rivals).collect();
        self.push(Purpose::Search { patience: self.patience(), choice }, instance, seed, group);
    }

    /// A search in groups goes round the instances, and returns to those that say the most. A seed is given if it matters.
    fn next_problem(&mut self) -> (usize, Option<u64>, InstanceChoice) {
        if self.search.knows_hazards()
            && self.rng.random_bool(TO_TRAPS)
            && let Some(failed_problem) = self.history.worst_failed_problems(MOST_RECHECKS).choose(&mut self.rng)
        {
            return (failed_problem.instance, Some(failed_problem.seed), InstanceChoice::Return);
        }
        // A budget in time goes mostly to the costly instances as it is.
        if self.search.instances_differ()
            && self.settings.seconds.is_none()
            && self.rng.random_bool(TO_COSTLY)
            && let Some(instance) = self.history.costly_instance(&mut self.rng)
        {
            return (instance, None, InstanceChoice::Return);
        }
        (self.training[self.turns % self.training.len()], None, InstanceChoice::InTurn)
    }

    /// Tells the search of a counted batch of any purpose. `default` is the run that the others were judged by.
    pub(super) fn teach(
        &mut self,
        plan: &BatchPlan<Configuration>,
        default: Option<&Measured>,
        observations: Vec<Observation>,
    ) {
        let Some(default) = default else { return };
        // Close to the worst cost, the runs that do worse than the default all look alike.
        let has_room = |cost: &f64| self.settings.worst().is_none_or(|worst| cost + cost.abs() <= worst);
        if let Some(cost) =
            finished_cost(default, &self.settings).filter(|it| plan.problem().is_in_turn && has_room(it))
        {
            self.history.note_cost(plan.instance, cost);
        }
        let default = observation(default, Some(default), f64::INFINITY, &self.settings);
        self.search.observe(&self.space, plan.configurations.iter().zip(observations), default, plan.problem());
        self.history.has_rare_failures |= self.search.fails_by_chance();
    }

    /// Fits the model to the batches of a journal, of which it has been told all at once.
    pub(super) fn catch_up(&mut self) {
        self.conclude();
    }

    /// What looks best now, by a quick estimate.
    pub(super) fn outlook(&self) -> (Configuration, Forecast) {
        forecast(self.search.outlook())
    }

    /// The search's choice of a candidate.
    pub(super) fn conclude(&mut self) -> (Configuration, Forecast) {
        let least_checked = self.least_checked();
        forecast(self.search.conclude(&self.space, &self.history.banned, self.failures.rejected > 0, least_checked))
    }

    /// How many times the default's cost a run may take before it is a failure, and not just noise.
    pub(super) fn patience(&self) -> f64 {
        self.search.log_noise().map_or(5.0, |noise| (5.0 * noise).exp().clamp(4.0, 50.0))
    }

    /// The batches that may be out at once.
    pub(super) fn lookahead(&self) -> usize {
        if matches!(self.stage, Stage::Searching) && !self.search.is_in_groups() {
            return self.settings.jobs.min(self.total_runs() as usize / 4).max(SINGLE_RUNS_OUT);
        }
        let usual = (self.total_runs() / 60.0).clamp(2.0, 4.0) as usize;
        let for_jobs = if self.settings.jobs > 4 { self.settings.jobs.min(self.total_runs() as usize / 24) } else { 0 };
        usual.max(for_jobs)
    }
}

impl BatchPlan<Configuration> {
    pub(super) fn problem(&self) -> Problem {
        let is_in_turn = matches!(self.purpose, Purpose::Search { choice: InstanceChoice::InTurn, .. });
        Problem { instance: self.instance, seed: self.seed, is_in_turn }
    }
}

fn forecast(guess: Guess) -> (Configuration, Forecast) {
    (guess.configuration, Forecast::new(guess.gain, guess.noise, guess.spread, guess.is_relative))
}
