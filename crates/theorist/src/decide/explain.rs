//! Poole's two questions, which know nothing of priorities.

use palo_sat::{Hybrid, Lit, Solver};

use super::{Decider, accepted, elimination};
use crate::{Limit, ground::Problem};

/// After so many sets of defaults have been tried, elimination gets its turn.
const TRIES_BEFORE_ELIMINATION: usize = 32;

impl Decider {
    /// Each least set of these defaults that is consistent and entails the goal.
    ///
    /// A second solver offers sets that hold no conflict or explanation yet known, and lie in no set known to fail.
    pub fn explanations(&mut self, problem: &Problem, defaults: &[Lit]) -> Result<Vec<Vec<Lit>>, Limit> {
        let (mut untried, mut size, mut explanations) = (Hybrid::default(), defaults.len(), Vec::new());
        let mut tries = 0;
        while untried.solve(&[]) {
            self.effort.spend(size)?;
            tries += 1;
            if tries == TRIES_BEFORE_ELIMINATION
                && let Some(sets) = elimination::entailing_sets(problem, defaults)
            {
                return self.those_consistent(problem, sets);
            }
            let offer: Vec<Lit> = defaults.iter().copied().filter(|&default| untried.holds(default)).collect();
            let not_all = |set: &[Lit]| set.iter().map(|&default| !default).collect();
            let blocking_clause: Vec<Lit> =
                if let Some(conflict) = self.core(problem, problem.constraints.as_slice(), &offer)? {
                    not_all(&conflict)
                } else if let Some(explanation) = self.core(problem, &[!problem.goal], &offer)? {
                    explanations.push(explanation);
                    not_all(&explanations[explanations.len() - 1])
                } else {
                    self.widen_failure(problem, defaults, offer)?;
                    defaults.iter().copied().filter(|&default| !self.solver.holds(default)).collect()
                };
            size += blocking_clause.len();
            untried.add_clause(&blocking_clause);
        }
        Ok(explanations)
    }

    fn those_consistent(&mut self, problem: &Problem, sets: Vec<Vec<Lit>>) -> Result<Vec<Vec<Lit>>, Limit> {
        let checked = |set: Vec<Lit>| Ok(self.is_consistent(problem, set.iter().copied())?.then_some(set));
        sets.into_iter().map(checked).filter_map(Result::transpose).collect()
    }

    /// The places of a least set of `goals` of which an explanation entails that one holds.
    pub fn needed_goals(&mut self, problem: &Problem, explanation: &[Lit], goals: &[Lit]) -> Result<Vec<usize>, Limit> {
        let denials: Vec<Lit> = goals.iter().map(|&goal| !goal).collect();
        let needed = if goals.len() > 1 { self.core(problem, explanation, &denials)? } else { None };
        Ok((0..goals.len()).filter(|&at| needed.as_ref().is_none_or(|it| it.contains(&denials[at]))).collect())
    }

    /// Leaves a model in which the goal fails, `offer` holds, and so do as many other defaults as is easily had.
    fn widen_failure(&mut self, problem: &Problem, defaults: &[Lit], offer: Vec<Lit>) -> Result<(), Limit> {
        let propagator = self.solver.propagator();
        propagator.assume_all(&[&offer[..], &[!problem.goal]].concat());
        let wider: Vec<Lit> = defaults.iter().copied().filter(|&default| propagator.try_assume(default)).collect();
        if self.entails(problem, wider, problem.goal)? {
            self.entails(problem, offer, problem.goal)?;
        }
        Ok(())
    }

    /// The defaults of an extension that lacks the goal, if there is one.
    pub fn scenario_against(&mut self, problem: &Problem) -> Result<Option<Vec<Lit>>, Limit> {
        self.rank(problem, |_| 0);
        let first_tie = self.extend(problem)?;
        if !self.accepted_entail(problem, self.ranked.len(), problem.goal)? {
            return Ok(Some(accepted(&self.ranked).collect()));
        }
        first_tie.map_or(Ok(None), |tie| self.counterexample(problem, tie, problem.goal))
    }
}
