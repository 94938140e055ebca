//! Samples, streams and stored states, on worlds whose utilities are known.

mod support;

use palo_core::{Gain, Learner, Measure, Outcome, Population, Route, Space, Verdict};
use support::{Line, coins, settings};

const HILL: [f64; 6] = [0.2, 0.35, 0.5, 0.65, 0.8, 0.6];

fn streamed(line: Line, chances: &[f64], seed: u64) -> Verdict<usize> {
    let mut learner = Learner::new(line, 0, settings(0.1)).unwrap();
    learner.stream(coins(chances, seed).take(100_000)).unwrap();
    learner.verdict()
}

#[test]
fn moves_and_leaps_reach_the_top_and_leaps_need_fewer_problems() {
    let (by_moves, by_leaps) = (streamed(Line::with_moves(6), &HILL, 1), streamed(Line::with_both(6), &HILL, 1));
    for verdict in [&by_moves, &by_leaps] {
        assert_eq!((verdict.outcome, verdict.result), (Outcome::LocalOptimum, 4));
        assert_eq!(verdict.certificate.population, Population::Stream);
    }
    assert!(by_moves.certificate.steps.iter().map(|step| (step.to, step.by)).eq((1..=4).map(|to| (to, Route::Move))));
    assert!(3 * by_leaps.problems_used < by_moves.problems_used);
}

#[test]
fn a_halt_waits_while_a_leap_may_gain_more() {
    // The start's only neighbour is far worse, so it passes at once.
    let chances = [0.5, 0.0, 0.0, 0.7];
    let found = (0..40).filter(|&seed| streamed(Line::with_both(4), &chances, seed).result == 3).count();
    assert!(found >= 26, "{found} of 40");
    assert_eq!(streamed(Line::with_moves(4), &chances, 0).result, 0);
}

#[test]
fn the_best_of_many_equals_is_rarely_certified_from_a_sample_or_from_many() {
    let (line, chances) = (Line::with_leaps(60), [0.5; 60]);
    for (samples, size) in [(1, 200), (40, 5)] {
        let is_fooled = |seed: &u64| {
            let (mut learner, mut problems) = (Learner::new(line, 0, settings(0.1)).unwrap(), coins(&chances, *seed));
            (0..samples).for_each(|_| learner.sample(problems.by_ref().take(size).collect(), *seed).unwrap());
            learner.verdict().outcome != Outcome::Undecided
        };
        assert!((0..200).filter(is_fooled).count() <= 10);
    }
}

#[test]
fn a_sorted_sample_is_shuffled() {
    // Both places are equal, but every problem that favours the second comes first.
    let sorted = [vec![vec![0.0, 1.0]; 300], vec![vec![1.0, 0.0]; 300]].concat();
    let mut learner = Learner::new(Line::with_moves(2), 0, settings(0.01)).unwrap();
    learner.sample(sorted, 7).unwrap();
    let verdict = learner.verdict();
    assert_eq!(verdict.outcome, Outcome::Undecided);
    assert_eq!((verdict.certificate.population, verdict.certificate.seed), (Population::Sample, Some(7)));
}

#[test]
fn evidence_adds_up_over_small_samples() {
    let (mut learner, mut problems) = (Learner::new(Line::with_both(6), 0, settings(0.1)).unwrap(), coins(&HILL, 3));
    (0..200).for_each(|_| learner.sample(problems.by_ref().take(5).collect(), 0).unwrap());
    assert_eq!((learner.verdict().outcome, *learner.current()), (Outcome::LocalOptimum, 4));
}

#[test]
fn the_quoted_gain_allows_for_having_been_chosen() {
    let chances = [&[0.3], &[0.5; 30][..]].concat();
    let gains: Vec<_> = (0..100)
        .map(|seed| {
            let mut learner = Learner::new(Line::with_leaps(31), 0, settings(0.1)).unwrap();
            learner.sample(coins(&chances, seed).take(300).collect(), seed).unwrap();
            learner.certificate()
        })
        .filter(|certificate| !certificate.steps.is_empty())
        .map(|certificate| certificate.gain)
        .collect();
    let flattered = gains.iter().filter(|gain| gain.estimate.unwrap() > 0.2).count();
    assert!(gains.len() > 50 && 2 * flattered > gains.len());
    assert!(gains.iter().filter(|gain| !(gain.low..=gain.high).contains(&0.2)).count() <= 10);
}

#[test]
fn the_result_is_the_same_on_any_threads_one_by_one_and_across_a_stored_state() {
    for line in [Line::with_moves(6), Line::with_both(6)] {
        let on_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| streamed(line, &HILL, 5))
        };
        let mut learner = Learner::new(line, 0, settings(0.1)).unwrap();
        for (count, problem) in coins(&HILL, 5).enumerate() {
            if learner.is_done() {
                break;
            }
            learner.observe(problem).unwrap();
            if count % 37 == 0 {
                let stored = serde_json::to_string(learner.state()).unwrap();
                learner = Learner::resume(line, serde_json::from_str(&stored).unwrap());
            }
        }
        assert_eq!(on_threads(1), learner.verdict());
        assert_eq!(on_threads(4), learner.verdict());
    }
}

