//! Propagation, both solvers and their cores, against truth tables and a naive fixpoint.

use palo_sat::{Choice, Cnf, Detached, Hybrid, Lit, Propagator, Solver, Var, Varisat};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const VARIABLES: usize = 9;

fn lits(rng: &mut Pcg64, count: usize) -> Vec<Lit> {
    (0..count).map(|_| Var::new(rng.random_range(0..VARIABLES)).lit(rng.random())).collect()
}

fn clause(rng: &mut Pcg64) -> Vec<Lit> {
    let length = if rng.random_ratio(1, 30) { 1 } else { [2, 3, 3, 3, 3, 4][rng.random_range(0..6)] };
    lits(rng, length)
}

fn satisfiable(clauses: &[Vec<Lit>], assumptions: &[Lit]) -> bool {
    (0..1u32 << VARIABLES).any(|row| {
        let holds = |lit: &Lit| (row >> lit.var().index() & 1 == 1) == lit.is_positive();
        assumptions.iter().all(holds) && clauses.iter().all(|clause| clause.iter().any(holds))
    })
}

/// What unit resolution derives, sorted; `None` for a conflict.
fn fixpoint(clauses: &[Vec<Lit>], assumptions: &[Lit]) -> Option<Vec<Lit>> {
    let units: Vec<Vec<Lit>> = assumptions.iter().map(|&lit| vec![lit]).collect();
    let mut known = Vec::new();
    loop {
        let before = known.len();
        for clause in units.iter().chain(clauses) {
            let open: Vec<Lit> = clause.iter().copied().filter(|&lit| !known.contains(&!lit)).collect();
            let first = *open.first()?;
            if open.iter().all(|&lit| lit == first) && !known.contains(&first) {
                known.push(first);
            }
        }
        if known.len() == before {
            known.sort();
            return Some(known);
        }
    }
}

#[test]
fn propagation_reaches_the_fixpoint_and_blames_enough() {
    let rng = &mut Pcg64::seed_from_u64(1);
    let mut propagator = Propagator::default();
    for _ in 0..300 {
        propagator.clear();
        let mut clauses = Vec::new();
        for step in 0..35 {
            clauses.push(clause(rng));
            assert_eq!(propagator.add_clause(&clauses[step]), fixpoint(&clauses, &[]).is_some());
            let assumptions = lits(rng, step % 4);
            let consistent = propagator.assume_all(&assumptions);
            let mut trail = propagator.trail().to_vec();
            trail.sort();
            assert_eq!(consistent.then_some(trail), fixpoint(&clauses, &assumptions));
            if !consistent {
                assert_eq!(fixpoint(&clauses, &propagator.blame_conflict()), None);
            } else if let Some(&last) = propagator.trail().last() {
                assert!(fixpoint(&clauses, &propagator.blame(last)).unwrap().contains(&last));
            }
        }
    }
}

#[test]
fn choices_end_in_a_model_or_a_refutation_and_learn_only_what_follows() {
    let rng = &mut Pcg64::seed_from_u64(5);
    let mut lemmas = Cnf::default();
    for _ in 0..400 {
        let clauses: Vec<Vec<Lit>> = (0..34).map(|_| clause(rng)).collect();
        let mut propagator = Propagator::default();
        propagator.declare(Var::new(VARIABLES - 1));
        clauses.iter().for_each(|clause| _ = propagator.add_clause(clause));
        let known = lemmas.len();
        for count in [2, 1, 3, 0, 2] {
            let assumptions = lits(rng, count);
            propagator.undo_all();
            let mut consistent = propagator.assume_all(&assumptions);
            while consistent && propagator.trail().len() < VARIABLES {
                let lit = lits(rng, 1)[0];
                consistent = propagator.value(lit).is_some() || propagator.choose(lit, &mut lemmas) != Choice::Refuted;
            }
            assert_eq!(consistent, satisfiable(&clauses, &assumptions));
            if consistent {
                assert!(clauses.iter().all(|clause| clause.iter().any(|&lit| propagator.is_true(lit))));
            } else {
                assert!(!satisfiable(&clauses, &propagator.blame_conflict()));
            }
        }
        for lemma in lemmas.iter().skip(known) {
            assert!(!satisfiable(&clauses, &lemma.iter().map(|&lit| !lit).collect::<Vec<_>>()));
        }
    }
    assert!(lemmas.len() > 200);
}

fn check_solver(solver: &mut impl Solver, rng: &mut Pcg64) {
    let mut clauses = Vec::new();
    for step in 0..45 {
        clauses.push(clause(rng));
        solver.add_clause(&clauses[step]);
        let (fixed, candidates) = (lits(rng, step % 2), lits(rng, step % 5));
        let all = [&fixed[..], &candidates].concat();
        assert_eq!(solver.solve(&all), satisfiable(&clauses, &all));
        if satisfiable(&clauses, &all) {
            assert!(all.iter().all(|&lit| solver.holds(lit)));
            assert!(clauses.iter().all(|clause| clause.iter().any(|&lit| solver.holds(lit))));
            assert_eq!(solver.minimal_core(&fixed, &candidates), None);
            continue;
        }
        let core = solver.minimal_core(&fixed, &candidates).unwrap();
        assert!(core.iter().all(|lit| candidates.contains(lit)));
        assert!(!satisfiable(&clauses, &[&fixed[..], &core].concat()));
        for dropped in 0..core.len() {
            assert!(satisfiable(&clauses, &[&fixed, &core[..dropped], &core[dropped + 1..]].concat()));
        }
    }
}

#[test]
fn varisat_agrees_with_truth_tables() {
    let rng = &mut Pcg64::seed_from_u64(2);
    (0..200).for_each(|_| check_solver(&mut Varisat::default(), rng));
}

#[test]
fn a_detached_solver_agrees_with_truth_tables_on_another_thread() {
    for seed in 0..10 {
        let mut solver = Detached::default();
        std::thread::spawn(move || check_solver(&mut solver, &mut Pcg64::seed_from_u64(seed))).join().unwrap();
    }
}

#[test]
fn one_hybrid_cleared_again_and_again_agrees_with_truth_tables() {
    let (rng, mut solver) = (&mut Pcg64::seed_from_u64(3), Hybrid::default());
    for _ in 0..300 {
        solver.clear();
        check_solver(&mut solver, rng);
    }
}

/// Leaves one literal out of every account of a failure.
struct Forgetful(Hybrid);

impl Solver for Forgetful {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.0.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> bool {
        self.0.solve(assumptions)
    }

    fn holds(&self, lit: Lit) -> bool {
        self.0.holds(lit)
    }

    fn suspects(&self) -> Vec<Lit> {
        self.0.suspects().into_iter().skip(1).collect()
    }
}

#[test]
fn a_wrong_account_of_a_failure_never_becomes_a_core() {
    let rng = &mut Pcg64::seed_from_u64(4);
    (0..100).for_each(|_| check_solver(&mut Forgetful(Hybrid::default()), rng));
}

#[test]
fn dimacs_numbers_go_there_and_back() {
    for number in [1, -1, 7, -(Var::LIMIT as i64)] {
        assert_eq!(Lit::from_dimacs(number).map(|lit| i64::from(lit.to_dimacs())), Some(number));
    }
    for number in [0, Var::LIMIT as i64 + 1, i64::MIN] {
        assert_eq!(Lit::from_dimacs(number), None);
    }
}
