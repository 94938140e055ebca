//! The moves τ_{a1,a2}, their ranges, and all their gains from one trace (N-Eff2).
//!
//! The move that takes the arc at place p to before the one at place g < p has the number p(p − 1)/2 + g.

use std::ops::{Range, RangeInclusive};

use palo_core::{Gain, Measure, Moves, Space};

use crate::{ArcId, Context, Graph, Strategy};

/// The number of the first move of the arc at `place`.
pub(crate) fn first_number(place: usize) -> usize {
    place * place.saturating_sub(1) / 2
}

impl Graph {
    /// τ_{a1,a2}: moves `a1` and all that is under it to just before `a2`, if `a2` is earlier and the graph allows it.
    pub fn transform(&self, at: &Strategy, a1: ArcId, a2: ArcId) -> Option<Strategy> {
        let (top, gap) = (a1.index(), at.place(a2.index()));
        self.allows(at, top, gap).then(|| {
            let (unmoved, rest) = at.sequence().split_at(gap);
            let (moved, passed): (Vec<usize>, Vec<usize>) = rest.iter().partition(|&&arc| self.is_within(arc, top));
            Strategy::of([unmoved, &moved, &passed].concat())
        })
    }

    /// The `(a1, a2)` of a numbered move, unless it is forbidden.
    pub fn describe(&self, at: &Strategy, number: usize) -> Option<(ArcId, ArcId)> {
        let place = (8 * number + 1).isqrt().div_ceil(2);
        let (top, gap) = (*at.sequence().get(place)?, number - first_number(place));
        self.allows(at, top, gap).then(|| (ArcId::new(top), ArcId::new(at.sequence()[gap])))
    }

    fn allows(&self, at: &Strategy, top: usize, gap: usize) -> bool {
        gap < at.place(top)
            && gap >= self.orderings.gaps(at.order(), top).start
            && (!self.depth_first || self.parents[top] == self.parents[at.sequence()[gap]])
    }

    /// The tight range of τ_{a1,a2}. It gains most if only the last retrieval that it moves succeeds, and loses most if
    /// only the first that it passes does.
    pub(crate) fn range_of_move(&self, at: &Strategy, a1: ArcId, a2: ArcId) -> RangeInclusive<f64> {
        let rest = &at.sequence()[at.place(a2.index())..];
        let is_moved = |arc: usize| self.is_within(arc, a1.index());
        let most = |arcs: &[usize], moved: bool| {
            arcs.iter().filter(|&&arc| is_moved(arc) == moved).map(|&arc| self.arc(arc).cost.most).sum::<f64>()
        };
        let last_moved = rest.iter().rposition(|&arc| is_moved(arc) && self.arc(arc).is_retrieval);
        let first_passed = rest.iter().position(|&arc| !is_moved(arc) && self.arc(arc).is_retrieval);
        let loss = first_passed.map_or(0.0, |place| most(&rest[place..], true));
        -loss..=last_moved.map_or(0.0, |place| most(&rest[..place], false))
    }

    /// Reports the gains of the moves that may not be zero, by their numbers, some of which may be forbidden.
    ///
    /// They are bounds if only the trace of `moves.at()` is known, and exact if the whole context is.
    pub fn gains_of_moves(&self, moves: &Moves<Strategy>, on: &Context, mut report: impl FnMut(Range<usize>, Gain)) {
        let at = moves.at();
        if !self.gains_from_trace(at, on, &mut report) {
            for (number, to) in moves.live().filter_map(|number| Some((number, self.neighbour(at, number)?))) {
                report(number..number + 1, self.gain(at, &to, on));
            }
        }
    }

    /// Reports them all in one pass, unless the context lacks a part of the trace.
    fn gains_from_trace(&self, at: &Strategy, on: &Context, mut report: impl FnMut(Range<usize>, Gain)) -> bool {
        let (sequence, prospect) = (at.sequence(), |arc: usize| self.prospect(arc, on));
        let stop = sequence.iter().position(|&arc| prospect(arc).may_end);
        let trace = &sequence[..stop.map_or(sequence.len(), |stop| stop + 1)];
        if trace.iter().any(|&arc| on.attempt(ArcId::new(arc)).is_none()) {
            return false;
        }
        // Where nothing succeeds, every strategy pays for everything.
        let Some(stop) = stop else { return true };
        let mut untried = Vec::new();
        for (place, &top) in sequence.iter().enumerate().skip(1) {
            untried.clear();
            untried.extend(self.subgraph(top).iter().filter(|&&arc| at.place(arc) > stop));
            untried.sort_unstable_by_key(|&arc| at.place(arc));
            let holds_stop = self.is_within(sequence[stop], top);
            // The move first pays for its untried arcs, and saves what it passes if one of them ends the search.
            let (mut least, mut most, mut may_end, mut must_end) = (0.0, 0.0, holds_stop, holds_stop);
            let mut least_to_end = 0.0;
            for next in untried.iter().map(|&arc| prospect(arc)) {
                if must_end {
                    break;
                }
                (least, most) = (least + next.cost.least, most + next.cost.most);
                least_to_end = if may_end { least_to_end } else { least };
                (may_end, must_end) = (may_end || next.may_end, next.must_end);
            }
            let first = first_number(place);
            if !may_end {
                report(first..first + place.min(stop + 1), Gain::between(-most, -least));
                continue;
            }
            let mut passed = 0.0;
            for (gap, &arc) in trace.iter().enumerate().rev().filter(|(_, arc)| !self.is_within(**arc, top)) {
                passed += prospect(arc).cost.most;
                if gap < place {
                    let low = if must_end { passed - most } else { -most };
                    report(first + gap..first + gap + 1, Gain::between(low, passed - least_to_end));
                }
            }
        }
        true
    }
}
