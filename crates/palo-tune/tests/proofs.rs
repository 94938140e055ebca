//! The tuner and the comparison on simulated costs whose truth is known.

use palo_core::Outcome;
use palo_tune::{Comparison, Ending, Error, Finding, Measured, Run, Settings, Space, Tuner, Value, Verdict};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn space() -> Space {
    Space::of(&["x=0.0..1.0@0.2", "switch=off,on", "idle=1..9@5"]).unwrap()
}

fn values(space: &Space, configuration: &palo_tune::Configuration) -> (f64, bool) {
    let Some(Value::Real(x)) = space.value(configuration, "x") else { unreachable!() };
    (x, space.value(configuration, "switch") == Some(Value::Choice("on".into())))
}

fn settings(runs: u64, seed: u64) -> Settings {
    Settings {
        runs: Some(runs),
        instances: 24,
        worst_cost: Some(300.0),
        timing_slack: Some(0.0),
        seed,
        ..Settings::default()
    }
}

fn noise(run: &Run) -> f64 {
    Pcg64::seed_from_u64(run.seed ^ run.id << 32).random_range(0.85..1.15)
}

/// The best is x = 0.7 with the switch on.
fn bowl(space: &Space, run: &Run) -> f64 {
    let (x, is_on) = values(space, &run.configuration);
    (1 + run.instance % 5) as f64 * (1.0 + 4.0 * (x - 0.7).powi(2)) * if is_on { 0.7 } else { 1.0 } * noise(run)
}

fn tune(settings: Settings, mut cost: impl FnMut(&Space, &Run) -> f64) -> Verdict {
    Tuner::new(space(), settings).unwrap().run(|space, run| Measured::took(cost(space, run))).unwrap()
}

#[test]
fn it_finds_a_planted_optimum_and_says_what_mattered() {
    let verdict = tune(settings(400, 1), bowl);
    let (x, is_on) = values(&space(), &verdict.result);
    assert!(
        verdict.outcome == Outcome::Improved && (x - 0.7).abs() < 0.1 && is_on && verdict.runs <= 400,
        "{verdict:?}"
    );
    assert_eq!([&verdict.changes[0].name, &verdict.changes[1].name], ["x", "switch"]);
    // The default's mean is 35/6.
    let (gain, truth) = (verdict.certificate.gain, 35.0 / 12.0 * (2.0 - 0.7 * (1.0 + 4.0 * (x - 0.7).powi(2))));
    assert!(gain.low <= truth && truth <= gain.high, "{gain:?}");
}

#[test]
fn negative_costs_and_scores_are_tuned_too() {
    for (maximise, sign, shift) in [(true, -1.0, 20.0), (false, 1.0, -20.0), (false, 1.0, -3.0)] {
        let tuner = Tuner::new(space(), Settings { runs: Some(300), maximise, ..Settings::default() }).unwrap();
        let verdict = tuner.run(|space, run| Measured::cost(sign * 2.0 * bowl(space, run) + shift)).unwrap();
        let (x, is_on) = values(&space(), &verdict.result);
        assert!((x - 0.7).abs() < 0.2 && is_on, "{verdict:?}");
    }
}

#[test]
fn noise_and_a_switch_that_hangs_are_rarely_certified() {
    let hangs = |space: &Space, run: &Run| match values(space, &run.configuration).1 {
        true if run.instance.is_multiple_of(12) => 300.0,
        is_on => noise(run) * if is_on { 2.0 } else { 3.0 },
    };
    let fooled = (0..20).filter(|seed| values(&space(), &tune(settings(200, *seed), hangs).result).1).count();
    let lucky =
        (0..20).filter(|seed| tune(settings(80, *seed), |_, run| noise(run)).outcome == Outcome::Improved).count();
    assert!(fooled <= 1 && lucky <= 2, "{fooled} {lucky}");
}

#[test]
fn a_crash_is_never_a_fast_run_and_the_defaults_is_an_error() {
    let crashing_above = |edge: f64| {
        Tuner::new(space(), settings(300, 0)).unwrap().run(|space, run| {
            match values(space, &run.configuration).0 > edge {
                true => Measured::new(Ending::Crashed("boom".into()), 0.0),
                false => Measured::took(bowl(space, run)),
            }
        })
    };
    let verdict = crashing_above(0.5).unwrap();
    assert!(verdict.failures.crashed > 0 && (0.3..=0.5).contains(&values(&space(), &verdict.result).0), "{verdict:?}");
    assert!(matches!(crashing_above(0.1), Err(Error::Failed { .. })));
}

