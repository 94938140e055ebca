//! The cascade: strengthenings that refute and weakenings that prove, cheapest first, learning as they answer.

mod forces;
mod implications;
mod lazy;
mod learning;
mod models;
mod question;
mod reduction;
mod rules;
mod sampler;
mod schedule;
mod search;
mod stages;
mod team;
mod units;

use std::sync::Arc;

use palo_sat::Lit;

pub use self::{forces::Consequences, team::Team};
use self::{
    question::{Contexts, Question, SHORTEST_WITH_CONTEXT},
    reduction::{FREE, Reduction},
    schedule::Schedule,
    stages::Stages,
    units::{Statuses, Units},
};
use crate::{Answer, Fallback, Theory, Unsatisfiable, renumbering::tidy};

/// Answers whether a theory entails clauses, and gets faster with each one. Its memory is capped.
///
/// The units learned so far come first and the [`Fallback`] last. The climber orders the [`Stage`]s between them.
/// Queries that share all but a literal or two with the one before, as a configurator's do, share its work.
#[derive(Clone, Debug)]
pub struct Cascade {
    stages: Stages,
    fallback: Fallback,
    contexts: Contexts,
    /// Room for the negated query.
    lits: Vec<Lit>,
}

/// One way to settle a query. Each is a strengthening or a weakening of the theory, so each is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Refutes a query that is false in one of up to 1,024 diverse models.
    Models,
    /// Proves a query from two of its literals, by the cached consequences of one.
    Implications,
    /// Runs Dowling–Gallier on a strengthening whose kept literals are picked as its clauses fire.
    Lazy,
    /// The same with unit propagation on the whole theory, learning from picks that fail.
    Search,
}

impl Stage {
    /// Every stage, in the order that a cascade starts with.
    pub const ALL: [Self; 4] = [Self::Models, Self::Implications, Self::Lazy, Self::Search];
}

/// What has settled the queries so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Tautologies, and queries with a literal that every model has.
    pub by_units: u64,
    /// In the order of [`Stage::ALL`].
    pub by_stage: [u64; Stage::ALL.len()],
    /// Those that were left to the [`Fallback`].
    pub fallen_through: u64,
}

impl Tally {
    /// How many queries there were.
    pub fn total(&self) -> u64 {
        self.by_units + self.by_stage.iter().sum::<u64>() + self.fallen_through
    }
}

impl Cascade {
    /// Finds a first model of the theory.
    pub fn new(theory: &Theory) -> Result<Self, Unsatisfiable> {
        let theory = Arc::new(Reduction::of(theory.clauses())?);
        let contexts = Contexts::new(theory.variables);
        Ok(Self { stages: Stages::new(theory), fallback: Fallback::default(), contexts, lits: Vec::new() })
    }

    /// What to do with a query that no stage settles. By default the solver decides it.
    pub fn with_fallback(self, fallback: Fallback) -> Self {
        Self { fallback, ..self }
    }

    /// Runs just these stages in this order, instead of letting the climber choose.
    pub fn with_stages(mut self, stages: &[Stage]) -> Self {
        self.stages.schedule = Schedule::fixed(stages);
        self
    }

    /// The stages that run now, first to last.
    pub fn stages(&self) -> &[Stage] {
        self.stages.schedule.stages()
    }

    /// What has settled the queries so far.
    pub fn tally(&self) -> Tally {
        self.stages.tally
    }

    /// Whether the theory entails a clause. A variable that the theory lacks is one that it says nothing about.
    #[inline]
    pub fn ask(&mut self, clause: &[Lit]) -> Answer {
        self.ask_with(clause, self.fallback)
    }

    /// Whether the theory entails a clause, exactly, whatever the fallback.
    #[inline]
    pub fn entails(&mut self, clause: &[Lit]) -> bool {
        self.ask_with(clause, Fallback::Solve) == Answer::Yes
    }

    /// The same, or `None` if that would take the solver. So it returns soon.
    pub fn entails_without_solver(&mut self, clause: &[Lit]) -> Option<bool> {
        let answer = self.ask_with(clause, Fallback::Unknown);
        (answer != Answer::Unknown).then_some(answer == Answer::Yes)
    }

    /// Whether a literal holds in the first model that was found.
    pub(crate) fn base_has(&self, lit: Lit) -> bool {
        !self.stages.theory.image(lit).is_positive()
    }

    #[inline]
    fn ask_with(&mut self, clause: &[Lit], fallback: Fallback) -> Answer {
        let quick_answer = if clause.len() < SHORTEST_WITH_CONTEXT { self.stages.quick_answer(clause) } else { None };
        quick_answer.map_or_else(|| self.ask_each_stage(clause, fallback), Answer::from)
    }

    fn ask_each_stage(&mut self, clause: &[Lit], fallback: Fallback) -> Answer {
        let Some(len) = self.negate(clause) else {
            self.stages.tally.by_units += 1;
            return Answer::Yes;
        };
        let lits = &self.lits[..len];
        let question =
            if clause.len() < SHORTEST_WITH_CONTEXT { Question::plain(lits) } else { self.contexts.split(lits) };
        self.stages.answer(&question, fallback)
    }

    /// Puts those negated literals of a clause that may be false at the start of `lits`, and returns how many they
    /// are; or `None` if the units prove the clause.
    #[inline(always)]
    fn negate(&mut self, clause: &[Lit]) -> Option<usize> {
        if self.lits.len() < clause.len() {
            self.lits = clause.to_vec();
        }
        let (len, seen) = open_negations(&self.stages.theory, &self.stages.units, clause, &mut self.lits);
        (!seen.is_impossible() && (!seen.may_clash() || !self.has_free_tautology(clause))).then_some(len)
    }

    #[cold]
    fn has_free_tautology(&self, clause: &[Lit]) -> bool {
        let is_free = |lit: &Lit| self.stages.theory.image(*lit).var().index() == FREE;
        !tidy(&mut clause.iter().copied().filter(is_free).collect())
    }
}

/// Apart from the cascade, so that the compiler can see that writing to `open` moves no table.
#[inline]
fn open_negations(theory: &Reduction, units: &Units, clause: &[Lit], open: &mut [Lit]) -> (usize, Statuses) {
    let (mut len, mut seen) = (0, Statuses::default());
    for &lit in clause {
        let image = theory.image(!lit);
        open[len] = image;
        len += usize::from(units.look_up(image, &mut seen));
    }
    (len, seen)
}
