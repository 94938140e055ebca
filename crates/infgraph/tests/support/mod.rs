//! Random trees and problems, and brute force over them.
#![allow(dead_code, reason = "each test file uses a part of this")]

use infgraph::{ArcId, Attempt, Builder, Context, Cost, Graph, Strategy};
use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;

/// Costs are whole numbers, so that sums are exact. Some siblings are constrained.
pub fn tree(rng: &mut Pcg64, arcs: usize) -> Graph {
    let mut builder = Builder::new("root");
    let (mut goals, mut added) = (vec![builder.root()], Vec::new());
    for number in 0..arcs {
        let (from, most) = (*goals.choose(rng).unwrap(), f64::from(rng.random_range(1..6)));
        let cost = if rng.random_bool(0.3) { Cost::up_to(most) } else { most.into() };
        if rng.random_bool(0.35) {
            goals.push(builder.goal("goal"));
            builder.reduction(format!("a{number}"), from, *goals.last().unwrap(), cost);
            continue;
        }
        let arc = builder.retrieval(format!("a{number}"), from, cost);
        if let Some(&(_, sibling)) = added.iter().find(|(goal, _)| *goal == from && rng.random_bool(0.15)) {
            builder.before(arc, sibling);
        }
        added.push((from, arc));
    }
    let graph = builder.build().unwrap();
    if rng.random_bool(0.3) { graph.depth_first_only() } else { graph }
}

pub fn problem(graph: &Graph, rng: &mut Pcg64) -> Context {
    let attempt = |arc| {
        let Cost { least, most } = graph.cost_of(arc);
        Attempt { cost: rng.random_range(least..=most).round(), ends: graph.is_retrieval(arc) && rng.random_bool(0.3) }
    };
    graph.arcs().map(attempt).collect()
}

/// What a strategy pays, by running it.
pub fn paid(strategy: &Strategy, on: &Context) -> f64 {
    let mut paid = 0.0;
    for attempt in strategy.arcs().map(|arc| on.attempt(arc).unwrap()) {
        paid += attempt.cost;
        if attempt.ends {
            break;
        }
    }
    paid
}

/// Every way to fill in what `known` lacks, with each cost at one of its ends.
pub fn completions(graph: &Graph, known: &Context) -> Vec<Context> {
    let mut all = vec![known.clone()];
    for arc in graph.arcs().filter(|&arc| known.attempt(arc).is_none()) {
        let (Cost { least, most }, can_end) = (graph.cost_of(arc), graph.is_retrieval(arc));
        let mut attempts = vec![(least, false), (most, false), (least, can_end), (most, can_end)];
        attempts.sort_by(|a, b| a.partial_cmp(b).unwrap());
        attempts.dedup();
        let with = |context: &Context, attempt: (f64, bool)| {
            let mut context = context.clone();
            context.record(arc, attempt.into());
            context
        };
        all = all.iter().flat_map(|context| attempts.iter().map(|&attempt| with(context, attempt))).collect();
    }
    all
}

/// Every permutation of the arcs that the graph allows.
pub fn strategies(graph: &Graph) -> Vec<Strategy> {
    let mut orders: Vec<Vec<ArcId>> = vec![Vec::new()];
    for arc in graph.arcs() {
        let insertions = |order: &Vec<ArcId>| {
            (0..=order.len()).map(|place| [&order[..place], &[arc], &order[place..]].concat()).collect::<Vec<_>>()
        };
        orders = orders.iter().flat_map(insertions).collect();
    }
    orders.into_iter().filter_map(|order| graph.strategy(order).ok()).collect()
}
