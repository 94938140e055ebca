//! Deciding a ground problem under either semantics.

mod elimination;
mod explain;
mod preferred;
mod single;
mod ties;
mod why;

use palo_sat::{Hybrid, Lit, Solver};
use serde::{Deserialize, Serialize};
pub(crate) use why::Grounds;

use crate::{Limit, MOST_EFFORT, ground::Problem};

/// How defaults answer a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Semantics {
    /// What every preferred subtheory entails (Brewka, 1989). Defaults chain, as in the paper's N-Acc1.
    #[default]
    Preferred,
    /// The paper's rule: the facts, or else the first single instance of a default that settles the query.
    Single,
}

/// The three answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    /// The query follows.
    Yes,
    /// Its negation does.
    No,
    /// Neither does.
    #[default]
    Unknown,
}

/// The answer to a ground query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Finding {
    pub truth: Truth,
    /// Under the paper's rule, one more than the rank of the default that settled it. Otherwise 0.
    pub rank: u32,
}

/// A solver with one problem loaded, which it can decide under any number of rankings.
#[derive(Default)]
pub(crate) struct Decider {
    solver: Hybrid,
    /// The problem's defaults, highest first.
    ranked: Vec<Candidate>,
    assumptions: Vec<Lit>,
    effort: Effort,
}

#[derive(Clone, Copy)]
struct Candidate {
    lit: Lit,
    default: u32,
    level: u32,
    is_accepted: bool,
}

#[derive(Default)]
struct Effort(u64);

impl Effort {
    #[inline]
    fn spend(&mut self, literals: usize) -> Result<(), Limit> {
        self.0 += literals as u64;
        if self.0 > MOST_EFFORT { Err(Limit::Search) } else { Ok(()) }
    }
}

impl Truth {
    fn of(value: bool) -> Self {
        if value { Self::Yes } else { Self::No }
    }

    /// The word that `ask` prints.
    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

impl std::fmt::Display for Semantics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Preferred => "preferred",
            Self::Single => "single",
        })
    }
}

impl Decider {
    /// Takes up a problem. Each call until the next must be given the same one.
    pub fn load(&mut self, problem: &Problem) {
        self.solver.clear();
        self.effort = Effort::default();
        problem.clauses.iter().for_each(|clause| self.solver.add_clause(clause));
    }

    /// The answer when each default has the level that `level_of` gives it, 0 being the highest.
    pub fn decide(
        &mut self,
        problem: &Problem,
        semantics: Semantics,
        level_of: impl Fn(u32) -> u32,
    ) -> Result<Finding, Limit> {
        self.rank(problem, level_of);
        match semantics {
            Semantics::Preferred => Ok(Finding { truth: self.preferred(problem)?, rank: 0 }),
            Semantics::Single => self.single(problem),
        }
    }

    /// The default of each instance, and whether the latest preferred subtheory has it.
    pub fn choices(&self) -> impl Iterator<Item = (u32, bool)> {
        self.ranked.iter().map(|candidate| (candidate.default, candidate.is_accepted))
    }

    fn rank(&mut self, problem: &Problem, level_of: impl Fn(u32) -> u32) {
        let candidate =
            |&(lit, default): &(Lit, u32)| Candidate { lit, default, level: level_of(default), is_accepted: false };
        self.ranked.clear();
        self.ranked.extend(problem.defaults.iter().map(candidate));
        self.ranked.sort_unstable_by_key(|candidate| (candidate.level, candidate.lit));
        self.effort = Effort::default();
    }

    /// Whether the facts allow some defaults together with one more literal.
    fn allows(
        &mut self,
        problem: &Problem,
        defaults: impl IntoIterator<Item = Lit>,
        also: Option<Lit>,
    ) -> Result<bool, Limit> {
        self.effort.spend(problem.size())?;
        self.assumptions.clear();
        self.assumptions.extend(defaults.into_iter().chain(also));
        Ok(self.solver.solve(&self.assumptions))
    }

    /// Whether the facts and the constraints allow these defaults.
    pub fn is_consistent(&mut self, problem: &Problem, defaults: impl IntoIterator<Item = Lit>) -> Result<bool, Limit> {
        self.allows(problem, defaults, problem.constraints)
    }

    /// Whether the facts and these defaults entail `claim`. Constraints prove nothing.
    pub fn entails(
        &mut self,
        problem: &Problem,
        defaults: impl IntoIterator<Item = Lit>,
        claim: Lit,
    ) -> Result<bool, Limit> {
        Ok(!self.allows(problem, defaults, Some(!claim))?)
    }

    /// What the facts and these defaults say of the goal, or `None` if they are not consistent.
    pub fn outcome(&mut self, problem: &Problem, defaults: &[Lit]) -> Result<Option<Truth>, Limit> {
        if !self.is_consistent(problem, defaults.iter().copied())? {
            return Ok(None);
        }
        let (value, claim) = self.claim(problem);
        Ok(Some(if self.entails(problem, defaults.iter().copied(), claim)? {
            Truth::of(value)
        } else {
            Truth::Unknown
        }))
    }

    /// The goal's value in the model that was just found, and the literal that says so. Only that can be entailed.
    fn claim(&self, problem: &Problem) -> (bool, Lit) {
        let value = self.solver.holds(problem.goal);
        (value, if value { problem.goal } else { !problem.goal })
    }

    /// A least part of `defaults` that cannot hold together with `fixed`, if all of them cannot.
    fn core(&mut self, problem: &Problem, fixed: &[Lit], defaults: &[Lit]) -> Result<Option<Vec<Lit>>, Limit> {
        let Some(core) = self.solver.core(fixed, defaults) else {
            return self.effort.spend(problem.size()).map(|()| None);
        };
        self.effort.spend((core.len() + 1) * problem.size())?;
        Ok(self.solver.minimal_core(fixed, &core))
    }
}

fn accepted(candidates: &[Candidate]) -> impl Iterator<Item = Lit> {
    candidates.iter().filter(|candidate| candidate.is_accepted).map(|candidate| candidate.lit)
}
