//! The stages run in turn on one question, and the solver behind them.

use std::{hint::select_unpredictable, sync::Arc};

use palo_sat::{Detached, Lit, Solver, Var};

use super::{
    Stage, Tally,
    implications::Implications,
    lazy::Lazy,
    models::Models,
    question::Question,
    reduction::{FIXED, Reduction},
    sampler::Sampler,
    schedule::{Audit, Schedule},
    search::Search,
    units::{Statuses, Units},
};
use crate::{Answer, Fallback};

/// The work of a call to the solver, for each variable and literal of the theory, on top of the search's own.
const SOLVER_WORK: u64 = 10;
/// The solver is made anew after so many calls, as it never drops some of its lemmas.
const SOLVER_CALLS: u64 = 50_000;
/// The order of the stages is left alone for so much work, while they learn fastest.
const FIRST_AUDIT: u64 = 1_000_000;

/// All that a cascade has learned.
#[derive(Clone, Debug)]
pub(super) struct Stages {
    pub theory: Arc<Reduction>,
    pub units: Units,
    /// By variable, whether a search has asked if any model flips it.
    pub examined: Vec<bool>,
    /// How many of the search's facts are in `units`, and how many were when the clauses were last simplified.
    pub facts: (usize, usize),
    pub models: Models,
    pub implications: Implications,
    pub lazy: Lazy,
    pub search: Search,
    pub sampler: Sampler,
    pub schedule: Schedule,
    pub solver: SolverSlot,
    pub tally: Tally,
    /// All the work on questions so far, and how much there was at the last simplification.
    pub work: u64,
    pub simplified_at: u64,
    /// The work of the misses since one was last learned from.
    pub unlearned: u64,
}

/// The solver and its calls so far. A copy starts afresh.
#[derive(Default)]
pub(super) struct SolverSlot(Option<(Detached, u64)>);

impl Clone for SolverSlot {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for SolverSlot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("SolverSlot").finish_non_exhaustive()
    }
}

impl Stages {
    pub fn new(theory: Arc<Reduction>) -> Self {
        let variables = theory.variables;
        let mut stages = Self {
            units: Units::new(variables),
            examined: vec![false; variables],
            facts: (0, 0),
            models: Models::new(variables),
            implications: Implications::new(variables),
            lazy: Lazy::new(&Default::default(), variables),
            search: Search::new(&theory.clauses, variables),
            sampler: Sampler::new(variables),
            schedule: Schedule::climbing(FIRST_AUDIT),
            solver: SolverSlot::default(),
            tally: Tally::default(),
            work: 0,
            simplified_at: 0,
            unlearned: 0,
            theory,
        };
        stages.note_facts();
        stages.lazy = Lazy::new(&stages.simplified_clauses(), variables);
        stages
    }

    /// Whether a clause is entailed, if the units or the first block of models can tell, and it is their turn.
    ///
    /// They settle most short queries. Which of them does is a toss-up, and a branch on it would cost more than both.
    #[inline]
    pub fn quick_answer(&mut self, clause: &[Lit]) -> Option<bool> {
        if self.schedule.wants_audit(self.work) || self.schedule.stages().first() != Some(&Stage::Models) {
            return None;
        }
        let (mut seen, always) = (Statuses::default(), Var::new(FIXED).negative());
        let refuted = self.models.first_block_covers(clause.iter().map(|&lit| {
            let image = self.theory.image(!lit);
            select_unpredictable(self.units.look_up(image, &mut seen), image, always)
        }));
        let proven = seen.is_impossible();
        if !(proven | refuted) | seen.may_clash() {
            return None;
        }
        let by_models = u64::from(!proven);
        self.tally.by_units += u64::from(proven);
        self.tally.by_stage[Stage::Models as usize] += by_models;
        self.sampler.hit(by_models);
        self.work += by_models * (2 + clause.len() as u64);
        Some(proven)
    }

    #[inline]
    pub fn answer(&mut self, question: &Question, fallback: Fallback) -> Answer {
        if self.schedule.wants_audit(self.work) {
            return self.answer_with_audit(question, fallback);
        }
        let began = self.work;
        for place in 0..self.schedule.stages().len() {
            let stage = self.schedule.stages()[place];
            if let Some(entailed) = self.run(stage, question) {
                self.tally.by_stage[stage as usize] += 1;
                if matches!(stage, Stage::Lazy | Stage::Search) {
                    self.learn(question, entailed, self.work - began);
                }
                return entailed.into();
            }
        }
        self.tally.fallen_through += 1;
        // Where a search has found no model, there is more often none.
        let answer = fallback.answer(true, || self.solve(question));
        self.maintain();
        answer
    }

    /// Whether the query is entailed, if this stage can tell.
    #[inline(always)]
    fn run(&mut self, stage: Stage, question: &Question) -> Option<bool> {
        let before = self.work_of(stage);
        let entailed = match stage {
            Stage::Models => self.models.refute(question).then(|| self.sampler.hit(1)).map(|()| false),
            Stage::Implications => self.implications.prove(question).then_some(true),
            Stage::Lazy => self.lazy.settle(question),
            Stage::Search => self.search.settle(question),
        };
        self.work += self.work_of(stage) - before;
        entailed
    }

    #[inline(always)]
    fn work_of(&self, stage: Stage) -> u64 {
        match stage {
            Stage::Models => self.models.work,
            Stage::Implications => self.implications.work,
            Stage::Lazy => self.lazy.work(),
            Stage::Search => self.search.work(),
        }
    }

    /// First runs every stage, to show the climber what each would have cost.
    #[cold]
    fn answer_with_audit(&mut self, question: &Question, fallback: Fallback) -> Answer {
        let (mut audit, began) = (Audit::default(), self.work);
        for stage in Stage::ALL {
            let before = self.work;
            audit.settled[stage as usize] = self.run(stage, question).is_some();
            audit.work[stage as usize] = self.work - before;
        }
        audit.solver_work = audit.work[Stage::Search as usize] + SOLVER_WORK * self.theory.size();
        self.work = began;
        self.schedule.observe(&audit, began, self.tally.total() - self.tally.by_units);
        let answer = self.answer(question, fallback);
        self.maintain();
        answer
    }

    #[cold]
    fn solve(&mut self, question: &Question) -> bool {
        self.solver.0.take_if(|(_, calls)| *calls >= SOLVER_CALLS);
        let (solver, calls) = self.solver.0.get_or_insert_with(|| {
            let mut solver = Detached::default();
            self.theory.clauses.iter().for_each(|clause| solver.add_clause(clause));
            (solver, 0)
        });
        *calls += 1;
        let lits: Vec<Lit> = question.lits().collect();
        let work = SOLVER_WORK * self.theory.size();
        self.work += work;
        match solver.core(&[], &lits) {
            None => self.models.add(|var| solver.holds(var.positive())),
            Some(core) => {
                self.search.add_lemma(&core.iter().map(|&lit| !lit).collect::<Vec<_>>());
                self.learn(question, true, work);
                return true;
            }
        }
        false
    }
}
