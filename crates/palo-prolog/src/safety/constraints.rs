//! The goals whose variables a library may have constrained, as `X #> 3` or `freeze(X, Goal)` does.
//!
//! Binding such a variable runs goals that we cannot see, so what binds it keeps its order.

use palo_logic::{Clause, Term};

use super::{
    Analysis, Body, Goal, Reason,
    steps::Step,
    vocabulary::{UNCONSTRAINING, lists},
};
use crate::Program;

/// Whether a goal may itself leave a constraint: any that we do not know may.
pub(super) fn is_source(goal: &Goal<'_>, program: &Program) -> bool {
    let is_known = |term| program.parts(term).is_some_and(|(name, args)| lists(UNCONSTRAINING, name, args.len()));
    matches!(goal, Goal::Opaque(reason, term) if *reason >= Reason::Unknown && !term.is_ground() && !is_known(term))
}

/// The places of the goals that may meet a constraint from their own clause, each with that of the first to leave one.
pub(super) fn reached(
    analysis: &Analysis<'_>,
    clause: &Clause,
    body: &Body<'_>,
    steps: &[Step],
) -> Vec<(usize, usize)> {
    let constrains = |goal: &Goal<'_>| {
        matches!(goal, Goal::Call(callee, _) if analysis.may_constrain[*callee]) || is_source(goal, analysis.program)
    };
    let (mut is_met, mut is_constrained) = (vec![false; clause.variables], vec![false; clause.variables]);
    let (mut reached, mut source) = (Vec::new(), None);
    clause.head.each_var(&mut |var| is_met[var.index()] = true);
    for (place, (goal, step)) in body.goals.iter().zip(steps).enumerate() {
        let unbound = unbound(&clause.body[place], step);
        let (meets, leaves) = (unbound.iter().any(|&var| is_constrained[var]), goal.has(constrains));
        // A branch or a conjunction may meet what it has left itself.
        let is_compound = !matches!(goal, Goal::Call(..) | Goal::Opaque(..));
        if meets || leaves && !unbound.is_empty() {
            let source = *source.get_or_insert(place);
            reached.extend((meets || is_compound).then_some((place, source)));
            // Any two variables that have come up may be one.
            if unbound.iter().any(|&var| is_met[var]) {
                is_constrained.clone_from(&is_met);
            }
            unbound.iter().for_each(|&var| is_constrained[var] = true);
        }
        unbound.iter().for_each(|&var| is_met[var] = true);
    }
    reached
}

fn unbound(goal: &Term, step: &Step) -> Vec<usize> {
    let mut unbound = Vec::new();
    goal.each_var(&mut |var| unbound.extend((!step.kinds[var.index()].is_ground()).then_some(var.index())));
    unbound
}
