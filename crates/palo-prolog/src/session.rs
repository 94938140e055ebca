//! One run of learning: a program, queries and perhaps a state in; a verdict, a new program and a state out.

use std::sync::Arc;

use palo_core::{Learner, Verdict, Watcher};
use palo_files::{Ledger, Source};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Account, Change, DEFAULT_EPSILON, Error, LeftAlone, Options, Program, State, drawing,
    intake::Intake,
    measure::Reordering,
    plan::{Plan, Plans},
    queries::Queries,
    safety::{Analysis, Freedom},
    state::{self, Kept, Question},
};

/// How many queries are run between two reports of progress.
const BATCH: usize = 512;

/// What a run found.
pub struct Learned<'p> {
    /// The result and its certificate, with each program as its changes from the one that was written.
    pub verdict: Verdict<Vec<Change>>,
    /// What could not be reordered, and why.
    pub left_alone: Vec<LeftAlone>,
    /// Whether the program has any other order at all.
    pub has_choice: bool,
    /// The queries that were left out or did not run to their end.
    pub account: Account,
    /// What the remembered queries cost. The plans were fitted to some of them.
    pub inferences: Inferences,
    /// What to store in order to go on.
    pub state: State,
    result: Plan,
    best_guess: Plan,
    learner: Learner<Reordering<'p>>,
}

/// The mean inferences of some queries under three programs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Inferences {
    /// How many queries. The means are 0 if there are none.
    pub queries: u64,
    /// Where each was cut off.
    pub limit: u64,
    /// As it was written.
    pub start: f64,
    /// As it is proven better.
    pub result: f64,
    /// As it looks best.
    pub best_guess: f64,
}

/// Learns an order for a program from its queries, going on from `state` if there is one.
pub fn learn<'p>(
    program: &'p Program,
    queries: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl Watcher,
) -> Result<Learned<'p>, Error> {
    let question = Question::new(program, options)?;
    let (settings, question, ledger, stored) = match state {
        Some(state) => {
            let settings = state::check(&state, &question, options)?;
            let (_, Kept { question, ledger, learner }) = state.into_parts();
            (settings, question, ledger, Some(learner))
        }
        None => (options.choices.settings(DEFAULT_EPSILON)?, question, Ledger::default(), None),
    };
    let analysis = Arc::new(Analysis::new(program));
    let queries = palo_files::Intake::new(Queries::open(queries, program)?, ledger, options.choices.all_new);
    let mut intake = Intake::new(queries, question, &analysis);
    let mut sample = Vec::new();
    if !options.choices.stream {
        while let Some(asked) = intake.next(&analysis, stored.is_some())? {
            sample.push(asked);
        }
    }

    let freedom = Freedom::new(&analysis, &intake.holds);
    let measure = Reordering::new(Plans::new(Arc::clone(&analysis), freedom), intake.question.limit, settings.method());
    let (start, mut bad_entry) = (measure.plans.as_written.clone(), None);
    let mut learner = match stored {
        Some(stored) => {
            let mut learner = Learner::resume(measure, stored);
            learner.set_epsilon(settings.epsilon())?;
            learner
        }
        None => Learner::new(measure, start, settings)?,
    };
    if options.choices.stream {
        let streamed = learner.stream_from(|| intake.next_problem(&analysis).map_err(Error::from), watcher);
        bad_entry = intake.queries.bad_entry(streamed)?;
    } else {
        let mut problems = Vec::new();
        for (done, batch) in (0..).step_by(BATCH).zip(sample.chunks(BATCH)) {
            watcher.counted("running", done, Some(sample.len() as u64));
            problems.extend(intake.problems(batch, &analysis));
        }
        drop(sample);
        intake.check_some()?;
        learner.sample_watched(problems, options.choices.seed, watcher)?;
    }
    let (account, question, ledger) = intake.close();
    let learned = Learned::new(learner, account, question, ledger);
    learned.state.unless_cut_short(bad_entry)?;
    Ok(learned)
}

impl<'p> Learned<'p> {
    fn new(mut learner: Learner<Reordering<'p>>, account: Account, question: Question, ledger: Ledger) -> Self {
        let (verdict, measure, problems) = (learner.verdict(), learner.measure(), learner.remembered());
        let queries = problems.len() as u64;
        let mean =
            |plan| problems.par_iter().map(|on| measure.cost_of(plan, on)).sum::<u64>() as f64 / queries.max(1) as f64;
        let (start, result) = (mean(&measure.plans.as_written), mean(&verdict.result));
        let best_guess = if verdict.best_guess == verdict.result { result } else { mean(&verdict.best_guess) };
        Self {
            left_alone: measure.plans.freedom.left_alone.clone(),
            has_choice: !measure.plans.runs().is_empty(),
            account,
            inferences: Inferences { queries, limit: measure.limit, start, result, best_guess },
            result: verdict.result.clone(),
            best_guess: verdict.best_guess.clone(),
            verdict: verdict.map(|plan| measure.plans.changes(&plan)),
            state: State::new(Kept { question, ledger, learner: learner.state().clone() }),
            learner,
        }
    }

    /// The program's files as one text, in the proven order or else in that of the `unproven` best guess.
    ///
    /// Store it in the [`Program::encoding`].
    pub fn rewritten(&self, unproven: bool) -> String {
        let plans = &self.learner.measure().plans;
        plans.analysis.program.text.rewritten(&plans.edits(self.plan(unproven)))
    }

    /// The inference graph of what the queries call, whose starting strategy is that order.
    pub fn graph(&self, unproven: bool) -> infgraph::Graph {
        drawing::graph(self.learner.measure(), self.plan(unproven), self.learner.remembered())
    }

    fn plan(&self, unproven: bool) -> &Plan {
        if unproven { &self.best_guess } else { &self.result }
    }
}
