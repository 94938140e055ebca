//! A domain that is only a scoring function.

mod support;

use std::{collections::HashMap, ops::RangeInclusive, sync::Mutex};

use palo_core::{Cause, Error, Learner, Outcome, Score, Scored, Seen, WithScores, climb};
use support::{
    cascade::{Cascade, Item},
    settings,
};

#[test]
fn a_score_and_single_steps_get_most_of_the_possible_gain_from_2000_problems() {
    let (best, start) = (Cascade::best_mean(), Cascade::mean(&Cascade::START));
    let share = |seed| {
        let verdict = climb(Cascade, Cascade::START, Item::sample(2000, seed), settings(0.005), seed).unwrap();
        let gain = Cascade::mean(&verdict.result) - start;
        assert!(verdict.certificate.gain.low > 0.0 && verdict.outcome != Outcome::Undecided);
        gain / (best - start)
    };
    let mean = (0..10).map(share).sum::<f64>() / 10.0;
    assert!(mean >= 0.9, "{mean}");
}

/// Two hills on a line, the higher at 9. It counts its calls, and fails on one problem.
#[derive(Default)]
struct Hills {
    calls: Mutex<HashMap<(usize, u32), u32>>,
    failing: Option<u32>,
}

const HEIGHTS: [f64; 10] = [0.1, 0.3, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.9];

impl Score for &Hills {
    type Element = usize;
    type Problem = u32;

    fn range(&self) -> RangeInclusive<f64> {
        0.0..=1.0
    }

    fn score(&self, place: &usize, problem: &u32) -> Result<f64, Cause> {
        *self.calls.lock().unwrap().entry((*place, *problem)).or_default() += 1;
        if self.failing == Some(*problem) {
            return Err(std::io::Error::other("the judge is down").into());
        }
        Ok(HEIGHTS.get(*place).copied().unwrap_or(f64::NAN))
    }

    fn neighbours(&self, at: &usize) -> Vec<usize> {
        [at.wrapping_sub(1), at + 1].into_iter().filter(|to| *to < HEIGHTS.len()).collect()
    }
}

fn problems(count: u32) -> Vec<WithScores<u32>> {
    (0..count).map(WithScores::from).collect()
}

#[test]
fn each_pair_is_scored_once_in_a_sample_and_in_a_stream() {
    for is_stream in [false, true] {
        let hills = Hills::default();
        let mut learner = Learner::new(Scored::new(&hills), 0, settings(0.05)).unwrap();
        if is_stream { learner.stream(problems(1000)) } else { learner.sample(problems(1000), 0) }.unwrap();
        let verdict = learner.try_verdict().unwrap();
        assert_eq!((verdict.outcome, verdict.result), (Outcome::LocalOptimum, 2));
        assert!(hills.calls.lock().unwrap().values().all(|calls| *calls == 1));
    }
}

#[test]
fn an_error_ends_the_climb_and_comes_back_as_it_was_and_what_was_proven_stands() {
    let hills = Hills { failing: Some(90), ..Hills::default() };
    let mut learner = Learner::new(Scored::new(&hills), 0, settings(0.001)).unwrap();
    let Err(Error::Failed(failure)) = learner.stream(problems(1000)) else { panic!("it went on") };
    assert_eq!(failure.cause().downcast_ref::<std::io::Error>().unwrap().to_string(), "the judge is down");
    assert_eq!((learner.climber().problems_used(), learner.certificate().outcome()), (90, Outcome::Improved));

    let refused = climb(&Hills::default(), 10, 0..10, settings(0.1), 0).unwrap_err();
    assert_eq!(refused.to_string(), "a score of NaN is outside its declared range 0.0..=1.0");
}

#[test]
fn a_suggestion_is_proven_and_no_later_fit_to_a_lower_hill_replaces_it() {
    for is_stream in [false, true] {
        let hills = Hills::default();
        let mut learner = Learner::new(Scored::new(&hills), 0, settings(0.05)).unwrap();
        assert_eq!((learner.suggest(9), learner.suggest(9), learner.suggest(0)), (Ok(true), Ok(false), Ok(false)));
        if is_stream { learner.stream(problems(1000)) } else { learner.sample(problems(1000), 0) }.unwrap();
        let verdict = learner.try_verdict().unwrap();
        assert_eq!((verdict.result, verdict.best_guess), (9, 9));
        assert!(verdict.to_string().starts_with("local-optimum: 9 is better than 0, by at least 0."), "{verdict}");
    }
}

/// Tries a place at random, and proposes the best that has been scored.
struct Dice(Mutex<Vec<u64>>);

impl Score for &Dice {
    type Element = usize;
    type Problem = u32;

    fn range(&self) -> RangeInclusive<f64> {
        0.0..=1.0
    }

    fn score(&self, place: &usize, _: &u32) -> Result<f64, Cause> {
        Ok(*place as f64 / 10.0)
    }

    fn propose(&self, seen: &Seen<Self>) -> Result<Option<usize>, Error> {
        self.0.lock().unwrap().push(seen.seed);
        assert_eq!(seen.scores(&((seen.seed % 11) as usize))?.len(), seen.problems().len());
        Ok(seen.scores_so_far().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, ..)| place))
    }
}

#[test]
fn a_proposer_gets_the_scores_so_far_and_a_seed_that_is_new_each_time_and_the_same_each_run() {
    let seeds_and_result = || {
        let dice = Dice(Mutex::default());
        let verdict = climb(&dice, 0, 0..500, settings(0.05), 3).unwrap();
        (dice.0.into_inner().unwrap(), verdict.best_guess)
    };
    let (seeds, best_guess) = seeds_and_result();
    assert!(seeds.len() == 5 && seeds.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(Some(best_guess as u64), seeds.iter().map(|seed| seed % 11).max());
    assert_eq!(seeds_and_result().0, seeds);
}
