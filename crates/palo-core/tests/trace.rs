//! The trace that reports draw, against sums taken straight from the problems.

mod support;

use palo_core::{Climber, Leap, Learner, Outcome};
use support::{Line, coins, settings};

const HILL: [f64; 6] = [0.2, 0.35, 0.5, 0.65, 0.8, 0.6];

#[test]
fn each_step_is_drawn_with_its_own_gains_and_the_moment_of_its_proof() {
    for (line, seed) in [(Line::with_both(6), 1), (Line::with_both(6), 2), (Line::with_moves(6), 3)] {
        let problems: Vec<_> = coins(&HILL, seed).take(20_000).collect();
        let mut learner = Learner::new(line, 0, settings(0.1)).unwrap();
        learner.stream(problems.clone()).unwrap();
        let verdict = learner.verdict();
        assert_eq!(verdict.outcome, Outcome::LocalOptimum);
        for (number, step) in verdict.certificate.steps.iter().enumerate() {
            let attempt = verdict.trace.attempts.iter().find(|attempt| attempt.step == Some(number)).unwrap();
            assert!(!attempt.points.is_empty());
            for point in &attempt.points {
                let fresh = &problems[attempt.began_after as usize..point.problems as usize];
                let mean = fresh.iter().map(|scores| scores[step.to] - scores[0]).sum::<f64>() / fresh.len() as f64;
                assert!((point.estimate().unwrap() - mean).abs() < 1e-9);
                assert!(point.interval().unwrap().contains(&(HILL[step.to] - HILL[0])));
            }
            let proof = attempt.points.iter().find(|point| point.evidence == Some(1.0));
            assert_eq!(proof.map(|point| point.problems), line.proposes.then_some(step.after_problems));
        }
        let result = verdict.trace.attempts.iter().find(|it| it.step == Some(verdict.certificate.steps.len() - 1));
        assert_eq!(result.unwrap().points.last().unwrap().open_moves, Some(0));
    }
}

#[test]
fn a_long_climb_with_many_challengers_keeps_a_small_trace() {
    let line = Line::with_leaps(100);
    let mut climber = Climber::new(&line, 0, settings(0.1)).unwrap();
    for (number, scores) in coins(&[0.5; 100], 4).take(20_000).enumerate() {
        if number % 200 == 100 {
            climber.challenge(&line, Leap::new(1 + number / 200 % 99, 0.01)).unwrap();
        }
        let report = climber.ask().measure(&line, &scores);
        climber.tell(&line, report).unwrap();
    }
    let attempts = climber.trace().attempts;
    assert_eq!(attempts.len(), 31);
    assert!(attempts.iter().all(|attempt| attempt.points.len() <= 60));
}
