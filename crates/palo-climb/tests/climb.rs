//! The state machine on simulated costs, whose true values are the oracle.

use palo_climb::{Basis, Climb, Decision, Ending, Error, Fact, Finding, Measured, Reason, Run, Settings, Try};
use palo_core::Outcome;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Roughly standard normal, and the same for the same two numbers.
fn noise(one: u64, other: u64) -> f64 {
    let mut random = Pcg64Mcg::seed_from_u64(one.wrapping_mul(1_000_003).wrapping_add(other));
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

fn crash() -> Measured {
    Measured::new(Ending::Crashed("it crashed".into()), 0.0)
}

fn started(settings: Settings, measure: impl FnMut(&Run) -> Measured) -> Climb {
    let mut climb = Climb::new("start", settings).unwrap();
    climb.carry_out(measure).unwrap();
    climb
}

fn tried(climb: &mut Climb, measure: impl FnMut(&Run) -> Measured) -> Try {
    let number = climb.offer(&format!("change {}", climb.tries().len()), "", None).unwrap();
    climb.carry_out(measure).unwrap();
    climb.tries()[number - 1].clone()
}

fn proved(climb: &mut Climb, runs: Option<u64>, measure: impl FnMut(&Run) -> Measured) -> palo_climb::Verdict {
    climb.prove(runs).unwrap();
    climb.carry_out(measure).unwrap();
    climb.verdict()
}

fn listing(instances: usize, seed: u64) -> Settings {
    Settings { instances, seed, ..Settings::default() }
}

#[test]
fn plain_changes_are_judged_rightly_at_any_scale_and_a_plain_gain_is_proven() {
    for (seed, scale) in (0..60).zip([1e-9, 1.0, 1e12].into_iter().cycle()) {
        let costs = [100.0, 108.0, 93.0, 5000.0, 20.0, 27.0, 13.0];
        let measure = |run: &Run| Measured::cost(scale * (costs[run.version] + noise(seed, run.id)));
        let mut climb = started(listing(if seed % 2 == 0 { 1 } else { 7 }, seed), measure);
        let kept: Vec<bool> =
            (1..costs.len()).map(|_| tried(&mut climb, measure).decision == Some(Decision::Keep)).collect();
        assert_eq!(kept, [false, true, false, true, false, true], "seed {seed}");
        let verdict = proved(&mut climb, None, measure);
        assert_eq!((verdict.outcome, verdict.result), (Outcome::Improved, 6));
        assert!((40.0..87.0).contains(&(verdict.certificate.gain.low / scale)), "{verdict:?}");
    }
}

#[test]
fn changes_that_do_nothing_are_certified_within_delta_however_often_a_proof_is_asked_for() {
    let is_certified = |seed: &u64| {
        let measure = |run: &Run| Measured::cost(noise(*seed, run.id));
        let mut climb = started(Settings { delta: 0.2, try_cost: Some(1.0), ..listing(1, *seed) }, measure);
        (0..10).any(|_| {
            (0..3).for_each(|_| _ = tried(&mut climb, measure));
            (0..2).any(|_| proved(&mut climb, Some(60), measure).outcome == Outcome::Improved)
        })
    };
    assert!((0..150).filter(is_certified).count() <= 30);
}

#[test]
fn a_drifting_machine_neither_gets_a_worse_change_kept_nor_a_better_one_discarded() {
    let drifts: [fn(usize) -> f64; 3] =
        [|at| -15.0 * at as f64, |at| 15.0 * at as f64, |at| 30.0 * noise(9, at as u64)];
    for (seed, drift) in (0..30).zip(drifts.into_iter().cycle()) {
        let mut costs = vec![1000.0];
        let mut climb = started(listing(1, seed), |run| Measured::cost(1000.0 + noise(seed, run.id)));
        for at in 1..=20 {
            let is_better = at % 4 == 0;
            costs.push(costs[climb.kept()] + if is_better { -8.0 } else { 8.0 });
            let each = tried(&mut climb, |run| Measured::cost(costs[run.version] + drift(at) + noise(seed, run.id)));
            assert_eq!(each.decision == Some(Decision::Keep), is_better, "seed {seed}, try {at}");
        }
    }
}

#[test]
fn a_machine_that_speeds_up_after_a_long_calm_does_not_get_a_worse_change_kept() {
    for seed in 0..20 {
        let cost = |run: &Run| if run.version == 0 { 100.0 } else { 107.0 } + noise(seed, run.id);
        let mut climb = started(listing(1, seed), |run| Measured::cost(cost(run)));
        (0..30).for_each(|_| _ = tried(&mut climb, |run| Measured::cost(cost(run))));
        (0..3).for_each(|_| _ = tried(&mut climb, |run| Measured::cost(cost(run) - 40.0)));
        assert_eq!(climb.kept(), 0, "seed {seed}");
    }
}

#[test]
fn exact_costs_are_run_once_a_clear_loser_is_dropped_and_a_gain_on_one_instance_is_kept() {
    let change = |version: usize, instance: usize| [0.0, 3.0, if instance == 17 { -0.5 } else { 0.0 }][version];
    let cost = |run: &Run| 10.123 + run.instance as f64 + change(run.version, run.instance);
    let mut climb = started(listing(60, 0), |run| Measured::cost(cost(run)));
    let mut made = std::collections::HashSet::new();
    let mut once = |run: &Run| {
        assert!(made.insert((run.version, run.instance)), "{run:?}");
        Measured::cost(cost(run))
    };
    let (loser, winner) = (tried(&mut climb, &mut once), tried(&mut climb, &mut once));
    assert!(loser.decision == Some(Decision::Discard) && loser.runs <= 12, "{loser:?}");
    assert_eq!(winner.decision, Some(Decision::Keep));
    let verdict = proved(&mut climb, None, |run| Measured::cost(cost(run)));
    assert!(matches!(verdict.claim.unwrap().basis, Basis::Exact(_)));
    assert!((verdict.certificate.gain.low - 0.5 / 60.0).abs() < 1e-12);
}

#[test]
fn costs_that_only_seemed_to_repeat_give_no_exact_certificate() {
    // The change does nothing, and the machine got faster before it was tried.
    let mut climb = started(Settings::default(), |_| Measured::cost(10.25));
    assert_eq!(tried(&mut climb, |_| Measured::cost(9.25)).decision, Some(Decision::Keep));
    assert_eq!(proved(&mut climb, None, |_| Measured::cost(9.25)).outcome, Outcome::Undecided);
    assert!(!climb.repeats_exactly());
    assert_eq!(
        tried(&mut climb, |run| Measured::cost(if run.version == 2 { 4.0 } else { 9.25 })).decision,
        Some(Decision::Keep)
    );
}

#[test]
fn winning_nearly_everywhere_is_not_improved_if_the_plain_mean_is_worse() {
    for seed in 0..30 {
        let cost = |run: &Run| match (run.version, run.instance) {
            (0, _) => 100.0,
            (_, 0) => 2000.0,
            _ => 90.0,
        };
        let measure = |run: &Run| Measured::cost(cost(run) + noise(seed, run.id));
        let mut climb = started(listing(100, seed), measure);
        tried(&mut climb, measure);
        assert_eq!(proved(&mut climb, None, measure).outcome, Outcome::Undecided, "seed {seed}");
    }
}

#[test]
fn held_back_groups_serve_only_proofs_each_once_and_expose_overfitting() {
    let mut certified = 0;
    for seed in 0..40 {
        let groups = (0..240).map(|instance| instance / 2).collect();
        let settings =
            Settings { groups, held_back: 180, maximise: true, range: Some((0.0, 1.0)), ..listing(240, seed) };
        let mut climb = Climb::new("start", settings).unwrap();
        let hidden: Vec<bool> = (0..240).map(|instance| climb.is_held_back(instance)).collect();
        assert!(hidden.chunks(2).all(|group| group[0] == group[1]) && hidden.iter().filter(|it| **it).count() == 180);
        // Each version knows more of the listed answers, and guesses the rest.
        let score = |run: &Run| {
            let known = if hidden[run.instance] { 0.0 } else { run.version as f64 };
            Measured::cost(f64::from(noise(seed * 9 + run.version as u64, run.instance as u64 / 2) + known > 0.0))
        };
        let listed_only = |run: &Run| (assert!(!hidden[run.instance]), score(run)).1;
        let mut served = std::collections::HashMap::new();
        climb.carry_out(listed_only).unwrap();
        for _ in 0..3 {
            tried(&mut climb, listed_only);
            proved(&mut climb, Some(100), |run| {
                *served.entry(run.instance).or_insert(0) += u32::from(hidden[run.instance]);
                score(run)
            });
        }
        certified += u32::from(climb.verdict().outcome == Outcome::Improved);
        assert!(
            climb.kept() > 0 && served.values().all(|runs| [0, 2].contains(runs)) && served.values().any(|it| *it == 2)
        );
    }
    assert!(certified <= 2, "{certified}");
}

#[test]
fn a_kept_version_is_withdrawn_for_its_own_failure_and_never_for_a_broken_machine() {
    let measure = |run: &Run| Measured::cost(100.0 - 10.0 * run.version as f64 + noise(0, run.id));
    let mut climb = started(Settings::default(), measure);
    (0..2).for_each(|_| _ = tried(&mut climb, measure));
    climb.prove(None).unwrap();
    assert!(matches!(climb.carry_out(|_| crash()), Err(Error::StartFailed(_))));
    assert_eq!(climb.kept(), 2);

    let verdict = proved(&mut climb, None, |run| if run.version == 2 { crash() } else { measure(run) });
    assert_eq!((verdict.outcome, verdict.result, verdict.best_guess), (Outcome::Improved, 1, 1));
    assert_eq!(climb.tries()[1].withdrawn.as_deref(), Some("it crashed"));

    let failed = tried(&mut climb, |run| if run.version == 3 { crash() } else { measure(run) });
    assert_eq!((failed.reason, failed.runs), (Some(Reason::Failed("it crashed".into())), 1));
}

#[test]
fn an_instance_on_which_every_version_fails_is_nobodys_fault() {
    let measure = |run: &Run| if run.instance == 5 { crash() } else { Measured::cost(50.25 - run.version as f64) };
    let starts = (0..).map(|seed| Climb::new("start", listing(20, seed)).unwrap());
    let mut climb = starts.filter_map(|mut climb| climb.carry_out(measure).ok().map(|()| climb)).next().unwrap();
    assert_eq!(tried(&mut climb, measure).decision, Some(Decision::Keep));
    assert_eq!(proved(&mut climb, None, measure).outcome, Outcome::Improved);
}

#[test]
fn asking_again_goes_on_with_the_same_test_and_a_later_failure_leaves_the_earlier_result() {
    let costs = [50.0, 45.0, 30.0];
    let measure = |run: &Run| Measured::cost(costs[run.version] + noise(1, run.id));
    let mut climb = started(Settings::default(), measure);
    tried(&mut climb, measure);
    let short = proved(&mut climb, Some(10), measure);
    assert_eq!((short.outcome, short.finding), (Outcome::Undecided, Some(Finding::OutOfRuns)));
    let long = proved(&mut climb, None, measure);
    assert_eq!(long.certificate.steps[0].evidence.risk, 0.025);
    assert_eq!(proved(&mut climb, None, measure).evaluations, long.evaluations);
    assert!(proved(&mut climb, Some(200), measure).certificate.gain.low > long.certificate.gain.low);

    tried(&mut climb, measure);
    let later = proved(&mut climb, Some(6), measure);
    assert_eq!((later.outcome, later.result, later.best_guess), (Outcome::Improved, 1, 2));
}

#[test]
fn a_cost_out_of_range_is_an_error_that_the_climb_survives() {
    let measure = |run: &Run| Measured::cost(if run.version == 0 { 0.875 } else { 0.125 });
    let mut climb = started(Settings { range: Some((0.0, 1.0)), ..Settings::default() }, measure);
    for cost in [1.5, f64::NAN] {
        climb.offer("change", "", None).unwrap();
        let message = climb.carry_out(|_| Measured::cost(cost)).unwrap_err().to_string();
        assert!(message.contains(&cost.to_string()) && message.contains("0..1"), "{message}");
    }
    climb.offer("change", "", None).unwrap();
    climb.carry_out(measure).unwrap();
    assert_eq!(climb.kept(), 3);
}

#[test]
fn a_climb_recalled_after_any_fact_ends_as_it_would_have_whatever_order_results_come_in() {
    for settings in [Settings::default(), Settings { held_back: 30, jobs: 4, ..listing(36, 3) }] {
        let measure = |run: &Run| match run.version {
            2 => crash(),
            version => Measured::cost([9.0, 7.0, 0.0, 8.0, 3.0][version] + noise(5, run.id)),
        };
        let finish = |mut climb: Climb, is_reversed: bool| {
            let run_all = |climb: &mut Climb| {
                while let Some(run) = if is_reversed { climb.ask().pop() } else { climb.ask().first().copied() } {
                    climb.tell(run.id, measure(&run)).unwrap();
                }
            };
            climb.resume().unwrap();
            run_all(&mut climb);
            while climb.tries().len() < 4 {
                climb.offer(&climb.tries().len().to_string(), "", None).unwrap();
                run_all(&mut climb);
            }
            climb.prove(None).unwrap();
            run_all(&mut climb);
            climb
        };
        let account = |climb: &Climb| serde_json::json!([climb.verdict(), climb.tries()]);
        let whole = finish(Climb::new("start", settings.clone()).unwrap(), false);
        assert_eq!(whole.verdict().result, 4);
        let stored: Vec<Fact> = serde_json::from_str(&serde_json::to_string(whole.facts()).unwrap()).unwrap();
        for cut in 1..=stored.len() {
            let recalled = Climb::recall(settings.clone(), stored[..cut].to_vec()).unwrap();
            assert_eq!(account(&finish(recalled, true)), account(&whole), "after {cut} facts");
        }
        assert!(Climb::recall(settings, stored[1..].to_vec()).is_err());
    }
}

#[test]
fn the_guess_at_the_gain_does_not_add_up_the_luck_of_kept_changes() {
    let guess = |seed: u64| {
        let measure = |run: &Run| Measured::cost(noise(seed, run.id));
        let mut climb = started(Settings { try_cost: Some(1.0), ..listing(1, seed) }, measure);
        (0..60).for_each(|_| _ = tried(&mut climb, measure));
        climb.verdict().guessed_gain
    };
    // The best of sixty runs would show 2.3.
    let mean = (0..30).map(guess).sum::<f64>() / 30.0;
    assert!(mean < 1.2, "{mean}");
}

#[test]
fn uneven_gains_are_proven_and_a_steady_one_takes_few_runs() {
    let on_three: fn(usize) -> [f64; 2] = |instance| [100.0, if instance < 3 { 40.0 } else { 100.0 }];
    let of_all_sizes: fn(usize) -> [f64; 2] = |instance| [1.0, 0.8].map(|it| it * 1.3f64.powi(instance as i32));
    for (seed, costs) in (0..20).zip([on_three, of_all_sizes].into_iter().cycle()) {
        let measure = |run: &Run| Measured::cost(costs(run.instance)[run.version] * (1.0 + 0.02 * noise(seed, run.id)));
        let mut climb = started(listing(30, seed), measure);
        tried(&mut climb, measure);
        let verdict = proved(&mut climb, None, measure);
        let truth = (0..30).map(|instance| costs(instance)[0] - costs(instance)[1]).sum::<f64>() / 30.0;
        assert!((0.1 * truth..truth).contains(&verdict.certificate.gain.low), "seed {seed}: {verdict:?}");
    }
    let measure = |run: &Run| Measured::cost([100.0, 20.0][run.version] + noise(0, run.id));
    let mut climb = started(Settings::default(), measure);
    tried(&mut climb, measure);
    assert_eq!(proved(&mut climb, Some(18), measure).outcome, Outcome::Improved);
}

#[test]
fn a_start_that_always_times_out_is_an_error() {
    let mut climb = Climb::new("start", Settings { worst_cost: Some(9.0), ..Settings::default() }).unwrap();
    assert!(matches!(climb.carry_out(|_| Measured::new(Ending::TimedOut, 9.0)), Err(Error::StartFailed(_))));
}

/// Bindings to other languages share a climb between threads.
const _: fn(&Climb) -> &(dyn Send + Sync) = |climb| climb;

#[test]
fn a_disaster_on_a_listed_instance_withholds_a_claim_about_held_back_ones() {
    let mut certified = 0;
    for seed in 0..10 {
        let mut climb = started(Settings { held_back: 200, ..listing(260, seed) }, |run| {
            Measured::cost(100.0 + noise(seed, run.id))
        });
        tried(&mut climb, |run| Measured::cost([100.0, 80.0][run.version] + noise(seed, run.id)));
        let bad = (0..260).find(|instance| !climb.is_held_back(*instance)).unwrap();
        let cost = |run: &Run| if (run.version, run.instance) == (1, bad) { 1e4 } else { [100.0, 80.0][run.version] };
        let verdict = proved(&mut climb, None, |run| Measured::cost(cost(run) + noise(seed, run.id)));
        certified += usize::from(verdict.outcome == Outcome::Improved);
    }
    assert_eq!(certified, 0);
}

#[test]
fn a_disaster_that_a_later_try_meets_withdraws_the_proof_and_the_better_change_is_kept() {
    for seed in 0..10 {
        let usual = |run: &Run| Measured::cost([100.0, 80.0, 70.0][run.version] + noise(seed, run.id));
        let mut climb = started(listing(400, seed), usual);
        tried(&mut climb, usual);
        let mut met = Vec::new();
        let verdict = proved(&mut climb, Some(100), |run| (met.push(run.instance), usual(run)).1);
        assert_eq!(verdict.result, 1);
        let mut bad = None;
        let later = tried(&mut climb, |run| {
            let is_bad =
                run.version == 1 && !met.contains(&run.instance) && *bad.get_or_insert(run.instance) == run.instance;
            if is_bad { Measured::cost(1e6) } else { usual(run) }
        });
        assert_eq!((later.decision, climb.verdict().result), (Some(Decision::Keep), 0), "seed {seed}");
    }
}

#[test]
fn a_held_back_cost_that_is_out_of_range_is_not_shown_and_wastes_no_more_instances() {
    let usual = |run: &Run| Measured::cost([0.9, 0.1][run.version]);
    let mut climb = started(Settings { held_back: 50, range: Some((0.0, 1.0)), ..listing(60, 0) }, usual);
    tried(&mut climb, usual);
    let hidden: Vec<bool> = (0..60).map(|instance| climb.is_held_back(instance)).collect();
    climb.prove(None).unwrap();
    let error =
        climb.carry_out(|run| if hidden[run.instance] { Measured::cost(7.25) } else { usual(run) }).unwrap_err();
    assert!(matches!(error, Error::OutOfRange { cost: None, .. }) && !error.to_string().contains("7.25"));
    let left = climb.verdict().held_back_left;
    assert!(climb.prove(None).is_err() && climb.verdict().held_back_left == left);
}
