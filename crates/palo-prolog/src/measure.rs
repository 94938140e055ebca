//! What a plan gains on a query: the share of the written program's inferences that it saves.
//!
//! Inferences have no useful bound, so that share stands in for them. It is a score of each plan, and not of a pair,
//! so gains add up along a climb.

use std::{
    ops::{ControlFlow, RangeInclusive},
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use foldhash::HashMap;
use palo_core::{Gain, Measure, Method, MoveGains, Moves, Space};
use palo_logic::{Answer, Arrangement, Ending, Listener, Machine, Query, Run, Symbols, Term};
use serde::{Deserialize, Serialize};

use crate::{
    fit,
    plan::{Plan, Plans},
    queries::reread,
};

/// Unless exact gains are needed, a neighbour is run for this many times the inferences of its plan, and some more.
const PATIENCE: (u64, u64) = (4, 256);
/// What a plan is taken to cost where it is cut off and the start is not. No saving on other queries makes up for it.
const ENDLESS: f64 = 1e30;
/// A query is not run for each of more than this many moves, if that would take more than this many inferences. Its
/// time would grow with the square of the program's depth. That can only withhold a claim.
const MOST_TRIED: (usize, u64) = (128, 16_384);
/// A fit to this many queries that saves this share shows that the start will be left by a leap.
const CLEAR_LEAD: (usize, f64) = (32, 0.25);

#[derive(Debug)]
pub(crate) struct Reordering<'p> {
    pub plans: Plans<'p>,
    pub limit: u64,
    /// Where the move numbers of each run begin, and last where they end.
    first_moves: Vec<usize>,
    /// For reading the queries that a state remembers.
    symbols: Mutex<Symbols>,
    /// Once set, the start's neighbours are not run on costly queries. That can only withhold a claim.
    start_is_beaten: AtomicBool,
    takes_leaps: bool,
}

/// A query, with what it costs as the program was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub text: String,
    pub wants_all: bool,
    pub as_written: u64,
    #[serde(skip)]
    pub query: Arc<OnceLock<(Term, Query)>>,
}

/// Takes the answers that a query wants, and perhaps counts how often each clause is entered.
pub(crate) struct AnswerTaker {
    pub wants_all: bool,
    pub entered: Option<HashMap<usize, u64>>,
}

impl Listener for AnswerTaker {
    #[inline]
    fn answer(&mut self, _: Answer<'_>) -> ControlFlow<()> {
        if self.wants_all { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    #[inline]
    fn entered(&mut self, clause: usize) {
        if let Some(entered) = &mut self.entered {
            *entered.entry(clause).or_default() += 1;
        }
    }
}

/// The inferences of a run, unless it stopped at something that the prover lacks.
pub(crate) fn inferences(run: Run) -> Option<u64> {
    (!matches!(run.ending, Ending::Unknown(_) | Ending::Unsupported)).then_some(run.inferences)
}

/// The share of `as_written` that is saved. Twice the inferences or more count as twice.
fn score(inferences: u64, as_written: u64) -> f64 {
    (1.0 - inferences.max(1) as f64 / as_written.max(1) as f64).max(-1.0)
}

impl<'p> Reordering<'p> {
    pub fn new(plans: Plans<'p>, limit: u64, method: Method) -> Self {
        let mut first_moves = vec![0];
        for (run, order) in plans.runs().iter().zip(plans.as_written.orders()) {
            first_moves.push(first_moves[first_moves.len() - 1] + run.orderings.moves(order));
        }
        let symbols = Mutex::new(plans.analysis.program.symbols().clone());
        Self {
            plans,
            limit,
            first_moves,
            symbols,
            start_is_beaten: AtomicBool::new(false),
            takes_leaps: method == Method::Betting,
        }
    }

    pub fn machine(&self) -> Machine<'p> {
        self.plans.analysis.prover().machine()
    }

    pub fn query<'a>(&self, problem: &'a Problem) -> &'a (Term, Query) {
        problem.query.get_or_init(|| {
            let (program, mut symbols) =
                (self.plans.analysis.program, self.symbols.lock().unwrap_or_else(PoisonError::into_inner));
            let goal = reread(program, &problem.text, &mut symbols).expect("it was read before, with these operators");
            let query = self.plans.analysis.query(&goal, &symbols);
            (goal, query)
        })
    }

    /// The inferences of a query, up to `limit`.
    pub fn cost(&self, machine: &mut Machine<'_>, arrangement: &Arrangement, on: &Problem, limit: u64) -> u64 {
        let mut taker = AnswerTaker { wants_all: on.wants_all, entered: None };
        inferences(machine.run(&self.query(on).1, arrangement, limit, &mut taker)).unwrap_or(limit)
    }

    /// The inferences of a query, and how often it enters each clause.
    pub fn trace(
        &self,
        machine: &mut Machine<'_>,
        arrangement: &Arrangement,
        on: &Problem,
    ) -> (u64, HashMap<usize, u64>) {
        let mut taker = AnswerTaker { wants_all: on.wants_all, entered: Some(HashMap::default()) };
        let run = machine.run(&self.query(on).1, arrangement, self.limit, &mut taker);
        (inferences(run).unwrap_or(self.limit), taker.entered.unwrap_or_default())
    }

    pub fn cost_of(&self, plan: &Plan, on: &Problem) -> u64 {
        let run = || self.cost(&mut self.machine(), self.plans.arrangement(plan), on, self.limit);
        if *plan == self.plans.as_written { on.as_written } else { run() }
    }

    /// Whether a plan that takes so many `inferences` is cut off on a query that ends as the program was written.
    pub fn is_lost(&self, inferences: u64, on: &Problem) -> bool {
        inferences == self.limit && on.as_written < self.limit
    }

    /// What users pay for so many inferences.
    fn price(&self, inferences: u64, on: &Problem) -> f64 {
        if self.is_lost(inferences, on) { ENDLESS } else { inferences as f64 }
    }

    /// The run that a move number belongs to, and its number there.
    fn locate(&self, number: usize) -> (usize, usize) {
        let run = self.first_moves.partition_point(|&first| first <= number) - 1;
        (run, number - self.first_moves[run])
    }

    /// A score lies between −1 and 1 and the start's is 0. So a gain from the start is within ±1, and any other within
    /// ±2.
    fn range_from(&self, from: &Plan) -> RangeInclusive<f64> {
        if *from == self.plans.as_written { -1.0..=1.0 } else { -2.0..=2.0 }
    }
}

