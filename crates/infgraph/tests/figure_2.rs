//! The paper's own example, and graphs that are refused.

use infgraph::{ArcId, Builder, Error, Graph, Strategy};
use palo_core::{Learner, Method, Outcome, Settings, Space};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn figure_2(f: [f64; 7]) -> Graph {
    let mut builder = Builder::new("hep");
    let [jaun, bad_blood, test_1, test_2] = ["jaun", "badB", "bt#1", "bt#2"].map(|name| builder.goal(name));
    builder.reduction("a1", builder.root(), jaun, f[0]);
    builder.retrieval("a2", jaun, f[1]);
    builder.reduction("a3", builder.root(), bad_blood, f[2]);
    builder.reduction("a4", bad_blood, test_1, f[3]);
    builder.retrieval("a5", test_1, f[4]);
    builder.reduction("a6", bad_blood, test_2, f[5]);
    builder.retrieval("a7", test_2, f[6]);
    builder.build().unwrap()
}

fn a(number: usize) -> ArcId {
    ArcId::new(number - 1)
}

fn theta_1(graph: &Graph) -> Strategy {
    graph.strategy([3, 4, 5, 6, 7, 1, 2].map(a)).unwrap()
}

#[test]
fn the_three_costs_are_those_in_the_text() {
    let f = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
    let graph = figure_2(f);
    let (b1, b2) = (graph.context([a(5)]), graph.context([a(2)]));
    assert_eq!(graph.cost(&graph.start(), &b2), (f[0] + f[1]).into());
    assert_eq!(graph.cost(&graph.start(), &b1), (f[0] + f[1] + f[2] + f[3] + f[4]).into());
    assert_eq!(graph.cost(&theta_1(&graph), &b1), (f[2] + f[3] + f[4]).into());
}

#[test]
fn the_two_moves_are_those_in_the_text() {
    let graph = figure_2([1.0; 7]);
    assert_eq!(graph.transform(&graph.start(), a(3), a(1)), Some(theta_1(&graph)));
    assert_eq!(graph.transform(&graph.start(), a(6), a(4)), graph.strategy([1, 2, 3, 6, 7, 4, 5].map(a)).ok());
    assert_eq!(graph.transform(&graph.start(), a(4), a(1)), None);
}

#[test]
fn a_strategy_need_not_be_depth_first_unless_the_graph_says_so() {
    let graph = figure_2([1.0; 7]);
    let digression = graph.transform(&theta_1(&graph), a(1), a(6)).unwrap();
    assert!(graph.is_depth_first(&theta_1(&graph)) && !graph.is_depth_first(&digression));
    let graph = graph.depth_first_only();
    assert_eq!(graph.transform(&theta_1(&graph), a(1), a(6)), None);
    assert_eq!(graph.strategy(digression.arcs()), Err(Error::OutOfPlace("a6".to_owned())));
    assert_eq!(graph.strategy([2, 1, 3, 4, 5, 6, 7].map(a)), Err(Error::OutOfPlace("a2".to_owned())));
    assert_eq!(graph.strategy([a(1)]), Err(Error::NotEveryArc));
}

#[test]
fn where_b1_is_common_the_climber_finds_theta_1_and_halts() {
    let graph = figure_2([1.0; 7]).depth_first_only();
    let (b1, b2) = (graph.context([a(5)]), graph.context([a(2)]));
    for (method, is_unobtrusive) in [(Method::Betting, false), (Method::Betting, true), (Method::Figure1, false)] {
        let (mut rng, settings) = (Pcg64::seed_from_u64(1), Settings::new(0.25, 0.05).unwrap().with_method(method));
        let mut learner = Learner::new(graph.clone(), graph.start(), settings).unwrap();
        while !learner.is_done() {
            let query = if rng.random_bool(0.9) { &b1 } else { &b2 };
            match is_unobtrusive {
                true => drop(infgraph::answer(&mut learner, |arc| query.attempt(arc).unwrap()).unwrap()),
                false => learner.observe(query.clone()).unwrap(),
            }
        }
        let verdict = learner.verdict();
        assert_eq!((verdict.outcome, verdict.result), (Outcome::LocalOptimum, theta_1(&graph)));
    }
}

