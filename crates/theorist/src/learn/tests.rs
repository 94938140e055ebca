//! The gains that get certified are those of the answers that a reasoner really gives.

#[path = "../../tests/worlds/mod.rs"]
mod worlds;

use palo_core::{MoveGains, Moves, Space, TryMeasure, order::Order};
use palo_files::{Entries, Source};
use rand::seq::IndexedRandom;

use self::worlds::World;
use super::{Accuracy, ExampleReader, GroundingCache, Kind, compiled::score};
use crate::{Reasoner, Semantics, Theory, Truth, rules::Priorities};

/// Equation 4, from what `ask` says.
fn real_score(theory: &Theory, semantics: Semantics, order: &Order, query: &str, right: &str) -> i32 {
    let answer = Reasoner::ranked(theory.clone(), semantics, order.into()).ask(query).unwrap().unwrap();
    let gives_it = answer.bindings.iter().any(|binding| binding.to_string().split(", ").any(|part| part == right));
    match answer.truth {
        Truth::Unknown => 0,
        Truth::Yes if right == "yes" || gives_it => 1,
        Truth::No if right == "no" => 1,
        _ => -1,
    }
}

#[test]
fn marks_and_the_gains_of_moves_are_those_of_the_real_semantics() {
    let (times, mut kinds) = (std::env::var("THEORIST_WORLDS").map_or(1, |times| times.parse().unwrap()), [0; 4]);
    for seed in 0..3000 * times {
        let mut world = World::random(seed, seed as usize % 3);
        let Ok(theory) = Theory::read(Source::from_bytes("world", world.text())) else { continue };
        let (query, count) = (world.query(true), world.defaults.len());
        let is_open = query.arguments(true).contains(&"X".to_owned());
        let right = *["yes", "no", "X = a", "X = b"][..if is_open { 4 } else { 2 }].choose(&mut world.rng).unwrap();
        let (query, accuracy) = (
            query.text(),
            Accuracy {
                priorities: Priorities::new(theory.orderings().clone()),
                file: String::new(),
                spans_runs: false,
            },
        );
        for semantics in [Semantics::Preferred, Semantics::Single] {
            let examples = Source::from_bytes("examples", format!("example {query} : {right}."));
            let mut examples = ExampleReader::open(theory.clone(), examples, true).unwrap();
            let (_, labelled) = examples.next_entry().unwrap().unwrap();
            let mut cache = GroundingCache::new(&theory, theory.defaults(), semantics);
            let (example, at) =
                (cache.problem(&examples, labelled).unwrap(), Order::new(count, world.levels(0.0).concat()).unwrap());
            let context = format!("seed {seed}\n{}{semantics} {at:?} {}", world.text(), example.text);

            let now = real_score(&theory, semantics, &at, &query, right);
            assert_eq!(example.compiled().marking(|marker| marker.mark(&at)).map(score), Ok(now), "{context}");
            let mut gains = MoveGains::default();
            accuracy.try_move_gains(&Moves::all(at.clone(), accuracy.moves(&at), true), &example, &mut gains).unwrap();
            for (number, to) in
                (0..accuracy.moves(&at)).filter_map(|number| Some((number, accuracy.neighbour(&at, number)?)))
            {
                let real = f64::from(real_score(&theory, semantics, &to, &query, right) - now).into();
                assert_eq!(
                    (gains.of(number), accuracy.try_gain(&at, &to, &example).unwrap()),
                    (real, real),
                    "{context} {to:?}"
                );
            }
            kinds[match example.compiled().kind {
                Kind::Fixed(_) => 0,
                Kind::Tabular => 1,
                Kind::Logical(..) => 2,
                Kind::Small(..) => 3,
            }] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 30), "each kind of example should be common: {kinds:?}");
}

#[test]
fn a_default_that_denies_the_only_binding_silences_those_below_it() {
    let text = "default plain(X) : ~color(X, gray). default dull(X) : color(X, gray).";
    let theory = Theory::read(Source::from_bytes("theory", text)).unwrap();
    let examples = Source::from_bytes("examples", "example color(zelda, C) : C = gray.");
    let mut examples = ExampleReader::open(theory.clone(), examples, true).unwrap();
    let (_, labelled) = examples.next_entry().unwrap().unwrap();
    let example =
        GroundingCache::new(&theory, theory.defaults(), Semantics::Single).problem(&examples, labelled).unwrap();
    for (order, expected) in [(vec![0, 1], 0), (vec![1, 0], 1)] {
        let order = Order::new(2, order).unwrap();
        assert_eq!(real_score(&theory, Semantics::Single, &order, "color(zelda, C)", "C = gray"), expected);
        assert_eq!(example.compiled().marking(|marker| marker.mark(&order)).map(score), Ok(expected));
    }
}
