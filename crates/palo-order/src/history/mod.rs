//! Tests in continuous integration: the order that reaches a failure soonest.
//!
//! Cycles come in time order and failures come in runs, so no fixed order is best for long. What is tested is a
//! [`Rule`], which orders each cycle from the cycles before it. The certificate speaks of the cycles tested.

mod changes;
mod cycle;
mod following;
mod known_tests;
mod lateness;
mod missing_tests;
mod past;
mod proof;
mod rule;
mod runner;
mod scoring;
mod setup;
mod slow_tests;
pub mod suite;
mod wait;

use palo_core::{Settings, Verdict, Watcher};
use palo_job::{Finished, Job, Session, Taking};
pub use rule::Rule;
pub use runner::Runner;
use serde::{Deserialize, Serialize};

use self::{
    changes::{Blame, Lists},
    cycle::Cycle,
    following::Following,
    known_tests::KnownTests,
    missing_tests::{Counts, Extent, MissingTests},
    past::Past,
    proof::Proof,
    scoring::{Score, Scorer},
    setup::OwnTimes,
    slow_tests::SlowTests,
};
use crate::{
    Error, Options,
    intake::{Read, Reader},
    items::Items,
    run::{Run, Span, Timing},
};

/// ε unless it is chosen, as a share of a cycle's time. Only Figure 1 has a use for it.
const DEFAULT_EPSILON: f64 = 0.01;

/// What a history says about the next cycle.
#[derive(Clone, Debug)]
pub struct Tests {
    /// The result and its certificate, with each rule as the order that it gives now.
    pub verdict: Verdict<Vec<String>>,
    /// The rule that is proven, or else the start, which may be a rule that the runs already follow.
    pub result: Choice,
    /// The rule that has done best.
    pub best_guess: Choice,
    /// The start's total time to a first failure, over the cycles tested.
    pub start_time: f64,
    /// The part of it that first tests and slow tests took, and that may be set-up which the failing test needs.
    pub set_up_time: f64,
    /// The cycles that had a failure.
    pub failing_cycles: u64,
    /// Those of them that seem to have stopped at a failure, so that the tests they lack are unknown.
    pub cut_short_cycles: u64,
    /// Those of them that are no evidence, because their failures may have decided which rows they have, or their order.
    pub left_out_cycles: u64,
    /// Those of them that are no evidence, because their reports do not say in what order the tests ran.
    pub unordered_cycles: u64,
    /// The runs of this input that are no evidence, because they began before the cycle before them had ended.
    pub overlapping_runs: u64,
    /// Whether the changed files of the next cycle were given, so that the rules weigh them too.
    pub weighs_changes: bool,
}

impl Tests {
    /// What the certificate rests on, and δ does not cover. The same rows can come from a run that chose its tests
    /// and from one that stopped before the others, so no test on them could.
    pub const ASSUMES: &str = "no run stopped early or had its rows sorted by result, and no test did set-up for \
        later ones, without that being noticed";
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
    #[serde(rename = "coverage")]
    missing_tests: MissingTests,
    proof: Proof,
    #[serde(default)]
    record: Option<Bookkeeping>,
}

/// What a history knows beside its tests' results. A state of 0.1.0 has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Bookkeeping {
    #[serde(rename = "roster")]
    known_tests: KnownTests,
    own_times: OwnTimes,
    #[serde(default)]
    slow_tests: SlowTests,
    following: Following,
    #[serde(default)]
    blame: Blame,
    /// That of the latest cycle that was evidence.
    latest: Option<Span>,
    set_up_time: f64,
}

impl History {
    pub fn epsilon(&self) -> f64 {
        self.proof.epsilon()
    }
}

/// Scores each cycle before the rules learn from it.
struct Replay {
    past: Past,
    missing_tests: MissingTests,
    record: Bookkeeping,
    scorer: Scorer,
    changed: Lists,
    stored: Option<Proof>,
    /// Whether the user vouches for the order of the runs, whatever their timestamps.
    keeps_order: bool,
    overlapping_runs: u64,
}

pub(crate) fn learn(
    session: Session,
    reader: Reader,
    options: &Options,
    stored: Option<History>,
    watcher: &mut impl Watcher,
) -> Result<(Tests, History, Read), Error> {
    let first_record = || Bookkeeping { known_tests: KnownTests::of(&reader.items), ..Bookkeeping::default() };
    let (past, missing_tests, record, stored) = stored.map_or_else(Default::default, |it| {
        (it.past, it.missing_tests, it.record.unwrap_or_else(first_record), Some(it.proof))
    });
    let (scorer, keeps_order) = (Scorer::new(options), options.choices.stream || options.choices.all_new);
    let (changed, is_new) = (Lists::read(&options.changed)?, stored.is_none());
    let replay = Replay { past, missing_tests, record, scorer, changed, stored, keeps_order, overlapping_runs: 0 };
    let Finished { mut job, reader, climb: proof, skipped, closing } = session.run(replay, reader, watcher)?;
    // With a state, the lists may all be of cycles that it has used.
    if is_new {
        job.changed.check()?;
    }
    let (tests, Replay { past, missing_tests, record, .. }) = (job.conclude(&proof)?, job);
    Ok((tests, History { past, missing_tests, proof, record: Some(record) }, Read { reader, skipped, closing }))
}

