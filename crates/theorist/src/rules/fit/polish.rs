//! Mending an order with the moves that the rows clearly favour.
//!
//! Accuracy misleads a greedy fit: a rule that fires on easy rows looks good, yet may lose wherever rules conflict.

use std::ops::Range;

use palo_core::order::Order;

use super::index::Index;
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

pub(super) fn polish(index: &Index, mut order: Order) -> Order {
    let mut leaders: Vec<_> = index.shared.iter().map(|row| first_two(&order, row.votes)).collect();
    let mut edges = Vec::new();
    for _ in 0..MOST_PASSES {
        let mut moved = false;
        for rule in 0..index.rules() {
            collect_edges(index, &order, &leaders, rule, &mut edges);
            if let Some(gap) = clearly_better_gap(index, &order, rule, &edges) {
                order = order.with_item_at(rule, gap);
                for &(row, _) in &index.shared_by[rule] {
                    leaders[row as usize] = first_two(&order, index.shared[row as usize].votes);
                }
                moved = true;
            }
        }
        if !moved {
            break;
        }
    }
    order
}

/// For each place, the rule's edge on the rows that would otherwise be decided there. The last is for open rows.
fn collect_edges(index: &Index, order: &Order, leaders: &[[Option<Vote>; 2]], rule: usize, edges: &mut Vec<Edge>) {
    let (end, priorities, alone) = (order.kept().len(), index.priorities, index.alone[rule]);
    let (wrong, cost) = (alone.fired - alone.right, priorities.wrong_cost());
    edges.clear();
    edges.resize(end, Edge::default());
    edges.push(Edge { sum: alone.right - cost * wrong, squares: alone.right + cost * cost * wrong });
    for &(row, vote) in &index.shared_by[rule] {
        let [first, second] = leaders[row as usize];
        let rival = if first == Some(vote) { second } else { first };
        let gain = (priorities.value(Some(vote)) - priorities.value(rival)) * index.shared[row as usize].weight;
        let edge = &mut edges[rival.and_then(|rival| order.place(rival.rule())).unwrap_or(end)];
        edge.sum += gain;
        edge.squares += gain * gain;
    }
}

/// The allowed gap (`None` drops the rule) with the largest gain among those whose gain is clear.
fn clearly_better_gap(index: &Index, order: &Order, rule: usize, edges: &[Edge]) -> Option<Option<usize>> {
    let orderings = index.priorities.orderings();
    let (allowed, dropped): (Range<usize>, _) = (orderings.gaps(order, rule), edges.len());
    let here = order.place(rule).unwrap_or(dropped);
    let mut best = (0.0, None);
    let mut walk = |sign: f64, steps: &mut dyn Iterator<Item = (usize, usize)>| {
        let mut total = Edge::default();
        for (passed, gap) in steps {
            total.sum += sign * edges[passed].sum;
            total.squares += edges[passed].squares;
            let clear = total.sum > best.0 && total.sum * total.sum > CLEAR_GAIN * CLEAR_GAIN * total.squares;
            if clear && (allowed.contains(&gap) || gap == dropped && orderings.may_lack(order, rule)) {
                best = (total.sum, Some((gap < dropped).then_some(gap)));
            }
        }
    };
    walk(1.0, &mut (0..here).rev().map(|place| (place, place)));
    walk(-1.0, &mut (here..dropped).map(|place| (place, place + 1)));
    best.1
}
