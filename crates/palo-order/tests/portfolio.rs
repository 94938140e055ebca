//! Orders and schedules of solvers, against brute force.

mod support;

use palo_core::{Choices, Method, Outcome};
use palo_order::{Answer, Kind, Learned, Options, Solvers};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use support::{Row, learn, paid, row, table};

const CUTOFF: f64 = 100.0;

/// `a` seldom solves anything; `b` and `c` each solve their own kind of instance quickly.
fn sample(seed: u64, instances: usize) -> Vec<Vec<Row>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut instance = || {
        let is_for_c = rng.random_bool(0.7);
        let solves = [("a", rng.random_bool(0.1)), ("b", !is_for_c), ("c", is_for_c)];
        solves
            .map(|(name, ends)| row(name, if ends { f64::from(rng.random_range(1..20)) } else { CUTOFF }, ends))
            .to_vec()
    };
    (0..instances).map(|_| instance()).collect()
}

fn options() -> Options {
    Options { kind: Some(Kind::Portfolio), cutoff: Some(CUTOFF), ..Options::default() }
}

fn order(learned: Learned) -> Solvers<String> {
    let Answer::Order(found) = learned.answer else { panic!("it is not an order") };
    found
}

#[test]
fn the_proven_order_is_the_best_of_all_with_or_without_a_cutoff() {
    let instances = sample(1, 1500);
    let total = |order: &str| -> f64 {
        instances.iter().map(|rows| paid(order.bytes().map(|name| &rows[usize::from(name - b'a')]))).sum()
    };
    let best =
        ["abc", "acb", "bac", "bca", "cab", "cba"].into_iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
    for cutoff in [Some(CUTOFF), None] {
        let found = order(learn(&table(&instances), &Options { cutoff, ..options() }, None).unwrap());
        assert_ne!(found.verdict.outcome, Outcome::Undecided);
        assert_eq!(found.verdict.result.concat(), best);
        assert!((found.costs.result - total(best) / 1500.0).abs() < 1e-9);
    }
}

#[test]
fn a_stream_stops_once_all_is_proven_by_either_method() {
    let text = table(&sample(2, 60_000));
    for (method, most) in [(Method::Betting, 1000), (Method::Figure1, 60_000)] {
        let options = Options {
            choices: Choices { stream: true, method: Some(method), epsilon: Some(20.0), ..Choices::default() },
            start: Some(["c", "a", "b"].map(String::from).to_vec()),
            ..options()
        };
        let verdict = order(learn(&text, &options, None).unwrap()).verdict;
        assert_eq!((verdict.outcome, verdict.result.concat().as_str()), (Outcome::LocalOptimum, "cba"));
        assert!(verdict.problems_used < most);
    }
}

#[test]
fn a_schedule_fits_the_cutoff_and_beats_the_single_best_solver() {
    let learned = learn(&table(&sample(3, 300)), &Options { schedule: true, ..options() }, None).unwrap();
    let Answer::Schedule(found) = learned.answer else { panic!("it is not a schedule") };
    let slices = &found.verdict.result;
    assert_eq!(found.verdict.certificate.start, [("c".to_owned(), CUTOFF)]);
    assert!(slices.iter().map(|(_, time)| time).sum::<f64>() <= CUTOFF);
    for rows in sample(4, 300) {
        let solves = |(name, given): &(String, f64)| rows.iter().any(|row| row.0 == *name && row.2 && row.1 <= *given);
        assert!(slices.iter().any(solves));
    }
    assert!(found.costs.result < 0.2 * found.costs.single_best.unwrap());
}

#[test]
fn runs_that_were_never_made_prove_nothing() {
    let until_solved = |rows: Vec<Row>| rows[..=rows.iter().position(|row| row.2).unwrap()].to_vec();
    // Any solver but the first is seen only where those before it failed, and `c` then always succeeds.
    let mut rng = Pcg64::seed_from_u64(5);
    let mut instance = || vec![row("a", 1.0, rng.random_bool(0.8)), row("b", 1.0, false), row("c", 1.0, true)];
    let instances: Vec<_> = (0..500).map(|_| until_solved(instance())).collect();
    for cutoff in [Some(CUTOFF), None] {
        let verdict = order(learn(&table(&instances), &Options { cutoff, ..options() }, None).unwrap()).verdict;
        assert_eq!(verdict.result[0], "a");
    }
}

