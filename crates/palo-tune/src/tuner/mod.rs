//! The tuner: a state machine that searches freely, and then proves its best guess against the default.
//!
//! It plans a few batches ahead and counts them in the order of planning, so what it asks for depends only on the
//! results, and never on the order in which they arrive.

mod attempt;
mod batch;
mod claim;
mod counting;
mod course;
mod design;
mod guard;
mod history;
mod pacing;
mod planning;
mod proof;
mod settings;
mod verdict;

use std::collections::VecDeque;

use palo_stats::{Budget, Moments};
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

use self::{
    batch::{Batch, Purpose},
    course::Course,
    design::Baseline,
    guard::Guard,
    history::History,
    proof::Proof,
};
pub use self::{
    claim::Claim,
    course::Round,
    settings::{Limit, Outputs, Settings},
    verdict::{Change, Failures, Verdict},
};
use crate::{
    Configuration, Ending, Error, Measured, Run, Space,
    search::{Guess, Problem, Search},
};

/// Says what to run, and takes the results. Many runs may be out at once. See the [crate's example](crate).
pub struct Tuner {
    space: Space,
    settings: Settings,
    search: Search,
    guard: Guard,
    rng: Pcg64,
    risk: Budget,
    /// The instances that the search goes round, and those that are still held back.
    training: Vec<usize>,
    unseen: Vec<usize>,
    /// Planned and not yet counted, oldest first.
    batches: VecDeque<Batch>,
    stage: Stage,
    planned_runs: u64,
    /// How many groups have had an instance in its turn.
    turns: usize,
    /// The seconds of each counted run, and of the default's alone.
    seconds: Moments,
    default_seconds: Moments,
    default_timeouts: u64,
    baseline: Baseline,
    history: History,
    course: Course,
    /// The latest estimates of the runs that a proof will need, each after the runs that were planned when it was made.
    reserves: VecDeque<(u64, f64)>,
    failures: Failures,
    /// An instance and seed on which most runs have just failed, and one configuration that did.
    unexplained: Option<(Problem, Configuration)>,
    /// The proofs that did not pass.
    attempts: Vec<Proof>,
    has_new_data: bool,
}

enum Stage {
    Opening,
    Searching,
    /// The search's last batches are still out.
    Closing,
    /// The candidate is being run where others failed, and has hung this often.
    Rechecking {
        guess: Guess,
        hangs: usize,
    },
    Proving(Box<Proof>),
    Done(Option<Box<Proof>>),
}

impl Tuner {
    /// A tuner with its whole budget and all of δ to spend.
    pub fn new(space: Space, settings: Settings) -> Result<Self, Error> {
        let risk = Budget::new(settings.check()?.delta());
        let mut rng = Pcg64::seed_from_u64(settings.seed);
        let mut training: Vec<usize> = (0..settings.instances).collect();
        training.shuffle(&mut rng);
        let mut tuner = Self {
            search: Search::new(&space, !settings.seed),
            guard: Guard::new(&settings),
            unseen: training.split_off(settings.instances - settings.held_back),
            space,
            settings,
            rng,
            risk,
            training,
            batches: VecDeque::new(),
            stage: Stage::Opening,
            planned_runs: 0,
            turns: 0,
            seconds: Moments::default(),
            default_seconds: Moments::default(),
            default_timeouts: 0,
            baseline: Baseline::new(),
            history: History::default(),
            course: Course::default(),
            reserves: VecDeque::new(),
            failures: Failures::default(),
            unexplained: None,
            attempts: Vec::new(),
            has_new_data: false,
        };
        tuner.plan()?;
        Ok(tuner)
    }

    /// The next run, or `None` if the tuner is done or must first be told of runs that are out.
    pub fn ask(&mut self) -> Option<Run> {
        // The default's run sets the cutoff of the others, so it goes well ahead of them.
        let leads = |batch: &&mut Batch| batch.issued == 0 && matches!(batch.purpose, Purpose::Search { .. });
        if let Some(batch) = self.batches.iter_mut().find(leads) {
            return batch.issue(&self.settings);
        }
        self.batches.iter_mut().find_map(|batch| batch.issue(&self.settings))
    }

    /// Takes a run's result. It is an error if the default crashes or is rejected, and the run is then still awaited.
    pub fn tell(&mut self, id: u64, measured: Measured) -> Result<(), Error> {
        let is_finite = measured.seconds >= 0.0 && !matches!(measured.ending, Ending::Cost(cost) if !cost.is_finite());
        let has_it = |batch: &&mut Batch| (batch.first_id..batch.first_id + batch.results.len() as u64).contains(&id);
        let batch = self.batches.iter_mut().find(has_it).ok_or(Error::BadResult(id))?;
        let place = (id - batch.first_id) as usize;
        if batch.results[place].is_some() || !is_finite {
            return Err(Error::BadResult(id));
        }
        if self.settings.plain_mean && matches!(measured.ending, Ending::Cost(cost) if cost < 0.0) {
            return Err(Error::Setting("a cost was negative, so the plain mean cannot be proven".into()));
        }
        if batch.configurations[place] == *self.space.default() {
            let cause = match &measured.ending {
                Ending::Crashed(cause) | Ending::Rejected(cause) => Some(cause.clone()),
                _ => self.guard.objection(&measured, &measured),
            };
            cause.map_or(Ok(()), |cause| Err(Error::Failed { what: "the default".into(), cause }))?;
        }
        batch.results[place] = Some(measured);
        while let Some(results) = self.batches.front().and_then(|batch| batch.finished(&self.settings)) {
            let batch = self.batches.pop_front().expect("it has just been seen");
            self.count(&batch, results)?;
            self.plan()?;
        }
        Ok(())
    }

    /// Whether every run that will be asked for has been told.
    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done(_))
    }

    /// Whether the search is over, and a candidate is under test.
    pub fn is_proving(&self) -> bool {
        matches!(self.stage, Stage::Proving(_))
    }

    /// Does every run, one at a time.
    pub fn run(mut self, mut measure: impl FnMut(&Space, &Run) -> Measured) -> Result<Verdict, Error> {
        while let Some(run) = self.ask() {
            self.tell(run.id, measure(&self.space, &run))?;
        }
        self.verdict()
    }
}
