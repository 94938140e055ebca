//! Moving from stage to stage, until enough runs are out.

use rand::RngExt;

use super::{BatchPlan, Fact, InstanceChoice, Outputs, Purpose, Stage, Tuner};
use crate::{Configuration, Error};

/// Below this budget, the default's opening runs are two and not three.
const SMALL_BUDGET: f64 = 30.0;
/// The user's configurations are each run on so many instances, if the budget allows.
const TRIED_ON: usize = 4;

impl Tuner {
    pub(super) fn plan(&mut self) -> Result<(), Error> {
        loop {
            let (out, ahead) = (self.batches.len(), self.lookahead());
            let has_moved = match self.stage {
                Stage::Opening if out == 0 => self.plan_opening(),
                Stage::Searching if out < ahead => self.plan_tried() || self.plan_search(),
                Stage::Closing if out == 0 => self.choose_candidate().map(|()| true)?,
                Stage::Checking(_) if out < 2 * ahead => {
                    self.plan_check() || out == 0 && self.end_check().map(|()| true)?
                }
                Stage::Proving(number) if out < 2 * ahead => {
                    self.plan_pair(number) || out == 0 && self.end_proof(number).map(|()| true)?
                }
                _ => false,
            };
            if !has_moved {
                return Ok(());
            }
        }
    }

    /// The default runs more than once if it matters whether it repeats its output or its cost.
    fn plan_opening(&mut self) -> bool {
        let is_repeated = self.settings.outputs != Outputs::MayDiffer || self.may_be_exact();
        let repeats: f64 = if self.total_runs() < SMALL_BUDGET { 2.0 } else { 3.0 };
        let runs = if is_repeated { repeats.min(self.runs_left()).max(1.0) as usize } else { 1 };
        let instance = self.training[self.default_timeouts as usize];
        self.push(Purpose::Opening, instance, None, vec![self.space.default().clone(); runs]);
        true
    }

    /// Plans the next of the user's configurations, if the search has room for it.
    fn plan_tried(&mut self) -> bool {
        let Some(configuration) = self.to_try.pop_front() else { return false };
        let room = self.runs_left() - self.reserve();
        let share = (room / (2 * self.to_try.len() + 2) as f64) as usize;
        for turn in 0..share.clamp(1, TRIED_ON).min(self.training.len()) {
            let instance = self.training[(self.default_timeouts as usize + turn) % self.training.len()];
            let (seed, runs) = self.beside_default(&configuration, instance, None);
            if self.runs_left() - self.reserve() >= runs.len() as f64 {
                self.push(
                    Purpose::Search { patience: self.patience(), choice: InstanceChoice::Return },
                    instance,
                    seed,
                    runs,
                );
            }
        }
        true
    }

    /// The seed and the runs that set a configuration beside the default, using a run that the default has had if there
    /// is one.
    pub(super) fn beside_default(
        &self,
        configuration: &Configuration,
        instance: usize,
        seed: Option<u64>,
    ) -> (Option<u64>, Vec<Configuration>) {
        let out = || self.batches.iter().filter(|batch| batch.has_default && batch.plan.instance == instance);
        let seed = seed.or(self.record.first_seed(instance)).or_else(|| out().next().map(|batch| batch.plan.seed));
        let is_known = |seed| self.record.default_run(instance, seed).is_some() || out().any(|it| it.plan.seed == seed);
        let default = (!seed.is_some_and(is_known)).then(|| self.space.default().clone());
        (seed, default.into_iter().chain([configuration.clone()]).collect())
    }

    /// Plans some configurations on one instance, with a new seed unless one is given. The default goes first, if at all.
    pub(super) fn push(&mut self, purpose: Purpose, instance: usize, seed: Option<u64>, runs: Vec<Configuration>) {
        let seed = seed.unwrap_or_else(|| self.rng.random_range(1..1 << 31));
        let plan = BatchPlan { first_id: self.planned_runs, purpose, instance, seed, configurations: runs };
        self.note(Fact::Planned(plan)).expect("a plan of our own follows the last");
    }
}
