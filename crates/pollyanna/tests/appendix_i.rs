//! Each assumption of Appendix I can be expressed, and then the costs depend on nothing that it says to ignore.

mod support;

use std::{collections::HashMap, hash::Hash};

use pollyanna::{
    Domain, Items, generator,
    hearts::{Game, Hearts, Position, cards},
};
use rand::{RngExt, seq::SliceRandom};
use support::{position, program, set};

/// Whether the cost of a card is a function of `key`, and no constant one.
fn depends_only_on<K: Hash + Eq>(
    assumptions: &str,
    positions: &[Position],
    key: impl Fn(&Position, usize) -> K,
) -> bool {
    let hearts = Hearts::default();
    let (program, mut known) = (program(&hearts, assumptions), HashMap::new());
    let costs = positions.iter().flat_map(|it| program.costs(&hearts.view(it)).into_iter().map(move |cost| (it, cost)));
    let mut costs = costs.map(|(position, (card, cost))| (key(position, card), cost));
    costs.all(|(key, cost)| known.entry(key).or_insert(cost).compare(cost).is_eq())
        && known.values().any(|cost| known.values().next().is_some_and(|first| cost.compare(*first).is_ne()))
}

/// The assumption must bring the independence about: under `beside` alone it does not hold.
#[track_caller]
fn check<K: Hash + Eq>(assumptions: &str, beside: &str, positions: &[Position], key: impl Fn(&Position, usize) -> K) {
    assert!(depends_only_on(&format!("{beside}; {assumptions}"), positions, &key));
    assert!(!depends_only_on(beside, positions, &key));
}

fn first_leads() -> Vec<Position> {
    (0..100).map(|seed| *Game::deal(Default::default(), &mut generator(seed)).position()).collect()
}

/// Leads to the fourth trick, all from one hand, after histories that often have the same cards in another order.
fn histories() -> Vec<Position> {
    let (hearts, hand, mut rng) = (Hearts::default(), "KS 8S 4S QH 6H JD 7D 3D TC 5C", generator(0));
    let mut positions = Vec::new();
    while positions.len() < 400 {
        let mut others: Vec<usize> = (Items::below(52) - set(hand)).iter().collect();
        others.shuffle(&mut rng);
        others[..12].sort_by_key(|&card| cards::suit(card));
        for _ in 0..10 {
            others.swap(rng.random_range(0..12), rng.random_range(0..12));
            let played: Vec<String> = others[..12].iter().map(|&card| cards::name(card)).collect();
            positions.extend(position(&hearts, hand, 0, &played.join(" ")));
        }
    }
    positions
}

fn per_suit(cards: Items) -> [usize; 4] {
    [0, 1, 2, 3].map(|suit| (cards & cards::of_suit(suit)).len())
}

/// For each seat from the mover on, the suits in which it has shown void.
fn voids(position: &Position) -> [Items; 4] {
    [0, 1, 2, 3]
        .map(|it| Items::below(4).filter(|suit| position.table.has_shown_void(position.table.seat_after(it), suit)))
}

#[test]
fn future_tricks_are_the_same_whatever_is_played() {
    check("future := 0", "mine := {}", &first_leads(), |_, card| card);
}

#[test]
fn cards_are_not_used_up() {
    let (hearts, view) = (Hearts::default(), Hearts::default().view(&first_leads()[0]));
    let later_is_like_now = |assumptions: &str| {
        let costs = |more: &str| program(&hearts, &format!("{assumptions}; {more}")).costs(&view);
        costs("root").into_iter().zip(costs("trick.t := 0")).all(|(a, b)| a.1.compare(b.1).is_eq())
    };
    assert!(later_is_like_now("used := 0") && !later_is_like_now("root"));
}

#[test]
fn a_hand_is_worth_the_sum_of_its_ranks() {
    let assumptions = "linearise wins; value := 1; follows := 1; forced := 0; void := 0; mine := {}; gone := {}";
    let kept_ranks = |it: &Position, card| (it.hand - Items::only(card)).iter().map(cards::rank).sum::<usize>();
    check(assumptions, "trick[t=0] := 0", &first_leads(), kept_ranks);
}

#[test]
fn a_hand_is_worth_the_number_of_its_hearts() {
    let kept_hearts = |it: &Position, card| per_suit(it.hand - Items::only(card))[cards::HEARTS];
    check("wins[t=1] := 1; gives[t=1] := 0; follows := 1", "trick[t=0] := 0", &first_leads(), kept_hearts);
}

#[test]
fn suits_matter_only_as_hearts_or_not() {
    let key = |it: &Position, card| (it.hand, cards::rank(card), cards::suit(card) == cards::HEARTS);
    check("merge suit.c by points", "root", &first_leads(), key);
}

#[test]
fn ranks_do_not_matter() {
    check("rank := 0", "root", &first_leads(), |it, card| (per_suit(it.hand), cards::suit(card)));
}

#[test]
fn only_the_number_of_hearts_played_is_remembered() {
    let key = |it: &Position, card| (card, per_suit(it.table.gone)[cards::HEARTS]);
    check("count unseen by points", "shown := 0", &histories(), key);
}

#[test]
fn only_the_number_played_in_each_suit_is_remembered() {
    check("count unseen by suit", "shown := 0", &histories(), |it, card| (card, per_suit(it.table.gone)));
}

#[test]
fn only_the_suits_with_a_shown_void_are_remembered() {
    let key = |it: &Position, card| (card, voids(it).into_iter().fold(Items::NONE, |all, suits| all | suits));
    check("shown.p := any", "gone := {}", &histories(), key);
}

#[test]
fn only_who_has_shown_void_in_what_is_remembered() {
    check("gone := {}", "root", &histories(), |it, card| (card, voids(it)));
}

#[test]
fn only_how_often_each_suit_was_led_is_remembered() {
    let key = |it: &Position, card| (card, per_suit(it.played().step_by(4).collect()));
    check("replies := {}; count unseen by suit", "shown := 0", &histories(), key);
}

#[test]
fn cards_are_remembered_but_not_who_played_them() {
    check("shown := 0", "root", &histories(), |it, card| (card, it.table.gone));
}
