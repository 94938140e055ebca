//! The paper's Figure 1, written out as it is printed, is the oracle for the method that has its name.

mod support;

use std::f64::consts::PI;

use palo_core::{Climber, Method, Outcome};
use support::{Line, Scores, coins, settings};

const DELTA: f64 = 0.05;
/// Λ, the width of the range of a gain. It is the same for every move here, so it is Λ_max too.
const WIDTH: f64 = 2.0;

/// Each element that it climbs to, with the problems used by then, and the problems used when it halts.
fn figure_1(places: usize, epsilon: f64, problems: &mut impl Iterator<Item = Scores>) -> (Vec<(usize, u64)>, u64) {
    let (mut at, mut i, mut used, mut steps) = (0usize, 0.0, 0, Vec::new());
    'l1: loop {
        let neighbours: Vec<usize> = [at + 1, at.wrapping_sub(1)].into_iter().filter(|to| *to < places).collect();
        let (mut size, mut totals) = (0.0, vec![0.0; neighbours.len()]);
        loop {
            // L2
            let scores = problems.next().unwrap();
            (used, size, i) = (used + 1, size + 1.0, i + neighbours.len() as f64);
            for (to, total) in neighbours.iter().zip(&mut totals) {
                *total += scores[*to] - scores[at];
            }
            let log = (i * i * PI * PI / (3.0 * DELTA)).ln();
            // Equation 2
            if let Some(k) = totals.iter().position(|total| *total >= WIDTH * (size / 2.0 * log).sqrt()) {
                at = neighbours[k];
                steps.push((at, used));
                continue 'l1;
            }
            // Equation 3
            let has_enough = size >= 2.0 * WIDTH * WIDTH / (epsilon * epsilon) * log;
            if has_enough && totals.iter().all(|total| *total <= epsilon * size / 2.0) {
                return (steps, used);
            }
        }
    }
}

#[test]
fn the_climber_steps_and_halts_on_the_very_problems_that_the_printed_loop_does() {
    for (chances, epsilon) in
        [(&[0.1, 0.4, 0.8, 0.9, 0.2][..], 0.2), (&[0.5, 0.45], 0.3), (&[0.0, 0.3, 0.6, 1.0], 0.25)]
    {
        let line = Line::with_moves(chances.len());
        for seed in 0..10 {
            let mut climber = Climber::new(&line, 0, settings(epsilon).with_method(Method::Figure1)).unwrap();
            let problems: Vec<_> = coins(chances, seed).take(40_000).collect();
            climber.feed(&line, &problems, |climber| climber.outcome() == Outcome::LocalOptimum).unwrap();
            let steps = climber.steps().iter().map(|step| (step.to, step.after_problems)).collect();
            assert_eq!((steps, climber.problems_used()), figure_1(chances.len(), epsilon, &mut problems.into_iter()));
        }
    }
}
