//! The moves on orderings, against their definition.

use std::collections::BTreeSet;

use palo_core::order::{Cycle, Order, Orderings};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

fn respects(order: &[usize], pairs: &[(usize, usize)]) -> bool {
    let place = |item| order.iter().position(|&other| other == item);
    pairs
        .iter()
        .all(|&(first, second)| place(second).is_none_or(|second| place(first).is_some_and(|first| first < second)))
}

#[test]
fn the_moves_reach_each_allowed_order_that_differs_in_one_item_once() {
    let mut rng = Pcg64::seed_from_u64(0);
    for _ in 0..500 {
        let (len, may_drop) = (rng.random_range(1..7), rng.random_bool(0.5));
        let mut items: Vec<usize> = (0..len).collect();
        items.shuffle(&mut rng);
        let all_pairs = (0..len).flat_map(|second| (0..second).map(move |first| (first, second)));
        let pairs: Vec<_> = all_pairs.filter(|_| rng.random_bool(0.15)).map(|(a, b)| (items[a], items[b])).collect();
        let orderings = Orderings::new(len).with_dropping(may_drop).with_precedence(pairs.clone()).unwrap();
        items.shuffle(&mut rng);
        let at = orderings.arrange(items[..rng.random_range(0..=len)].iter().copied());
        assert!(respects(at.kept(), &pairs) && (may_drop || at.kept().len() == len));

        let mut expected = BTreeSet::new();
        for item in 0..len {
            let others: Vec<usize> = at.kept().iter().copied().filter(|&other| other != item).collect();
            expected.extend((0..=others.len()).map(|place| [&others[..place], &[item], &others[place..]].concat()));
            expected.extend(may_drop.then_some(others));
        }
        expected.retain(|order| order != at.kept() && respects(order, &pairs));
        let neighbours = (0..orderings.moves(&at)).filter_map(|number| orderings.neighbour(&at, number));
        let mut found: Vec<_> = neighbours.map(|order| order.kept().to_vec()).collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn a_start_that_respects_the_constraints_is_left_alone() {
    assert_eq!(Orderings::new(4).with_precedence([(0, 3), (1, 2)]).unwrap().start().kept(), [0, 1, 2, 3]);
}

#[test]
fn a_cycle_is_named_in_order() {
    assert_eq!(Orderings::new(2).with_precedence([(1, 1)]), Err(Cycle(vec![1])));
    let pairs = [(1, 0), (1, 2), (2, 3), (3, 1)];
    let Err(Cycle(circle)) = Orderings::new(4).with_precedence(pairs) else { panic!("it was accepted") };
    assert_eq!(circle.len(), 3);
    assert!((0..3).all(|k| pairs.contains(&(circle[k], circle[(k + 1) % 3]))));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let orderings = Orderings::new(100_000).with_precedence((1..100_000).map(|item| (item, item - 1))).unwrap();
    assert_eq!(orderings.start().place(0), Some(99_999));
}

#[test]
fn an_order_is_checked_on_every_way_in() {
    assert!(Order::new(3, vec![0, 0]).is_err() && Order::new(3, vec![3]).is_err());
    assert!(serde_json::from_str::<Order>(r#"{"len": 2, "kept": [1, 1]}"#).is_err());
}
