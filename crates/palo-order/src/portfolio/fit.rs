//! Fitting a schedule, after Streeter and Golovin's greedy rule: buy whatever solves the most for its time.

use infgraph::{Attempt, Builder, Context, Cost};

use super::{
    instance::Instance,
    slices::{Schedule, Schedules, Slice},
};

/// The solver with the least PAR10 when it has all the time, and that PAR10.
pub(super) fn single_best(schedules: Schedules, seen: &[Instance]) -> (Schedule, f64) {
    let alone = (0..schedules.solvers).map(|solver| vec![Slice { solver, time: schedules.cutoff }]);
    cheapest(schedules, seen, alone)
}

pub(super) fn best_schedule(schedules: Schedules, seen: &[Instance]) -> Schedule {
    let contexts: Vec<&Context> = seen.iter().flat_map(Instance::contexts).collect();
    let (alone, _) = single_best(schedules, seen);
    let solutions = solutions(schedules, &contexts);
    // Quick wins can leave too little for the one solver that needs long, so it is also given half from the outset.
    let shared = [0.0, 0.5].map(|head_start| {
        let mut times = vec![0.0; schedules.solvers];
        times[alone[0].solver] = head_start * schedules.cutoff;
        buy(&mut times, &solutions, contexts.len(), schedules.cutoff);
        ordered(stretched(&times, schedules.cutoff), &contexts)
    });
    cheapest(schedules, seen, [alone].into_iter().chain(shared.into_iter().filter(|slices| !slices.is_empty()))).0
}

fn cheapest(schedules: Schedules, seen: &[Instance], all: impl Iterator<Item = Schedule>) -> (Schedule, f64) {
    let priced = |schedule: Schedule| {
        let total: f64 = seen.iter().map(|on| schedules.mean_par10(&schedule, on)).sum();
        (schedule, total / seen.len().max(1) as f64)
    };
    all.map(priced).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a solver")
}

/// For each solver, the times at which it solves contexts, and which ones, soonest first.
fn solutions(schedules: Schedules, contexts: &[&Context]) -> Vec<Vec<(f64, usize)>> {
    let mut solutions = vec![Vec::new(); schedules.solvers];
    for (number, context) in contexts.iter().enumerate() {
        for (solver, Attempt { cost, .. }) in context.attempts().filter(|(_, attempt)| attempt.ends) {
            solutions[solver.index()].push((cost, number));
        }
    }
    solutions.iter_mut().for_each(|solved| solved.sort_unstable_by(|a, b| a.0.total_cmp(&b.0)));
    solutions
}

/// Lengthens slices for as long as that solves more within the cutoff.
fn buy(times: &mut [f64], solutions: &[Vec<(f64, usize)>], contexts: usize, cutoff: f64) {
    // Each purchase pays a fee in the comparison, so that their number stays small and no slice is a mere instant.
    let fee = cutoff / 1000.0;
    let (mut open, mut is_solved) = (solutions.to_vec(), vec![false; contexts]);
    loop {
        for (solved, &time) in open.iter().zip(times.iter()).filter(|(_, time)| **time > 0.0) {
            solved.iter().take_while(|(at, _)| *at <= time).for_each(|(_, context)| is_solved[*context] = true);
        }
        open.iter_mut().for_each(|solved| solved.retain(|(_, context)| !is_solved[*context]));
        let left = cutoff - times.iter().sum::<f64>();
        let offers = open.iter().zip(times.iter()).enumerate().flat_map(|(solver, (solved, &time))| {
            let affordable = (1u32..)
                .zip(solved)
                .map(|(count, (at, _))| (count, at.max(fee)))
                .take_while(move |(_, at)| at - time <= left);
            affordable.map(move |(count, at)| (f64::from(count) / (at - time + fee), solver, at))
        });
        let Some((_, solver, time)) = offers.reduce(|a, b| if b.0 > a.0 { b } else { a }) else { return };
        times[solver] = time;
    }
}

/// Slices that fill the cutoff, in whole ten-thousandths of it or finer. New instances do not end where old ones did.
fn stretched(times: &[f64], cutoff: f64) -> Schedule {
    let (stretch, per_unit) = (cutoff / times.iter().sum::<f64>(), 10f64.powi(4 - cutoff.log10().floor() as i32));
    let slice = |(solver, time): (usize, &f64)| Slice { solver, time: (time * stretch * per_unit).floor() / per_unit };
    let mut slices: Schedule = times.iter().enumerate().map(slice).filter(|slice| slice.time > 0.0).collect();
    // Rounding must not carry the sum past the cutoff, in whatever order it is taken.
    if slices.len() > 1 && slices.iter().map(|slice| slice.time).sum::<f64>() > cutoff - 0.5 / per_unit {
        slices[0].time = ((slices[0].time * per_unit).round() - 1.0) / per_unit;
    }
    slices
}

/// The slices in their cheapest order, which is that of a flat inference graph.
fn ordered(slices: Schedule, contexts: &[&Context]) -> Schedule {
    let list = Builder::list("solved", slices.iter().map(|slice| ("slice", Cost::up_to(slice.time))));
    let graph = list.build().expect("times are positive");
    let sliced: Vec<Context> =
        contexts.iter().map(|on| slices.iter().map(|slice| slice.attempt(on)).collect()).collect();
    graph.best_strategy(&sliced).arcs().map(|arc| slices[arc.index()]).collect()
}
