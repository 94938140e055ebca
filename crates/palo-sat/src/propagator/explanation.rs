//! Traces a conclusion or a conflict back to the assumptions behind it.

use super::{Propagator, Reason};
use crate::Lit;

impl Propagator {
    /// The assumptions from which propagation drew a true literal, oldest first. They need not be minimal.
    pub fn blame(&self, lit: Lit) -> Vec<Lit> {
        debug_assert!(self.is_true(lit));
        self.trace([lit])
    }

    /// The assumptions that led to the present conflict, oldest first. They need not be minimal.
    pub fn blame_conflict(&self) -> Vec<Lit> {
        let Some((lit, reason)) = &self.conflict else { return Vec::new() };
        let mut blamed = self.trace(self.clash());
        if *reason == Reason::Assumed {
            blamed.push(*lit);
        }
        blamed
    }

    /// The false literals of the clause that made a literal true. An assumption or a fact has none.
    pub fn causes(&self, lit: Lit) -> impl Iterator<Item = Lit> {
        debug_assert!(self.is_true(lit));
        self.antecedents(&self.reasons[lit.var().index()]).iter().copied().filter(move |&other| other != lit)
    }

    /// The false literals that make up the present conflict: a clause, or one literal that was to be assumed.
    pub fn clash(&self) -> impl Iterator<Item = Lit> {
        self.conflict.iter().flat_map(|(lit, reason)| {
            self.antecedents(reason).iter().filter(move |&other| other != lit).chain([lit]).copied()
        })
    }

    fn trace(&self, from: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let mut involved = vec![false; self.variables];
        from.into_iter().for_each(|lit| involved[lit.var().index()] = true);
        let mut blamed = Vec::new();
        for &lit in self.trail[self.facts..].iter().rev() {
            if involved[lit.var().index()] {
                match &self.reasons[lit.var().index()] {
                    Reason::Assumed => blamed.push(lit),
                    reason => self.antecedents(reason).iter().for_each(|cause| involved[cause.var().index()] = true),
                }
            }
        }
        blamed.reverse();
        blamed
    }
}
