//! The least sets of assumptions that explain one example.

use rayon::prelude::*;

use super::heats::MOST_LINKERS;
use crate::{
    Assumption, Assumptions, Example, Explanation, Grain, Program, Theory,
    perform::{Linker, Trace},
};

/// The argument under each of the [`least_sets`].
pub fn explanations(theory: &Theory, example: &Example) -> Vec<Explanation> {
    let argument = |set: &Assumptions| Explanation::new(theory, set, &example.view, None).ok();
    least_sets(theory, example).par_iter().filter_map(argument).collect()
}

/// The least sets of assumptions under which the theory chooses only what the teacher accepts, smallest first.
///
/// A set holds all that its argument touches, the root's assumptions included. Each is irreducible: under any part of
/// it, the theory chooses otherwise or needs something outside the set. The list is complete for the fewest
/// [coarse](Grain::Coarse) assumptions beyond the root that will do, if that is one or two. Otherwise it has the
/// irreducible parts of what [`search`](super::search) finds, and may be empty although a set exists.
pub fn least_sets(theory: &Theory, example: &Example) -> Vec<Assumptions> {
    let (root, candidates) = (Assumptions::default(), theory.candidates(Grain::Coarse));
    let singles: Vec<Assumptions> = candidates.iter().map(|it| root.with(it)).collect();
    let alone = || explaining(theory, example, [root.clone()].into_iter().chain(singles.iter().cloned()));
    let pairs = || {
        // Each thread has one linker, since it is what a linker remembers that saves the work.
        let threads = rayon::current_num_threads().min(MOST_LINKERS);
        let share = |thread: usize| {
            let firsts = candidates.iter().enumerate().skip(thread).step_by(threads);
            explaining(theory, example, firsts.flat_map(|(at, one)| singles[..at].iter().map(|it| it.with(one))))
        };
        (0..threads).into_par_iter().flat_map(share).collect()
    };
    // The search also adopts what only saves steps, and two idle assumptions can hide each other.
    let searched = || explaining(theory, example, parts(&super::search(theory, std::slice::from_ref(example))));
    let tiers: [&dyn Fn() -> Vec<Assumptions>; 3] = [&alone, &pairs, &searched];
    tiers.iter().map(|sets| least(theory, example, sets())).find(|found| !found.is_empty()).unwrap_or_default()
}

/// Those of `sets` under which every option that the teacher refuses costs more than some that it accepts.
fn explaining(theory: &Theory, example: &Example, sets: impl IntoIterator<Item = Assumptions>) -> Vec<Assumptions> {
    let (mut linker, options) = (Linker::new(theory), example.view.options());
    let mut refused: Vec<usize> = (options - example.choice).iter().collect();
    let explains = |set: &Assumptions| {
        linker.link(set).is_ok()
            && linker.with_costs(0, &example.view, |cost| {
                let least = (options & example.choice).iter().map(&mut *cost).min_by(|a, b| a.compare(*b));
                let rival = refused.iter().position(|it| least.is_none_or(|least| cost(*it).compare(least).is_le()));
                // What beat the teacher's choice under one set is likely to under the next.
                rival.inspect(|at| refused[..=*at].rotate_right(1)).is_none()
            })
    };
    sets.into_iter().filter(explains).collect()
}

/// Those of `sets` whose arguments do not touch all that another's does.
fn least(theory: &Theory, example: &Example, sets: Vec<Assumptions>) -> Vec<Assumptions> {
    let touching = |set: Assumptions| Some((Trace::touched(theory, &set, &example.view).ok()?, set));
    let mut found: Vec<(Vec<Assumption>, Assumptions)> = sets.into_par_iter().filter_map(touching).collect();
    found.sort_by(|a, b| (a.0.len(), a.1.len(), &a.1).cmp(&(b.0.len(), b.1.len(), &b.1)));
    let mut least: Vec<(Vec<Assumption>, Assumptions, u64)> = Vec::new();
    for (touched, set) in found {
        // Only a program can tell that the set needs no hidden fact.
        if !least.iter().any(|(smaller, ..)| smaller.iter().all(|it| touched.contains(it)))
            && let Ok(decision) = Program::new(theory, &set).map(|it| it.decide(&example.view))
            && example.accepts(decision.choice)
        {
            least.push((touched, set, decision.steps));
        }
    }
    least.sort_by_key(|(touched, set, steps)| (touched.len(), set.len(), *steps));
    least.into_iter().map(|(_, set, _)| set).collect()
}

/// Every subset.
fn parts(set: &Assumptions) -> Vec<Assumptions> {
    set.iter().fold(vec![Assumptions::default()], |parts, one| {
        parts.into_iter().flat_map(|part| [part.with(one), part]).collect()
    })
}
