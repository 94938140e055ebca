//! The greedy order: again and again, the rule that is most accurate on the rows that are still open.

use std::{cmp::Reverse, collections::BinaryHeap};

use palo_core::order::Order;

use super::index::{Index, Record};
use crate::rules::case::decider;

/// How many imagined rows pull a rule's accuracy towards that of all the rules.
const POOLING: f64 = 2.0;
/// The least and the most imagined rows that pull its accuracy on open rows towards its accuracy on all rows.
const TRUST: (f64, f64) = (2.0, 1e6);

/// The rules from best to worst. With dropping, those that would do more harm than good are left out.
pub(super) fn best_first(index: &Index) -> Vec<usize> {
    let mut all = Record::default();
    index.overall.iter().for_each(|record| all += *record);
    let pooled = all.accuracy_towards(0.5, POOLING);
    let prior: Vec<f64> = index.overall.iter().map(|record| record.accuracy_towards(pooled, POOLING)).collect();
    let trust = trust_in_overall(index, &prior);

    let cost = index.priorities.wrong_cost();
    let break_even = if index.priorities.orderings().may_drop() { cost / (1.0 + cost) } else { f64::MIN };
    let mut open = index.overall.clone();
    // The bits of a number that is not negative sort as it does. Ties go to the earlier rule.
    let key = |open: &[Record], rule: usize| {
        (open[rule].accuracy_towards(prior[rule], trust).max(0.0).to_bits(), Reverse(rule))
    };
    let mut queue: BinaryHeap<_> = (0..index.rules()).map(|rule| key(&open, rule)).collect();
    let (mut order, mut placed, mut closed) = (Vec::new(), vec![false; index.rules()], vec![false; index.shared.len()]);
    let (mut changed, mut is_changed) = (Vec::new(), vec![false; index.rules()]);
    while let Some(top @ (accuracy, Reverse(rule))) = queue.pop() {
        if placed[rule] || top != key(&open, rule) {
            continue;
        }
        if f64::from_bits(accuracy) < break_even {
            break;
        }
        placed[rule] = true;
        order.push(rule);
        for &(row, _) in &index.shared_by[rule] {
            if std::mem::replace(&mut closed[row as usize], true) {
                continue;
            }
            let row = index.shared[row as usize];
            for &vote in row.votes {
                open[vote.rule()] -= Record::of(vote, row.weight);
                if !std::mem::replace(&mut is_changed[vote.rule()], true) {
                    changed.push(vote.rule());
                }
            }
        }
        for other in changed.drain(..) {
            is_changed[other] = false;
            queue.push(key(&open, other));
        }
    }
    order
}

/// How far a rule's accuracy on all rows predicts its accuracy on those that better rules leave open.
///
/// Where rules err independently it predicts it fully, and is the less noisy figure. Where a rule is right mostly
/// when better ones fire too, it does not. This measures the gap beyond chance, by the method of moments.
fn trust_in_overall(index: &Index, prior: &[f64]) -> f64 {
    let mut by_prior: Vec<usize> = (0..index.rules()).collect();
    by_prior.sort_by(|&a, &b| prior[b].total_cmp(&prior[a]));
    let order = Order::new(index.rules(), by_prior).expect("each rule is there once");
    let mut deciding = index.alone.clone();
    for row in &index.shared {
        if let Some(vote) = decider(&order, row.votes) {
            deciding[vote.rule()] += Record::of(vote, row.weight);
        }
    }
    let (mut beyond_chance, mut compared, mut information) = (0.0, 0.0f64, 0.0);
    for ((open, all), accuracy) in deciding.iter().zip(&index.overall).zip(prior) {
        let overruled = all.fired - open.fired;
        if open.fired >= 1.0 && overruled >= 1.0 {
            let gap = open.right / open.fired - (all.right - open.right) / overruled;
            let rows = open.fired * overruled / all.fired;
            beyond_chance += gap * gap * rows / (accuracy * (1.0 - accuracy)) - 1.0;
            compared += 1.0;
            information += rows;
        }
    }
    // One standard error is put down to chance as well.
    let dispersion = (beyond_chance - (2.0 * compared).sqrt()) / information;
    if dispersion > 0.0 { (1.0 / dispersion).clamp(TRUST.0, TRUST.1) } else { TRUST.1 }
}
