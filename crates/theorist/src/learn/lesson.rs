//! How an example's mark depends on the order: not at all, as a row of votes does, or in a way that needs the solver.

use std::{cell::RefCell, ops::Range};

use palo_core::order::Order;
use palo_sat::Lit;
use smallvec::SmallVec;

use super::puzzle::Puzzle;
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
    votes: Vec<(u32, bool)>,
    pub case: Case,
    /// The defaults whose order can matter.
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
}

pub(super) fn score(mark: Mark) -> i32 {
    i32::from(mark == Mark::Right) - i32::from(mark == Mark::Wrong)
}

impl Lesson {
    pub fn new(puzzle: Puzzle, semantics: Semantics) -> Result<Self, Limit> {
        let (fixed, votes, votes_tell_all) = with_judges(&puzzle, |judges| survey(&puzzle, semantics, judges))?;
        let case = Case::new(votes.iter().map(|&(default, is_right)| (default as usize, is_right)));
        let (involved, kind) = match fixed {
            Some(mark) => (Vec::new(), Kind::Fixed(mark)),
            None if votes_tell_all => (votes.iter().map(|&(default, _)| default).collect(), Kind::Tabular),
            None => (puzzle.involved.clone(), Kind::Logical(puzzle, semantics)),
        };
        Ok(Self { votes, case, involved, kind })
    }

    /// Does some work with a way to mark this lesson under many orders.
    pub fn marking<T>(&self, work: impl FnOnce(&mut Marker) -> Result<T, Limit>) -> Result<T, Limit> {
        match &self.kind {
            Kind::Logical(puzzle, _) => with_judges(puzzle, |judges| work(&mut Marker { lesson: self, judges })),
            _ => work(&mut Marker { lesson: self, judges: &mut [] }),
        }
    }
}

fn with_judges<T>(puzzle: &Puzzle, work: impl FnOnce(&mut [Judge]) -> T) -> T {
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

/// A lesson that is ready to be marked.
pub(super) struct Marker<'m> {
    lesson: &'m Lesson,
    judges: &'m mut [Judge],
}

impl Marker<'_> {
    pub fn mark(&mut self, order: &Order) -> Result<Mark, Limit> {
        self.mark_by(|default| order.rank(default as usize))
    }

    fn mark_by(&mut self, level_of: impl Fn(u32) -> u32) -> Result<Mark, Limit> {
        match &self.lesson.kind {
            Kind::Fixed(mark) => Ok(*mark),
            Kind::Tabular => {
                let first = self.lesson.votes.iter().min_by_key(|(default, _)| level_of(*default));
                Ok(Mark::of(first.map(|&(_, is_right)| is_right)))
            }
            Kind::Logical(puzzle, semantics) => {
                puzzle.mark(|place, problem| self.judges[place].decide(problem, *semantics, &level_of))
            }
        }
    }

    /// Reports the gaps of `order` into which moving `item` changes the score from `now`, and by how much.
    ///
    /// Only its place among the involved defaults matters. And where each has one instance, the item is either
    /// accepted or not: whatever it passes, there are two outcomes and one threshold, which bisection finds.
    pub fn changes(
        &mut self,
        order: &Order,
        item: u32,
        now: Mark,
        mut report: impl FnMut(Range<usize>, i32),
    ) -> Result<(), Limit> {
        let others = self.lesson.involved.iter().filter(|&&other| other != item);
        let mut starts: SmallVec<[usize; 16]> = others.map(|&other| order.rank(other as usize) as usize + 1).collect();
        starts.extend([0, order.kept().len() + 1]);
        starts.sort_unstable();
        let (own, last) =
            (starts.partition_point(|&start| start <= order.rank(item as usize) as usize) - 1, starts.len() - 2);
        let has_one_threshold = match &self.lesson.kind {
            Kind::Logical(puzzle, semantics) => puzzle.has_single_instances && *semantics == Semantics::Preferred,
            _ => true,
        };
        let mut gain_in = |slot: usize| {
            let level_of =
                |other| if other == item { 2 * starts[slot] as u32 } else { 2 * order.rank(other as usize) + 1 };
            self.mark_by(level_of).map(|mark| score(mark) - score(now))
        };
        if !has_one_threshold {
            let mut slots = (0..=last).filter(|&slot| slot != own);
            return slots.try_for_each(|slot| gain_in(slot).map(|gain| report(starts[slot]..starts[slot + 1], gain)));
        }
        for end in [0, last].into_iter().filter(|&end| end != own) {
            let (gain, mut same, mut changed) = (gain_in(end)?, own, end);
            while gain != 0 && same.abs_diff(changed) > 1 {
                let middle = same.midpoint(changed);
                *if gain_in(middle)? == 0 { &mut same } else { &mut changed } = middle;
            }
            report(starts[changed.min(end)]..starts[changed.max(end) + 1], gain);
        }
        Ok(())
    }
}