impl Space for Reordering<'_> {
    type Element = Plan;

    fn range(&self, from: &Plan, _: &Plan) -> RangeInclusive<f64> {
        self.range_from(from)
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, _: &Plan) -> usize {
        self.first_moves[self.first_moves.len() - 1]
    }

    fn neighbour(&self, at: &Plan, number: usize) -> Option<Plan> {
        let ((run, number), mut orders) = (self.locate(number), at.orders().to_vec());
        orders[run] = self.plans.neighbour(run, &orders[run], number)?;
        Some(Plan::new(orders))
    }

    fn move_range(&self, at: &Plan, number: usize) -> Option<RangeInclusive<f64>> {
        let (run, number) = self.locate(number);
        self.plans.neighbour(run, &at.orders()[run], number).map(|_| self.range_from(at))
    }

    fn measure_name(&self) -> String {
        "the share of a query's inferences, as the program was written, that is saved (at worst -1)".to_owned()
    }
}

impl Measure for Reordering<'_> {
    type Problem = Problem;

    fn gain(&self, from: &Plan, to: &Plan, on: &Problem) -> Gain {
        let (as_written, before, after) = (on.as_written, self.cost_of(from, on), self.cost_of(to, on));
        Gain::exact(score(after, as_written) - score(before, as_written))
            .standing_for(self.price(before, on) - self.price(after, on))
    }

    /// Runs only the neighbours that differ in a clause which the plan entered, and gives up on those that do badly.
    /// Any other neighbour would make the very same inferences, and so gains zero.
    fn move_gains(&self, moves: &Moves<Plan>, on: &Problem, gains: &mut MoveGains) {
        let (as_written, at) = (on.as_written, moves.at());
        if as_written > PATIENCE.1 && self.start_is_beaten.load(Ordering::Relaxed) && *at == self.plans.as_written {
            return gains.add(0..self.moves(at), Gain::between(-1.0, 1.0));
        }
        let (mut machine, mut arrangement) = (self.machine(), None);
        let (before, entered) = self.trace(&mut machine, self.plans.arrangement(at), on);
        let patience = if moves.need_exact() { self.limit } else { self.limit.min(PATIENCE.0 * before + PATIENCE.1) };
        let (met, gain) =
            (self.plans.runs_met(entered.into_keys()), |after| score(after, as_written) - score(before, as_written));
        let is_met = |number: &usize| met.binary_search(&self.locate(*number).0).is_ok();
        let tried: Vec<_> = moves.live().filter(is_met).collect();
        if self.takes_leaps && tried.len() > MOST_TRIED.0 && tried.len() as u64 * before > MOST_TRIED.1 {
            let unknown = Gain::between(gain(2 * as_written.max(1)), gain(0));
            return tried.chunk_by(|a, b| a + 1 == *b).for_each(|all| gains.add(all[0]..all[0] + all.len(), unknown));
        }
        for number in tried {
            let (run, own_number) = self.locate(number);
            let (orderings, order) = (&self.plans.runs()[run].orderings, &at.orders()[run]);
            let Some(moved) = orderings.neighbour(order, own_number) else { continue };
            let arrangement = arrangement.get_or_insert_with(|| self.plans.arrangement(at).clone());
            self.plans.rearrange(arrangement, at.orders(), run, &moved);
            let least = self.cost(&mut machine, arrangement, on, patience);
            self.plans.rearrange(arrangement, at.orders(), run, order);
            // A run that was given up costs something between `patience` and the limit, so its gain has bounds.
            let most = if least == patience { self.limit } else { least };
            gains.add(
                number..number + 1,
                Gain::between(gain(most), gain(least)).standing_for(self.price(before, on) - self.price(most, on)),
            );
        }
    }

    fn propose(&self, current: &Plan, seen: &[Problem]) -> Option<Plan> {
        let (plan, saved) = fit::plan(self, current, seen)?;
        let has_clear_lead = seen.len() >= CLEAR_LEAD.0 && saved >= CLEAR_LEAD.1;
        self.start_is_beaten.fetch_or(self.takes_leaps && has_clear_lead, Ordering::Relaxed);
        Some(plan)
    }
}
