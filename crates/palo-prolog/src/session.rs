//! One run of learning: a program, queries and perhaps a state in; a verdict, a new program and a state out.

use palo_core::{Learner, Verdict, Watcher};
use palo_files::Source;
use palo_job::{Finished, Session};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Account, Change, Error, LeftAlone, Options, Program, State, drawing,
    final_check::{refutation, withdrawn},
    intake::Intake,
    measure::Reordering,
    plan::Plan,
    queries::Queries,
    state::{Asking, Kept},
};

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
    /// A query on which the order that was proven does so badly that the verdict is taken back.
    pub refuted_by: Option<String>,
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
    let (mut session, stored) = Session::open(state, options.choices)?;
    let is_inherited = stored.as_ref().is_some_and(|kept| kept.is_inherited);
    let asking = Asking::new(&mut session.question, program, options, is_inherited)?;
    let mut queries = Queries::open(queries, program)?;
    let intake = Intake::new(program, &mut queries, asking, stored);
    let Finished { job, climb: mut learner, skipped, closing, .. } = session.run(intake, queries, watcher)?;

    let (mut verdict, measure, problems) = (learner.verdict(), learner.measure(), learner.remembered());
    let refuted_by = refutation(measure, &verdict.result, problems).map(|query| query.text.clone());
    if refuted_by.is_some() {
        verdict = withdrawn(verdict);
    }
    let queries = problems.len() as u64;
    let mean =
        |plan| problems.par_iter().map(|on| measure.cost_of(plan, on)).sum::<u64>() as f64 / queries.max(1) as f64;
    let (start, result) = (mean(&measure.plans.as_written), mean(&verdict.result));
    let best_guess = if verdict.best_guess == verdict.result { result } else { mean(&verdict.best_guess) };
    Ok(Learned {
        left_alone: measure.plans.movable.left_alone.clone(),
        has_choice: !measure.plans.runs().is_empty(),
        account: Account { known: skipped.known, ..job.account },
        inferences: Inferences { queries, limit: measure.limit, start, result, best_guess },
        refuted_by,
        result: verdict.result.clone(),
        best_guess: verdict.best_guess.clone(),
        verdict: verdict.map(|plan| measure.plans.changes(&plan)),
        state: closing.state(Kept {
            needing_order: job.needing_order,
            learner: learner.state().clone(),
            is_inherited,
        })?,
        learner,
    })
}

impl Learned<'_> {
    /// The program's files as one text, in the proven order or else in that of the `unproven` best guess.
    ///
    /// Store it in the [`Program::encoding`]. It is a program only if [`check_joinable`](Self::check_joinable) agrees.
    pub fn rewritten(&self, unproven: bool) -> String {
        let plans = &self.learner.measure().plans;
        plans.analysis.program.text.joined(&plans.edits(self.plan(unproven)))
    }

    /// Whether the files that were named, and the others if one of those changes, can be written as one.
    pub fn check_joinable(&self, unproven: bool) -> Result<(), palo_files::Error> {
        let plans = &self.learner.measure().plans;
        plans.analysis.program.text.check_joinable(&plans.edits(self.plan(unproven)))
    }

    /// The bytes to store for each of the [`Program::file_names`], in that order.
    pub fn rewritten_files(&self, unproven: bool) -> Vec<Vec<u8>> {
        let plans = &self.learner.measure().plans;
        plans.analysis.program.text.apart(&plans.edits(self.plan(unproven)))
    }

    /// The inference graph of what the queries call, whose starting strategy is that order.
    pub fn graph(&self, unproven: bool) -> infgraph::Graph {
        drawing::graph(self.learner.measure(), self.plan(unproven), self.learner.remembered())
    }

    fn plan(&self, unproven: bool) -> &Plan {
        if unproven { &self.best_guess } else { &self.result }
    }
}
