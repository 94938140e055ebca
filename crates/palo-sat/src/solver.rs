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
    model: Model,
}

/// A value for each variable. Those past its end are false.
#[derive(Default)]
pub(crate) struct Model(Vec<bool>);

impl Model {
    pub fn holds(&self, lit: Lit) -> bool {
        self.0.get(lit.var().index()).is_some_and(|&value| value) == lit.is_positive()
    }
}

impl Varisat {
    pub(crate) fn take_model(&mut self) -> Model {
        std::mem::take(&mut self.model)
    }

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
        let Model(values) = &mut self.model;
        values.clear();
        for lit in self.solver.model().into_iter().flatten().filter(|lit| lit.is_positive()) {
            values.resize(values.len().max(lit.index() + 1), false);
            values[lit.index()] = true;
        }
        satisfiable
    }

    fn holds(&self, lit: Lit) -> bool {
        self.model.holds(lit)
    }

    /// In varisat 0.2.2, `failed_core` sometimes leaves out an assumption that the failure needs.
    fn suspects(&self) -> Vec<Lit> {
        let core = self.solver.failed_core().unwrap_or_default();
        core.iter().map(|lit| crate::Var::new(lit.index()).lit(lit.is_positive())).collect()
    }
}
