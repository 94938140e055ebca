//! Assumptions that help only together, which a search that adds one at a time cannot reach.

use crate::{Assumption, Assumptions, Example, Merit, Program, Theory};

/// The most steps that trying every pair on one example may take.
const AFFORDABLE: f64 = 4e6;
/// What it takes to compile a pair, in the same steps.
const COMPILING: f64 = 500.0;

/// `from` with every two of `candidates`, or nothing unless the theory is small enough to try them all.
pub(super) fn pairs(
    theory: &Theory,
    from: &Assumptions,
    candidates: &[Assumption],
    on: &[Example],
) -> Vec<Assumptions> {
    let root = Program::new(theory, &Assumptions::default()).expect("the root was checked");
    let (steps, count) = (Merit::of(&root, &on[..on.len().min(10)]).steps, candidates.len().pow(2) / 2);
    if count as f64 * steps.max(COMPILING) > AFFORDABLE {
        return Vec::new();
    }
    let with_later = |(at, first): (usize, &Assumption)| {
        let single = from.with(first);
        candidates[at + 1..].iter().map(move |second| single.with(second))
    };
    candidates.iter().enumerate().flat_map(with_later).collect()
}
