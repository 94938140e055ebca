//! Fitting a plan to queries: a first guess from the sizes of the relations, then moves that pay on a sample.
//!
//! Nothing here is proof. The guess gets past orders so slow that every query is cut off, where no move shows a gain.

mod estimate;
mod polish;

use foldhash::HashMap;

use self::polish::Polisher;
use crate::{
    measure::{Problem, Reordering},
    plan::Plan,
};

/// How many different queries a fit looks at.
const SAMPLE: usize = 400;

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
    Some(polisher.finish())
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
