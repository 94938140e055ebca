//! The tuner: a state machine that searches freely, checks its best guess, and then proves it against the default.
//!
//! Whatever it decides or is told becomes a [`Fact`], and only applying a fact changes what it knows, so a journal of
//! facts brings it back. It plans a few batches ahead and counts them in the order of planning, so what it asks for
//! depends only on the results, and never on the order in which they arrive.

mod applying;
mod attempt;
mod batch;
mod check;
mod claim;
mod counting;
mod design;
mod fact;
mod frontier;
mod guard;
mod history;
mod judging;
mod log;
mod pacing;
mod planning;
mod proof;
mod record;
mod settings;
mod stages;
mod trace;
mod verdict;

use std::collections::{BTreeSet, HashMap, VecDeque};

use palo_core::Duels;
use palo_stats::Moments;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

pub(crate) use self::fact::{BatchPlan, Clips, Fact, Forecast, InstanceChoice, ProofEnding, Purpose};
use self::{
    batch::Batch, check::Check, guard::Guard, history::History, proof::Proof, record::Record, trace::SearchTrace,
};
pub use self::{
    claim::Claim,
    frontier::Tradeoff,
    log::LoggedRun,
    settings::{Limit, Outputs, Settings},
    trace::Round,
    verdict::{Change, Failures, Means, Verdict},
};
use crate::{
    Configuration, Ending, Error, Measured, Run, Space,
    search::{Problem, Search},
};

/// Says what to run, and takes the results. Many runs may be out at once. See the [crate's example](crate).
pub struct Tuner {
    space: Space,
    settings: Settings,
    facts: Vec<Fact<Configuration>>,
    search: Search,
    guard: Guard,
    rng: Pcg64,
    duels: Duels<Configuration>,
    /// The instances that the search goes round, and those that are still held back.
    training: Vec<usize>,
    unseen: Vec<usize>,
    /// The user's configurations that are still to be run first.
    to_try: VecDeque<Configuration>,
    /// Planned and not yet counted, oldest first.
    batches: VecDeque<Batch>,
    stage: Stage,
    planned_runs: u64,
    /// How many had been planned when the search began, or was last sent on.
    search_began: u64,
    /// How many groups have had an instance in its turn.
    turns: usize,
    /// The seconds of each counted run, and of the default's alone.
    seconds: Moments,
    default_seconds: Moments,
    default_timeouts: u64,
    /// The instances on which the default breaks the limit.
    default_breaks: BTreeSet<usize>,
    record: Record,
    history: History,
    course: SearchTrace,
    /// What looks best so far. From its check on, that is the candidate.
    leader: Configuration,
    forecast: Forecast,
    /// The latest estimates of the runs to keep beyond a whole check, each after the runs that were planned when it was made.
    reserves: VecDeque<(u64, f64)>,
    failures: Failures,
    /// The runs that a guard or a cutoff ended otherwise than they were told.
    overruled: HashMap<u64, Ending>,
    /// An instance and seed on which most runs have just failed, and one configuration that did.
    unexplained: Option<(Problem, Configuration)>,
    proofs: Vec<Proof>,
    /// The candidates that were proven, the latest last.
    wins: Vec<Win>,
}

enum Stage {
    Opening,
    Searching,
    /// The search's last batches are still out.
    Closing,
    Checking(Check),
    /// The proof with this number is running.
    Proving(usize),
    Done,
}

#[derive(Clone)]
enum Win {
    Proof(usize),
    Exact(Configuration),
}

impl Tuner {
    /// A tuner with its whole budget and all of δ to spend.
    pub fn new(space: Space, settings: Settings) -> Result<Self, Error> {
        let mut tuner = Self::recall(space, settings, Vec::new())?;
        tuner.go_on(Vec::new())?;
        Ok(tuner)
    }

    fn blank(space: Space, settings: Settings) -> Result<Self, Error> {
        let duels = Duels::new(space.default().clone(), settings.check()?);
        let mut rng = Pcg64::seed_from_u64(settings.seed);
        let mut training: Vec<usize> = (0..settings.instances).collect();
        training.shuffle(&mut rng);
        Ok(Self {
            search: Search::new(&space, settings.instances, settings.is_seeded, !settings.seed),
            guard: Guard::new(&settings),
            record: Record::new(&space, &settings),
            leader: space.default().clone(),
            space,
            settings,
            facts: Vec::new(),
            rng,
            duels,
            training,
            unseen: Vec::new(),
            to_try: VecDeque::new(),
            batches: VecDeque::new(),
            stage: Stage::Opening,
            planned_runs: 0,
            search_began: 0,
            turns: 0,
            seconds: Moments::default(),
            default_seconds: Moments::default(),
            default_timeouts: 0,
            default_breaks: BTreeSet::new(),
            history: History::default(),
            course: SearchTrace::default(),
            forecast: Forecast::default(),
            reserves: VecDeque::new(),
            failures: Failures::default(),
            overruled: HashMap::new(),
            unexplained: None,
            proofs: Vec::new(),
            wins: Vec::new(),
        })
    }

    /// The next run, or `None` if the tuner is done or must first be told of runs that are out.
    pub fn ask(&mut self) -> Option<Run> {
        // The default's run sets the cutoff of the others, so it goes well ahead of them.
        let leading = self.batches.iter().position(Batch::is_led_by_unissued_default);
        self.batches.iter_mut().skip(leading.unwrap_or(0)).find_map(|batch| batch.issue(&self.record, &self.settings))
    }

    /// Takes a run's result. It is an error if the default crashes or is rejected, and the run is then still awaited.
    pub fn tell(&mut self, id: u64, measured: Measured) -> Result<(), Error> {
        let (batch, place) = self.awaited(id)?;
        let cost = if let Ending::Cost(cost) = measured.ending { Some(cost) } else { None };
        if !(measured.seconds >= 0.0 && cost.is_none_or(f64::is_finite)) {
            return Err(Error::BadResult(id));
        }
        cost.map_or(Ok(()), |cost| self.settings.check_cost(cost))?;
        if self.batches[batch].plan.configurations[place] == *self.space.default() {
            let cause = match &measured.ending {
                Ending::Crashed(cause) | Ending::Rejected(cause) => Some(cause.clone()),
                _ => self.guard.lacks_measure(&measured),
            };
            cause.map_or(Ok(()), |cause| Err(Error::Failed { what: "the default".into(), cause }))?;
        }
        self.note(Fact::Ran { id, measured })?;
        while self.count_oldest()? {
            self.plan()?;
        }
        Ok(())
    }

    /// Whether every run that will be asked for has been told.
    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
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

    /// What it is doing: `searching`, `checking` or `proving`.
    pub(crate) fn stage(&self) -> &'static str {
        match self.stage {
            Stage::Checking(_) => "checking",
            Stage::Proving(_) | Stage::Done => "proving",
            _ => "searching",
        }
    }

    /// What looks best so far, with the cost that it is expected to have and the default's.
    pub(crate) fn best_so_far(&self) -> Option<(&Configuration, [f64; 2])> {
        let is_offered = self.leader != *self.space.default() && !self.history.banned.contains(&self.leader);
        let default = self.record.default_cost().filter(|_| is_offered)?;
        Some((&self.leader, [self.forecast.cost_beside(default), default].map(|cost| self.settings.oriented(cost))))
    }

    /// All that has happened, oldest first.
    pub(crate) fn facts(&self) -> &[Fact<Configuration>] {
        &self.facts
    }
}
