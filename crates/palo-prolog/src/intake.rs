//! From queries to problems: those that depend on the order of answers are set aside, and the rest are run as written.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use palo_core::{Learner, LearnerState, Settings, Watcher};
use palo_files::{Entries, Error};
use palo_job::{Job, Taking};
use palo_logic::{Ending, Run};
use rayon::prelude::*;

use crate::{
    Account, Answers, DEFAULT_EPSILON, Program,
    measure::{AnswerTaker, Problem, Reordering, inferences},
    old_state::{OldStateCheck, now_unsafe},
    plan::{Plan, Plans},
    queries::{Asked, Queries, as_clause, reread},
    safety::{Analysis, Asks, Holds, Movable, Need},
    state::{Asking, Kept},
};

/// How many different queries are remembered, so that one which comes again is not run again.
const MOST_REMEMBERED: usize = 1 << 16;
/// How many queries are run between two reports of progress.
const BATCH: usize = 512;

pub(crate) struct Intake<'p> {
    analysis: Arc<Analysis<'p>>,
    asking: Asking,
    old_state: Option<OldStateCheck<'p>>,
    stored: Option<LearnerState<Plan, Problem>>,
    pub account: Account,
    /// How many queries ask for a predicate that is itself unknown.
    undefined: u64,
    pub needing_order: Vec<String>,
    /// With what those queries ask.
    holds: Holds,
    /// What the program and `--keep` ask.
    own_holds: Holds,
    /// The predicates that have another order under those, once a query has asked for more.
    free: Option<Vec<usize>>,
    /// Whether each thing that queries have asked takes away one of those orders.
    narrowing: HashMap<Vec<(usize, Option<Need>)>, bool>,
    /// Whether a climb has begun, so that the choice of plans can no longer be narrowed.
    is_settled: bool,
    runs: HashMap<String, (Problem, Run)>,
}

impl<'p> Job for Intake<'p> {
    type Reader = Queries<'p>;
    type Climb = Learner<Reordering<'p>>;
    type Error = crate::Error;
    const TAKING: Taking = Taking::InGroups;

    fn problem(&mut self, queries: &Queries, asked: Asked) -> Result<Option<Problem>, Error> {
        Ok(self.admit(queries, asked)?.and_then(|asked| self.run(queries, &[asked]).pop()))
    }

    fn problems(
        &mut self,
        queries: &Queries,
        all: Vec<Asked>,
        watcher: &mut impl Watcher,
    ) -> Result<Vec<Problem>, Error> {
        let sample = all.into_iter().filter_map(|asked| self.admit(queries, asked).transpose());
        let (sample, mut problems) = (sample.collect::<Result<Vec<_>, _>>()?, Vec::new());
        for (done, batch) in (0..).step_by(BATCH).zip(sample.chunks(BATCH)) {
            watcher.counted("running", done, Some(sample.len() as u64));
            problems.extend(self.run(queries, batch));
        }
        self.check_some(queries).map(|()| problems)
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    fn climb(&mut self, _: &mut Queries, settings: Settings) -> Result<Self::Climb, crate::Error> {
        self.is_settled = true;
        let plans = Plans::new(Arc::clone(&self.analysis), Movable::new(&self.analysis, &self.holds));
        self.check_inherited(&plans.movable)?;
        let outdated = || now_unsafe("a part of this program");
        if self.stored.as_ref().is_some_and(|stored| *stored.start() != plans.as_written) {
            return Err(outdated().into());
        }
        let (start, measure) = (plans.as_written.clone(), Reordering::new(plans, self.asking.limit, settings.method()));
        let learner = palo_job::learner(measure, start, settings, self.stored.take())?;
        if learner.measure().plans.allow(learner.current()) { Ok(learner) } else { Err(outdated().into()) }
    }
}

impl<'p> Intake<'p> {
    pub fn new(program: &'p Program, queries: &mut Queries, asking: Asking, stored: Option<Kept>) -> Self {
        let analysis = Arc::new(Analysis::under(program, asking.is_inherited));
        let mut old_state = asking.is_inherited.then(|| OldStateCheck::new(program, &asking.kept));
        let (needing_order, stored) = stored.map(|kept| (kept.needing_order, Some(kept.learner))).unwrap_or_default();
        let own_holds = Holds::new(&analysis, &asking.kept);
        let mut holds = own_holds.clone();
        for text in &needing_order {
            if let Some(goal) = reread(program, text, &mut queries.symbols) {
                let clause = as_clause(goal);
                holds.grant(&analysis, holds.lacking(&analysis, &clause, &queries.symbols));
                if let Some(old_state) = &mut old_state {
                    old_state.grant(&clause, &queries.symbols);
                }
            }
        }
        let (is_settled, (account, undefined, runs, free, narrowing)) = (stored.is_some(), Default::default());
        Self {
            analysis,
            asking,
            old_state,
            stored,
            account,
            undefined,
            needing_order,
            holds,
            own_holds,
            free,
            narrowing,
            is_settled,
            runs,
        }
    }