#[test]
fn memory_is_bounded_and_a_stream_still_ends() {
    let mut learner = Learner::new(Line::with_both(60), 0, settings(0.05)).unwrap().remembering(30);
    learner.stream(coins(&[0.5; 60], 2).take(200_000)).unwrap();
    assert!(learner.is_done());
    assert_eq!(learner.remembered().len(), 30);
}

#[test]
fn an_undecided_verdict_has_a_best_guess_and_a_fair_idea_of_what_would_settle_it() {
    let (mut estimates, mut needs) = (Vec::new(), Vec::new());
    for seed in 0..60 {
        let mut learner = Learner::new(Line::with_leaps(2), 0, settings(0.01)).unwrap();
        let mut problems = coins(&[0.4, 0.52], seed);
        learner.sample(problems.by_ref().take(200).collect(), 0).unwrap();
        let verdict = learner.verdict();
        if verdict.outcome == Outcome::Undecided && verdict.best_guess == 1 {
            estimates.extend(verdict.more_problems);
            while *learner.current() == 0 {
                learner.sample(problems.by_ref().take(50).collect(), 0).unwrap();
            }
            needs.push(learner.climber().problems_used() - 200);
        }
    }
    let [estimate, need] = [estimates, needs].map(|mut counts| {
        counts.sort_unstable();
        counts[counts.len() / 2]
    });
    assert!((need / 4..need * 4).contains(&estimate), "{estimate} for {need}");
}

/// A line on which the last place always gains the same, and every other loses.
struct Fixed(Line, Gain);

impl Space for Fixed {
    type Element = usize;

    fn range(&self, from: &usize, to: &usize) -> std::ops::RangeInclusive<f64> {
        self.0.range(from, to)
    }

    fn moves(&self, at: &usize) -> usize {
        self.0.moves(at)
    }

    fn neighbour(&self, at: &usize, number: usize) -> Option<usize> {
        self.0.neighbour(at, number)
    }
}

impl Measure for Fixed {
    type Problem = ();

    fn gain(&self, _: &usize, to: &usize, (): &()) -> Gain {
        if *to == self.0.places - 1 { self.1 } else { Gain::exact(-0.5) }
    }

    fn propose(&self, _: &usize, _: &[()]) -> Option<usize> {
        Some(self.0.places - 1)
    }
}

#[test]
fn a_stream_ends_beside_a_gain_that_is_vetoed_or_can_never_be_proven() {
    let vetoed = Gain::exact(0.5).standing_for(-1.0);
    for (places, gain, outcome) in [
        (2, vetoed, Outcome::Undecided),
        (3, vetoed, Outcome::LocalOptimum),
        (3, Gain::between(0.0, 0.5), Outcome::LocalOptimum),
    ] {
        let mut learner = Learner::new(Fixed(Line::with_moves(places), gain), 0, settings(0.1)).unwrap();
        learner.stream(std::iter::repeat_n((), 5000)).unwrap();
        assert!(learner.is_done());
        assert_eq!((learner.verdict().outcome, *learner.current()), (outcome, 0));
    }
}

#[test]
fn a_result_that_later_problems_refute_is_withdrawn_and_the_climb_goes_on() {
    let (before, after) = ([0.3, 0.8, 0.1], [0.6, 0.1, 0.1]);
    for line in [Line::with_leaps(3), Line::with_moves(3), Line::with_both(3)] {
        let mut learner = Learner::new(line, 0, settings(0.001)).unwrap();
        learner.sample(coins(&before, 1).take(500).collect(), 1).unwrap();
        assert_eq!((learner.current(), learner.certificate().withdrawn_after), (&1, None));

        coins(&after, 2).take(3000).for_each(|scores| learner.observe(scores).unwrap());
        let verdict = learner.verdict();
        assert!(verdict.result == 0 && verdict.certificate.steps.is_empty() && verdict.outcome != Outcome::Improved);
        assert!(verdict.certificate.withdrawn_after.is_some());
        assert!(verdict.trace.attempts.iter().all(|attempt| attempt.step.is_none()));
    }
    let mut learner = Learner::new(Line::with_leaps(3), 0, settings(0.001)).unwrap();
    for (chances, size) in [(before, 500), ([0.5, 0.1, 0.9], 10_000)] {
        learner.sample(coins(&chances, 3).take(size).collect(), 1).unwrap();
    }
    let certificate = learner.certificate();
    assert!(certificate.withdrawn_after.is_some() && certificate.steps.iter().map(|step| step.to).eq([2]));
}

#[test]
fn a_sample_can_be_interrupted_and_gives_what_is_proven_by_then() {
    struct Impatient(u64);
    impl palo_core::Watcher for Impatient {
        fn counted(&mut self, _: &'static str, done: u64, _: Option<u64>) {
            self.0 = done;
        }

        fn wants_to_stop(&self) -> bool {
            self.0 >= 3000
        }
    }
    let mut learner = Learner::new(Line::with_both(6), 0, settings(0.001)).unwrap();
    learner.sample_watched(coins(&HILL, 1).take(10_000).collect(), 0, &mut Impatient(0)).unwrap();
    assert_eq!((learner.climber().problems_used(), *learner.current()), (3000, 4));
}
