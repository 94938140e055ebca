//! Bounds, moves, fits and whole climbs on small random trees, against exhaustive search.

mod support;

use infgraph::{ArcId, Attempt, Builder, Context, Cost, Graph, Strategy};
use palo_core::{Learner, Measure, MoveGains, Moves, Outcome, Settings, Space};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use support::{completions, paid, problem, strategies, tree};

fn extremes(graph: &Graph, from: &Strategy, to: &Strategy, known: &Context) -> (f64, f64) {
    let gains = completions(graph, known).into_iter().map(|context| paid(from, &context) - paid(to, &context));
    gains.fold((f64::MAX, f64::MIN), |(low, high), gain| (low.min(gain), high.max(gain)))
}

fn neighbours(graph: &Graph, at: &Strategy) -> Vec<(usize, Strategy)> {
    (0..graph.moves(at)).filter_map(|number| Some((number, graph.neighbour(at, number)?))).collect()
}

#[test]
fn the_bounds_on_any_pair_are_tight_whatever_is_known() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..600 {
        let graph = tree(&mut rng, 6);
        let (all, whole) = (strategies(&graph), problem(&graph, &mut rng));
        let (from, to) = (all.choose(&mut rng).unwrap(), all.choose(&mut rng).unwrap());
        let share = rng.random_range(0.0..1.2);
        let known: Context =
            graph.arcs().map(|arc| whole.attempt(arc).filter(|_| rng.random::<f64>() < share)).collect();
        let gain = graph.gain(from, to, &known);
        assert_eq!((gain.low, gain.high), extremes(&graph, from, to, &known));

        let costs: Vec<f64> = completions(&graph, &known).iter().map(|context| paid(to, context)).collect();
        let (least, most) = (costs.iter().copied().fold(f64::MAX, f64::min), costs.into_iter().fold(0.0, f64::max));
        assert_eq!(graph.cost(to, &known), Cost { least, most });
    }
}

#[test]
fn every_move_is_allowed_and_has_a_tight_range() {
    let mut rng = Pcg64::seed_from_u64(2);
    for _ in 0..200 {
        let graph = tree(&mut rng, 6);
        let all = strategies(&graph);
        let at = all.choose(&mut rng).unwrap();
        for (number, to) in neighbours(&graph, at) {
            assert!(all.contains(&to) && to != *at);
            let range = graph.move_range(at, number).unwrap().into_inner();
            assert_eq!(range, extremes(&graph, at, &to, &Context::default()));
        }
    }
}

#[test]
fn a_trace_bounds_every_neighbour_as_tightly_as_it_can() {
    let mut rng = Pcg64::seed_from_u64(3);
    for _ in 0..500 {
        let graph = tree(&mut rng, 6);
        let (at, whole) = (strategies(&graph).choose(&mut rng).unwrap().clone(), problem(&graph, &mut rng));
        let trace = graph.run(&at, |arc| whole.attempt(arc).unwrap());
        let patchy: Context = graph.arcs().map(|arc| whole.attempt(arc).filter(|_| rng.random_bool(0.7))).collect();
        for known in [&trace, &whole, &patchy] {
            let mut gains = MoveGains::default();
            graph.move_gains(&Moves::all(at.clone(), graph.moves(&at), false), known, &mut gains);
            for (number, to) in neighbours(&graph, &at) {
                let (gain, real) = (gains.of(number), paid(&at, &whole) - paid(&to, &whole));
                assert!(gain.low <= real && real <= gain.high);
                assert_eq!((gain.low, gain.high), extremes(&graph, &at, &to, known));
            }
        }
    }
}

fn mean_cost(strategy: &Strategy, world: &[Context]) -> f64 {
    world.iter().map(|context| paid(strategy, context)).sum::<f64>() / world.len() as f64
}

fn least_cost(graph: &Graph, world: &[Context]) -> f64 {
    strategies(graph).iter().map(|strategy| mean_cost(strategy, world)).fold(f64::MAX, f64::min)
}

#[test]
fn a_fit_is_the_best_of_all_strategies() {
    let mut rng = Pcg64::seed_from_u64(4);
    for _ in 0..200 {
        let graph = tree(&mut rng, 7);
        let world: Vec<Context> = (0..8).map(|_| problem(&graph, &mut rng)).collect();
        let fit = graph.best_strategy(&world);
        assert!(graph.strategy(fit.arcs()).is_ok());
        assert_eq!(mean_cost(&fit, &world), least_cost(&graph, &world));
    }
}

#[test]
fn a_greedy_fit_is_allowed_and_beats_the_start_on_large_trees() {
    let (mut rng, mut before, mut after) = (Pcg64::seed_from_u64(5), 0.0, 0.0);
    for _ in 0..30 {
        let graph = tree(&mut rng, 60);
        let world: Vec<Context> = (0..20).map(|_| problem(&graph, &mut rng)).collect();
        let fit = graph.strategy(graph.best_strategy(&world).arcs()).unwrap();
        (before, after) = (before + mean_cost(&graph.start(), &world), after + mean_cost(&fit, &world));
    }
    assert!(after < 0.6 * before, "{after} of {before}");
}

#[test]
fn a_greedy_fit_of_independent_items_follows_smiths_rule() {
    let graph = Builder::list("list", (0..20).map(|item| (item.to_string(), f64::from(20 - item)))).build().unwrap();
    let world: Vec<Context> = graph.arcs().map(|arc| graph.context([arc])).collect();
    assert!(graph.best_strategy(&world).arcs().eq((0..20).rev().map(ArcId::new)));
}

#[test]
fn climbs_end_within_epsilon_of_the_best_strategy() {
    const EPSILON: f64 = 0.2;
    let mut rng = Pcg64::seed_from_u64(6);
    for round in 0..60 {
        let (graph, is_unobtrusive) = (tree(&mut rng, 7), round % 2 == 1);
        let world: Vec<Context> = (0..6).map(|_| problem(&graph, &mut rng)).collect();
        let mut learner = Learner::new(graph.clone(), graph.start(), Settings::new(EPSILON, 0.05).unwrap()).unwrap();
        while !learner.is_done() {
            let query = world.choose(&mut rng).unwrap();
            if is_unobtrusive {
                let found = infgraph::answer(&mut learner, |arc| query.attempt(arc).unwrap()).unwrap();
                assert_eq!(found.is_some(), query.attempts().any(|(_, Attempt { ends, .. })| ends));
            } else {
                learner.observe(query.clone()).unwrap();
            }
            assert!(learner.climber().problems_used() < 200_000, "round {round} does not halt");
        }
        let verdict = learner.verdict();
        let cost = mean_cost(&verdict.result, &world);
        assert_eq!(verdict.outcome, Outcome::LocalOptimum);
        assert!(cost <= mean_cost(&graph.start(), &world));
        assert!(neighbours(&graph, &verdict.result).iter().all(|(_, to)| mean_cost(to, &world) >= cost - EPSILON));
        assert!(is_unobtrusive || cost <= least_cost(&graph, &world) + EPSILON, "round {round}");
    }
}
