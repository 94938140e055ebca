//! A stored climb stays true when its domain changes its moves, and when its cache is of no use.

mod support;

use std::ops::RangeInclusive;

use palo_core::{Gain, Learner, LearnerState, Measure, Method, Outcome, Space};
use serde_json::Value;
use support::{Line, Scores, coins, settings};

/// Every other place is one move from the start, in the order of `targets`.
#[derive(Clone)]
struct Star {
    targets: Vec<usize>,
    numbering: Option<u32>,
}

impl Space for Star {
    type Element = usize;

    fn range(&self, _: &usize, _: &usize) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn numbering(&self) -> Option<u32> {
        self.numbering
    }

    fn moves(&self, _: &usize) -> usize {
        self.targets.len()
    }

    fn neighbour(&self, at: &usize, number: usize) -> Option<usize> {
        Some(self.targets[number]).filter(|to| to != at)
    }
}

impl Measure for Star {
    type Problem = Scores;

    fn gain(&self, from: &usize, to: &usize, scores: &Scores) -> Gain {
        Gain::exact(scores[*to] - scores[*from])
    }

    fn propose(&self, _: &usize, _: &[Scores]) -> Option<usize> {
        None
    }
}

fn json<M: Measure<Element = usize, Problem = Scores>>(learner: &Learner<M>) -> Value {
    serde_json::to_value(learner.state()).unwrap()
}

fn state(json: Value) -> LearnerState<usize, Scores> {
    serde_json::from_value(json).unwrap()
}

#[test]
fn moves_that_are_renumbered_are_tested_afresh_and_others_keep_their_evidence() {
    // By the time that it is stored, place 1 is ruled out and place 2 is not yet proven.
    let scores = vec![0.9, 0.0, 1.0];
    for (method, then, now) in
        [(Method::Betting, None, None), (Method::Betting, Some(1), Some(2)), (Method::Figure1, None, None)]
    {
        let star = |targets: [usize; 2], numbering| Star { targets: targets.to_vec(), numbering };
        let mut learner = Learner::new(star([1, 2], then), 0, settings(0.05).with_method(method)).unwrap();
        learner.stream(vec![scores.clone(); 30]).unwrap();
        let stored = json(&learner);
        let go_on = |star: Star| {
            let mut learner = Learner::resume(star, state(stored.clone()));
            while learner.climber().steps().is_empty() && !learner.is_done() {
                learner.observe(scores.clone()).unwrap();
            }
            (*learner.current(), learner.climber().problems_used())
        };
        let (same, swapped) = (go_on(star([1, 2], then)), go_on(star([2, 1], now)));
        assert!(same.0 == 2 && swapped.0 == 2 && swapped.1 >= same.1 + 30, "{same:?} {swapped:?}");
    }
}

#[test]
fn a_halt_stands_when_moves_are_renumbered_but_not_when_there_are_more() {
    let star = |targets: &[usize]| Star { targets: targets.to_vec(), numbering: None };
    let mut learner = Learner::new(star(&[1, 2]), 0, settings(0.1)).unwrap();
    learner.stream(coins(&[0.5, 0.1, 0.2, 0.9], 1)).unwrap();
    let outcome = |targets: &[usize]| Learner::resume(star(targets), state(json(&learner))).certificate().outcome();
    assert_eq!((outcome(&[2, 1]), outcome(&[1, 2, 3])), (Outcome::LocalOptimum, Outcome::Undecided));
}

#[test]
fn another_engines_cache_is_skipped_and_the_steps_and_the_wealth_of_duels_are_kept() {
    let (line, chances) = (Line::with_both(3), [0.2, 0.5, 0.56]);
    let mut learner = Learner::new(line, 0, settings(0.01)).unwrap();
    learner.sample(coins(&chances, 1).take(100).collect(), 0).unwrap();
    let other = 3 - *learner.current();
    learner.suggest(other).unwrap();
    coins(&chances, 2).take(40).for_each(|scores| learner.observe(scores).unwrap());

    let mut stored = json(&learner);
    let climber = stored["climber"].as_object_mut().unwrap();
    climber.remove("cache-of-engine-2").unwrap();
    climber.insert("cache-of-engine-9".into(), "anything".into());
    let mut resumed = Learner::resume(line, state(stored));
    assert!(resumed.certificate() == learner.certificate() && !resumed.climber().steps().is_empty());

    let (before, after) = (&json(&learner)["climber"], &json(&resumed)["climber"]);
    assert!(before["contenders"] == after["contenders"] && before["contenders"].as_array().unwrap().len() > 1);
    assert!(after["budget"]["left"].as_f64() < before["budget"]["left"].as_f64());
    resumed.stream(coins(&chances, 3).take(100_000)).unwrap();
    assert_eq!((resumed.verdict().outcome, *resumed.current()), (Outcome::LocalOptimum, 2));
}

#[test]
fn a_later_version_is_refused() {
    let mut stored = json(&Learner::new(Line::with_both(3), 0, settings(0.1)).unwrap());
    stored["climber"]["version"] = 3.into();
    let refusal = serde_json::from_value::<LearnerState<usize, Scores>>(stored).unwrap_err();
    assert_eq!(refusal.to_string(), "the climb is at version 3, and this release reads up to version 2");
}
