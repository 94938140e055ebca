//! Random theories and queries, and a truth table to judge the answers by.
#![allow(dead_code, reason = "each test file uses a part of this")]

use horn::{Cnf, Lit, Theory, Var};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

pub fn rng(seed: u64) -> Pcg64 {
    Pcg64::seed_from_u64(seed)
}

pub fn lits(numbers: &[i64]) -> Vec<Lit> {
    numbers.iter().map(|&number| Lit::from_dimacs(number).unwrap()).collect()
}

pub fn negated(lits: &[Lit]) -> Vec<Lit> {
    lits.iter().map(|&lit| !lit).collect()
}

/// Literals that may repeat or contradict each other.
pub fn random_lits(rng: &mut Pcg64, count: usize, variables: usize) -> Vec<Lit> {
    (0..count).map(|_| Var::new(rng.random_range(0..variables)).lit(rng.random())).collect()
}

/// From nearly free to unsatisfiable, with units, equivalences, tautologies and unused variables.
pub fn random_theory(rng: &mut Pcg64, variables: usize) -> Theory {
    let (mut clauses, pairs) = (Cnf::default(), rng.random_range(0.0..0.5));
    for _ in 0..rng.random_range(0..4 * variables) {
        let length = if rng.random_bool(pairs) { 2 } else { [3, 3, 3, 4, 5][rng.random_range(0..5)] };
        let length = if rng.random_ratio(1, 60) { 1 } else { length };
        let clause = random_lits(rng, length, variables);
        if length == 2 && rng.random_ratio(1, 5) {
            clauses.push(negated(&clause));
        }
        clauses.push(clause);
    }
    Theory::new(clauses)
}

/// Clauses of three different variables.
pub fn three_sat(rng: &mut Pcg64, variables: usize, clauses: usize) -> Theory {
    let mut clause = |_| -> Vec<Lit> {
        let vars = rand::seq::index::sample(rng, variables, 3);
        vars.into_iter().map(|var| Var::new(var).lit(rng.random())).collect()
    };
    Theory::new((0..clauses).map(&mut clause).collect())
}

/// Short queries, and runs of long ones that grow, shrink, change their order or differ in a literal or two.
pub fn random_queries(rng: &mut Pcg64, count: usize, variables: usize) -> Cnf {
    let (mut queries, mut shared) = (Cnf::default(), Vec::new());
    for _ in 0..count {
        match rng.random_range(0..40) {
            0..3 => shared.clear(),
            3..6 => shared = random_lits(rng, 4, variables),
            6 => shared.extend(random_lits(rng, 1, variables)),
            7 => drop(shared.pop()),
            8 => shared.shuffle(rng),
            _ => {}
        }
        let own = rng.random_range(0..if shared.is_empty() { 4 } else { 3 });
        queries.push([random_lits(rng, own, variables), shared.clone()].concat());
    }
    queries
}

/// Every model, as a bit for each variable.
pub struct TruthTable(pub Vec<u32>);

fn satisfies(row: u32, clause: &[Lit]) -> bool {
    clause.iter().any(|lit| (row >> lit.var().index() & 1 == 1) == lit.is_positive())
}

impl TruthTable {
    pub fn of(clauses: &Cnf, variables: usize) -> Self {
        Self((0..1 << variables).filter(|&row| clauses.iter().all(|clause| satisfies(row, clause))).collect())
    }

    pub fn entails(&self, clause: &[Lit]) -> bool {
        self.0.iter().all(|&row| satisfies(row, clause))
    }

    pub fn entails_all(&self, clauses: &Cnf) -> bool {
        clauses.iter().all(|clause| self.entails(clause))
    }
}
