//! A complete solver that searches only where propagation cannot decide.

use crate::{Cnf, Lit, Propagator, Solver, Var, Varisat};

/// Unit propagation, then one greedy attempt at a model, and only then [`Varisat`], which is made when first needed.
#[derive(Default)]
pub struct Hybrid {
    clauses: Cnf,
    propagator: Propagator,
    /// The solver, and how many of the clauses it has been given.
    search: Option<(Varisat, usize)>,
    /// Whether the last answer came from the search.
    searched: bool,
}

impl Hybrid {
    /// Forgets every clause, and keeps the memory.
    pub fn clear(&mut self) {
        self.clauses.clear();
        self.propagator.clear();
        (self.search, self.searched) = (None, false);
    }

    /// The propagator over the same clauses, with nothing assumed. Add clauses through the `Hybrid`, not through it.
    pub fn propagator(&mut self) -> &mut Propagator {
        self.propagator.undo_all();
        &mut self.propagator
    }

    /// Gives each open variable a value, false where it can, and never goes back on one.
    fn complete(&mut self) -> bool {
        let propagator = &mut self.propagator;
        let mut variables = (0..propagator.variables()).map(Var::new);
        variables.all(|var| {
            propagator.value(var.positive()).is_some()
                || propagator.try_assume(var.negative())
                || propagator.try_assume(var.positive())
        })
    }
}

impl Solver for Hybrid {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.clauses.push(clause.iter().copied());
        self.propagator.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> bool {
        self.searched = false;
        if !self.propagator().assume_all(assumptions) {
            return false;
        }
        if self.complete() {
            return true;
        }
        self.searched = true;
        let (solver, given) = self.search.get_or_insert_default();
        (*given..self.clauses.len()).for_each(|index| solver.add_clause(&self.clauses[index]));
        *given = self.clauses.len();
        solver.solve(assumptions)
    }

    fn holds(&self, lit: Lit) -> bool {
        match &self.search {
            Some((solver, _)) if self.searched => solver.holds(lit),
            _ => self.propagator.value(lit).unwrap_or(!lit.is_positive()),
        }
    }

    fn suspects(&self) -> Vec<Lit> {
        match &self.search {
            Some((solver, _)) if self.searched => solver.suspects(),
            _ => self.propagator.blame_conflict(),
        }
    }
}
