//! Mending an order with the moves that the rows clearly favour.
//!
//! Accuracy misleads a greedy fit: a rule that fires on easy rows looks good, yet may lose wherever rules conflict.

use std::ops::Range;

use palo_core::order::Order;

use super::index::RowIndex;
use crate::rules::case::{Vote, first_two};

/// A move is made when it gains this many standard errors, as the best of many moves gains some by chance.
const CLEAR_GAIN: f64 = 3.0;
const MOST_PASSES: usize = 8;

/// What a rule gains on some rows by deciding them itself.
#[derive(Clone, Copy, Default)]
struct Edge {
    sum: f64,
    squares: f64,
}

impl Edge {
    /// On the rows where the rule alone fired.
    fn alone(index: &RowIndex, rule: usize) -> Self {
        let (alone, cost) = (index.alone[rule], index.priorities.wrong_cost());
        let wrong = alone.fired - alone.right;
        Self { sum: alone.right - cost * wrong, squares: alone.right + cost * cost * wrong }
    }

    fn add(&mut self, gain: f64) {
        self.sum += gain;
        self.squares += gain * gain;
    }

    fn clearly_exceeds(self, best: f64) -> bool {
        self.sum > best && self.sum * self.sum > CLEAR_GAIN * CLEAR_GAIN * self.squares
    }
}

/// A row's deciding vote and the next one, each as its place in a table: twice the rule, plus 1 if it is right.
/// Where there is none, the rule is one past the last.
type Leaders = [u32; 2];

pub(super) fn polish(index: &RowIndex, mut order: Order) -> Order {
    let leaders_of = |order: &Order, row: u32| -> Leaders {
        let slot = |vote: Vote| 2 * vote.rule() + usize::from(vote.is_right());
        first_two(order, index.votes(row)).map(|vote| vote.map_or(2 * index.rules(), slot) as u32)
    };
    let mut leaders: Vec<_> = index.shared_rows().map(|row| leaders_of(&order, row)).collect();
    let mut edges = Vec::new();
    for _ in 0..MOST_PASSES {
        let (mut moved, mut rivals) = (false, rivals_in(index, &order));
        for rule in 0..index.rules() {
            collect_edges(index, &leaders, &rivals, rule, order.kept().len(), &mut edges);
            if let Some(gap) = clearly_better_gap(index, &order, rule, &edges) {
                order = order.with_item_at(rule, gap);
                for appearance in &index.appearances[rule] {
                    leaders[appearance.row as usize] = leaders_of(&order, appearance.row);
                }
                (moved, rivals) = (true, rivals_in(index, &order));
            }
        }
        if !moved {
            break;
        }
    }
    if index.priorities.orderings().may_drop() { without_harmful_tail(index, &leaders, &order) } else { order }
}

/// Drops the last rules if together they clearly do harm. A constraint can keep any one of them from going alone.
fn without_harmful_tail(index: &RowIndex, leaders: &[Leaders], order: &Order) -> Order {
    let (rivals, mut decided) = (rivals_in(index, order), Vec::new());
    decided.extend(order.kept().iter().map(|&rule| Edge::alone(index, rule)).chain([Edge::default()]));
    for (row, [first, _]) in index.shared_rows().zip(leaders) {
        let (place, value) = rivals[*first as usize];
        decided[place].add(value * index.weight(row));
    }
    let (mut tail, mut best) = (Edge::default(), (0.0, order.kept().len()));
    for (place, edge) in decided.iter().enumerate().rev() {
        tail = Edge { sum: tail.sum - edge.sum, squares: tail.squares + edge.squares };
        if tail.clearly_exceeds(best.0) {
            best = (tail.sum, place);
        }
    }
    index.priorities.orderings().arrange(order.kept()[..best.1].iter().copied())
}

/// The table that [`Leaders`] point into: where such a vote decides a row, and what it scores.
fn rivals_in(index: &RowIndex, order: &Order) -> Vec<(usize, f64)> {
    let (end, cost) = (order.kept().len(), index.priorities.wrong_cost());
    let places = (0..index.rules()).map(|rule| order.place(rule).unwrap_or(end));
    places.flat_map(|place| [(place, -cost), (place, 1.0)]).chain([(end, 0.0)]).collect()
}

/// For each place, the rule's edge on the rows that would otherwise be decided there. The last is for open rows.
fn collect_edges(
    index: &RowIndex,
    leaders: &[Leaders],
    rivals: &[(usize, f64)],
    rule: usize,
    end: usize,
    edges: &mut Vec<Edge>,
) {
    let cost = index.priorities.wrong_cost();
    edges.clear();
    edges.resize(end, Edge::default());
    edges.push(Edge::alone(index, rule));
    for appearance in &index.appearances[rule] {
        let leaders = leaders[appearance.row as usize];
        let (place, value) = rivals[leaders[usize::from(leaders[0] as usize / 2 == rule)] as usize];
        let weight = f64::from(appearance.signed_weight);
        edges[place].add(weight.max(0.0) + cost * weight.min(0.0) - value * weight.abs());
    }
}

/// The allowed gap (`None` drops the rule) with the largest gain among those whose gain is clear.
fn clearly_better_gap(index: &RowIndex, order: &Order, rule: usize, edges: &[Edge]) -> Option<Option<usize>> {
    let orderings = index.priorities.orderings();
    let (allowed, dropped): (Range<usize>, _) = (orderings.gaps(order, rule), edges.len());
    let here = order.place(rule).unwrap_or(dropped);
    let mut best = (0.0, None);
    for (sign, steps) in [(1.0, here), (-1.0, dropped - here)] {
        let mut total = Edge::default();
        for step in 0..steps {
            let (passed, gap) =
                if sign > 0.0 { (here - 1 - step, here - 1 - step) } else { (here + step, here + step + 1) };
            total.sum += sign * edges[passed].sum;
            total.squares += edges[passed].squares;
            if total.clearly_exceeds(best.0)
                && (allowed.contains(&gap) || gap == dropped && orderings.may_lack(order, rule))
            {
                best = (total.sum, Some((gap < dropped).then_some(gap)));
            }
        }
    }
    best.1
}