#[test]
fn a_wrong_answer_that_was_met_once_is_never_offered() {
    for seed in 0..8 {
        let (mut was_met, settings) = (false, Settings { instances: 40, ..settings(300, seed) });
        let verdict = Tuner::new(space(), settings).unwrap().run(|space, run| {
            let is_wrong = values(space, &run.configuration).1 && run.instance == 5;
            was_met |= is_wrong;
            if is_wrong {
                Measured::new(Ending::Rejected("wrong".into()), 1.0)
            } else {
                Measured::took(bowl(space, run))
            }
        });
        assert!(!(values(&space(), &verdict.unwrap().result).1 && was_met));
    }
}

#[test]
fn the_order_of_results_changes_nothing() {
    let (mut tuner, mut rng, mut out) =
        (Tuner::new(space(), settings(300, 2)).unwrap(), Pcg64::seed_from_u64(0), Vec::new());
    while !tuner.is_done() {
        out.extend(std::iter::from_fn(|| tuner.ask()));
        let run = out.swap_remove(rng.random_range(0..out.len()));
        tuner.tell(run.id, Measured::took(bowl(&space(), &run))).unwrap();
        assert!(tuner.tell(run.id, Measured::took(1.0)).is_err());
    }
    assert_eq!(tuner.verdict().unwrap().certificate, tune(settings(300, 2), bowl).certificate);
}

#[test]
fn a_held_back_instance_serves_one_uncut_pair_and_never_the_search() {
    let mut tuner = Tuner::new(space(), Settings { instances: 100, held_back: 60, ..settings(400, 3) }).unwrap();
    let (mut searched, mut proved, mut cutoffs) = ([0; 100], [0; 100], 0);
    while let Some(run) = tuner.ask() {
        assert!(!tuner.is_proving() || run.cutoff.is_none());
        cutoffs += usize::from(run.cutoff.is_some());
        (if tuner.is_proving() { &mut proved } else { &mut searched })[run.instance] += 1;
        tuner.tell(run.id, Measured::took(bowl(&space(), &run))).unwrap();
    }
    assert!(cutoffs > 100 && tuner.verdict().unwrap().claim.unwrap().of_unseen_instances);
    assert!(searched.iter().zip(proved).all(|(searched, proved)| proved == 0 || (*searched, proved) == (0, 2)));
}

#[test]
fn the_plain_mean_is_proven_when_the_budget_allows() {
    let claim = |worst| tune(Settings { worst_cost: Some(worst), ..settings(600, 4) }, bowl).claim.unwrap();
    assert!(claim(15.0).mean_clip.is_none() && claim(3000.0).mean_clip.is_some());
}

#[test]
fn every_budget_is_kept() {
    for runs in 1..30 {
        assert!(tune(settings(runs, runs), bowl).runs <= runs);
    }
    let verdict = tune(Settings { runs: None, seconds: Some(1500.0), ..settings(0, 5) }, bowl);
    assert!(verdict.outcome == Outcome::Improved && (1000.0..1600.0).contains(&verdict.seconds), "{verdict:?}");
}

fn compare(seed: u64, second: impl Fn(u64) -> f64) -> Comparison {
    let (mut rng, mut comparison) = (Pcg64::seed_from_u64(seed), Comparison::new(0.02, 0.05).unwrap());
    while comparison.pairs() < 10 || comparison.pairs() < 100 && comparison.finding() == Finding::Undecided {
        let second = second(comparison.pairs()) * rng.random_range(0.9..1.1);
        comparison.observe(rng.random_range(0.9..1.1), second).unwrap();
    }
    comparison
}

#[test]
fn a_comparison_keeps_its_risk_though_it_looks_after_every_pair() {
    let calls = (0..400)
        .filter(|seed| matches!(compare(*seed, |_| 1.0).finding(), Finding::FirstBetter | Finding::SecondBetter));
    let misses =
        (0..400).map(|seed| compare(seed, |_| 0.9).ratio()).filter(|ratio| !(ratio.low..=ratio.high).contains(&0.9));
    assert!(calls.count() <= 20 && misses.count() <= 20);
    assert_eq!([0.8, 1.3].map(|ratio| compare(0, |_| ratio).finding()), [Finding::SecondBetter, Finding::FirstBetter]);
}

#[test]
fn a_median_that_the_mean_contradicts_names_no_winner() {
    let comparison = compare(0, |pair| if pair % 8 == 3 { 20.0 } else { 0.5 });
    assert!(comparison.finding() == Finding::Undecided && comparison.mean_disagrees());
}
