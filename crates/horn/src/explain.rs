//! Why a literal is forced, or choices are in conflict, in terms of the choices and the theory's own clauses.
//!
//! Each clause gets a switch, a new variable that must be true for the clause to count. A conflict then blames
//! switches and choices alike.

use foldhash::{HashMap, HashSet};
use palo_sat::{Hybrid, Lit, Mark, Propagator, Solver, Var, Varisat};

use crate::{Theory, renumbering::Renumbering};

/// The most choices and clauses, together, from which a [`Reason`] is cut down to a minimal one.
pub const LONGEST_MINIMISED: usize = 100;

/// Some choices and clauses that are enough for a conclusion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reason {
    /// In the order in which they were made.
    pub choices: Vec<Lit>,
    /// Places in [`Theory::clauses`], from 0 and ascending.
    pub clauses: Vec<usize>,
}

/// Explains what follows from one set of choices.
pub struct Explainer<'a> {
    theory: &'a Theory,
    choices: &'a [Lit],
    numbers: Renumbering,
    /// The switches, and then the choices. A *premise* is a place in this list.
    assumptions: Vec<Lit>,
    premises: HashMap<Lit, usize>,
    propagator: Propagator,
    /// Where the assumptions end, unless propagation has found them in conflict.
    assumed: Option<Mark>,
    solver: Option<Varisat>,
}

impl<'a> Explainer<'a> {
    /// Propagates the choices once, for all the explanations to come.
    pub fn new(theory: &'a Theory, choices: &'a [Lit]) -> Self {
        let numbers = Renumbering::of(theory.clauses().lits().iter().chain(choices));
        let switches = (0..theory.clauses().len()).map(|clause| Var::new(numbers.count() + clause).positive());
        let assumptions: Vec<Lit> = switches.chain(choices.iter().map(|&lit| numbers.lit(lit))).collect();
        let premises = assumptions.iter().copied().enumerate().rev().map(|(place, lit)| (lit, place)).collect();
        let mut propagator = Propagator::default();
        switched(theory, &numbers, |clause| _ = propagator.add_clause(clause));
        let assumed = propagator.assume_all(&assumptions).then(|| propagator.mark());
        Self { theory, choices, numbers, assumptions, premises, propagator, assumed, solver: None }
    }

    /// Why no model has the choices, or `None` if one does.
    pub fn conflict(&mut self) -> Option<Reason> {
        let premises = if self.assumed.is_none() { self.trace(self.propagator.clash()) } else { self.solve(&[])? };
        Some(self.conclude(premises, None))
    }

    /// Why every model with the choices has `lit`, or `None` if one does not.
    pub fn forced(&mut self, lit: Lit) -> Option<Reason> {
        let (Some(assumed), Some(denial)) = (self.assumed, self.numbers.get(!lit)) else { return self.conflict() };
        let traced = (!self.propagator.assume(denial)).then(|| self.trace(self.propagator.clash()));
        self.propagator.undo(assumed);
        let premises = traced.or_else(|| self.solve(&[denial]))?;
        Some(self.conclude(premises, Some(!lit)))
    }

    /// The premises behind some false literals.
    fn trace(&self, false_lits: impl Iterator<Item = Lit>) -> Vec<usize> {
        let mut open: Vec<Lit> = false_lits.collect();
        let mut seen: HashSet<Lit> = open.iter().copied().collect();
        // An assumption that could not be made is part of its own conflict.
        let mut premises: Vec<usize> = open.iter().filter_map(|lit| self.premises.get(lit).copied()).collect();
        while let Some(lit) = open.pop() {
            match self.premises.get(&!lit) {
                Some(&premise) => premises.push(premise),
                None => open.extend(self.propagator.causes(!lit).filter(|&cause| seen.insert(cause))),
            }
        }
        premises
    }

    fn solve(&mut self, fixed: &[Lit]) -> Option<Vec<usize>> {
        let solver = self.solver.get_or_insert_with(|| {
            let mut solver = Varisat::default();
            switched(self.theory, &self.numbers, |clause| solver.add_clause(clause));
            solver
        });
        Some(solver.core(fixed, &self.assumptions)?.iter().map(|lit| self.premises[lit]).collect())
    }

    fn conclude(&self, mut premises: Vec<usize>, denial: Option<Lit>) -> Reason {
        premises.sort_unstable();
        premises.dedup();
        if premises.len() <= LONGEST_MINIMISED {
            premises = self.minimise(&premises, denial);
        }
        let clauses = self.theory.clauses().len();
        let chosen = premises.split_off(premises.partition_point(|&premise| premise < clauses));
        Reason { choices: chosen.iter().map(|premise| self.choices[premise - clauses]).collect(), clauses: premises }
    }

    /// Works on these premises alone, so that its cost does not depend on the theory.
    fn minimise(&self, premises: &[usize], denial: Option<Lit>) -> Vec<usize> {
        let (clauses, mut solver, mut vars) = (self.theory.clauses(), Hybrid::default(), HashMap::default());
        let mut local = |lit: Lit| {
            let next = Var::new(premises.len() + vars.len());
            vars.entry(lit.var()).or_insert(next).lit(lit.is_positive())
        };
        let switches: Vec<Lit> = (0..premises.len()).map(|place| Var::new(place).positive()).collect();
        for (&premise, &switch) in premises.iter().zip(&switches) {
            let lits =
                premise.checked_sub(clauses.len()).map_or_else(|| &clauses[premise], |at| &self.choices[at..=at]);
            solver.add_clause(&lits.iter().map(|&lit| local(lit)).chain([!switch]).collect::<Vec<_>>());
        }
        let needed = solver.minimal_core(denial.map(local).as_slice(), &switches).expect("the premises are enough");
        needed.iter().map(|switch| premises[switch.var().index()]).collect()
    }
}

/// Hands over each clause with its switch.
fn switched(theory: &Theory, numbers: &Renumbering, mut add: impl FnMut(&[Lit])) {
    let mut lits = Vec::new();
    for (switch, clause) in (numbers.count()..).map(Var::new).zip(theory.clauses().iter()) {
        lits.clear();
        lits.extend(clause.iter().map(|&lit| numbers.lit(lit)).chain([switch.negative()]));
        add(&lits);
    }
}
