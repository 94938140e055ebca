//! Preferred subtheories: level by level, as many defaults as stay consistent (Brewka, 1989).

use palo_sat::{Lit, Solver};
use smallvec::SmallVec;

use super::{Decider, Truth, accepted};
use crate::{Limit, ground::Problem};

impl Decider {
    /// Without ties there is one preferred subtheory, and it gives the answer.
    ///
    /// With ties, a model of any one of them rules out one of the two answers. The other answer holds if the levels
    /// above the first tie entail it, since every subtheory shares those, or else if no subtheory is a counterexample.
    pub(super) fn preferred(&mut self, problem: &Problem) -> Result<Truth, Limit> {
        let first_tie = self.extend(problem)?;
        let (value, claim) = self.claim(problem);
        let follows = self.accepted_entail(problem, self.ranked.len(), claim)?
            && match first_tie {
                None => true,
                Some(tie) => {
                    self.accepted_entail(problem, tie, claim)? || self.counterexample(problem, tie, claim)?.is_none()
                }
            };
        Ok(if follows { Truth::of(value) } else { Truth::Unknown })
    }

    /// Whether those that were accepted among the first `end` defaults entail `claim`.
    pub(super) fn accepted_entail(&mut self, problem: &Problem, end: usize, claim: Lit) -> Result<bool, Limit> {
        let defaults: SmallVec<[Lit; 32]> = accepted(&self.ranked[..end]).collect();
        self.entails(problem, defaults, claim)
    }

    /// Accepts each default in turn that is consistent with those before it, and leaves a model of them in the solver.
    ///
    /// Returns where the first level begins at which another choice may have been open. Propagation alone makes the
    /// choices and one search checks them. If it finds a conflict, that becomes a clause, and they are made again.
    pub(super) fn extend(&mut self, problem: &Problem) -> Result<Option<usize>, Limit> {
        loop {
            let first_tie = self.choose_by_propagation(problem);
            let chosen: SmallVec<[Lit; 32]> = accepted(&self.ranked).collect();
            if self.is_consistent(problem, chosen.iter().copied())? {
                return Ok(first_tie);
            }
            let conflict = self.core(problem, problem.constraints.as_slice(), &chosen)?.into_iter().flatten();
            self.solver.add_clause(&conflict.chain(problem.constraints).map(|lit| !lit).collect::<Vec<_>>());
        }
    }

    fn choose_by_propagation(&mut self, problem: &Problem) -> Option<usize> {
        let (propagator, mut first_tie, mut start) = (self.solver.propagator(), None, 0);
        propagator.assume_all(problem.constraints.as_slice());
        for level in self.ranked.chunk_by_mut(|one, other| one.level == other.level) {
            if let [only] = level {
                only.is_accepted = propagator.try_assume(only.lit);
            } else {
                let above = propagator.mark();
                level.iter_mut().for_each(|candidate| candidate.is_accepted = propagator.try_assume(candidate.lit));
                if first_tie.is_none() && level.iter().any(|candidate| !candidate.is_accepted) {
                    propagator.undo(above);
                    let mut rejected = level.iter().filter(|candidate| !candidate.is_accepted);
                    first_tie = rejected.any(|candidate| propagator.try_assume(candidate.lit)).then_some(start);
                    propagator.undo(above);
                    accepted(level).for_each(|lit| _ = propagator.assume(lit));
                }
            }
            start += level.len();
        }
        first_tie
    }
}
