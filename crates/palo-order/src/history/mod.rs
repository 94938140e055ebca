//! Tests in continuous integration: the order that reaches a failure soonest.
//!
//! Cycles come in time order and failures come in runs, so no fixed order is best for long. What is tested is a
//! [`Rule`], which orders each cycle from the cycles before it. The certificate speaks of the cycles tested.

mod coverage;
mod lateness;
mod past;
mod proof;
mod rule;
mod runner;
mod scoring;

use palo_core::{Verdict, Watcher};
pub use rule::Rule;
pub use runner::Runner;
use serde::{Deserialize, Serialize};

use self::{coverage::Coverage, past::Past, proof::Proof, scoring::Scorer};
use crate::{Answer, Error, Options, intake::Intake, run::Run, state::Climb};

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

pub(crate) fn learn(
    intake: &mut Intake,
    options: &Options,
    stored: Option<History>,
    watcher: &mut impl Watcher,
) -> Result<(Answer, Climb), Error> {
    let mut history = match stored {
        Some(history) => history,
        None => {
            let proof = Proof::new(options.choices.settings(DEFAULT_EPSILON)?)?;
            History { past: Past::default(), coverage: Coverage::default(), proof }
        }
    };
    options.choices.epsilon.map(|epsilon| history.proof.set_epsilon(epsilon)).transpose()?;
    let (mut scorer, total) = (Scorer::new(options), intake.entries.runs.left());
    // The order for the next cycle needs the latest ones, so even a stream is read to its end.
    for done in 0.. {
        watcher.counted("testing", done, total);
        match intake.next_stretch(Vec::extend) {
            Ok(Some((cycles, is_evidence))) => history.observe(&cycles, is_evidence, &mut scorer, intake)?,
            Err(fault) if !watcher.wants_to_stop() => return Err(fault.into()),
            _ => break,
        }
    }
    Ok((Answer::Tests(Box::new(history.conclude(&mut scorer, intake)?)), Climb::Tests(Box::new(history))))
}

impl History {
    /// Scores each cycle before the rules learn from it.
    fn observe(
        &mut self,
        cycles: &[Run],
        is_evidence: bool,
        scorer: &mut Scorer,
        intake: &Intake,
    ) -> Result<(), Error> {
        let (items, mut scores) = (&intake.entries.items, Vec::new());
        self.past.make_room(items.len());
        for Run { entries, .. } in cycles {
            let extent = self.coverage.judge(entries, items, scorer.has_start());
            scores.push(scorer.score(entries, &extent, &self.past, items));
            self.past.learn(entries);
        }
        if is_evidence { Ok(self.proof.observe(&scores)?) } else { Ok(()) }
    }

    fn conclude(&mut self, scorer: &mut Scorer, intake: &Intake) -> Result<Tests, Error> {
        let (items, verdict) = (&intake.entries.items, self.proof.verdict()?);
        self.past.make_room(items.len());
        let mut choose = |rule: Rule| {
            let (unseen_at, emitted) = scorer.advice(rule, &self.past, items);
            Choice { rule, unseen_at, time: self.proof.time(rule), emitted }
        };
        let (result, best_guess) = (choose(verdict.result), choose(verdict.best_guess));
        Ok(Tests {
            verdict: verdict.map(|rule| items.names(scorer.order(rule, &self.past, items))),
            result,
            best_guess,
            start_time: self.proof.time(Rule::Start),
            failing_cycles: self.coverage.failing,
            cut_short_cycles: self.coverage.cut_short,
            left_out_cycles: self.coverage.left_out,
        })
    }
}