#[test]
fn repetitions_of_an_instance_are_one_problem() {
    let repeated: Vec<Vec<Row>> = sample(6, 4).into_iter().map(|rows| vec![rows; 100].concat()).collect();
    let verdict = order(learn(&table(&repeated), &options(), None).unwrap()).verdict;
    assert_eq!((verdict.problems_used, verdict.outcome), (4, Outcome::Undecided));
}

#[test]
fn a_state_goes_on_with_new_instances_and_refuses_a_new_solver() {
    let mut instances = sample(7, 400);
    let first = learn(&table(&instances[..8]), &options(), None).unwrap();
    let second = learn(&table(&instances), &options(), Some(&first)).unwrap();
    let again = order(learn(&table(&instances), &options(), Some(&second)).unwrap()).verdict;
    assert_eq!((again.problems_used, again.result[0].as_str()), (400, "c"));

    instances.push(vec![row("d", 1.0, true)]);
    assert!(learn(&table(&instances), &options(), Some(&second)).unwrap_err().to_string().contains("\"d\" is new"));
}

/// Capping each step would let abc → acb → cab gain 10 twice, though cab loses 20 to abc.
#[test]
fn steps_that_each_save_time_cannot_add_up_to_a_loss_in_the_measure() {
    let (slow, quick, solves) = ((CUTOFF, false), (1.0, false), (1.0, true));
    let kinds = [(0.4, [slow, slow, solves]), (0.3, [quick, solves, slow]), (0.3, [solves, quick, slow])];
    let rows = |kind: usize| {
        ["a", "b", "c"].iter().zip(kinds[kind].1).map(|(name, run)| row(name, run.0, run.1)).collect::<Vec<_>>()
    };
    let cost = |order: &str, kind: usize| {
        let rows = rows(kind);
        paid(order.bytes().map(|name| &rows[usize::from(name - b'a')]))
    };
    for seed in 0..3 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let instances: Vec<_> =
            (0..6000).map(|_| rows([0, 0, 0, 0, 1, 1, 1, 2, 2, 2][rng.random_range(0..10)])).collect();
        let streaming = Options { choices: Choices { stream: true, ..Choices::default() }, ..options() };
        let verdict = order(learn(&table(&instances), &streaming, None).unwrap()).verdict;
        let saved = |kind: usize| (cost("abc", kind) - cost(&verdict.result.concat(), kind)).clamp(-CUTOFF, CUTOFF);
        let truth: f64 = (0..3).map(|kind| kinds[kind].0 * saved(kind)).sum();
        let certificate = &verdict.certificate;
        assert!(truth > 0.0 && (certificate.gain.low..=certificate.gain.high).contains(&truth), "{verdict:?}");
        assert_eq!(certificate.withdrawn_after, None);
    }
}

#[test]
fn a_schedule_with_nothing_proven_is_the_single_best_solver_unless_a_start_is_given() {
    let instances = table(&vec![vec![row("a", CUTOFF, false), row("b", 1.0, true)]; 3]);
    for (start, solver) in [(None, "b"), (Some(vec!["a".to_owned()]), "a")] {
        let learned = learn(&instances, &Options { schedule: true, start, ..options() }, None).unwrap();
        assert_eq!(learned.answer.file(false), format!("{solver}\t100\n"));
    }
}

#[test]
fn the_order_that_is_fitted_to_all_is_proven_where_the_gain_is_plain_and_stays_so_in_a_state() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut run = |solver: u32| {
        let ends = rng.random_bool(if solver < 4 { 0.02 } else { 0.5 });
        row(solver, if ends { rng.random_range(1.0..50.0) } else { CUTOFF }, ends)
    };
    let instances: Vec<Vec<Row>> = (0..200).map(|_| (0..20).map(&mut run).collect()).collect();
    let first = learn(&table(&instances), &options(), None).unwrap();
    let again = learn(&table(&instances), &options(), Some(&first)).unwrap();
    for found in [first, again].map(order) {
        let certificate = &found.verdict.certificate;
        assert!(found.is_fitted_to_all && found.verdict.result == found.verdict.best_guess);
        assert_eq!((certificate.delta, certificate.result()), (0.05, &found.verdict.result));
        let orders_of_two = 20.0 * 19.0;
        assert!(certificate.steps[0].evidence.risk < 0.05 / orders_of_two && certificate.gain.low > 0.0);
    }
}
