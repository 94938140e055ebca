//! Examples, the paper's figures, and the nine rules written out as the paper has them.
#![allow(dead_code, reason = "each test file uses a part of this")]

use pollyanna::{
    Assumptions, Domain, Example, Items, Merit, Policy, Program,
    hearts::{Hearts, Position, cards},
    teach,
};
use serde_json::json;

pub fn assume(text: &str) -> Assumptions {
    text.parse().unwrap()
}

pub fn program(domain: &impl Domain, assumptions: &str) -> Program {
    Program::new(domain.theory(), &assume(assumptions)).unwrap()
}

pub fn examples<D: Domain>(domain: &D, teacher: &str, count: usize, seed: u64) -> Vec<Example> {
    examples_of(domain, &D::teacher(teacher).unwrap(), count, seed)
}

pub fn examples_of<D: Domain>(domain: &D, teacher: &Policy<D::Position>, count: usize, seed: u64) -> Vec<Example> {
    teach(domain, teacher, seed).take(count).map(|lesson| lesson.example(domain)).collect()
}

pub fn agreement(domain: &impl Domain, assumptions: &Assumptions, examples: &[Example]) -> f64 {
    Merit::of(&Program::new(domain.theory(), assumptions).unwrap(), examples).agreement
}

pub fn set(names: &str) -> Items {
    names.split_whitespace().map(|name| cards::read(name).unwrap()).collect()
}

pub fn position(hearts: &Hearts, hand: &str, first_leader: usize, played: &str) -> Result<Position, String> {
    let (hand, played): (Vec<_>, Vec<_>) = (hand.split_whitespace().collect(), played.split_whitespace().collect());
    hearts.read_position(json!({"hand": hand, "first_leader": first_leader, "played": played}).as_object().unwrap())
}

pub fn figure_3(hearts: &Hearts) -> Example {
    let position = position(hearts, "JS 7S QH 7H 3H AD TD 4D 2D JC 9C", 1, "AS AH 2S QS KS KH 3S TS 8H 6H KC");
    Example { view: hearts.view(&position.unwrap()), choice: set("7H") }
}

pub fn figure_7(hearts: &Hearts) -> Example {
    let played = "2C TC AC 3C KC AH 4C 8C QC KH 5C 7C 4H 8H KS 3H 2S QS AS TS";
    Example { view: hearts.view(&position(hearts, "7S QH 7H AD JD TD 6D 9C", 3, played).unwrap()), choice: set("6D") }
}

/// Which rule of Appendix II fires, from 0, and its cards. It shares no code with the teacher.
pub fn nine_rules(position: &Position) -> (usize, Items) {
    let played: Vec<usize> = position.played().collect();
    let (trick, hand) = (&played[played.len() / 4 * 4..], position.hand);
    let is_heart = |card: usize| cards::name(card).ends_with('H');
    let in_lead_suit = |card: usize| trick.first().is_some_and(|lead| cards::suit(*lead) == cards::suit(card));
    let is_under = |card: usize| {
        in_lead_suit(card) && trick.iter().any(|&it| in_lead_suit(it) && cards::rank(card) < cards::rank(it))
    };
    let highest = |test: &dyn Fn(usize) -> bool| hand.filter(test).least_by(|card| 14 - cards::rank(card));
    let lowest = |test: &dyn Fn(usize) -> bool| hand.filter(test).least_by(cards::rank);

    let (l, vls, lp) = (trick.is_empty(), !hand.iter().any(in_lead_suit), trick.len() == 3);
    let (hh, hoh) = (hand.iter().any(is_heart), hand.iter().all(is_heart));
    let (hs, pu) = (trick.iter().any(|&card| is_heart(card)), hand.iter().any(is_under));
    let variant = [
        (l && hoh, lowest(&|_| true)),
        (l && !hoh, lowest(&|card| !is_heart(card))),
        (!l && vls && hh, highest(&is_heart)),
        (!l && vls && !hh, highest(&|_| true)),
        (!l && !vls && lp && !hs, highest(&in_lead_suit)),
        (!l && !vls && lp && hs && pu, highest(&is_under)),
        (!l && !vls && lp && hs && !pu, highest(&in_lead_suit)),
        (!l && !vls && !lp && pu, highest(&is_under)),
        (!l && !vls && !lp && !pu, lowest(&in_lead_suit)),
    ];
    variant.into_iter().enumerate().find(|(_, (fires, _))| *fires).map(|(number, (_, cards))| (number, cards)).unwrap()
}
