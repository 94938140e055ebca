//! How an example's mark depends on the order: not at all, as a row of votes does, or in a way that needs the solver.

use std::{
    cell::RefCell,
    sync::{Arc, OnceLock},
};

use palo_sat::Lit;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{puzzle::Puzzle, truth_table::TruthTable};
use crate::{
    Limit, Semantics, Truth,
    ground::Problem,
    judge::{Finding, Judge},
    rules::{Case, Mark},
};

thread_local! {
    /// One for each branch of the puzzle in hand. They keep their memory, and cannot move between threads.
    static JUDGES: RefCell<Vec<Judge>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub(super) struct Lesson {
    /// The tabular view: each default that settles the query by itself, and whether it is then right.
    pub votes: Vec<(u32, bool)>,
    pub case: Case,
    /// The defaults whose order can matter, sorted by number.
    pub involved: Vec<u32>,
    pub kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    Fixed(Mark),
    /// The first vote decides.
    Tabular,
    /// Defaults chain, or clash with each other indirectly.
    Logical(Puzzle, Semantics),
    /// They do so over few atoms.
    Small(Puzzle, TruthTable),
}

/// One problem for the climber. Only its text is stored, and it is grounded again when a climb goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Example {
    pub text: Box<str>,
    #[serde(skip)]
    pub lesson: OnceLock<Arc<Lesson>>,
}

impl Example {
    pub fn lesson(&self) -> &Lesson {
        self.lesson.get().expect("examples are grounded before they are used")
    }
}

pub(super) fn score(mark: Mark) -> i32 {
    i32::from(mark == Mark::Right) - i32::from(mark == Mark::Wrong)
}

impl Kind {
    fn of(puzzle: Puzzle, semantics: Semantics) -> Self {
        if let ([only], Semantics::Preferred, true) = (&puzzle.branches[..], semantics, puzzle.has_single_instances)
            && only.problem.defaults.len() == puzzle.involved.len()
            && let Some(table) = TruthTable::new(&only.problem, &puzzle.involved)
        {
            return Self::Small(puzzle, table);
        }
        Self::Logical(puzzle, semantics)
    }
}

impl Lesson {
    pub fn new(puzzle: Puzzle, semantics: Semantics) -> Result<Self, Limit> {
        let (fixed, votes, votes_tell_all) = with_judges(&puzzle, |judges| survey(&puzzle, semantics, judges))?;
        let case = Case::new(votes.iter().map(|&(default, is_right)| (default as usize, is_right)));
        let (involved, kind) = match fixed {
            Some(mark) => (Vec::new(), Kind::Fixed(mark)),
            None if votes_tell_all => (votes.iter().map(|&(default, _)| default).collect(), Kind::Tabular),
            None => (puzzle.involved.clone(), Kind::of(puzzle, semantics)),
        };
        Ok(Self { votes, case, involved, kind })
    }
}

pub(super) fn with_judges<T>(puzzle: &Puzzle, work: impl FnOnce(&mut [Judge]) -> T) -> T {
    JUDGES.with_borrow_mut(|judges| {
        judges.resize_with(judges.len().max(puzzle.branches.len()), Judge::default);
        judges.iter_mut().zip(&puzzle.branches).for_each(|(judge, branch)| judge.load(&branch.problem));
        work(judges)
    })
}

type Survey = (Option<Mark>, Vec<(u32, bool)>, bool);

/// The mark if no order changes it; or else the votes, and whether the first of them always gives the mark.
fn survey(puzzle: &Puzzle, semantics: Semantics, judges: &mut [Judge]) -> Result<Survey, Limit> {
    let mut is_fixed = true;
    for (judge, branch) in judges.iter_mut().zip(&puzzle.branches) {
        let (problem, all) = (&branch.problem, branch.problem.defaults.iter().map(|&(lit, _)| lit));
        is_fixed = is_fixed
            && (problem.defaults.is_empty()
                || semantics == Semantics::Preferred && judge.is_consistent(problem, all)?
                || judge.outcome(problem, &[])? != Some(Truth::Unknown));
    }
    if is_fixed {
        let mark = puzzle.mark(|place, problem| judges[place].decide(problem, semantics, |default| default))?;
        return Ok((Some(mark), Vec::new(), false));
    }
    // Under the paper's rule a default that leaves a ground query open is passed over, as a rule that abstains is.
    // One that denies the only binding has no vote either, but it silences those below it.
    let may_abstain = semantics == Semantics::Single && puzzle.branches.len() == 1;
    let (mut votes, mut votes_tell_all) = (Vec::new(), puzzle.has_single_instances);
    for &default in &puzzle.involved {
        let (mut is_forbidden, mut settles_all) = (false, true);
        let mark = puzzle.mark(|place, problem: &Problem| {
            let instances = problem.defaults.iter().filter(|(_, its)| *its == default);
            let instances: SmallVec<[Lit; 2]> = instances.map(|&(lit, _)| lit).collect();
            let truth = judges[place].outcome(problem, &instances)?;
            is_forbidden |= truth.is_none();
            settles_all &= matches!(truth, Some(Truth::Yes | Truth::No));
            Ok(Finding { truth: truth.unwrap_or_default(), rank: 0 })
        })?;
        let has_vote = !is_forbidden && mark != Mark::Silent;
        votes.extend(has_vote.then_some((default, mark == Mark::Right)));
        votes_tell_all &= is_forbidden || if settles_all { has_vote } else { may_abstain };
    }
    // With several branches, the paper's rule ranks the bindings too, and the facts may give an answer of their own.
    let is_plain = puzzle.branches.len() == 1 || semantics == Semantics::Preferred && !votes.is_empty();
    Ok((None, votes, votes_tell_all && is_plain))
}
