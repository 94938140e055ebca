//! Marking one lesson under an order, and under each move of one default.

use std::ops::Range;

use palo_core::order::Order;
use smallvec::SmallVec;

use super::lesson::{Kind, Lesson, score, with_judges};
use crate::{
    Limit, Semantics,
    judge::{Finding, Judge},
    rules::Mark,
};

const UP: usize = 0;
const DOWN: usize = 1;

/// A lesson that is ready to be marked.
pub(super) struct Marker<'m> {
    pub lesson: &'m Lesson,
    pub judges: &'m mut [Judge],
}

/// How a lesson fares under one order. It holds until a default that the lesson involves is moved.
#[derive(Clone)]
pub(super) struct Standing {
    pub mark: Mark,
    /// For each involved default, whether moving it up, and whether moving it down, may still change the mark.
    may_matter: SmallVec<[[bool; 2]; 16]>,
}

impl Standing {
    /// Whether the default at this place among the involved ones is known to change nothing, wherever it goes.
    pub fn is_idle(&self, place: usize) -> bool {
        self.may_matter[place] == [false; 2]
    }
}

impl Lesson {
    /// The place of a default among the involved ones.
    pub fn place(&self, default: u32) -> usize {
        self.involved.binary_search(&default).expect("the default is involved")
    }

    /// Does some work with a way to mark this lesson under many orders.
    pub fn marking<T>(&self, work: impl FnOnce(&mut Marker) -> Result<T, Limit>) -> Result<T, Limit> {
        match &self.kind {
            Kind::Logical(puzzle, _) => with_judges(puzzle, |judges| work(&mut Marker { lesson: self, judges })),
            _ => work(&mut Marker { lesson: self, judges: &mut [] }),
        }
    }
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
            Kind::Small(puzzle, table) => {
                let truth = table.subtheory(self.lesson.involved.iter().map(|&default| level_of(default))).truth();
                puzzle.mark(|_, _| Ok(Finding { truth, rank: 0 }))
            }
        }
    }

    /// Without ties, a subtheory stays the same if a default that it has rises, or one that it lacks falls.
    pub fn standing(&mut self, order: &Order) -> Result<Standing, Limit> {
        let (lesson, mark) = (self.lesson, self.mark(order)?);
        let mut may_matter = SmallVec::<[[bool; 2]; 16]>::from_elem([true; 2], lesson.involved.len());
        if let Kind::Logical(puzzle, Semantics::Preferred) = &lesson.kind
            && puzzle.has_single_instances
        {
            may_matter.fill([false; 2]);
            for (default, is_accepted) in self.judges[..puzzle.branches.len()].iter().flat_map(Judge::choices) {
                may_matter[lesson.place(default)][if is_accepted { DOWN } else { UP }] = true;
            }
        }
        if let Kind::Small(_, table) = &lesson.kind {
            let subtheory = table.subtheory(lesson.involved.iter().map(|&default| order.rank(default as usize)));
            (0..).zip(&mut may_matter).for_each(|(place, ways)| *ways = [subtheory.refuses(place), false]);
            subtheory.decisive.iter().for_each(|&place| may_matter[place][DOWN] = true);
        }
        Ok(Standing { mark, may_matter })
    }

    /// Reports the gaps of `order` into which moving `item` changes the score from `now`, and by how much.
    ///
    /// Only its place among the involved defaults matters. And where each has one instance, the item is either
    /// accepted or not: whatever it passes, there are two outcomes and one threshold, which bisection finds.
    pub fn changes(
        &mut self,
        order: &Order,
        item: u32,
        now: &mut Standing,
        mut report: impl FnMut(Range<usize>, i32),
    ) -> Result<(), Limit> {
        let (lesson, mark) = (self.lesson, now.mark);
        let mut gain_at = |gap: usize| {
            let level_of = |other| if other == item { 2 * gap as u32 } else { 2 * order.rank(other as usize) + 1 };
            self.mark_by(level_of).map(|moved| score(moved) - score(mark))
        };
        let has_one_threshold = match &lesson.kind {
            Kind::Logical(puzzle, semantics) => puzzle.has_single_instances && *semantics == Semantics::Preferred,
            _ => true,
        };
        if !has_one_threshold {
            let (starts, own) = slots(lesson, order, item);
            let mut others = (0..starts.len() - 1).filter(|&slot| slot != own);
            return others
                .try_for_each(|slot| gain_at(starts[slot]).map(|gain| report(starts[slot]..starts[slot + 1], gain)));
        }
        for (way, may_matter) in now.may_matter[lesson.place(item)].iter_mut().enumerate().filter(|(_, may)| **may) {
            let gain = gain_at(if way == UP { 0 } else { order.kept().len() })?;
            *may_matter = gain != 0;
            if gain == 0 {
                continue;
            }
            let (starts, mut same) = slots(lesson, order, item);
            let end = if way == UP { 0 } else { starts.len() - 2 };
            let mut changed = end;
            while same.abs_diff(changed) > 1 {
                let middle = same.midpoint(changed);
                *if gain_at(starts[middle])? == 0 { &mut same } else { &mut changed } = middle;
            }
            report(starts[changed.min(end)]..starts[changed.max(end) + 1], gain);
        }
        Ok(())
    }
}

/// The other involved defaults part the gaps into slots. This gives where each slot starts and the last one ends, and
/// which slot `item` is in.
fn slots(lesson: &Lesson, order: &Order, item: u32) -> (SmallVec<[usize; 16]>, usize) {
    let others = lesson.involved.iter().filter(|&&other| other != item);
    let mut starts: SmallVec<[usize; 16]> = others.map(|&other| order.rank(other as usize) as usize + 1).collect();
    starts.extend([0, order.kept().len() + 1]);
    starts.sort_unstable();
    let own = starts.partition_point(|&start| start <= order.rank(item as usize) as usize) - 1;
    (starts, own)
}