    /// Refuses a state from 0.1.0 that has an order which today's rules forbid.
    fn check_inherited(&self, movable: &Movable) -> Result<(), Error> {
        self.old_state.as_ref().and_then(|it| it.unsafe_in(movable)).map_or(Ok(()), |name| Err(now_unsafe(&name)))
    }

    /// Whether granting what a query asks would take away an order that the program has.
    fn narrows(&mut self, asks: Asks) -> bool {
        let (analysis, own) = (&*self.analysis, &self.own_holds);
        let key = asks.iter().map(|(predicate, hold)| (*predicate, hold.map(|hold| hold.need))).collect();
        !asks.is_empty()
            && *self.narrowing.entry(key).or_insert_with(|| {
                let free = self
                    .free
                    .get_or_insert_with(|| Movable::new(analysis, own).runs.iter().map(|run| run.predicate).collect());
                let mut holds = own.clone();
                holds.grant(analysis, asks);
                free.iter()
                    .any(|&predicate| holds.on(predicate).map(|it| it.need) != own.on(predicate).map(|it| it.need))
            })
    }

    /// The query, if it can be evidence.
    ///
    /// One that narrows the choice of plans cannot, since challengers must not depend on the queries that test them.
    fn admit(&mut self, queries: &Queries, asked: Asked) -> Result<Option<Asked>, Error> {
        let clause = as_clause(asked.goal.clone());
        // One that asks more under the rules of 0.1.0 too gets the advice below.
        if self.old_state.as_mut().is_some_and(|it| it.grant(&clause, &queries.symbols))
            && self.holds.lacking(&self.analysis, &clause, &queries.symbols).is_empty()
        {
            self.check_inherited(&Movable::new(&self.analysis, &self.holds))?;
        }
        let asks = self.own_holds.lacking(&self.analysis, &clause, &queries.symbols);
        // Release 0.1.0 left out each query that asked for anything.
        if asks.is_empty() || !self.asking.is_inherited && !self.narrows(asks) {
            return Ok(Some(asked));
        }
        let analysis = &*self.analysis;
        self.account.need_order.add(asked.line);
        let lacking = self.holds.lacking(analysis, &clause, &queries.symbols);
        if let Some(name) = lacking.first().map(|(predicate, _)| analysis.program.indicator(*predicate)) {
            if self.is_settled {
                let cause =
                    format!("the query depends on the order of the answers of {name}, which is already being changed");
                return Err(
                    Error::new(queries.file(), format_args!("{cause}; start afresh with --keep {name}")).at(asked.line)
                );
            }
            self.holds.grant(analysis, lacking);
            self.needing_order.push(asked.text);
        }
        Ok(None)
    }

    /// Runs queries as the program was written, on rayon's threads, and leaves out those that the prover cannot run.
    fn run(&mut self, queries: &Queries, batch: &[Asked]) -> Vec<Problem> {
        if self.runs.len() > MOST_REMEMBERED {
            self.runs.clear();
        }
        let new: HashMap<_, _> =
            batch.iter().filter(|it| !self.runs.contains_key(&it.text)).map(|it| (&it.text, it)).collect();
        let (program, question, symbols) = (self.analysis.program, &self.asking, &queries.symbols);
        let (analysis, prover) = (&*self.analysis, self.analysis.prover());
        let run = |machine: &mut palo_logic::Machine<'_>, asked: &Asked| {
            let wants_all =
                question.answers == Answers::All || question.answers == Answers::Auto && asked.has_named_variable;
            let query = analysis.query(&asked.goal, symbols);
            let run =
                machine.run(&query, prover.as_written(), question.limit, &mut AnswerTaker { wants_all, entered: None });
            let query = Arc::new(OnceLock::from((asked.goal.clone(), query)));
            (
                asked.text.clone(),
                (Problem { text: asked.text.clone(), wants_all, as_written: run.inferences, query }, run),
            )
        };
        let new: Vec<_> =
            Vec::from_iter(new.into_values()).into_par_iter().map_init(|| prover.machine(), run).collect();
        self.runs.extend(new);
        let problem = |asked: &Asked| {
            let (problem, run) = &self.runs[&asked.text];
            self.account.count(asked.line, run.ending, program, symbols);
            let own = asked.goal.functor().filter(|&own| program.predicates.find(own).is_none());
            self.undefined += u64::from(own.is_some_and(|own| run.ending == Ending::Unknown(own)));
            inferences(*run).map(|_| problem.clone())
        };
        batch.iter().filter_map(problem).collect()
    }

    /// Refuses a file that has ended without any query about the program.
    fn check_some(&self, queries: &Queries) -> Result<(), Error> {
        let account = &self.account;
        match (account.not_run.first_line, &account.unknown) {
            _ if queries.count > self.undefined => Ok(()),
            (Some(line), Some(name)) => {
                let cause =
                    format!("the program defines neither {name} nor what any other query asks; is a file missing?");
                Err(Error::new(queries.file(), cause).at(line))
            }
            _ => Err(Error::new(queries.file(), "it has no queries; write a goal and a full stop on each line")),
        }
    }
}
