//! The greedy order: again and again, the rule that is most accurate on the rows that are still open.

use palo_core::order::Order;

use super::index::{Record, RowIndex};
use crate::rules::case::decider;

/// How many imagined rows pull a rule's accuracy towards that of all the rules.
const POOLING: f64 = 2.0;
/// The least and the most imagined rows that pull its accuracy on open rows towards its accuracy on all rows.
const TRUST: (f64, f64) = (2.0, 1e6);

/// The rules from best to worst. With dropping, those that would do more harm than good are left out.
pub(super) fn best_first(index: &RowIndex) -> Vec<usize> {
    let mut all = Record::default();
    index.overall.iter().for_each(|record| all += *record);
    let pooled = all.accuracy_towards(0.5, POOLING);
    let prior: Vec<f64> = index.overall.iter().map(|record| record.accuracy_towards(pooled, POOLING)).collect();
    let trust = trust_in_overall(index, &prior);

    let cost = index.priorities.wrong_cost();
    let break_even = if index.priorities.orderings().may_drop() { cost / (1.0 + cost) } else { f64::MIN };
    let mut open = index.overall.clone();
    let (mut order, mut left): (Vec<usize>, Vec<usize>) = (Vec::new(), (0..index.rules()).rev().collect());
    let (mut closed, mut closing) = (vec![false; index.shared_rows().len()], Vec::new());
    // Ties go to the last in `left`, which is the earliest rule.
    while let Some((accuracy, place)) = (left.iter().enumerate())
        .map(|(place, &rule)| (open[rule].accuracy_towards(prior[rule], trust), place))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        && accuracy >= break_even
    {
        let rule = left.remove(place);
        order.push(rule);
        // Collecting the rows first, without a branch, lets their votes be fetched from memory side by side.
        let appearances = &index.appearances[rule];
        closing.resize(appearances.len(), 0);
        let mut count = 0;
        for appearance in appearances {
            closing[count] = appearance.row;
            count += usize::from(!std::mem::replace(&mut closed[appearance.row as usize], true));
        }
        for &row in &closing[..count] {
            index.votes(row).iter().for_each(|&vote| open[vote.rule()] -= Record::of(vote, index.weight(row)));
        }
    }
    order
}

/// How far a rule's accuracy on all rows predicts its accuracy on those that better rules leave open.
///
/// Where rules err independently it predicts it fully, and is the less noisy figure. Where a rule is right mostly
/// when better ones fire too, it does not. This measures the gap beyond chance, by the method of moments.
fn trust_in_overall(index: &RowIndex, prior: &[f64]) -> f64 {
    let mut by_prior: Vec<usize> = (0..index.rules()).collect();
    by_prior.sort_by(|&a, &b| prior[b].total_cmp(&prior[a]));
    let order = Order::new(index.rules(), by_prior).expect("each rule is there once");
    let mut deciding = index.alone.clone();
    for row in index.shared_rows() {
        if let Some(vote) = decider(&order, index.votes(row)) {
            deciding[vote.rule()] += Record::of(vote, index.weight(row));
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