impl Job for Replay {
    type Reader = Reader;
    type Climb = Proof;
    type Error = Error;
    const TAKING: Taking = Taking::InTimeOrder;

    fn join(first: &mut Vec<Run>, next: Vec<Run>) {
        first.extend(next);
    }

    /// A run cannot have followed an order that was learned from one which had not yet ended.
    fn problem(&mut self, reader: &Reader, cycles: Vec<Run>) -> Result<Option<Vec<Score>>, palo_files::Error> {
        let span = cycles[0].span;
        // A run that a wrong clock has dated would otherwise seem later than all that follow it.
        self.record.latest.take_if(|latest| latest.is_in_future() && span.is_some_and(|span| !span.is_in_future()));
        if let Some((span, latest)) = span.zip(self.record.latest).filter(|(span, latest)| span.began < latest.ended) {
            let is_stale = span.ended <= latest.began;
            if !(is_stale && self.keeps_order) {
                self.overlapping_runs += 1;
                if !is_stale {
                    self.late(reader, cycles);
                }
                return Ok(None);
            }
        }
        self.record.latest = span.or(self.record.latest);
        let scores = self.score(cycles, &reader.items);
        self.record.set_up_time += scores.iter().map(|score| score.set_up).sum::<f64>();
        Ok(Some(scores))
    }

    fn late(&mut self, reader: &Reader, cycles: Vec<Run>) {
        let counts = self.missing_tests.counts;
        self.score(cycles, &reader.items);
        self.missing_tests.counts = counts;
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
    /// Scores the cycles of one problem, and only then learns from them: they may be the jobs of one commit.
    fn score(&mut self, runs: Vec<Run>, read: &Items) -> Vec<Score> {
        let Self {
            past,
            missing_tests,
            scorer,
            changed,
            record: Bookkeeping { known_tests, own_times, slow_tests, following, blame, .. },
            ..
        } = self;
        let (mut scores, mut cycles) = (Vec::new(), Vec::new());
        for mut run in runs {
            missing_tests.excuse(known_tests.admit(&mut run.entries, read));
            past.make_room(known_tests.items.len());
            if scorer.runner() == Some(Runner::Nextest) {
                run.jobs.iter_mut().for_each(|job| job.timing = Timing::Isolated);
            }
            let (files, cycle) = (changed.of_cycle(&run.label), Cycle::of(run, known_tests.items.len()));
            if let Some(files) = files.as_ref().filter(|_| cycle.results.iter().any(|test| test.ends())) {
                changed.expect_past(files, past, blame, &known_tests.items);
            }
            let extent = missing_tests.judge(&cycle, &known_tests.items, scorer.has_start());
            known_tests.count(matches!(extent, Extent::Whole));
            scores.push(scorer.score(&cycle, extent, (past, own_times, slow_tests), &known_tests.items));
            past.expect_nothing();
            cycles.push((cycle, files));
        }
        for (cycle, files) in cycles {
            if let Some(files) = files {
                let turned = cycle.results.iter().filter(|it| it.ran() && it.ends() != past.failed_last(it.item()));
                blame.learn(&files, turned.map(|test| (known_tests.items.name(test.item()), test.cost)));
            }
            following.watch(&cycle, past);
            past.learn(&cycle.results);
            for job in &cycle.jobs {
                own_times.learn(job, &known_tests.items);
                slow_tests.learn(job, &known_tests.items);
            }
        }
        if let Some(renumbering) = known_tests.expire() {
            past.renumber(&renumbering);
            missing_tests.renumber(&renumbering);
            own_times.renumber(&renumbering);
            slow_tests.renumber(&renumbering);
            following.renumber(&renumbering);
            changed.renumber(&renumbering);
            scorer.renumber();
        }
        scores
    }

    fn conclude(&mut self, proof: &Proof) -> Result<Tests, Error> {
        let (scorer, items, mut verdict) = (&mut self.scorer, &self.record.known_tests.items, proof.verdict()?);
        self.past.make_room(items.len());
        self.changed.expect_next(&mut self.past, &self.record.blame, items);
        // A start that was given is a fixed order, so it comes back if it does better.
        let is_beaten = scorer.has_start() && verdict.best_guess == Rule::Start;
        if verdict.result == Rule::Start && self.record.following.is_following() && !is_beaten {
            (verdict.result, verdict.best_guess) = (proof.quickest()[0], proof.quickest()[0]);
        }
        let mut choose = |rule: Rule| {
            let (unseen_at, emitted) = scorer.advice(rule, &self.past, items);
            Choice { rule, unseen_at, time: proof.time(rule), emitted }
        };
        let (result, best_guess) = (choose(verdict.result), choose(verdict.best_guess));
        let Counts { failing, cut_short, left_out, unordered } = self.missing_tests.counts;
        Ok(Tests {
            verdict: verdict.map(|rule| items.names(scorer.order(rule, &self.past, items))),
            result,
            best_guess,
            start_time: proof.time(Rule::Start),
            set_up_time: self.record.set_up_time,
            failing_cycles: failing,
            cut_short_cycles: cut_short,
            left_out_cycles: left_out,
            unordered_cycles: unordered,
            overlapping_runs: self.overlapping_runs,
            weighs_changes: self.changed.has_next(),
        })
    }
}
