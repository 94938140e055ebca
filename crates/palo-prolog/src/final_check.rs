//! The last check of a proven order, on every query that is remembered and not only on those that tested it.
//!
//! It can only take a claim back, so it spends none of δ.

use foldhash::{HashMap, HashSet};
use palo_core::{Certificate, GainInterval, Outcome, Verdict};
use rayon::prelude::*;

use crate::{
    measure::{Problem, Reordering},
    plan::Plan,
};

/// Of the queries that are cut off in both orders, so many are run again, with so many times the limit.
const SECOND_CHANCE: (usize, u64) = (4, 10);

/// A query on which a plan is cut off where the start ends, or its worst if it takes more inferences in all.
pub(crate) fn refutation<'a>(measure: &Reordering<'_>, plan: &Plan, queries: &'a [Problem]) -> Option<&'a Problem> {
    let (plans, mut texts) = (&measure.plans, HashSet::default());
    let distinct: Vec<_> = queries.iter().filter(|it| *plan != plans.as_written && texts.insert(&it.text)).collect();
    let costs: Vec<_> = distinct.par_iter().map(|on| (&on.text, measure.cost_of(plan, on))).collect();
    let costs = HashMap::from_iter(costs);
    let loss = |on: &&Problem| costs.get(&on.text).map_or(0, |&cost| i128::from(cost) - i128::from(on.as_written));
    if queries.iter().map(|on| loss(&on)).sum::<i128>() > 0 {
        return queries.iter().max_by_key(loss);
    }
    let cut_off: Vec<_> = distinct.into_iter().filter(|on| costs[&on.text] == measure.limit).collect();
    let is_lost_later = |on: &&Problem| {
        let cost = |plan, limit| measure.cost(&mut measure.machine(), plans.arrangement(plan), on, limit);
        let limit = SECOND_CHANCE.1 * measure.limit;
        let before = cost(&plans.as_written, limit);
        before < limit && cost(plan, 2 * before) == 2 * before
    };
    let lost = cut_off.iter().copied().find(|on| on.as_written < measure.limit);
    lost.or_else(|| cut_off.into_iter().take(SECOND_CHANCE.0).find(is_lost_later))
}

/// The verdict with nothing proven, and no guess.
pub(crate) fn withdrawn(verdict: Verdict<Plan>) -> Verdict<Plan> {
    let result = verdict.certificate.start.clone();
    let gain = GainInterval { low: 0.0, estimate: Some(0.0), high: 0.0, confidence: 1.0, problems: 0 };
    let certificate = Certificate { steps: Vec::new(), halt: None, gain, ..verdict.certificate };
    let (outcome, best_guess) = (Outcome::Undecided, result.clone());
    Verdict { outcome, result, best_guess, more_problems: None, certificate, trace: Default::default(), ..verdict }
}
