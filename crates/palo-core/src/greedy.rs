//! The proposer that every domain with moves has: plain hill-climbing on the problems seen so far.

use rayon::prelude::*;

use crate::{Error, MOST_MOVES, MoveGains, Moves, TryMeasure};

/// Roughly the most gains that one proposal measures.
const WORK: usize = 1 << 24;
/// That work is to last for this many steps, if there are problems enough to choose them by.
const USUAL_STEPS: usize = 32;
const FEWEST_PROBLEMS: usize = 64;
const MOST_PROBLEMS: usize = 1 << 14;
const MOST_STEPS: usize = 1000;
/// A mean over some problems is bumpy, so the walk goes on for this many steps past the best element that it has met.
const PATIENCE: usize = 4;
/// The problems whose gains are held at once.
const BLOCK: usize = 256;

/// The best element on the latest of the problems `seen` that moves lead to from `from`, if any is better than that.
pub(crate) fn climb<M: TryMeasure + ?Sized>(
    measure: &M,
    from: &M::Element,
    seen: &[M::Problem],
) -> Result<Option<M::Element>, Error> {
    let moves = measure.moves(from);
    if !(1..=MOST_MOVES).contains(&moves) || seen.is_empty() {
        return Ok(None);
    }
    let wanted = (WORK / (USUAL_STEPS * moves)).clamp(FEWEST_PROBLEMS, MOST_PROBLEMS);
    let seen = &seen[seen.len().saturating_sub(wanted)..];
    let (mut path, mut gained) = (vec![from.clone()], 0.0);
    let (mut best, mut most_gained) = (0, 0.0);
    while path.len() <= (best + PATIENCE).min(MOST_STEPS).min(WORK / (moves * seen.len())) {
        let at = &path[path.len() - 1];
        let totals = totals(measure, at, seen)?;
        let mut numbers: Vec<usize> = (0..totals.len()).collect();
        numbers.sort_by(|a, b| totals[*b].total_cmp(&totals[*a]));
        let onward = |number: usize| Some((number, measure.neighbour(at, number).filter(|to| !path.contains(to))?));
        let Some((number, next)) = numbers.into_iter().find_map(onward) else { break };
        gained += totals[number];
        if gained > most_gained {
            (best, most_gained) = (path.len(), gained);
        }
        path.push(next);
    }
    Ok((best > 0).then(|| path.swap_remove(best)))
}

/// What each move from `at` gains in all, at the least. A gain that what users really pay would veto counts as none.
fn totals<M: TryMeasure + ?Sized>(measure: &M, at: &M::Element, problems: &[M::Problem]) -> Result<Vec<f64>, Error> {
    let count = measure.moves(at).min(MOST_MOVES);
    let (moves, mut totals) = (Moves::all(at.clone(), count, true), vec![(0.0, 0.0); count]);
    let measured = |problem| {
        let mut gains = MoveGains::default();
        measure.try_move_gains(&moves, problem, &mut gains).map(|()| gains)
    };
    for block in problems.chunks(BLOCK) {
        for gains in block.par_iter().map(measured).collect::<Vec<_>>() {
            for (numbers, gain) in gains?.runs() {
                for (least, raw) in totals.iter_mut().take(numbers.end).skip(numbers.start) {
                    (*least, *raw) = (*least + gain.low, *raw + gain.raw);
                }
            }
        }
    }
    Ok(totals.into_iter().map(|(least, raw): (f64, f64)| if raw < 0.0 { least.min(0.0) } else { least }).collect())
}
