//! Marking one example under an order, and under each move of one default.

use std::ops::Range;

use palo_core::order::Order;
use smallvec::SmallVec;

use super::compiled::{CompiledExample, Kind, score, with_deciders};
use crate::{
    Limit, Semantics,
    decide::{Decider, Finding},
    rules::Mark,
};

const UP: usize = 0;
const DOWN: usize = 1;

/// An example that is ready to be marked.
pub(super) struct Marker<'m> {
    pub compiled: &'m CompiledExample,
    pub deciders: &'m mut [Decider],
}

/// An example's mark under one order, and which moves could change it. It holds until an involved default is moved.
#[derive(Clone)]
pub(super) struct Sensitivity {
    pub mark: Mark,
    /// For each involved default, whether moving it up, and whether moving it down, may still change the mark.
    may_matter: SmallVec<[[bool; 2]; 16]>,
}

impl Sensitivity {
    /// Whether the default at this place among the involved ones is known to change nothing, wherever it goes.
    pub fn is_idle(&self, place: usize) -> bool {
        self.may_matter[place] == [false; 2]
    }
}

impl CompiledExample {
    /// The place of a default among the involved ones.
    pub fn place(&self, default: u32) -> usize {
        self.involved.binary_search(&default).expect("the default is involved")
    }

    /// Does some work with a way to mark this example under many orders.
    pub fn marking<T>(&self, work: impl FnOnce(&mut Marker) -> Result<T, Limit>) -> Result<T, Limit> {
        match &self.kind {
            Kind::Logical(ground, _) => {
                with_deciders(ground, |deciders| work(&mut Marker { compiled: self, deciders }))
            }
            _ => work(&mut Marker { compiled: self, deciders: &mut [] }),
        }
    }
}

impl Marker<'_> {
    pub fn mark(&mut self, order: &Order) -> Result<Mark, Limit> {
        self.mark_by(|default| order.rank(default as usize))
    }

    fn mark_by(&mut self, level_of: impl Fn(u32) -> u32) -> Result<Mark, Limit> {
        match &self.compiled.kind {
            Kind::Fixed(mark) => Ok(*mark),
            Kind::Tabular => {
                let first = self.compiled.votes.iter().min_by_key(|(default, _)| level_of(*default));
                Ok(Mark::of(first.map(|&(_, is_right)| is_right)))
            }
            Kind::Logical(ground, semantics) => {
                ground.mark(|place, problem| self.deciders[place].decide(problem, *semantics, &level_of))
            }
            Kind::Small(ground, table) => {
                let truth = table.subtheory(self.compiled.involved.iter().map(|&default| level_of(default))).truth();
                ground.mark(|_, _| Ok(Finding { truth, rank: 0 }))
            }
        }
    }

    /// Finds the moves that cannot change the mark, so that they need not be tried.
    ///
    /// Without ties, the preferred subtheory is built greedily from the top. An accepted default that rises has fewer
    /// above it to conflict with, and a rejected one that falls has more, so neither move changes the subtheory.
    pub fn sensitivity(&mut self, order: &Order) -> Result<Sensitivity, Limit> {
        let (compiled, mark) = (self.compiled, self.mark(order)?);
        let mut may_matter = SmallVec::<[[bool; 2]; 16]>::from_elem([true; 2], compiled.involved.len());
        if let Kind::Logical(ground, Semantics::Preferred) = &compiled.kind
            && ground.has_single_instances
        {
            may_matter.fill([false; 2]);
            for (default, is_accepted) in self.deciders[..ground.branches.len()].iter().flat_map(Decider::choices) {
                may_matter[compiled.place(default)][if is_accepted { DOWN } else { UP }] = true;
            }
        }
        if let Kind::Small(_, table) = &compiled.kind {
            let subtheory = table.subtheory(compiled.involved.iter().map(|&default| order.rank(default as usize)));
            (0..).zip(&mut may_matter).for_each(|(place, ways)| *ways = [subtheory.refuses(place), false]);
            subtheory.decisive.iter().for_each(|&place| may_matter[place][DOWN] = true);
        }
        Ok(Sensitivity { mark, may_matter })
    }

    /// Reports the gaps of `order` into which moving `item` changes the score from `now`, and by how much.
    ///
    /// Only its place among the involved defaults matters. And where each has one instance, the item is either
    /// accepted or not: whatever it passes, there are two outcomes and one threshold, which bisection finds.
    pub fn changes(
        &mut self,
        order: &Order,
        item: u32,
        now: &mut Sensitivity,
        mut report: impl FnMut(Range<usize>, i32),
    ) -> Result<(), Limit> {
        let (compiled, mark) = (self.compiled, now.mark);
        let mut gain_at = |gap: usize| {
            let level_of = |other| if other == item { 2 * gap as u32 } else { 2 * order.rank(other as usize) + 1 };
            self.mark_by(level_of).map(|moved| score(moved) - score(mark))
        };
        let has_one_threshold = match &compiled.kind {
            Kind::Logical(ground, semantics) => ground.has_single_instances && *semantics == Semantics::Preferred,
            _ => true,
        };
        if !has_one_threshold {
            let (starts, own) = slots(compiled, order, item);
            let mut others = (0..starts.len() - 1).filter(|&slot| slot != own);
            return others
                .try_for_each(|slot| gain_at(starts[slot]).map(|gain| report(starts[slot]..starts[slot + 1], gain)));
        }
        for (way, may_matter) in now.may_matter[compiled.place(item)].iter_mut().enumerate().filter(|(_, may)| **may) {
            let gain = gain_at(if way == UP { 0 } else { order.kept().len() })?;
            *may_matter = gain != 0;
            if gain == 0 {
                continue;
            }
            let (starts, mut same) = slots(compiled, order, item);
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
fn slots(compiled: &CompiledExample, order: &Order, item: u32) -> (SmallVec<[usize; 16]>, usize) {
    let others = compiled.involved.iter().filter(|&&other| other != item);
    let mut starts: SmallVec<[usize; 16]> = others.map(|&other| order.rank(other as usize) as usize + 1).collect();
    starts.extend([0, order.kept().len() + 1]);
    starts.sort_unstable();
    let own = starts.partition_point(|&start| start <= order.rank(item as usize) as usize) - 1;
    (starts, own)
}
