//! The state machine: its requests, and asking and telling.

mod applying;
mod baseline;
mod failures;
mod proving;
mod trying;
mod verdict;

use std::collections::{BTreeMap, HashMap};

use palo_core::Duels;
use palo_run::{Ending, Measured};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::verdict::{Basis, Bound, Claim, Verdict};
use self::{failures::PendingFailure, proving::Request, trying::Trial};
use crate::{
    Decision, Error, Fact, Reason, Run, Settings,
    fact::{Event, Purpose},
    keeping::{Estimate, Workload},
    proof::Proof,
    record::Record,
};

/// A climb, which says what to run and is told the results. It knows candidates only by their keys.
///
/// There is one task at a time: measuring the start, a [try](Self::offer) or a [proof](Self::prove). It is done when
/// [`ask`](Self::ask) gives no runs. Nothing depends on the order in which the runs that were asked for are told.
pub struct Climb {
    settings: Settings,
    facts: Vec<Fact>,
    /// Each version's key, the start's first.
    keys: Vec<String>,
    /// The latest version that has been judged with each key.
    judged: HashMap<String, usize>,
    listed: Vec<usize>,
    held_back: Vec<Vec<usize>>,
    /// How many of those groups a proof has planned to run.
    held_back_used: usize,
    tries: Vec<Try>,
    /// The versions that were kept and have not been blamed, the start first.
    lineage: Vec<usize>,
    /// What the kept version is thought to gain on the start.
    guess: f64,
    task: Option<Task>,
    round: Option<Round>,
    runs_planned: u64,
    runs_made: u64,
    record: Record,
    workload: Workload,
    /// What each change seemed to gain, and the variance of its gains over the instances.
    changes: Vec<Estimate>,
    spreads: Vec<f64>,
    /// The runs' worth that has been spent since the kept version last ran.
    staleness: f64,
    pending_failure: Option<PendingFailure>,
    /// The instances on which a version was blamed, the latest last.
    failed_instances: Vec<usize>,
    /// Why each of the start's latest runs failed, since one last worked.
    start_failures: Vec<String>,
    duels: Duels<usize>,
    proofs: Vec<Proof>,
}

enum Task {
    Opening,
    Try(Box<Trial>),
    Proof(Request),
}

/// The runs that are out.
struct Round {
    purpose: Purpose,
    runs: Vec<Run>,
    results: BTreeMap<u64, Measured>,
}

/// One change, and what became of it.
#[derive(Clone, Debug, Serialize)]
pub struct Try {
    /// Its number, from 1, which is also that of its version.
    #[serde(rename = "try")]
    pub number: usize,
    /// What its maker said of it.
    pub note: String,
    /// There is none if the try was not finished.
    pub decision: Option<Decision>,
    /// What the decision rests on.
    pub reason: Option<Reason>,
    /// The version that it was set against.
    pub against: usize,
    /// What it is thought to gain on that version, in the cost's units. Above 0 is better. This is not proven.
    pub gain: Option<f64>,
    /// What the kept version was thought to gain on the start when it ended. This is not proven either.
    pub kept_gain: f64,
    /// The mean of its own runs in the try, which may have been on a part of the list.
    pub cost: Option<f64>,
    /// The runs that the try took, of any version.
    pub runs: u64,
    /// Why it was given up after it had been kept.
    pub withdrawn: Option<String>,
    /// How long it took to make.
    #[serde(skip)]
    seconds: Option<f64>,
}

