//! The engines and the exact search, against plain versions that share no code with them.

mod support;

use std::sync::Arc;

use pollyanna::{
    Domain, Items, generator,
    hearts::{Game, Hearts, Minimax, Scoring, Variant, cards},
    jobshop::{Instance, Shop},
};
use support::position;

#[test]
fn hearts_is_played_and_scored_by_the_rules() {
    let variants = [(4, 13, Scoring::Hearts), (4, 13, Scoring::Queen), (3, 7, Scoring::Tricks), (2, 9, Scoring::Queen)];
    for (seed, (players, size, scoring)) in (0..200).zip(variants.into_iter().cycle()) {
        let (variant, mut rng) = (Variant::new(players, size, scoring).unwrap(), generator(seed));
        let mut game = Game::deal(variant, &mut rng);
        let mut hands = game.hands.map(|hand| hand.iter().map(cards::name).collect::<Vec<_>>());
        let (mut leader, mut scores) = (game.table().mover, [0; 4]);
        for _ in 0..size {
            let mut trick: Vec<(usize, String)> = Vec::new();
            for seat in (leader..leader + players).map(|seat| seat % players) {
                let follows = |name: &String| trick.first().is_some_and(|(_, lead)| lead[1..] == name[1..]);
                let legal = hands[seat].iter().filter(|name| follows(name) || !hands[seat].iter().any(follows));
                assert_eq!(game.position().legal(), legal.map(|name| cards::read(name).unwrap()).collect());
                let card = game.position().legal().pick(&mut rng);
                hands[seat].retain(|name| *name != cards::name(card));
                trick.push((seat, cards::name(card)));
                game.play(card);
            }
            let following = trick.iter().filter(|(_, name)| name[1..] == trick[0].1[1..]);
            leader = following.max_by_key(|(_, name)| "23456789TJQKA".find(&name[..1])).unwrap().0;
            let points =
                |name: &str| u32::from(name.ends_with('H')) + 13 * u32::from(name == "QS" && scoring == Scoring::Queen);
            scores[leader] += if scoring == Scoring::Tricks { 1 } else { trick.iter().map(|it| points(&it.1)).sum() };
        }
        assert!(game.is_over() && game.table().scores == scores && scores.iter().sum::<u32>() == variant.total());
    }
}

fn worst_case(game: Game, card: usize, me: usize) -> u32 {
    let mut game = game;
    game.play(card);
    let scores = game.position().legal().iter().map(|next| worst_case(game, next, me));
    if game.table().mover == me { scores.min() } else { scores.max() }.unwrap_or(game.table().scores[me])
}

#[test]
fn minimax_agrees_with_a_search_of_everything() {
    let variant = Variant::new(3, 3, Scoring::Hearts).unwrap();
    for seed in 0..20 {
        let position = *Game::deal(variant, &mut generator(seed)).position();
        let (me, unseen): (_, Vec<usize>) = (position.table.mover, position.unseen().iter().collect());
        let deal = |places: Items| {
            let (next, mut hands): (Items, _) = (places.iter().map(|place| unseen[place]).collect(), [Items::NONE; 4]);
            (hands[me], hands[(me + 1) % 3], hands[(me + 2) % 3]) = (position.hand, next, position.unseen() - next);
            Game::new(variant, hands, me)
        };
        let deals: Vec<Game> = (0..64).map(Items).filter(|places| places.len() == 3).map(deal).collect();
        for prospect in Minimax::new(u64::MAX).prospects(&position).unwrap() {
            let points = || deals.iter().map(|game| worst_case(*game, prospect.card, me));
            assert_eq!(
                (prospect.worst, prospect.mean),
                (points().max().unwrap(), f64::from(points().sum::<u32>()) / 20.0)
            );
        }
    }
    assert_eq!(Minimax::new(100_000).prospects(Game::deal(Variant::default(), &mut generator(0)).position()), None);
}

#[test]
fn cards_that_sampling_merges_are_equal_under_minimax() {
    let (variant, mut merged) = (Variant::new(3, 4, Scoring::Queen).unwrap(), 0);
    let (hearts, random) = (Hearts::new(variant), Hearts::teacher("random").unwrap());
    for position in pollyanna::teach(&hearts, &random, 0).take(60).map(|lesson| lesson.position) {
        let (distinct, prospects) = (Hearts::distinct_options(&position), Minimax::new(u64::MAX).prospects(&position));
        let prospects = prospects.unwrap();
        for (lower, higher) in prospects.iter().zip(&prospects[1..]).filter(|(it, _)| !distinct.has(it.card)) {
            assert_eq!((lower.worst, lower.mean), (higher.worst, higher.mean));
            merged += 1;
        }
    }
    assert!(merged > 10, "{merged}");
}

#[test]
fn positions_that_break_the_rules_are_refused() {
    let hearts = Hearts::new(Variant::new(4, 3, Scoring::Hearts).unwrap());
    for (hand, played, cause) in [
        ("AS KS AS", "", "AS appears twice"),
        ("AS KS QS", "QS", "QS appears twice"),
        ("AS KS", "", "the hand has 2 cards, but after 0 are played seat 0 must hold 3"),
        ("AS KS 2S", "", "2S is not in the deck"),
        ("AS KS 1X", "", "is not a card"),
        ("KS QH", "AS AH AC AD KC", "seat 1 holds KS, but did not follow spades"),
        ("QH QD", "AS AH AC AD KC KS", "seat 1 plays KS, but did not follow spades"),
        ("QH QD", "AS AH AC AD", "fit no deal"),
    ] {
        let fault = position(&hearts, hand, 0, played).unwrap_err();
        assert!(fault.contains(cause), "{fault}");
    }
}

#[test]
fn a_schedule_is_feasible_and_no_machine_idles_while_a_job_waits() {
    for mut rng in (0..50).map(generator) {
        let instance = Arc::new(Instance::random(7, 4, &mut rng));
        let (mut shop, mut runs, mut ready) = (Shop::new(instance.clone()), Vec::new(), [(0, 0); 7]);
        while !shop.queue.is_empty() {
            let job = shop.queue.pick(&mut rng);
            let ((machine, length), since) = (instance.jobs()[job][ready[job].0], ready[job].1);
            assert!(machine == shop.machine && since <= shop.now);
            runs.push((machine, since, shop.now..shop.now + length));
            ready[job] = (ready[job].0 + 1, shop.now + length);
            shop.start(job);
        }
        let running =
            |machine: usize, time: u64| runs.iter().filter(|it| it.0 == machine && it.2.contains(&time)).count();
        assert!(
            runs.len() == 28
                && runs.iter().all(|(machine, since, run)| (*since..run.end).all(|it| running(*machine, it) == 1))
        );
        assert_eq!(Some(shop.finish(|_| unreachable!())), ready.iter().map(|it| it.1).max());
    }
}
