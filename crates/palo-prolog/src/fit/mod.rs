//! Fitting a plan to queries: a first guess from the sizes of the relations, then moves that pay on a sample.
//!
//! Nothing here is proof. The guess gets past orders so slow that every query is cut off, where no move shows a gain.

mod estimate;
mod polish;

use foldhash::{HashMap, HashSet};

use self::polish::Polisher;
use crate::{
    measure::{Problem, Reordering},
    plan::Plan,
};

/// How many different queries a fit looks at.
const SAMPLE: usize = 400;
/// How many changes are undone alone, in the hope of saving the others.
const MOST_UNDONE: usize = 8;

/// A query of the sample.
struct Example<'a> {
    problem: &'a Problem,
    count: f64,
    as_written: f64,
}

/// A plan for queries like those `seen`, with the mean share of their inferences that it saves.
pub(crate) fn plan(measure: &Reordering<'_>, current: &Plan, seen: &[Problem]) -> Option<(Plan, f64)> {
    let examples = sample(seen);
    if examples.is_empty() || measure.plans.runs().is_empty() {
        return None;
    }
    let guess = estimate::plan(&measure.plans, examples.iter().map(|it| (&measure.query(it.problem).0, it.count)));
    let guess = Polisher::new(measure, &guess, &examples);
    let mut polisher = if guess.is_beaten_by(current) { Polisher::new(measure, current, &examples) } else { guess };
    polisher.polish();
    let (plan, saved) = polisher.finish();
    let mended = mended(measure, plan.clone(), seen);
    Some(if mended == plan { (plan, saved) } else { (mended, 0.0) })
}

/// Undoes the changes that have a query cut off which ends as written: one if that will do, or else all that it meets.
fn mended(measure: &Reordering<'_>, mut plan: Plan, seen: &[Problem]) -> Plan {
    let (plans, mut texts) = (&measure.plans, HashSet::default());
    let distinct: Vec<_> = seen.iter().filter(|it| it.as_written < measure.limit && texts.insert(&it.text)).collect();
    let is_lost = |plan: &Plan, on: &Problem| measure.is_lost(measure.cost_of(plan, on), on);
    while let Some(lost) = distinct.iter().find(|on| is_lost(&plan, on)) {
        let mut met =
            plans.runs_met(measure.trace(&mut measure.machine(), plans.arrangement(&plan), lost).1.into_keys());
        met.retain(|&run| plan.orders()[run] != plans.as_written.orders()[run]);
        let without = |runs: &[usize]| {
            let mut orders = plan.orders().to_vec();
            runs.iter().for_each(|&run| orders[run] = plans.as_written.orders()[run].clone());
            Plan::new(orders)
        };
        let enough = met.chunks(1).take(MOST_UNDONE).map(without).find(|plan| !is_lost(plan, lost));
        plan = enough.unwrap_or_else(|| if met.is_empty() { plans.as_written.clone() } else { without(&met) });
    }
    plan
}

/// The latest queries, each once with its count.
fn sample(seen: &[Problem]) -> Vec<Example<'_>> {
    let (mut examples, mut places) = (Vec::<Example<'_>>::new(), HashMap::default());
    for problem in seen.iter().rev() {
        let place = *places.entry(&problem.text).or_insert(examples.len());
        match examples.get_mut(place) {
            Some(example) => example.count += 1.0,
            None if place == SAMPLE => break,
            None => examples.push(Example { problem, count: 1.0, as_written: problem.as_written.max(1) as f64 }),
        }
    }
    examples
}
