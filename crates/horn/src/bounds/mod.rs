//! The paper's method (section 4.3): a strengthening and a weakening, S ⊨ Σ ⊨ W, learned from queries.

mod compiled;
mod compiler;
mod dowling_gallier;
mod parts;
mod query;
mod session;
mod strengthening;
mod weakening;

use palo_sat::{Lit, Solver, Varisat};

pub use self::{
    compiled::{Bounds, Compiled, Coverage, Input, Proof},
    compiler::{Compilation, Compiler, DEFAULT_EPSILON},
    dowling_gallier::HornTheory,
    parts::{Index, Lemmas},
    session::{Options, State, compile},
};
use crate::{Answer, Fallback, Theory};

/// The compiled system PE(S, W) of the paper's Figure 3. [`Compiled::bracket`] makes one.
pub struct Bracket<'a> {
    theory: &'a Theory,
    strengthening: HornTheory,
    weakening: HornTheory,
    fallback: Fallback,
    guess: bool,
    solver: Option<Varisat>,
}

impl Bracket<'_> {
    /// Whether the theory entails a clause.
    pub fn ask(&mut self, clause: &[Lit]) -> Answer {
        // Σ ⊨ W, so whatever W entails, Σ does. S ⊨ Σ, so whatever S does not entail, Σ does not either.
        if self.weakening.entails(clause) {
            return Answer::Yes;
        }
        if !self.strengthening.entails(clause) {
            return Answer::No;
        }
        self.fallback.answer(self.guess, || {
            let solver = self.solver.get_or_insert_with(|| {
                let mut solver = Varisat::default();
                self.theory.clauses().iter().for_each(|clause| solver.add_clause(clause));
                solver
            });
            !solver.solve(&clause.iter().map(|&lit| !lit).collect::<Vec<_>>())
        })
    }
}
