//! Tests in continuous integration: the order that reaches a failure soonest.
//!
//! Cycles come in time order and failures come in runs, so no fixed order is best for long. What is tested is a
//! [`Rule`], which orders each cycle from the cycles before it. The certificate speaks of the cycles tested.

mod changes;
mod coverage;
mod lateness;
mod past;
mod proof;
mod rule;
mod runner;
mod scoring;
pub mod suite;

use palo_core::{Settings, Verdict, Watcher};
use palo_job::{Finished, Job, Session, Taking};
pub use rule::Rule;
pub use runner::Runner;
use serde::{Deserialize, Serialize};

use self::{
    coverage::Coverage,
    past::Past,
    proof::Proof,
    scoring::{Score, Scorer},
};
use crate::{
    Error, Options,
    intake::{Read, Reader},
    items::Items,
    run::Run,
};

/// ε unless it is chosen, as a share of a cycle's time. Only Figure 1 has a use for it.
const DEFAULT_EPSILON: f64 = 0.01;

/// What a history says about the next cycle.
#[derive(Clone, Debug)]
pub struct Tests {
    /// The result and its certificate, with each rule as the order that it gives now.
    pub verdict: Verdict<Vec<String>>,
    /// The rule that is proven, or the start.
    pub result: Choice,
    /// The rule that has done best.
    pub best_guess: Choice,
    /// The start's total time to a first failure, over the cycles tested.
    pub start_time: f64,
    /// The cycles that had a failure.
    pub failing_cycles: u64,
    /// Those of them that seem to have stopped at a failure, so that the tests they lack are unknown.
    pub cut_short_cycles: u64,
    /// Those of them that are no evidence, because their failures may have decided which rows they have, or their order.
    pub left_out_cycles: u64,
}

impl Tests {
    /// What the certificate rests on, and δ does not cover. The same rows can come from a run that chose its tests
    /// and from one that stopped before the others, so no test on them could.
    pub const ASSUMES: &str = "no run stopped early, or had its rows sorted by result, without that being noticed";
}

/// A rule, and what it gives for the next cycle.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The rule.
    pub rule: Rule,
    /// The index in its order at which a test that the history lacks goes.
    pub unseen_at: usize,
    /// Its total time to a first failure, each cycle ordered from earlier ones alone.
    pub time: f64,
    /// The file for the runner, if one was named.
    pub emitted: Option<String>,
}

/// All that is kept of a history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct History {
    past: Past,
    coverage: Coverage,
    proof: Proof,
}

impl History {
    pub fn epsilon(&self) -> f64 {
        self.proof.epsilon()
    }
}

/// Scores each cycle before the rules learn from it.
struct Replay {
    past: Past,
    coverage: Coverage,
    scorer: Scorer,
    stored: Option<Proof>,
}

pub(crate) fn learn(
    session: Session,
    reader: Reader,
    options: &Options,
    stored: Option<History>,
    watcher: &mut impl Watcher,
) -> Result<(Tests, History, Read), Error> {
    let (past, coverage, stored) = stored.map_or_else(Default::default, |it| (it.past, it.coverage, Some(it.proof)));
    let Finished { mut job, reader, climb: proof, skipped, closing } =
        session.run(Replay { past, coverage, scorer: Scorer::new(options), stored }, reader, watcher)?;
    let tests = job.conclude(&proof, &reader.items)?;
    Ok((tests, History { past: job.past, coverage: job.coverage, proof }, Read { reader, skipped, closing }))
}

impl Job for Replay {
    type Reader = Reader;
    type Climb = Proof;
    type Error = Error;
    const TAKING: Taking = Taking::InTimeOrder;

    fn join(first: &mut Vec<Run>, next: Vec<Run>) {
        first.extend(next);
    }

    fn problem(&mut self, reader: &Reader, cycles: Vec<Run>) -> Result<Option<Vec<Score>>, palo_files::Error> {
        Ok(Some(self.score(&cycles, &reader.items)))
    }

    fn late(&mut self, reader: &Reader, cycles: Vec<Run>) {
        self.score(&cycles, &reader.items);
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    fn climb(&mut self, _: &mut Reader, settings: Settings) -> Result<Proof, Error> {
        let mut proof = self.stored.take().map_or_else(|| Proof::new(settings), Ok)?;
        proof.set_epsilon(settings.epsilon())?;
        Ok(proof)
    }
}

impl Replay {
    fn score(&mut self, cycles: &[Run], items: &Items) -> Vec<Score> {
        self.past.make_room(items.len());
        let score = |Run { entries, .. }: &Run| {
            let extent = self.coverage.judge(entries, items, self.scorer.has_start());
            let score = self.scorer.score(entries, &extent, &self.past, items);
            self.past.learn(entries);
            score
        };
        cycles.iter().map(score).collect()
    }

    fn conclude(&mut self, proof: &Proof, items: &Items) -> Result<Tests, Error> {
        let (scorer, verdict) = (&mut self.scorer, proof.verdict()?);
        self.past.make_room(items.len());
        let mut choose = |rule: Rule| {
            let (unseen_at, emitted) = scorer.advice(rule, &self.past, items);
            Choice { rule, unseen_at, time: proof.time(rule), emitted }
        };
        let (result, best_guess) = (choose(verdict.result), choose(verdict.best_guess));
        Ok(Tests {
            verdict: verdict.map(|rule| items.names(scorer.order(rule, &self.past, items))),
            result,
            best_guess,
            start_time: proof.time(Rule::Start),
            failing_cycles: self.coverage.failing,
            cut_short_cycles: self.coverage.cut_short,
            left_out_cycles: self.coverage.left_out,
        })
    }
}
