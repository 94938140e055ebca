//! The cheapest order of a few leaves, by dynamic programming over the sets of leaves already tried.

use super::{Progress, Sample};

pub(super) const MOST_LEAVES: usize = 12;
/// Each arc has a cost for every set of leaves.
pub(super) const MOST_ARCS: usize = 1000;

/// A later leaf must be cheaper by more than rounding to displace an earlier one.
const TIE: f64 = 1e-12;

pub(super) fn leaves(sample: &Sample) -> Vec<usize> {
    let (leaves, arcs) = (&sample.leaves, sample.graph.len());
    let (all, spent) = ((1 << leaves.len()) - 1, costs_after_failures(sample));
    // For each set of leaves: the least that the rest can cost, and the leaf to go for next.
    let mut best = vec![(f64::INFINITY, 0); all + 1];
    best[all].0 = 0.0;
    for tried in (0..all).rev() {
        let mut progress = Progress::new(sample.graph);
        (0..leaves.len()).filter(|bit| tried >> bit & 1 == 1).for_each(|bit| progress.go_for(leaves[bit]));
        for (bit, &leaf) in leaves.iter().enumerate().filter(|(_, leaf)| progress.may_go_for(**leaf)) {
            let step: f64 = progress.path(leaf).map(|arc| spent[tried * arcs + arc]).sum();
            let cost = (step + best[tried | 1 << bit].0).min(f64::MAX);
            if cost < best[tried].0 * (1.0 - TIE) {
                best[tried] = (cost, bit);
            }
        }
    }
    let mut tried = 0;
    let next = |_| {
        let bit = best[tried].1;
        tried |= 1 << bit;
        leaves[bit]
    };
    (0..leaves.len()).map(next).collect()
}

/// For each set of leaves and each arc, what the arc costs on the problems where all of the set fail.
fn costs_after_failures(sample: &Sample) -> Vec<f64> {
    let (leaves, arcs) = (&sample.leaves, sample.graph.len());
    let mut spent = vec![0.0; arcs << leaves.len()];
    for context in &sample.seen {
        let fails = |bit: &usize| !sample.attempt(leaves[*bit], context).ends;
        let failures: usize = (0..leaves.len()).filter(fails).map(|bit| 1 << bit).sum();
        for arc in 0..arcs {
            spent[failures * arcs + arc] += sample.attempt(arc, context).cost;
        }
    }
    for bit in (0..leaves.len()).map(|bit| 1 << bit) {
        for set in (0..1 << leaves.len()).filter(|set| set & bit == 0) {
            for arc in 0..arcs {
                spent[set * arcs + arc] += spent[(set | bit) * arcs + arc];
            }
        }
    }
    spent
}
