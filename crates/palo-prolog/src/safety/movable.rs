//! The runs of goals and of clauses that may be reordered, and an account of all that may not.

use std::ops::Range;

use palo_core::order::Orderings;
use palo_logic::MOST_ARRANGED_CLAUSES;
use serde::Serialize;

use super::{
    Analysis, Holds, Need, Reason,
    kind::Kind,
    steps::{Hold, Step, need_of, steps},
};
use crate::{Place, program::Spot};

/// A longer run of goals is reordered in parts of this length.
const LONGEST_RUN: usize = 32;

/// Neighbouring goals or clauses, which change places only among themselves.
#[derive(Debug)]
pub(crate) struct Run {
    pub predicate: usize,
    pub subject: Subject,
    /// The numbers of the goals in their clause, or of the clauses in the program.
    pub items: Range<usize>,
    pub orderings: Orderings,
    /// What is sure before the first goal.
    kinds: Vec<Kind>,
    /// The goals, as bits, that may move only as filters. The others are then ordered by `orderings`.
    filters: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    GoalsOf(usize),
    Clauses,
}

/// The first items of an allowed order of a run.
#[derive(Clone, Debug)]
pub(crate) struct Prefix {
    pub placed: u64,
    kinds: Vec<Kind>,
}

/// Something that was not reordered, or not freely.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LeftAlone {
    /// The predicate, as in `parent/2`.
    pub predicate: String,
    /// Where it stands.
    #[serde(flatten)]
    pub place: Place,
    /// The kind of cause.
    pub reason: Reason,
    /// What was left alone and why, in words.
    pub explanation: String,
}

#[derive(Debug, Default)]
pub(crate) struct Movable {
    pub runs: Vec<Run>,
    pub left_alone: Vec<LeftAlone>,
}

impl Run {
    pub fn start(&self) -> Prefix {
        Prefix { placed: 0, kinds: self.kinds.clone() }
    }

    /// Adds an item, counted from the run's first, and says whether it may come next.
    pub fn extend(&self, prefix: &mut Prefix, item: usize, analysis: &Analysis<'_>) -> bool {
        let Subject::GoalsOf(clause) = self.subject else { return true };
        let (body, goal) = (&analysis.bodies[&clause], self.items.start + item);
        let is_due = self.orderings.precedence().before(item).iter().all(|earlier| prefix.placed >> earlier & 1 == 1);
        let is_filter = body.shared[goal].iter().all(|var| prefix.kinds[var.index()].is_ground());
        prefix.placed |= 1 << item;
        is_due
            && (is_filter || self.filters >> item & 1 == 0)
            && analysis.follow(&body.goals[goal], &mut prefix.kinds, 0).barrier().is_none()
    }

    /// Whether it has the items of another run, and lets them move as freely.
    pub fn covers(&self, other: &Self) -> bool {
        self.subject == other.subject
            && self.items.start <= other.items.start
            && other.items.end <= self.items.end
            && (self.filters == 0 || other.filters != 0)
    }

    pub fn allows(&self, order: &[usize], analysis: &Analysis<'_>) -> bool {
        let mut prefix = self.start();
        order.iter().all(|&item| self.extend(&mut prefix, item, analysis))
    }
}

impl Movable {
    pub fn new(analysis: &Analysis<'_>, holds: &Holds) -> Self {
        let (program, mut movable) = (analysis.program, Self::default());
        for (number, predicate) in program.predicates.all.iter().enumerate().filter(|(_, it)| it.has_rules) {
            if predicate.clauses.iter().any(|&clause| analysis.clause(clause).is_none()) {
                continue;
            }
            let (hold, first) = (holds.on(number), predicate.clauses[0]);
            if let Some(hold) = hold.filter(|_| predicate.clauses.len() > 1 || program.clauses[first].body.len() > 1) {
                let what = if hold.need == Need::Sequence { "it keeps its order" } else { "only its tests may move" };
                let explanation = format!("{what}, for the sake of {}", cause(analysis, hold));
                movable.note(analysis, number, program.text.layouts[first].spot, hold.reason, explanation);
            }
            if need_of(hold) == Need::Sequence
                || !predicate.clauses.iter().all(|&clause| program.text.may_change(clause))
            {
                continue;
            }
            let is_pure = |&clause: &usize| {
                (clause, program.clauses[clause].body.is_empty() || movable.add_goals(analysis, number, clause, hold))
            };
            let clauses: Vec<_> = predicate.clauses.iter().map(is_pure).collect();
            if hold.is_none() && clauses.len() <= MOST_ARRANGED_CLAUSES {
                for run in clauses.chunk_by(|a, b| a.1 && b.1 && program.text.layouts[b.0].continues) {
                    let (items, orderings) = (run[0].0..run[0].0 + run.len(), Orderings::new(run.len()));
                    let run = Run {
                        predicate: number,
                        subject: Subject::Clauses,
                        items,
                        orderings,
                        kinds: Vec::new(),
                        filters: 0,
                    };
                    movable.add(run, analysis);
                }
            }
        }
        movable
    }