#[test]
fn a_drawing_shows_each_arcs_place_and_keeps_names_as_text() {
    let graph = figure_2([1.0; 7]);
    let dot = graph.dot(&theta_1(&graph));
    assert!(dot.contains(r#"0 -> 2 [ label = "1. a3 (1)" ]"#), "{dot}");
    assert_eq!(dot.matches("peripheries = 2").count(), 3);

    let graph = Builder::list(r#"say "\N" &lt;"#, [("item", 1.0)]).build().unwrap();
    assert!(graph.dot(&graph.start()).contains(r#"label = "say \"\\N\" &amp;lt;""#));
}

#[test]
fn a_bad_graph_is_refused_with_its_place() {
    let refusal = |edit: fn(&mut Builder)| {
        let mut builder = Builder::list("root", [("first", 1.0), ("second", 1.0)]);
        edit(&mut builder);
        builder.build().unwrap_err().to_string()
    };
    let cyclic = refusal(|builder| {
        let (odd, even) = (builder.goal("odd"), builder.goal("even"));
        for (from, to) in [(builder.root(), odd), (odd, even), (even, odd)] {
            builder.reduction("rule", from, to, 1.0);
        }
    });
    assert_eq!(cyclic, r#"the graph is cyclic: the goals ["odd", "even"] reduce to each other"#);
    let shared = refusal(|builder| {
        let goal = builder.goal("twice");
        builder.reduction("one", builder.root(), goal, 1.0);
        builder.reduction("other", builder.root(), goal, 1.0);
    });
    assert!(shared.contains(r#"two arcs lead to the goal "twice""#));
    assert!(refusal(|builder| _ = builder.goal("lost")).contains(r#"no arc leads to the goal "lost""#));
    assert!(refusal(|builder| _ = builder.retrieval("bad", builder.root(), -1.0)).contains(r#"cost of "bad""#));
    assert!(refusal(|builder| _ = builder.retrieval("bad", builder.root(), f64::NAN)).contains(r#"cost of "bad""#));
    let circular = refusal(|builder| {
        builder.before(a(1), a(2));
        builder.before(a(2), a(1));
    });
    assert!(circular.contains("in a circle"));
}

#[test]
fn table_1s_bound_holds_for_the_width_of_a_move_but_not_of_a_leap() {
    let width =
        |graph: &Graph, number| graph.move_range(&graph.start(), number).map(|range| range.end() - range.start());
    let graph = figure_2([1.0; 7]);
    assert!((0..graph.moves(&graph.start())).filter_map(|number| width(&graph, number)).all(|width| width <= 7.0));
    // Reversing a list gains or loses nearly all of c(G), which is 10 here.
    let list = Builder::list("list", (0..10).map(|item| (item.to_string(), 1.0))).build().unwrap();
    assert_eq!(
        list.range(&list.start(), &list.strategy(list.arcs().collect::<Vec<_>>().into_iter().rev()).unwrap()),
        -9.0..=9.0
    );
}

#[test]
fn costs_that_do_not_add_up_exactly_stay_within_their_ranges() {
    let graph = figure_2([0.1, 0.2, 0.3, 1e-9, 0.7, 1e6 / 3.0, 0.1]);
    for method in [Method::Betting, Method::Figure1] {
        let mut learner =
            Learner::new(graph.clone(), graph.start(), Settings::new(1e-3, 0.05).unwrap().with_method(method)).unwrap();
        for success in [2, 5, 7].repeat(200) {
            learner.observe(graph.context([a(success)])).unwrap();
        }
        assert_eq!(learner.climber().problems_used(), 600);
    }
}

#[test]
fn a_very_deep_graph_is_fitted() {
    let mut builder = Builder::list("root", (0..11).map(|item| (item.to_string(), 1e6)));
    let bottom = (0..100_000).fold(builder.root(), |above, _| {
        let goal = builder.goal("goal");
        builder.reduction("rule", above, goal, 1.0);
        goal
    });
    let (fact, graph) = (builder.retrieval("fact", bottom, 1.0), builder.build().unwrap());
    let query = graph.context([fact]);
    assert_eq!(graph.cost(&graph.best_strategy([&query]), &query), 100_001.0.into());
}
