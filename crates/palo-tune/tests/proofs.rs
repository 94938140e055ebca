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
    let effect = &verdict.changes[1].effect;
    assert!((effect[1].1 / effect[0].1 - 0.7).abs() < 0.07, "{effect:?}");
    // The default's mean is 35/6.
    let (gain, truth) = (verdict.certificate.gain, 35.0 / 12.0 * (2.0 - 0.7 * (1.0 + 4.0 * (x - 0.7).powi(2))));
    let measured = verdict.measured.unwrap();
    assert!(0.3 * truth < gain.low && gain.low <= truth, "{gain:?}");
    assert!((measured.default - measured.best_guess - truth).abs() < 0.1 * truth, "{measured:?}");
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
fn a_rejected_configuration_is_never_run_again_and_the_others_are_still_found() {
    let space = Space::of(&["level=1..9@9"]).unwrap();
    let mut wrong_runs = [0; 8];
    let verdict = Tuner::new(space.clone(), settings(200, 0)).unwrap().run(|space, run| {
        let Some(Value::Integer(level)) = space.value(&run.configuration, "level") else { unreachable!() };
        wrong_runs.get_mut(level as usize).into_iter().for_each(|runs| *runs += 1);
        if level < 8 { Measured::new(Ending::Rejected("too large".into()), 1.0) } else { Measured::took(level as f64) }
    });
    assert!(wrong_runs.iter().all(|runs| *runs <= 1), "{wrong_runs:?}");
    assert_eq!(space.value(&verdict.unwrap().result, "level"), Some(Value::Integer(8)));
}

#[test]
fn a_candidate_is_moved_off_a_hang_that_the_search_has_met() {
    let cost = |space: &Space, run: &Run| match values(space, &run.configuration) {
        (_, true) if run.instance.is_multiple_of(12) => 300.0,
        _ => bowl(space, run),
    };
    let results = (0..8).map(|seed| values(&space(), &tune(settings(300, seed), cost).result));
    assert!(results.filter(|(x, is_on)| (x - 0.7).abs() < 0.2 && !is_on).count() >= 7);
}

#[test]
fn a_hang_that_comes_by_chance_is_rarely_certified() {
    let hangs = |space: &Space, run: &Run| match values(space, &run.configuration).1 {
        true if Pcg64::seed_from_u64(run.id ^ run.seed << 20).random_bool(1.0 / 12.0) => 300.0,
        is_on => noise(run) * if is_on { 2.0 } else { 3.0 },
    };
    assert!((0..20).filter(|seed| values(&space(), &tune(settings(200, *seed), hangs).result).1).count() <= 1);
}

#[test]
fn a_run_that_only_just_times_out_is_no_hang() {
    // On one instance the default takes 9 of the 30 seconds allowed, and any other takes them all.
    let cost = |space: &Space, run: &Run| match (run.configuration == *space.default(), run.instance == 3) {
        (true, true) => 9.0,
        (false, true) => 30.0,
        (is_default, false) => noise(run) * if is_default { 10.0 } else { 5.0 },
    };
    let outcomes = (0..6).map(|seed| tune(Settings { worst_cost: Some(30.0), ..settings(300, seed) }, cost));
    let proven: Vec<Verdict> = outcomes.filter(|verdict| verdict.outcome == Outcome::Improved).collect();
    assert!(proven.len() >= 5 && proven.iter().any(|it| it.claim.unwrap().failure_rate_not_excluded.is_none()));
}

#[test]
fn costs_that_never_differ_leave_no_best_guess_and_a_long_search_keeps_a_short_course() {
    let verdict = tune(settings(1700, 0), |_, _| 7.0);
    assert!(verdict.changes.is_empty() && verdict.pairs == 0, "{:?}", verdict.changes);
    assert!((100..=200).contains(&verdict.rounds.len()) && verdict.rounds.last().unwrap().runs > 1650);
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
fn the_course_of_a_comparison_is_where_it_stood() {
    let (mut rng, mut comparison, mut stood) =
        (Pcg64::seed_from_u64(0), Comparison::new(0.02, 0.05).unwrap(), Vec::new());
    for pair in 0..3000 {
        comparison.observe(1.0, rng.random_range(0.7..1.1)).unwrap();
        stood.extend((pair < 60).then(|| (comparison.ratio(), comparison.finding() == Finding::SecondBetter)));
    }
    let course = comparison.course();
    assert!(course.iter().map(|it| (it.ratio, it.evidence[1] >= 1.0)).take(60).eq(stood));
    assert!(course.len() < 250 && course.last().unwrap().ratio == comparison.ratio());
}

#[test]
fn a_median_that_the_mean_contradicts_names_no_winner() {
    let comparison = compare(0, |pair| if pair % 8 == 3 { 20.0 } else { 0.5 });
    assert!(comparison.finding() == Finding::Undecided && comparison.mean_disagrees());
}

#[test]
fn a_switch_that_was_seen_to_cost_a_thousand_times_more_is_not_offered() {
    let mut witnessed = 0;
    for seed in 0..20 {
        let (settings, mut was_seen) =
            (Settings { runs: Some(800), instances: 120, seed, ..Settings::default() }, false);
        let cost = |space: &Space, run: &Run| {
            let is_on = values(space, &run.configuration).1;
            was_seen |= is_on && run.instance == 7;
            Measured::cost(
                noise(run)
                    * if !is_on {
                        300.0
                    } else if run.instance == 7 {
                        300_000.0
                    } else {
                        200.0
                    },
            )
        };
        let verdict = Tuner::new(space(), settings).unwrap().run(cost).unwrap();
        assert!(!(was_seen && values(&space(), &verdict.result).1), "seed {seed}");
        witnessed += u32::from(was_seen);
    }
    assert!(witnessed >= 10, "{witnessed}");
}

#[test]
fn a_gain_that_each_seed_makes_larger_or_smaller_is_left_enough_pairs() {
    let is_proven = |seed: &u64| {
        let cost = |space: &Space, run: &Run| {
            let mut luck = Pcg64::seed_from_u64(run.seed);
            let (level, gain) = (luck.random_range(0.7..1.3), luck.random_range(-0.05..0.55));
            level * if values(space, &run.configuration).1 { 1.0 - gain } else { 1.0 }
        };
        tune(Settings { runs: Some(100), seed: *seed, ..Settings::default() }, cost).outcome == Outcome::Improved
    };
    let proven = (0..20).filter(is_proven).count();
    assert!(proven >= 15, "{proven}");
}
