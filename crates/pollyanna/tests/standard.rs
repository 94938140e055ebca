//! Standard hearts: its rules against a plain version of them, and its examples.

mod support;

use pollyanna::{
    Domain, Items, Sampled, generator,
    hearts::{Direction, Game, Hearts, Variant, cards},
};
use serde_json::{Value, json};

fn points(card: &str) -> u32 {
    u32::from(card.ends_with('H')) + 13 * u32::from(card == "QS")
}

fn legal(hand: &[String], trick: &[(usize, String)], played: &[String]) -> Vec<String> {
    let only = |test: &dyn Fn(&str) -> bool| hand.iter().filter(|it| test(it)).cloned().collect::<Vec<_>>();
    let mut preferred = match trick.first() {
        None if played.is_empty() => only(&|it| it == "2C"),
        None if played.iter().all(|it| points(it) == 0) => only(&|it| !it.ends_with('H')),
        None => Vec::new(),
        Some((_, lead)) => only(&|it| it[1..] == lead[1..]),
    };
    if preferred.is_empty() && played.len() < 4 {
        preferred = only(&|it| points(it) == 0);
    }
    if preferred.is_empty() { hand.to_vec() } else { preferred }
}

#[test]
fn it_is_passed_played_and_scored_by_the_rules() {
    let mut moons = 0;
    for (seed, direction) in (0..600).zip(Direction::ROTATION.into_iter().cycle()) {
        let mut rng = generator(seed);
        let mut game = Game::standard(Game::deal(Variant::STANDARD, &mut rng).hands, direction);
        let mut hands = game.hands.map(|hand| hand.iter().map(cards::name).collect::<Vec<_>>());
        let mut choose = |seat: usize, hand: &mut Vec<String>, legal: Vec<String>| {
            let legal: Items = legal.iter().map(|name| cards::read(name).unwrap()).collect();
            assert_eq!((game.table().mover, game.position().legal()), (seat, legal));
            let card = legal.pick(&mut rng);
            game.play(card);
            hand.retain(|name| *name != cards::name(card));
            cards::name(card)
        };
        let places = ["none", "left", "across", "right"].iter().position(|it| *it == direction.name()).unwrap();
        let mut passed = Vec::new();
        for seat in (0..12).map(|at| at / 3).filter(|_| places > 0) {
            let hand = hands[seat].clone();
            passed.push(((seat + places) % 4, choose(seat, &mut hands[seat], hand)));
        }
        passed.into_iter().for_each(|(seat, card)| hands[seat].push(card));

        let mut leader = hands.iter().position(|hand| hand.contains(&"2C".to_owned())).unwrap();
        let (mut played, mut scores) = (Vec::new(), [0; 4]);
        for _ in 0..13 {
            let mut trick = Vec::new();
            for seat in (leader..leader + 4).map(|seat| seat % 4) {
                let legal = legal(&hands[seat], &trick, &played);
                played.push(choose(seat, &mut hands[seat], legal));
                trick.push((seat, played.last().unwrap().clone()));
            }
            let following = trick.iter().filter(|(_, name)| name[1..] == trick[0].1[1..]);
            leader = following.max_by_key(|(_, name)| "23456789TJQKA".find(&name[..1])).unwrap().0;
            scores[leader] += trick.iter().map(|(_, name)| points(name)).sum::<u32>();
        }
        if scores.contains(&26) {
            (scores, moons) = (scores.map(|points| if points == 26 { 0 } else { 26 }), moons + 1);
        }
        assert!(game.is_over() && game.table().result() == scores);
    }
    assert!(moons > 0);
}

#[test]
fn every_position_is_read_back_as_it_was_written() {
    let (hearts, mut rng) = (Hearts::new(Variant::STANDARD), generator(0));
    for position in (0..40).flat_map(|_| hearts.rehearse(&|it, _| it.legal(), &mut rng)) {
        let line: Value = serde_json::from_str(&hearts.write(&position, position.legal())).unwrap();
        assert_eq!(hearts.view(&hearts.read_position(line.as_object().unwrap()).unwrap()), hearts.view(&position));
        assert!(Hearts::default().read_position(line.as_object().unwrap()).unwrap_err().contains("--rules standard"));
    }
}

#[test]
fn an_illegal_pass_or_play_is_refused() {
    let words = |text: &str| json!(text.split_whitespace().collect::<Vec<_>>());
    let read = |changes: &[(&str, Value)]| {
        let mut line = json!({
            "hand": words("3C 4C 5C 2D 3D 4D 5D 2H 3H 4H 2S 3S 4S"), "played": ["2C"],
            "pass": "left", "passed": words("AS KS QS"), "received": words("3C 4C 5C"),
        });
        changes.iter().for_each(|(field, value)| line[*field] = value.clone());
        Hearts::new(Variant::STANDARD).read_position(line.as_object().unwrap())
    };
    assert_eq!(read(&[]).unwrap().legal(), support::set("3C 4C 5C"));
    for (field, value, cause) in [
        ("passed", words("AS KS"), "it has 2 passed and 3 received"),
        ("passed", words("AS KS KS"), "KS is passed twice"),
        ("passed", words("AS KS 2S"), "2S is passed, but this seat still holds it"),
        ("passed", words("AS KS 2C"), "2C is passed to one seat and played by another"),
        ("received", words("3C 4C AC"), "AC is received, but this seat neither holds it"),
        ("pass", json!("none"), "no cards are passed"),
        ("pass", json!("up"), "pass is \"up\""),
        ("played", words("AC"), "the first lead is AC"),
        ("rules", json!("paper"), "a game of --rules paper"),
    ] {
        let message = read(&[(field, value)]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn playouts_choose_legal_cards_from_the_pass_to_the_last_trick() {
    let (hearts, mut rng) = (Hearts::new(Variant::STANDARD), generator(1));
    let root = pollyanna::Chooser::new(hearts.theory(), &Default::default()).unwrap();
    let sampled = Sampled::new(&hearts, root, 20, None).unwrap();
    for position in (0..8).flat_map(|_| hearts.rehearse(&|it, _| it.legal(), &mut rng)).collect::<Vec<_>>() {
        let choice = sampled.choose(&position, &mut rng);
        assert!(!choice.is_empty() && choice.is_within(position.legal()));
    }
}
