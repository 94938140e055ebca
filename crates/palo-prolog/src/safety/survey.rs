//! The goals whose reach is the whole program.

use palo_logic::Term;

use super::{
    Analysis, Body, Goal, Reason,
    steps::{Hold, sequence},
    vocabulary::{CALLERS, NAME_MAKERS, UPSETTING, lists},
};
use crate::{Program, program::Spot};

/// Looks through the whole program for a goal that may call a term, and for one after which nothing is safe.
pub(super) fn survey<'a>(
    analysis: &Analysis<'_>,
    bodies: impl Iterator<Item = (&'a Body<'a>, Spot)>,
) -> (Option<Hold>, Option<Hold>) {
    let program = analysis.program;
    let (mut calls_data, mut upset, mut calls_names, mut makes_names) = (None, None, None, false);
    let is_in = |list, term: &Term| program.parts(term).is_some_and(|(name, args)| lists(list, name, args.len()));
    for (body, spot) in bodies {
        let mut look = |goal: &Goal<'_>| {
            let Goal::Opaque(reason, term) = goal else { return };
            calls_data = calls_data.or((*reason >= Reason::Unknown && !term.is_ground()).then_some(spot));
            calls_names = calls_names.or(calls_variable(term, program).then_some(spot));
            let mut inside = vec![*term];
            while let Some(term) = inside.pop() {
                let reads_any_clause = matches!(program.parts(term), Some(("clause", [Term::Var(_), _, ..])));
                let is_upsetting = *reason == Reason::Anything || reads_any_clause || is_in(UPSETTING, term);
                upset = upset.or(is_upsetting.then_some(spot));
                makes_names |= is_in(NAME_MAKERS, term);
                inside.extend(term.args());
            }
        };
        body.goals.iter().for_each(|goal| goal.each(&mut look));
    }
    let is_hook = |head: &Term| {
        is_in(UPSETTING, head) && program.parts(head).is_some_and(|(name, _)| name.ends_with("_expansion"))
    };
    let first_clauses = program.predicates.all.iter().filter_map(|predicate| predicate.clauses.first());
    let hook = first_clauses.copied().find(|&clause| is_hook(&program.clauses[clause].head));
    let upset = upset.or(hook.map(|clause| program.text.layouts[clause].spot)).or(calls_names.filter(|_| makes_names));
    (
        calls_data.and_then(|spot| sequence(Reason::Unknown, Some(spot))),
        upset.and_then(|spot| sequence(Reason::Anything, Some(spot))),
    )
}

/// Whether a goal calls a term that is known only when it runs, or makes one to be called.
fn calls_variable(goal: &Term, program: &Program) -> bool {
    program.parts(goal).map_or(matches!(goal, Term::Var(_)), |(name, args)| {
        lists(CALLERS, name, args.len()) && matches!(args[0], Term::Var(_))
    })
}
