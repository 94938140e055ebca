//! What we ask of a SAT solver, cores that are checked before they are believed, and varisat.

use varisat::ExtendFormula;

use crate::Lit;

/// An incremental SAT solver.
pub trait Solver {
    /// Adds a clause for good.
    fn add_clause(&mut self, clause: &[Lit]);

    /// Whether the clauses have a model in which all the assumptions hold.
    fn solve(&mut self, assumptions: &[Lit]) -> bool;

    /// Whether a literal holds in the model that the last call, a successful [`Solver::solve`], found.
    fn holds(&self, lit: Lit) -> bool;

    /// A guess at the assumptions that made the last [`Solver::solve`] fail. It may be wrong: see [`Solver::core`].
    fn suspects(&self) -> Vec<Lit>;

    /// Some of the `candidates`, in their order, that cannot hold together with all of `fixed`; or `None` if all can.
    ///
    /// The solver's own account of a failure is believed only after it has been solved again, and has failed again.
    fn core(&mut self, fixed: &[Lit], candidates: &[Lit]) -> Option<Vec<Lit>> {
        if self.solve(&[fixed, candidates].concat()) {
            return None;
        }
        let mut suspects = self.suspects();
        suspects.sort_unstable();
        let fewer: Vec<Lit> = candidates.iter().copied().filter(|lit| suspects.binary_search(lit).is_ok()).collect();
        let confirmed = fewer.len() == candidates.len() || !self.solve(&[fixed, &fewer].concat());
        Some(if confirmed { fewer } else { candidates.to_vec() })
    }

    /// A [core](Solver::core) from which no literal can be dropped.
    fn minimal_core(&mut self, fixed: &[Lit], candidates: &[Lit]) -> Option<Vec<Lit>> {
        let mut untried = self.core(fixed, candidates)?;
        let mut needed = fixed.to_vec();
        while let Some(lit) = untried.pop() {
            match self.core(&needed, &untried) {
                Some(fewer) => untried = fewer,
                None => needed.push(lit),
            }
        }
        Some(needed.drain(fixed.len()..).rev().collect())
    }
}

/// The CDCL solver varisat. It has no time limit, and stays on the thread that made it.
#[derive(Default)]
pub struct Varisat {
    solver: varisat::Solver<'static>,
    lits: Vec<varisat::Lit>,
    /// By variable. Those that the solver has not met are false.
    model: Vec<bool>,
}

impl Varisat {
    fn translate(&mut self, lits: &[Lit]) {
        self.lits.clear();
        self.lits.extend(lits.iter().map(|lit| varisat::Lit::from_index(lit.var().index(), lit.is_positive())));
    }
}

impl Solver for Varisat {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.translate(clause);
        self.solver.add_clause(&self.lits);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> bool {
        self.translate(assumptions);
        self.solver.assume(&self.lits);
        let satisfiable = self.solver.solve().expect("varisat fails only while it writes a proof");
        self.model.clear();
        for lit in self.solver.model().into_iter().flatten().filter(|lit| lit.is_positive()) {
            self.model.resize(self.model.len().max(lit.index() + 1), false);
            self.model[lit.index()] = true;
        }
        satisfiable
    }

    fn holds(&self, lit: Lit) -> bool {
        self.model.get(lit.var().index()).is_some_and(|&value| value) == lit.is_positive()
    }

    /// In varisat 0.2.2, `failed_core` sometimes leaves out an assumption that the failure needs.
    fn suspects(&self) -> Vec<Lit> {
        let core = self.solver.failed_core().unwrap_or_default();
        core.iter().map(|lit| crate::Var::new(lit.index()).lit(lit.is_positive())).collect()
    }
}