impl Climb {
    /// Begins at the candidate with the key `start`, which is the first thing to be measured.
    pub fn new(start: &str, settings: Settings) -> Result<Self, Error> {
        let mut climb = Self::empty(settings)?;
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..climb.settings.instances).for_each(|at| groups.entry(climb.settings.group_of(at)).or_default().push(at));
        let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
        groups.shuffle(&mut climb.random("held back", 0));
        let (mut held_back, mut count) = (Vec::new(), 0);
        while let Some(group) = groups.pop_if(|_| count < climb.settings.held_back) {
            count += group.len();
            held_back.push(group);
        }
        if groups.is_empty() {
            return Err(Error::Setting("groups are held back whole, and that leaves none to try changes on".into()));
        }
        climb.note(Event::Started { key: start.to_owned(), held_back })?;
        climb.advance()?;
        Ok(climb)
    }

    /// Goes back to where a climb with these settings was after some of its [`facts`](Self::facts). To finish a try or a
    /// proof that was under way, ask for the same again. If it was not yet [ready](Self::is_ready), call
    /// [`resume`](Self::resume).
    pub fn recall(settings: Settings, facts: impl IntoIterator<Item = Fact>) -> Result<Self, Error> {
        let mut climb = Self::empty(settings)?;
        facts.into_iter().try_for_each(|Fact(event)| climb.note(event))?;
        if climb.keys.is_empty() { Err(Error::Setting("it has no start".into())) } else { Ok(climb) }
    }

    fn empty(settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let of_proofs = palo_core::Settings::new(settings.epsilon.max(f64::MIN_POSITIVE), settings.delta)?;
        Ok(Self {
            settings,
            facts: Vec::new(),
            keys: Vec::new(),
            judged: HashMap::new(),
            listed: Vec::new(),
            held_back: Vec::new(),
            held_back_used: 0,
            tries: Vec::new(),
            lineage: vec![0],
            guess: 0.0,
            task: Some(Task::Opening),
            round: None,
            runs_planned: 0,
            runs_made: 0,
            record: Record::default(),
            workload: Workload::new(None),
            changes: Vec::new(),
            spreads: Vec::new(),
            staleness: 0.0,
            pending_failure: None,
            failed_instances: Vec::new(),
            start_failures: Vec::new(),
            duels: Duels::new(0, of_proofs),
            proofs: Vec::new(),
        })
    }

    /// Goes on with the task that was under way when the facts end.
    pub fn resume(&mut self) -> Result<(), Error> {
        if let Some(number) = self.unfinished_try().filter(|number| self.keys[*number] == self.keys[self.kept()]) {
            return self.offer(&self.keys[number].clone(), "", None).map(drop);
        }
        self.advance()
    }

    /// Begins a try of the candidate with this `key`, which took so many `seconds` to make, and gives its number.
    ///
    /// A key that has been judged before takes no runs. If it is that of the unfinished try, that try goes on.
    pub fn offer(&mut self, key: &str, note: &str, seconds: Option<f64>) -> Result<usize, Error> {
        // Whoever missed the answer and asks again must not be told to undo the kept version.
        let is_kept = self.kept() > 0 && key == self.keys[self.kept()];
        self.offer_or_recognise(key, note, seconds, if is_kept { Decision::Keep } else { Decision::Discard })
    }

    /// The same for a proposer's change to the kept version, so that one which changes nothing is discarded.
    pub fn offer_proposal(&mut self, key: &str, note: &str, seconds: Option<f64>) -> Result<usize, Error> {
        self.offer_or_recognise(key, note, seconds, Decision::Discard)
    }

    fn offer_or_recognise(
        &mut self,
        key: &str,
        note: &str,
        seconds: Option<f64>,
        if_seen: Decision,
    ) -> Result<usize, Error> {
        let seen = self.judged.get(key).copied();
        let number = self.begin_try(key, note, seconds)?;
        if let Some(version) = seen.filter(|_| self.round.is_none()) {
            self.note(Event::Decided { decision: if_seen, reason: Reason::Seen(version), gain: None })?;
        }
        self.advance().map(|()| number)
    }

    /// The same, but a candidate that was discarded or withdrawn is run afresh.
    pub fn offer_again(&mut self, key: &str, note: &str, seconds: Option<f64>) -> Result<usize, Error> {
        if key == self.keys[self.kept()] || key == self.keys[0] {
            return self.offer(key, note, seconds);
        }
        let number = self.begin_try(key, note, seconds)?;
        self.advance().map(|()| number)
    }

    fn begin_try(&mut self, key: &str, note: &str, seconds: Option<f64>) -> Result<usize, Error> {
        if self.unfinished_try().is_none_or(|number| self.keys[number] != key) {
            self.make_way()?;
            let seconds = seconds.filter(|seconds| seconds.is_finite());
            self.note(Event::Offered { key: key.to_owned(), note: note.to_owned(), seconds })?;
        }
        Ok(self.tries.len())
    }

    /// Begins to prove the kept version against the start, in at most so many more `runs`.
    ///
    /// Asking again for the same version goes on with the same test. If that has passed, only a number of `runs` makes
    /// more, which raise the bound. However often this is called, all the certificates together have the one δ.
    pub fn prove(&mut self, runs: Option<u64>) -> Result<(), Error> {
        if !self.held_back.is_empty() && self.proofs.last().is_some_and(|it| it.is_void && it.version == self.kept()) {
            let cause = "a held-back cost was out of range, and another proof of this version would waste more of them; \
                         keep another change, or start again with a wider range";
            return Err(Error::Setting(cause.into()));
        }
        let request = self.request(runs);
        if !matches!(&self.task, Some(Task::Proof(open)) if open.runs == request.runs) {
            self.make_way()?;
            self.note(Event::Asked { runs: request.runs, least_pairs: request.least_pairs })?;
        }
        self.advance()
    }

    fn make_way(&mut self) -> Result<(), Error> {
        match self.task {
            Some(Task::Opening) => Err(Error::Setting("the start has not been measured yet".into())),
            Some(_) => self.note(Event::Abandoned { voids_proof: false }),
            None => Ok(()),
        }
    }

    /// The runs that are wanted now, which may go on at once. More may follow when all have been told.
    pub fn ask(&self) -> Vec<Run> {
        let waiting =
            |round: &Round| round.runs.iter().filter(|run| !round.results.contains_key(&run.id)).copied().collect();
        self.round.as_ref().map(waiting).unwrap_or_default()
    }

    /// Takes the result of a run. After an error the try or the proof is given up, and the climb can go on.
    pub fn tell(&mut self, id: u64, measured: Measured) -> Result<(), Error> {
        let (run, purpose) = self.awaited(id)?;
        if let Ending::Cost(cost) = measured.ending
            && !self.settings.allows(cost)
        {
            if self.is_ready() {
                // Were the run simply made again, the test would see only the costs that suit it.
                self.note(Event::Abandoned { voids_proof: purpose == Purpose::Proof })?;
            }
            let cost = Some(cost).filter(|_| !self.is_held_back(run.instance) || !cost.is_finite());
            return Err(Error::OutOfRange { version: run.version, cost, range: self.settings.range });
        }
        self.note(Event::Ran { id, measured })?;
        self.advance()
    }

    /// Does the task's runs one by one, with `measure`.
    pub fn carry_out(&mut self, mut measure: impl FnMut(&Run) -> Measured) -> Result<(), Error> {
        while let runs @ [_, ..] = &self.ask()[..] {
            runs.iter().try_for_each(|run| self.tell(run.id, measure(run)))?;
        }
        Ok(())
    }

    fn awaited(&self, id: u64) -> Result<(Run, Purpose), Error> {
        let round = self.round.as_ref().filter(|round| !round.results.contains_key(&id));
        let run = round.and_then(|round| Some((*round.runs.iter().find(|run| run.id == id)?, round.purpose)));
        run.ok_or_else(|| Error::Setting(format!("run {id} is not awaited")))
    }

    /// Decides and plans, until runs are out or the task is done.
    fn advance(&mut self) -> Result<(), Error> {
        while let (None, Some(task)) = (&self.round, &self.task) {
            let next = match (task, self.blame()) {
                (Task::Opening, _) => self.open()?,
                _ if let Some(cause) = self.broken_start() => {
                    self.note(Event::Abandoned { voids_proof: false })?;
                    return Err(Error::StartFailed(cause));
                }
                (_, Some(next)) => next,
                (Task::Try(trial), None) => self.go_on_trying(trial),
                (Task::Proof(request), None) => self.go_on_proving(request),
            };
            self.note(next)?;
        }
        Ok(())
    }

    /// A round of runs, each given as its version, instance and seed.
    fn plan(&self, purpose: Purpose, runs: impl IntoIterator<Item = (usize, usize, u64)>) -> Event {
        let numbered = runs.into_iter().zip(self.runs_planned + 1..);
        let runs = numbered.map(|((version, instance, seed), id)| Run { id, version, instance, seed }).collect();
        Event::Planned { purpose, runs }
    }

    /// Each random choice has a generator of its own, so that it is the same after a resumption.
    fn random(&self, what: &str, number: u64) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(xxh3_64_with_seed(format!("{what} {number}").as_bytes(), self.settings.seed))
    }

    /// The listed instances in random order, but first those on which versions have lately been blamed.
    fn order(&self, what: &str, number: usize) -> Vec<usize> {
        const MOST_FAILED_INSTANCES: usize = 3;
        let mut order = self.listed.clone();
        order.shuffle(&mut self.random(what, number as u64));
        order.sort_by_key(|instance| {
            !self.failed_instances.iter().rev().take(MOST_FAILED_INSTANCES).any(|failed| failed == instance)
        });
        order
    }

    /// Everything that has happened, in order.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// What it was started with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes how many runs are asked for at once.
    pub fn set_jobs(&mut self, jobs: usize) {
        self.settings.jobs = jobs;
    }

    /// Whether the start has been measured.
    pub fn is_ready(&self) -> bool {
        !matches!(self.task, Some(Task::Opening))
    }

    /// Every try, in order.
    pub fn tries(&self) -> &[Try] {
        &self.tries
    }

    /// The number of the try that is under way.
    pub fn unfinished_try(&self) -> Option<usize> {
        matches!(self.task, Some(Task::Try(_))).then_some(self.tries.len())
    }

    /// The version to beat.
    pub fn kept(&self) -> usize {
        *self.lineage.last().expect("the start is never withdrawn")
    }

    /// Each version's key, the start's first.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// How many runs have been made in all.
    pub fn runs(&self) -> u64 {
        self.runs_made
    }

    /// Whether only proofs may use an instance. Whoever makes the changes must not see it.
    pub fn is_held_back(&self, instance: usize) -> bool {
        self.listed.binary_search(&instance).is_err()
    }

    /// Whether one run stands for all on its instance: nothing is timed, and no repeat has differed.
    pub fn repeats_exactly(&self) -> bool {
        !self.settings.is_timed && self.record.disagreements == 0 && self.record.agreements > 0
    }

    /// The standard deviation between runs of one version on one instance.
    pub fn noise(&self) -> f64 {
        self.record.noise().sqrt()
    }

    /// The start's mean cost on the listed instances that it has run on, and how many those are.
    pub fn start_cost(&self) -> (f64, usize) {
        let means: palo_stats::Moments = self.listed.iter().filter_map(|at| self.record.mean(0, *at)).collect();
        (self.settings.oriented(means.mean()), means.count() as usize)
    }

    /// The longest that a run of the start has taken, in seconds.
    pub fn longest_run_of_start(&self) -> f64 {
        self.record.longest_of_start
    }

    /// The part of the start's answer that differs between its own runs, so that no candidate's is compared with it.
    pub fn uncompared(&self) -> Option<&'static str> {
        self.record.varying_part()
    }
}

/// A seed that any program can take.
fn draw_seed(random: &mut Pcg64Mcg) -> u64 {
    random.random_range(1..1 << 31)
}

/// Two versions on one instance and seed, in random order, so that neither gains by going first.
fn pair(mut versions: [usize; 2], instance: usize, random: &mut Pcg64Mcg) -> [(usize, usize, u64); 2] {
    let seed = draw_seed(random);
    versions.shuffle(random);
    versions.map(|version| (version, instance, seed))
}
