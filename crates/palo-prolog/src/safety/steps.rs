//! A conjunction goal by goal: its barriers, and what each asks of the goals before it.

use palo_logic::{Clause, Term};

use super::{Analysis, Body, Goal, Need, Reason, constraints, kind::Kind};
use crate::program::Spot;

/// A number that a caller passes in is taken to be no larger than this.
const LARGEST_PARAMETER: f64 = 1e100;

/// A need, and what gave rise to it. That has no spot if it is a query or an option.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub need: Need,
    pub reason: Reason,
    pub spot: Option<Spot>,
}

/// One goal of a conjunction, where it was written.
pub(super) struct Step {
    /// What is sure before it.
    pub kinds: Vec<Kind>,
    pub barrier: Option<Reason>,
    /// What the goals after it, and its caller, ask of its answers.
    pub hold: Option<Hold>,
    /// Whether it binds nothing that another goal can see.
    pub is_filter: bool,
    /// Whether it may give `member/2` a list without an end, and not only because its own caller does.
    pub opens_list: bool,
}

pub(super) fn need_of(hold: Option<Hold>) -> Need {
    hold.map_or(Need::Nothing, |hold| hold.need)
}

fn stricter(first: Option<Hold>, second: Option<Hold>) -> Option<Hold> {
    if need_of(second) > need_of(first) { second } else { first }
}

pub(super) fn sequence(reason: Reason, spot: Option<Spot>) -> Option<Hold> {
    Some(Hold { need: Need::Sequence, reason, spot })
}

/// The goals of a clause whose own answers are under `hold`.
pub(super) fn steps(
    analysis: &Analysis<'_>,
    clause: &Clause,
    body: &Body<'_>,
    hold: Option<Hold>,
    spot: &dyn Fn(usize) -> Option<Spot>,
) -> Vec<Step> {
    let mut steps = walk(analysis, &body.goals, vec![Kind::Unknown; clause.variables]);
    let mut is_touched = vec![false; clause.variables];
    for (place, (step, goal)) in steps.iter_mut().zip(&body.goals).enumerate() {
        step.is_filter = body.shared[place].iter().all(|var| step.kinds[var.index()].is_ground());
        let is_arithmetic = matches!(goal, Goal::Is(..) | Goal::Compare(_));
        if is_arithmetic && step.barrier.is_some() && raises_at_once(analysis, clause, goal, &step.kinds, &is_touched) {
            step.barrier = Some(Reason::Parameter);
        }
        if step.barrier == Some(Reason::OpenList)
            && ends_with_callers_lists(analysis, clause, goal, &step.kinds, &is_touched)
        {
            (step.barrier, step.opens_list) = (Some(Reason::Parameter), false);
        }
        match goal {
            Goal::Compare(_) => {}
            Goal::Is(result, _) => result.each_var(&mut |var| is_touched[var.index()] = true),
            _ => clause.body[place].each_var(&mut |var| is_touched[var.index()] = true),
        }
    }
    let constrained =
        if analysis.is_first_release { Vec::new() } else { constraints::reached(analysis, clause, body, &steps) };
    for step in constrained.iter().map(|(place, _)| *place) {
        steps[step].barrier = steps[step].barrier.max(Some(Reason::Constrained));
    }
    pass_back(&mut steps, hold, spot);
    for (place, source) in constrained {
        steps[place].hold = stricter(steps[place].hold, sequence(Reason::Constrained, spot(source)));
    }
    steps
}

/// Whether a goal ends if the lists that come straight from the caller have an end.
fn ends_with_callers_lists(
    analysis: &Analysis<'_>,
    clause: &Clause,
    goal: &Goal<'_>,
    kinds: &[Kind],
    is_touched: &[bool],
) -> bool {
    let (mut kinds, mut lists) = (kinds.to_vec(), Vec::new());
    goal.each(&mut |goal| match goal {
        Goal::Member(_, list) => lists.push(*list),
        Goal::Call(callee, args) if analysis.has_member[*callee] => lists.extend(*args),
        _ => {}
    });
    let is_passed =
        |list: &&&Term| matches!(list, Term::Var(var) if !is_touched[var.index()]) && clause.head.args().contains(list);
    lists.iter().filter(is_passed).for_each(|list| Kind::Ground.learn(list, &mut kinds));
    analysis.follow(goal, &mut kinds, 0).barrier().is_none()
}

/// Whether arithmetic can only go wrong through what the caller passed, and so does at its first turn or never.
///
/// The caller may pass one variable twice, so what the body binds in the head must be all numbers or all words.
fn raises_at_once(
    analysis: &Analysis<'_>,
    clause: &Clause,
    goal: &Goal<'_>,
    kinds: &[Kind],
    is_touched: &[bool],
) -> bool {
    let (mut kinds, mut is_uniform) = (kinds.to_vec(), true);
    clause.head.each_var(&mut |var| match kinds[var.index()] {
        Kind::Number(_) | Kind::Word => {}
        _ if is_touched[var.index()] => is_uniform = false,
        _ => kinds[var.index()] = Kind::number(LARGEST_PARAMETER, false),
    });
    is_uniform && analysis.follow(goal, &mut kinds, 0).barrier().is_none()
}

pub(super) fn walk(analysis: &Analysis<'_>, goals: &[Goal<'_>], mut kinds: Vec<Kind>) -> Vec<Step> {
    let step = |goal| Step {
        kinds: kinds.clone(),
        barrier: analysis.follow(goal, &mut kinds, 0).barrier(),
        hold: None,
        is_filter: false,
        opens_list: true,
    };
    goals.iter().map(step).collect()
}

/// Hands each barrier's need to the goals before it.
pub(super) fn pass_back(steps: &mut [Step], mut hold: Option<Hold>, spot: &dyn Fn(usize) -> Option<Spot>) {
    for (place, step) in steps.iter_mut().enumerate().rev() {
        step.hold = hold;
        hold = stricter(hold, step.barrier.map(|reason| Hold { need: reason.need(), reason, spot: spot(place) }));
    }
}
