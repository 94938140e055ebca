//! Where defaults tie: the search for a preferred subtheory that does not entail a claim.
//!
//! There may be exponentially many, so they are not listed. A second solver guesses a set of defaults under which the
//! claim can fail. If the set is inconsistent, or could take another default, the reason becomes a clause of that
//! solver, and it guesses again.

use std::collections::BTreeMap;

use palo_sat::{Hybrid, Lit, Solver, Var};

use super::{Candidate, Decider, accepted};
use crate::{Limit, ground::Problem};

impl Decider {
    /// A preferred subtheory that does not entail `claim`. All agree with the latest on the first `agreed` defaults.
    pub(super) fn counterexample(
        &mut self,
        problem: &Problem,
        agreed: usize,
        claim: Lit,
    ) -> Result<Option<Vec<Lit>>, Limit> {
        let switch = |default: Lit| Var::new(problem.variables + default.var().index()).positive();
        let (mut guesser, parts) = (Hybrid::default(), independent_parts(problem));
        problem.clauses.iter().chain([&[!claim][..]]).for_each(|clause| guesser.add_clause(clause));
        for (place, candidate) in self.ranked.iter().enumerate() {
            guesser.add_clause(&[!switch(candidate.lit), candidate.lit]);
            if place < agreed {
                guesser.add_clause(&[switch(candidate.lit).var().lit(candidate.is_accepted)]);
            }
        }
        let mut size = problem.size();
        while guesser.solve(&[]) {
            self.effort.spend(size)?;
            let is_guessed = |candidate: &Candidate| guesser.holds(switch(candidate.lit));
            self.ranked.sort_by_key(|candidate| (candidate.level, !is_guessed(candidate)));
            let guess: Vec<Lit> =
                self.ranked.iter().filter(|candidate| is_guessed(candidate)).map(|it| it.lit).collect();
            let blocking_clauses: Vec<Vec<Lit>> = match self.core(problem, problem.constraints.as_slice(), &guess)? {
                Some(conflict) => vec![conflict.into_iter().map(|default| !switch(default)).collect()],
                None => {
                    self.extend(problem)?;
                    if !self.accepted_entail(problem, self.ranked.len(), claim)? {
                        return Ok(Some(accepted(&self.ranked).collect()));
                    }
                    let needs = self.needs(&parts, |candidate| !is_guessed(candidate))?;
                    needs.into_iter().map(|defaults| defaults.into_iter().map(switch).collect()).collect()
                }
            };
            size += blocking_clauses.iter().map(Vec::len).sum::<usize>();
            blocking_clauses.iter().for_each(|blocking_clause| guesser.add_clause(blocking_clause));
        }
        Ok(None)
    }

    /// For each accepted default that was missed, some defaults of which every preferred subtheory has one.
    ///
    /// The accepted ones are consistent. So to lack one of them, a subtheory needs a rejected default that can
    /// conflict with it and ranks at least as high.
    fn needs(&mut self, parts: &[usize], was_missed: impl Fn(&Candidate) -> bool) -> Result<Vec<Vec<Lit>>, Limit> {
        let (mut rejected, mut needs) = (BTreeMap::<usize, Vec<Lit>>::new(), Vec::new());
        let part = |candidate: &Candidate| parts[candidate.lit.var().index()];
        for level in self.ranked.chunk_by(|one, other| one.level == other.level) {
            for candidate in level.iter().filter(|candidate| !candidate.is_accepted) {
                rejected.entry(part(candidate)).or_default().push(candidate.lit);
            }
            for candidate in level.iter().filter(|candidate| candidate.is_accepted && was_missed(candidate)) {
                let rivals = rejected.get(&part(candidate)).map_or(&[][..], Vec::as_slice);
                self.effort.spend(rivals.len())?;
                needs.push([rivals, &[candidate.lit]].concat());
            }
        }
        Ok(needs)
    }
}

/// By variable, a number that it shares with all that it can be in a conflict with.
fn independent_parts(problem: &Problem) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..problem.variables).collect();
    let root = |parents: &mut [usize], mut at: usize| {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    };
    for (clause, _) in problem.clauses.iter().zip(&problem.inert).filter(|(_, is_inert)| !**is_inert) {
        let mut variables =
            clause.iter().filter(|&&lit| Some(!lit) != problem.constraints).map(|lit| lit.var().index());
        let Some(first) = variables.next() else { continue };
        for other in variables {
            let (one, other) = (root(&mut parents, first), root(&mut parents, other));
            parents[other] = one;
        }
    }
    (0..problem.variables).map(|variable| root(&mut parents, variable)).collect()
}
