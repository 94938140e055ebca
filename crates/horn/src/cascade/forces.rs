//! Everything that a partial configuration forces: one context, and a question for each literal.

use palo_sat::{Lit, Var};

use super::{Cascade, question::Question};
use crate::{Answer, Fallback, shrink::shrink};

/// What some choices lead to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consequences {
    /// These literals, and no others but the choices, hold in every model that has the choices. They are sorted.
    Forced(Vec<Lit>),
    /// No model has these of the choices, though some model has all but any one of them.
    Conflict(Vec<Lit>),
}

impl Cascade {
    /// What the choices force. With none, that is a feature model's core and dead features. It is always exact.
    pub fn forces(&mut self, choices: &[Lit]) -> Consequences {
        self.forces_among(choices, |_| true)
    }

    /// The same, for the variables that are wanted.
    pub(crate) fn forces_among(&mut self, choices: &[Lit], is_wanted: impl Fn(Var) -> bool) -> Consequences {
        let against = |lits: &[Lit]| lits.iter().map(|&lit| !lit).collect::<Vec<_>>();
        let clause = against(choices);
        if self.entails(&clause) {
            return Consequences::Conflict(against(&shrink(clause, |part| self.entails(part))));
        }
        let len = self.negate(&clause).expect("the choices have a model");
        let (context, key, stages) = (&self.lits[..len], self.contexts.fresh_key(), &mut self.stages);
        let mut chosen = choices.to_vec();
        chosen.sort_unstable();

        let theory = stages.theory.clone();
        let open = theory.used().filter(|var| is_wanted(*var)).flat_map(|var| [var.positive(), var.negative()]);
        let is_forced = |&lit: &Lit| match theory.image(!lit) {
            denial if stages.units.is_dead(denial.var()) => denial.is_positive(),
            denial => stages.answer(&Question { context, key, rest: &[denial] }, Fallback::Solve) == Answer::Yes,
        };
        Consequences::Forced(open.filter(|lit| chosen.binary_search(lit).is_err()).filter(is_forced).collect())
    }
}
