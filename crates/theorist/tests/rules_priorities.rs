//! Gains and proposals for rule priorities, against a plain reading of Equation 4.

use palo_core::{Measure, MoveGains, Moves, Space, order::Orderings};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use theorist::rules::{Case, Priorities};

type Row = Vec<(usize, bool)>;

fn mean_score(order: &[usize], rows: &[Row], wrong_cost: f64) -> f64 {
    let score = |row: &Row| match order.iter().find_map(|rule| row.iter().find(|(fired, _)| fired == rule)) {
        Some((_, true)) => 1.0,
        Some((_, false)) => -wrong_cost,
        None => 0.0,
    };
    rows.iter().map(score).sum::<f64>() / rows.len() as f64
}

fn random_row(rules: usize, accuracy: f64, rng: &mut Pcg64) -> Row {
    let fired: Vec<usize> = (0..rules).filter(|_| rng.random()).collect();
    fired.into_iter().map(|rule| (rule, rng.random_bool(accuracy))).collect()
}

fn cases(kinds: &[(usize, &[(usize, bool)])]) -> Vec<Case> {
    kinds.iter().flat_map(|(count, row)| vec![Case::new(row.iter().copied()); *count]).collect()
}

fn propose(orderings: Orderings, wrong_cost: f64, cases: &[Case]) -> Vec<usize> {
    let start = orderings.start();
    Priorities::new(orderings).with_wrong_cost(wrong_cost).unwrap().propose(&start, cases).unwrap().kept().to_vec()
}

#[test]
fn one_pass_gives_every_move_s_gain_for_rows_and_for_groups() {
    let mut rng = Pcg64::seed_from_u64(0);
    for _ in 0..2000 {
        let (rules, cost) = (rng.random_range(1..8), [1.0, 0.0, 2.5][rng.random_range(0..3)]);
        let orderings = Orderings::new(rules).with_dropping(rng.random_bool(0.6));
        let mut wanted: Vec<usize> = (0..rules).collect();
        wanted.shuffle(&mut rng);
        let at = orderings.arrange(wanted.into_iter().take(rng.random_range(0..=rules)));
        let priorities = Priorities::new(orderings).with_wrong_cost(cost).unwrap();

        let size = rng.random_range(1..4);
        let rows: Vec<Row> = (0..size).map(|_| random_row(rules, 0.5, &mut rng)).collect();
        let mut case = Case::new(rows[0].clone());
        rows[1..].iter().for_each(|row| case.absorb(Case::new(row.clone())));

        let mut gains = MoveGains::default();
        priorities.move_gains(&Moves::all(at.clone(), priorities.moves(&at), true), &case, &mut gains);
        for number in 0..priorities.moves(&at) {
            let Some(to) = priorities.neighbour(&at, number) else { continue };
            let expected = mean_score(to.kept(), &rows, cost) - mean_score(at.kept(), &rows, cost);
            assert!((gains.of(number).low - expected).abs() < 1e-12, "{at:?} to {to:?} on {rows:?}");
            assert!((priorities.gain(&at, &to, &case).low - expected).abs() < 1e-12);
            assert!(priorities.move_range(&at, number).unwrap().contains(&expected));
        }
    }
}

#[test]
fn a_rule_that_is_accurate_only_on_easy_rows_goes_after_the_one_that_beats_it() {
    let rows = cases(&[(500, &[(0, true)]), (50, &[(0, false), (1, true)]), (30, &[(1, false)])]);
    assert_eq!(propose(Orderings::new(2), 1.0, &rows), [1, 0]);
    assert_eq!(propose(Orderings::new(2).with_precedence([(0, 1)]).unwrap(), 1.0, &rows), [0, 1]);
}

#[test]
fn a_rule_is_dropped_only_if_that_is_allowed_and_it_costs_more_than_it_earns() {
    let rows = cases(&[(60, &[(0, true)]), (40, &[(0, false)]), (100, &[(1, true)])]);
    let dropping = || Orderings::new(2).with_dropping(true);
    assert_eq!(propose(dropping(), 1.0, &rows), [1, 0]);
    assert_eq!(propose(dropping(), 3.0, &rows), [1]);
    assert_eq!(propose(Orderings::new(2), 3.0, &rows), [1, 0]);
    assert_eq!(propose(dropping().with_precedence([(0, 1)]).unwrap(), 2.0, &rows), [0, 1]);
}

#[test]
fn proposals_come_close_to_the_best_of_all_orders() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut regret = 0.0;
    for _ in 0..30 {
        // A few kinds of row, so that the rules depend on each other.
        let kinds: Vec<Row> = (0..25).map(|_| random_row(5, 0.6, &mut rng)).collect();
        let rows: Vec<Case> = kinds.iter().flat_map(|kind| vec![Case::new(kind.clone()); 40]).collect();
        let orders = (0..5usize.pow(5)).map(|code| [0, 1, 2, 3, 4].map(|digit| code / 5usize.pow(digit) % 5));
        let permutations = orders.filter(|order| (0..5).all(|rule| order.contains(&rule)));
        let best = permutations.map(|order| mean_score(&order, &kinds, 1.0)).fold(f64::MIN, f64::max);
        regret += (best - mean_score(&propose(Orderings::new(5), 1.0, &rows), &kinds, 1.0)) / 30.0;
    }
    assert!(regret < 0.01, "{regret}");
}
