//! The defaults behind an answer, and those that lost.

use palo_sat::Lit;

use super::{Decider, Finding, Semantics, Truth, accepted};
use crate::{Limit, ground::Problem};

/// No more defaults that lost are accounted for.
const MOST_LOSERS: usize = 100;

/// Each default that lost comes with those that it lost to. If there are none, the facts and constraints forbid it.
#[derive(Default)]
pub(crate) struct Grounds {
    pub assumed: Vec<Lit>,
    pub overruled: Vec<(Lit, Vec<Lit>)>,
    pub tied: Vec<(Lit, Vec<Lit>)>,
}

impl Decider {
    /// The grounds of what [`decide`](Self::decide) found with these levels.
    pub fn grounds(
        &mut self,
        problem: &Problem,
        semantics: Semantics,
        level_of: impl Fn(u32) -> u32,
        finding: Finding,
    ) -> Result<Grounds, Limit> {
        self.rank(problem, level_of);
        match semantics {
            Semantics::Preferred => self.preferred_grounds(problem, finding.truth),
            Semantics::Single => self.single_grounds(problem, finding),
        }
    }

    /// Where defaults tie, these are the grounds in one of the preferred subtheories.
    fn preferred_grounds(&mut self, problem: &Problem, truth: Truth) -> Result<Grounds, Limit> {
        self.extend(problem)?;
        let (ranked, (_, claim), mut grounds) = (self.ranked.clone(), self.claim(problem), Grounds::default());
        let down_to = |end: usize| accepted(&ranked[..end]).collect::<Vec<_>>();
        if truth != Truth::Unknown {
            grounds.assumed = self.highest_core(problem, &[!claim], &down_to(ranked.len()))?.unwrap_or_default();
        }
        for (place, loser) in ranked.iter().enumerate().filter(|(_, it)| !it.is_accepted).take(MOST_LOSERS) {
            let fixed: Vec<Lit> = problem.constraints.into_iter().chain([loser.lit]).collect();
            let higher = ranked.partition_point(|candidate| candidate.level < loser.level);
            match self.highest_core(problem, &fixed, &down_to(higher))? {
                Some(winners) => grounds.overruled.push((loser.lit, winners)),
                None => {
                    grounds.tied.extend(self.core(problem, &fixed, &down_to(place))?.map(|rivals| (loser.lit, rivals)))
                }
            }
        }
        Ok(grounds)
    }

    /// A [core](Self::core) that reaches no further down the ranking than it must.
    fn highest_core(&mut self, problem: &Problem, fixed: &[Lit], ranked: &[Lit]) -> Result<Option<Vec<Lit>>, Limit> {
        let (mut too_few, mut enough) = (0, ranked.len());
        while too_few < enough {
            let middle = too_few.midpoint(enough);
            if self.allows(problem, fixed.iter().chain(&ranked[..middle]).copied(), None)? {
                too_few = middle + 1;
            } else {
                enough = middle;
            }
        }
        self.core(problem, fixed, &ranked[..enough])
    }

    fn single_grounds(&mut self, problem: &Problem, finding: Finding) -> Result<Grounds, Limit> {
        let (mut grounds, mut first) = (Grounds::default(), None);
        for candidate in self.ranked.clone() {
            let (lit, is_level) = (candidate.lit, candidate.level + 1 == finding.rank);
            match (self.outcome(problem, &[lit])?, first) {
                (None, _) => grounds.overruled.push((lit, Vec::new())),
                (Some(Truth::Unknown), _) => {}
                (Some(truth), None) if is_level => first = Some((lit, truth)),
                (Some(truth), Some((winner, its_truth))) if truth != its_truth => {
                    if is_level { &mut grounds.tied } else { &mut grounds.overruled }.push((lit, vec![winner]));
                }
                _ => {}
            }
        }
        grounds.assumed.extend(first.filter(|_| finding.truth != Truth::Unknown).map(|(winner, _)| winner));
        grounds.overruled.truncate(MOST_LOSERS);
        grounds.tied.truncate(MOST_LOSERS);
        Ok(grounds)
    }
}
