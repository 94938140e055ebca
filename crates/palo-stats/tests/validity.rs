//! Each guarantee against exact sums or seeded simulation.

use palo_stats::{BettingTest, Budget, ConfidenceSequence, Excess, LowerBound, Moments, Risk, chernoff::Chernoff};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn risk(chance: f64) -> Risk {
    Risk::new(chance).unwrap()
}

/// The exact chance that `passes(wins, losses)` ever holds within `steps` tosses.
fn chance_of_ever(steps: usize, win: f64, passes: impl Fn(usize, usize) -> bool) -> f64 {
    let (mut alive, mut passed) = (vec![1.0], 0.0);
    for n in 1..=steps {
        let mut next = vec![0.0; n + 1];
        for (wins, chance) in alive.iter().enumerate() {
            next[wins] += chance * (1.0 - win);
            next[wins + 1] += chance * win;
        }
        for (wins, chance) in next.iter_mut().enumerate() {
            if *chance > 1e-18 && passes(wins, n - wins) {
                passed += std::mem::take(chance);
            }
        }
        alive = next;
    }
    passed
}

#[test]
fn betting_on_a_fair_game_passes_within_its_risk_and_uses_most_of_it() {
    // Even odds, a rare large loss, and a rare large win, each with mean zero.
    for (win, gain, loss) in [(0.5, 1.0, 1.0), (0.95, 1.0 / 19.0, 1.0), (0.1, 9.0, 1.0)] {
        let chance = chance_of_ever(300, win, |wins, losses| {
            let mut test = BettingTest::new(0.0, -loss, risk(0.05));
            (0..losses).for_each(|_| _ = test.observe(-loss));
            (0..wins).for_each(|_| _ = test.observe(gain));
            test.passed()
        });
        assert!((0.01..=0.05).contains(&chance), "{win}: {chance}");
    }
}

#[test]
fn the_sums_never_claim_more_wealth_than_the_bets_have() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..300 {
        let (room, top) = (rng.random_range(0.1..3.0), rng.random_range(0.1..5.0));
        let (mut test, mut sums) = (BettingTest::new(0.0, -room, risk(1e-150)), Excess::default());
        for _ in 0..rng.random_range(1..150) {
            let value = if rng.random_bool(0.2) { -room } else { rng.random_range(-room..top) };
            test.observe(value);
            sums = sums + Excess::of(value);
        }
        let log_wealth = sums.log_wealth(&(-room..=top)).unwrap();
        assert!(log_wealth <= test.wealth().ln() + 1e-9);
        assert_eq!(sums.proves_positive(&(-room..=top), risk(0.01)), log_wealth >= risk(0.01).nats());
    }
}

#[test]
fn extreme_values_neither_overflow_nor_pass_falsely() {
    let mut losing = BettingTest::new(0.0, -1.0, risk(0.05));
    assert!((0..100_000).all(|_| !losing.observe(-1.0)));
    assert!(losing.wealth().is_finite());

    let mut cannot_lose = BettingTest::new(0.0, 0.0, risk(0.05));
    assert!(!cannot_lose.observe(0.0));
    assert!(cannot_lose.observe(f64::MAX) && cannot_lose.wealth().is_finite());
}

#[test]
fn equation_2_holds_with_the_width_and_fails_with_the_size() {
    let false_climbs = |lambda: f64| {
        chance_of_ever(1000, 0.5, |wins, losses| {
            let n = (wins + losses) as u64;
            wins as f64 - losses as f64 >= Chernoff::new(n, risk(0.05)).climbing_total(lambda, n)
        })
    };
    assert!(false_climbs(2.0) <= 0.025);
    assert!(false_climbs(1.0) > 0.1);
}

#[test]
fn equation_3_rarely_halts_beside_a_neighbour_that_gains_epsilon() {
    let epsilon = 0.5;
    let halts = |win: f64| {
        chance_of_ever(1500, win, |wins, losses| {
            let n = (wins + losses) as u64;
            n as f64 >= Chernoff::new(n, risk(0.05)).halting_problems(2.0, epsilon)
                && wins as f64 - losses as f64 <= Chernoff::halting_total(epsilon, n)
        })
    };
    assert!(halts(0.75) <= 0.025);
    assert!(halts(0.5) > 0.999);
}

#[test]
fn the_union_bound_adds_up_to_delta() {
    let total: f64 = (1..1_000_000).map(|i| 2.0 * Chernoff::new(i, risk(0.05)).risk()).sum();
    assert!((0.0499..=0.05).contains(&total), "{total}");
}

