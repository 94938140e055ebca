//! The least sets of defaults that entail the goal, by resolving every atom away (Davis and Putnam, 1960).
//!
//! The goal is denied, and each default gets a switch. What is left in the end speaks of switches alone, and each
//! clause of it is a set that cannot all be on. This is quick on circuits, where most sets of defaults fail, and each
//! in its own way.

use palo_sat::{Lit, Var};

use crate::ground::Problem;

/// It gives up after looking at this many clauses and variables.
const MOST_STEPS: usize = 30_000_000;

/// Sorted literals, and a bit for each that rules out most tests of inclusion.
struct SortedClause(Vec<Lit>, u64);

struct ClauseSet {
    all: Vec<Option<SortedClause>>,
    /// By literal: the clauses that have it, those that begin with it, and how many of the former are left.
    having: Vec<Vec<usize>>,
    beginning: Vec<Vec<usize>>,
    counts: Vec<usize>,
    is_refuted: bool,
    steps: usize,
}

/// Inconsistent sets are among them. `None` if it is too much work.
pub(super) fn entailing_sets(problem: &Problem, defaults: &[Lit]) -> Option<Vec<Vec<Lit>>> {
    let lits = 2 * (problem.variables + defaults.len());
    let (having, beginning, counts) = (vec![Vec::new(); lits], vec![Vec::new(); lits], vec![0; lits]);
    let mut clauses = ClauseSet { all: Vec::new(), having, beginning, counts, is_refuted: false, steps: 0 };
    let switched = (problem.variables..).zip(defaults).map(|(switch, &it)| vec![it, Var::new(switch).negative()]);
    for clause in problem.clauses.iter().map(<[Lit]>::to_vec).chain(switched).chain([vec![!problem.goal]]) {
        clauses.add(clause)?;
    }
    let mut left: Vec<Var> = (0..problem.variables).map(Var::new).collect();
    while let Some(place) = (0..left.len()).min_by_key(|&place| clauses.growth(left[place])) {
        clauses.spend(left.len())?;
        clauses.eliminate(left.swap_remove(place))?;
    }
    let set =
        |clause: SortedClause| clause.0.iter().map(|off| defaults[off.var().index() - problem.variables]).collect();
    Some(if clauses.is_refuted { vec![Vec::new()] } else { clauses.all.into_iter().flatten().map(set).collect() })
}

impl SortedClause {
    fn is_within(&self, other: &Self) -> bool {
        self.1 & !other.1 == 0 && self.0.iter().all(|lit| other.0.binary_search(lit).is_ok())
    }
}

impl ClauseSet {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= MOST_STEPS).then_some(())
    }

    /// About how many more clauses there would be without a variable.
    fn growth(&self, var: Var) -> isize {
        let [with, against] = [var.positive(), var.negative()].map(|lit| self.counts[lit.index()] as isize);
        with * against - with - against
    }

    /// Replaces the clauses that have `var` by all their resolvents on it. That keeps every consequence which lacks
    /// `var`.
    fn eliminate(&mut self, var: Var) -> Option<()> {
        let [with, against] = [var.positive(), var.negative()].map(|lit| {
            let places = std::mem::take(&mut self.having[lit.index()]);
            places.into_iter().filter_map(|place| self.remove(place)).collect::<Vec<_>>()
        });
        for (one, other) in with.iter().flat_map(|one| against.iter().map(move |other| (one, other))) {
            self.add(one.0.iter().chain(&other.0).copied().filter(|lit| lit.var() != var).collect())?;
        }
        Some(())
    }

    /// Adds a clause unless it follows from a shorter one, and removes the longer ones that follow from it.
    fn add(&mut self, mut lits: Vec<Lit>) -> Option<()> {
        self.spend(8 * lits.len())?;
        lits.sort_unstable();
        lits.dedup();
        self.is_refuted |= lits.is_empty();
        if self.is_refuted || lits.windows(2).any(|pair| pair[0].var() == pair[1].var()) {
            return Some(());
        }
        let bits = lits.iter().fold(0, |bits, lit| bits | 1 << (lit.index() % 63));
        let (new, all) = (SortedClause(lits, bits), &self.all);
        let mut shorter = new.0.iter().flat_map(|lit| &self.beginning[lit.index()]).inspect(|_| self.steps += 1);
        if shorter.any(|&place| all[place].as_ref().is_some_and(|old| old.is_within(&new))) {
            return Some(());
        }
        let rarest = new.0.iter().min_by_key(|lit| self.counts[lit.index()])?.index();
        self.having[rarest].retain(|&place| all[place].is_some());
        for place in self.having[rarest].clone() {
            self.steps += 1;
            if self.all[place].as_ref().is_some_and(|old| new.is_within(old)) {
                self.remove(place);
            }
        }
        self.beginning[new.0[0].index()].push(self.all.len());
        for lit in &new.0 {
            self.having[lit.index()].push(self.all.len());
            self.counts[lit.index()] += 1;
        }
        self.all.push(Some(new));
        Some(())
    }

    fn remove(&mut self, place: usize) -> Option<SortedClause> {
        let clause = self.all[place].take()?;
        clause.0.iter().for_each(|lit| self.counts[lit.index()] -= 1);
        Some(clause)
    }
}
