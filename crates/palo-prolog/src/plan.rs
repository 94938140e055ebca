//! The thing that is improved: an order for each run of goals or clauses.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use palo_core::order::Order;
use palo_logic::Arrangement;
use serde::{Deserialize, Serialize};

use crate::{
    Place, Program,
    program::Edits,
    safety::{Analysis, Holds, Movable, Run, Subject},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    orders: Vec<Order>,
    #[serde(skip)]
    arrangement: Arc<OnceLock<Arrangement>>,
}

/// One clause or predicate that is no longer as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The predicate, as in `parent/2`.
    pub predicate: String,
    /// Where the clause, or the predicate's first, was written.
    #[serde(flatten)]
    pub place: Place,
    /// Which of the predicate's clauses has its goals reordered, from 1, or none if it is the clauses that move.
    pub clause: Option<usize>,
    /// The goals or clauses in their new order, by their old numbers from 1.
    pub order: Vec<usize>,
}

/// Every plan that a program allows.
#[derive(Debug)]
pub(crate) struct Plans<'p> {
    pub analysis: Arc<Analysis<'p>>,
    pub movable: Movable,
    pub as_written: Plan,
    /// The runs of each clause's goals, in order, and then the run of clauses that it is in.
    runs_of: HashMap<usize, Vec<usize>>,
}

impl Plan {
    pub fn new(orders: Vec<Order>) -> Self {
        Self { orders, arrangement: Arc::default() }
    }

    pub fn orders(&self) -> &[Order] {
        &self.orders
    }
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.arrangement, &other.arrangement) || self.orders == other.orders
    }
}

impl<'p> Plans<'p> {
    pub fn new(analysis: Arc<Analysis<'p>>, movable: Movable) -> Self {
        let mut runs_of = HashMap::<_, Vec<_>>::default();
        for (number, run) in movable.runs.iter().enumerate() {
            let clauses =
                if let Subject::GoalsOf(clause) = run.subject { clause..clause + 1 } else { run.items.clone() };
            clauses.for_each(|clause| runs_of.entry(clause).or_default().push(number));
        }
        let as_written = Plan::new(movable.runs.iter().map(|run| run.orderings.start()).collect());
        Self { analysis, movable, as_written, runs_of }
    }

    pub fn runs(&self) -> &[Run] {
        &self.movable.runs
    }

    /// The runs of a clause's goals.
    pub fn goal_runs(&self, clause: usize) -> impl Iterator<Item = usize> {
        let runs = self.runs_of.get(&clause).into_iter().flatten().copied();
        runs.filter(|&run| self.runs()[run].subject != Subject::Clauses)
    }

    /// The runs whose order can matter to a search that entered these clauses, in order.
    pub fn runs_met(&self, entered: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut runs: Vec<_> = entered.filter_map(|clause| self.runs_of.get(&clause)).flatten().copied().collect();
        runs.sort_unstable();
        runs.dedup();
        runs
    }

    pub fn allow(&self, plan: &Plan) -> bool {
        let mut changed = self.runs().iter().zip(&plan.orders).filter(|(_, order)| !order.kept().is_sorted());
        changed.all(|(run, order)| run.allows(order.kept(), &self.analysis))
    }

    /// The allowed order to which a move of one run leads.
    pub fn neighbour(&self, run: usize, at: &Order, number: usize) -> Option<Order> {
        let run = &self.runs()[run];
        run.orderings.neighbour(at, number).filter(|order| run.allows(order.kept(), &self.analysis))
    }

    pub fn arrangement<'a>(&self, plan: &'a Plan) -> &'a Arrangement {
        plan.arrangement.get_or_init(|| {
            let mut arrangement = self.analysis.prover().as_written().clone();
            (0..plan.orders.len())
                .for_each(|run| self.rearrange(&mut arrangement, &plan.orders, run, &plan.orders[run]));
            arrangement
        })
    }

    /// Gives one run another order in an arrangement that otherwise follows `orders`.
    pub fn rearrange(&self, arrangement: &mut Arrangement, orders: &[Order], run: usize, order: &Order) {
        let (prover, Run { subject, items, .. }) = (self.analysis.prover(), &self.runs()[run]);
        if let Subject::GoalsOf(clause) = *subject {
            let goals = self.goal_order(clause, |other| if other == run { order } else { &orders[other] });
            prover.order_goals(arrangement, clause, goals);
        } else {
            items
                .clone()
                .zip(order.kept())
                .for_each(|(place, item)| prover.place_clause(arrangement, items.start + item, place));
        }
    }

    fn goal_order<'a>(&self, clause: usize, order_of: impl Fn(usize) -> &'a Order) -> Vec<usize> {
        let mut goals: Vec<_> = (0..self.analysis.program.clauses[clause].body.len()).collect();
        for run in self.goal_runs(clause) {
            let items = self.runs()[run].items.clone();
            items.clone().zip(order_of(run).kept()).for_each(|(place, item)| goals[place] = items.start + item);
        }
        goals
    }

    pub fn edits(&self, plan: &Plan) -> Edits {
        let mut edits = Edits::default();
        for (run, order) in self.runs().iter().zip(&plan.orders).filter(|(_, order)| !order.kept().is_sorted()) {
            if let Subject::GoalsOf(clause) = run.subject {
                edits.goals.insert(clause, self.goal_order(clause, |run| &plan.orders[run]));
            } else {
                let places = run.items.clone().zip(order.kept().iter().map(|item| run.items.start + item));
                edits.clauses.extend(places.filter(|(place, clause)| place != clause));
            }
        }
        edits
    }

    pub fn changes(&self, plan: &Plan) -> Vec<Change> {
        let (program, edits, mut changes) = (self.analysis.program, self.edits(plan), Vec::new());
        for (number, predicate) in program.predicates.all.iter().enumerate().filter(|(_, it)| it.has_rules) {
            let mut add = |at: usize, clause, order: Vec<usize>| {
                let (predicate, place) = (program.indicator(number), program.text.place(program.text.layouts[at].spot));
                changes.push(Change {
                    predicate,
                    place,
                    clause,
                    order: order.into_iter().map(|old| old + 1).collect(),
                });
            };
            let clauses = &predicate.clauses;
            if clauses.iter().any(|clause| edits.clauses.contains_key(clause)) {
                let old_number =
                    |place| clauses.partition_point(|clause| clause < edits.clauses.get(place).unwrap_or(place));
                add(clauses[0], None, clauses.iter().map(old_number).collect());
            }
            for (ordinal, clause) in (1..).zip(clauses) {
                edits.goals.get(clause).into_iter().for_each(|order| add(*clause, Some(ordinal), order.clone()));
            }
        }
        changes
    }
}

/// The program's text in a random one of the orders that are held to be safe, for checking that they are.
///
/// `pick(n)` gives a number below `n`.
pub fn scramble(program: &Program, mut pick: impl FnMut(usize) -> usize) -> String {
    let analysis = Analysis::new(program);
    let movable = Movable::new(&analysis, &Holds::new(&analysis, &[]));
    let plans = Plans::new(Arc::new(analysis), movable);
    let wander = |(number, run): (usize, &Run)| {
        let moves = run.orderings.moves(&run.orderings.start());
        (0..moves + pick(moves))
            .fold(run.orderings.start(), |at, _| plans.neighbour(number, &at, pick(moves)).unwrap_or(at))
    };
    program.text.joined(&plans.edits(&Plan::new(plans.runs().iter().enumerate().map(wander).collect())))
}