    /// Adds the runs of a clause's goals, and says whether all of them are pure.
    fn add_goals(&mut self, analysis: &Analysis<'_>, predicate: usize, clause: usize, hold: Option<Hold>) -> bool {
        let program = analysis.program;
        let spot = |goal| program.text.goal(clause, goal);
        let steps =
            steps(analysis, &program.clauses[clause], &analysis.bodies[&clause], hold, &|goal| Some(spot(goal)));
        let has_choice = steps.len() > 1 || program.predicates.all[predicate].clauses.len() > 1;
        let mut start = 0;
        for part in steps.chunk_by(|a, b| a.barrier.or(b.barrier).is_none()).flat_map(|run| run.chunks(LONGEST_RUN)) {
            if let Some(reason) = part[0].barrier.filter(|_| has_choice) {
                let before = match reason.need() {
                    Need::FirstComings if start > 1 => "; before it only tests may move",
                    Need::Sequence if start > 1 => "; the goals before it keep their order",
                    _ => "",
                };
                let explanation = format!("nothing crosses `{}`, {reason}{before}", program.text.excerpt(spot(start)));
                self.note(analysis, predicate, spot(start), reason, explanation);
            } else if need_of(part[0].hold) < Need::Sequence {
                self.add(goal_run(predicate, clause, start, part), analysis);
            }
            start += part.len();
        }
        steps.iter().all(|step| step.barrier.is_none())
    }

    /// Keeps a run if it has any other order.
    fn add(&mut self, run: Run, analysis: &Analysis<'_>) {
        let start = run.orderings.start();
        let mut neighbours =
            (0..run.orderings.moves(&start)).filter_map(|number| run.orderings.neighbour(&start, number));
        if neighbours.any(|order| run.allows(order.kept(), analysis)) {
            self.runs.push(run);
        }
    }

    fn note(&mut self, analysis: &Analysis<'_>, predicate: usize, spot: Spot, reason: Reason, explanation: String) {
        let (predicate, place) = (analysis.program.indicator(predicate), analysis.program.text.place(spot));
        self.left_alone.push(LeftAlone { predicate, place, reason, explanation });
    }
}

/// Answers first come in the same order if the goals that bind variables keep theirs, and the others only filter.
fn goal_run(predicate: usize, clause: usize, start: usize, steps: &[Step]) -> Run {
    let held = (0..steps.len()).filter(|_| steps[0].hold.is_some());
    let (filters, binders): (Vec<_>, Vec<_>) = held.partition(|&goal| steps[goal].is_filter);
    let orderings = Orderings::new(steps.len()).with_precedence(binders.windows(2).map(|pair| (pair[0], pair[1])));
    Run {
        predicate,
        subject: Subject::GoalsOf(clause),
        items: start..start + steps.len(),
        orderings: orderings.expect("a chain has no cycle"),
        kinds: steps[0].kinds.clone(),
        filters: filters.into_iter().map(|goal| 1 << goal).sum(),
    }
}

fn cause(analysis: &Analysis<'_>, hold: Hold) -> String {
    match hold.spot {
        Some(spot) => format!("{} at {}", hold.reason, analysis.program.text.place(spot)),
        None if hold.reason == Reason::Kept => hold.reason.to_string(),
        None if hold.reason == Reason::Dynamic => "facts that a query changes".to_owned(),
        None => format!("{} in a query", hold.reason),
    }
}
