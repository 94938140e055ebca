//! The lower bound on a gain, and the certificates of duels and of joint climbs.

mod support;

use palo_core::{Certificate, Duels, Error, Learner, Method, Outcome};
use support::{Line, coins, settings};

#[test]
fn a_steady_gain_is_bounded_at_40_percent_after_20_pairs() {
    for (gain, most) in [(900.0, 900.0), (900.0, 1200.0), (1e-6, 1e-6)] {
        let mut duels = Duels::new("old", settings(0.01));
        let mut duel = duels.open("new", -most..=most, 0.5).unwrap();
        for _ in 0..20 {
            duel.observe(gain).unwrap();
            assert_eq!(duel.gain().low > 0.0, duel.is_won());
        }
        let low = duels.certificate(Some(&duel), "cost").gain.low;
        assert!((0.4 * gain..gain).contains(&low), "{low} of {gain}");
    }
}

#[test]
fn the_bound_of_a_climb_is_above_0_and_fails_within_delta_over_1000_runs() {
    let chances = [0.3, 0.5, 0.7, 0.7, 0.68];
    for (line, method, size, runs) in [
        (Line::with_both(5), Method::Betting, 150, 1000),
        (Line::with_leaps(5), Method::Betting, 150, 1000),
        (Line::with_moves(5), Method::Betting, 600, 1000),
        (Line::with_moves(5), Method::Figure1, 3000, 50),
    ] {
        let (mut improved, mut too_high, mut shares) = (0, 0, 0.0);
        for seed in 0..runs {
            let mut learner = Learner::new(line, 0, settings(0.02).with_method(method)).unwrap();
            let problems = coins(&chances, seed).take(size);
            match seed % 2 {
                0 => learner.sample(problems.collect(), seed).unwrap(),
                _ => problems.for_each(|scores| learner.observe(scores).unwrap()),
            }
            let certificate = learner.certificate();
            let (low, truth) = (certificate.gain.low, chances[*certificate.result()] - chances[0]);
            assert_eq!(low > 0.0, !certificate.steps.is_empty());
            improved += u64::from(low > 0.0);
            too_high += u64::from(low > truth);
            shares += if low > 0.0 { low / truth } else { 0.0 };
        }
        assert!(2 * improved > runs && 20 * too_high <= runs, "{too_high} of {improved}");
        assert!(shares > 0.3 * improved as f64, "{shares} of {improved}");
    }
}

#[test]
fn duels_never_spend_more_than_delta_and_a_lost_one_certifies_the_baseline() {
    let mut duels = Duels::new(0, settings(0.01));
    let spent: f64 = (1..50).map(|candidate| duels.open(candidate, -1.0..=1.0, 0.5).unwrap().risk()).sum();
    assert!(spent < 0.05);
    assert_eq!(duels.reopen(50, -1.0..=1.0, 0.01).err(), Some(Error::Overspent(0.01)));

    let mut duel = duels.open(51, -1.0..=1.0, 0.5).unwrap();
    assert!(duel.observe(f64::NAN).is_err() && duel.problems() == 0);
    (0..100).for_each(|_| duel.observe(-0.5).unwrap());
    let certificate = duels.certificate(Some(&duel), "cost");
    assert_eq!((certificate.outcome(), *certificate.result(), certificate.delta), (Outcome::Undecided, 0, 0.05));
}

#[test]
fn joint_certificates_add_up_the_risks_of_their_climbs() {
    let climb = |chances: &[f64], settings| {
        let mut learner = Learner::new(Line::with_moves(chances.len()), 0, settings).unwrap();
        learner.stream(coins(chances, 1).take(20_000)).unwrap();
        learner.certificate()
    };
    let half = settings(0.2).for_all_of(2);
    let (first, second) = (climb(&[0.1, 0.5, 0.9], half), climb(&[0.2, 0.5], half));
    let both = Certificate::all_of(&first, &second);
    assert_eq!((both.outcome(), *both.result(), both.epsilon, both.delta), (Outcome::LocalOptimum, (2, 1), 0.2, 0.05));
    assert!(both.steps.len() == 3 && both.steps.is_sorted_by_key(|step| step.after_problems));
    assert_eq!((both.gain.low, both.gain.confidence), (first.gain.low + second.gain.low, 0.9));

    let third = settings(1e-4).for_any_of(3);
    let any = Certificate::any_of([[0.5, 0.5], [0.2, 0.8], [0.5, 0.5]].map(|chances| climb(&chances, third)));
    assert_eq!((*any.result(), any.delta, any.gain.confidence), (1, 0.05, 0.9));
}