#[test]
fn a_confidence_sequence_holds_the_mean_throughout_and_narrows() {
    for (high_chance, low, high) in [(0.5, -1.0, 1.0), (0.97, -1.0, 0.1), (0.5, 0.2, 0.3)] {
        let mean = high_chance * high + (1.0 - high_chance) * low;
        let mut misses = 0;
        for seed in 0..200 {
            let mut rng = Pcg64::seed_from_u64(seed);
            let mut sequence = ConfidenceSequence::new(-1.0..=1.0, risk(0.1));
            let mut missed = false;
            for n in 1..=1000 {
                sequence.observe(if rng.random_bool(high_chance) { high } else { low });
                missed |= n % 25 == 0 && !sequence.interval().contains(&mean);
            }
            misses += usize::from(missed);
            assert!(sequence.interval().end() - sequence.interval().start() < 0.25);
        }
        assert!(misses <= 20, "{misses} of 200");
    }
}

#[test]
fn bounds_widen_a_confidence_sequence() {
    let mut sequence = ConfidenceSequence::new(-1.0..=1.0, risk(0.05));
    assert_eq!(sequence.interval(), -1.0..=1.0);
    (0..5000).for_each(|_| sequence.observe_between(0.1, 0.4));
    let (low, high) = sequence.interval().into_inner();
    assert!((0.09..0.1).contains(&low) && (0.4..0.41).contains(&high), "{low} {high}");
}

#[test]
fn a_budget_never_overspends_and_late_shares_stay_usable() {
    let mut rng = Pcg64::seed_from_u64(2);
    let mut budget = Budget::new(risk(0.05));
    let spent: f64 = (0..10_000).map(|_| budget.take(rng.random_range(-1.0..2.0)).get()).sum();
    assert!(spent <= 0.05 * (1.0 + 1e-12));

    let mut budget = Budget::new(risk(0.05));
    let thousandth = (0..1000).map(|_| budget.take(0.15)).last().unwrap();
    assert!(thousandth.nats() < 20.0);
}

#[test]
fn moments_agree_with_two_passes() {
    let values = [1e9 + 1.0, 1e9 + 2.0, 1e9 + 6.0];
    let moments: Moments = values.into_iter().collect();
    assert_eq!(moments.mean(), 1e9 + 3.0);
    assert!((moments.mean_square_about(1e9) - 41.0 / 3.0).abs() < 1e-6);
}

#[test]
fn a_risk_is_checked_on_every_way_in() {
    for bad in [0.0, 1.0, -0.1, 7.0, f64::NAN] {
        assert!(Risk::new(bad).is_err());
    }
    assert!(serde_json::from_str::<Risk>("1.5").is_err());
}

#[test]
fn a_lower_bound_is_ever_above_the_mean_within_the_risk_of_its_test() {
    for (win, gain, loss) in [(0.75, 1.0, 1.0), (0.85, 0.6, 1.0), (0.2, 9.0, 1.0), (0.4, 1.0, 1.0)] {
        let mean = win * gain - (1.0 - win) * loss;
        let by_bets = chance_of_ever(120, win, |wins, losses| {
            let mut bound = LowerBound::new(0.0, -loss, risk(0.05));
            (0..losses).for_each(|_| bound.observe(-loss));
            (0..wins).for_each(|_| bound.observe(gain));
            assert_eq!(bound.least_mean() > 0.0, bound.test().passed());
            bound.least_mean() > mean
        });
        let by_sums = chance_of_ever(120, win, |wins, losses| {
            let sums = Excess::of(gain) * wins as f64 + Excess::of(-loss) * losses as f64;
            let least = sums.least_mean((wins + losses) as u64, &(-loss..=gain), risk(0.05));
            assert_eq!(least > 0.0, sums.proves_positive(&(-loss..=gain), risk(0.05)));
            least > mean
        });
        assert!(by_bets > 1e-4 && by_sums <= by_bets && by_bets <= 0.05, "{win}: {by_bets} {by_sums}");
    }
}

#[test]
fn a_lower_bound_closes_in_on_the_mean_long_after_its_test_has_passed() {
    let (mut rng, mut values) = (Pcg64::seed_from_u64(3), Moments::default());
    let mut bound = LowerBound::new(0.0, -1.0, risk(0.05));
    for _ in 0..200_000 {
        let value = rng.random_range(0.0..1.0);
        bound.observe(value);
        values.observe(value);
    }
    let from_moments = LowerBound::continuing(bound.test().clone(), &values);
    assert!((0.496..0.5).contains(&bound.least_mean()), "{}", bound.least_mean());
    assert!((0.495..=bound.least_mean()).contains(&from_moments.least_mean()), "{}", from_moments.least_mean());

    (0..1000).for_each(|_| bound.observe(f64::MAX));
    assert!(bound.least_mean().is_finite());
}

#[test]
fn a_bold_test_passes_on_five_wins_and_keeps_its_risk() {
    let passes = |wins: usize, losses: usize| {
        let mut bound = LowerBound::new(0.0, -1.0, risk(0.0425)).bold();
        [-1.0].repeat(losses).into_iter().chain([1.0].repeat(wins)).for_each(|value| bound.observe(value));
        bound.test().passed()
    };
    let chance = chance_of_ever(120, 0.5, passes);
    assert!(passes(5, 0) && !passes(4, 0) && (0.03..=0.0425).contains(&chance), "{chance}");
}
