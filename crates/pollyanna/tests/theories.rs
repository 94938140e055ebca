//! Faults in a theory, and in an assumption.

use palo_files::Source;
use pollyanna::{
    Assumptions, Domain, Error, Program,
    hearts::{self, Hearts, Variant},
};
use rand::RngExt;

fn read(text: &str) -> Result<Hearts, Error> {
    Hearts::with_theory(Variant::default(), Source::from_bytes("t", text))
}

#[test]
fn a_fault_is_reported_with_its_line() {
    let chain: String = (0..190).map(|at| format!("f{at} = 1 + f{}\n", at + 1)).collect();
    for (text, expected) in [
        ("# nothing", "t:1: a theory must define cost(c: card)"),
        ("\ncost(c: card) = rnk(c)", "t:2:17: rnk is not defined"),
        ("cost(c: card) = rank(c, c)", "t:1:17: rank takes 1 arguments, not 2"),
        ("cost(c: card) = rank(c) +\nx = 1", "t:1:26: expected a number, a name or a bracket; to go on, indent"),
        ("cost(c: kard) = 1", "t:1:9: expected a sort (card, suit, seat, trick)"),
        ("cost(c: card) = x\nx = hand + 1", "t:2: in x: expected a number, found a set of cards"),
        ("cost(c: card) = shown(c, 0)", "t:1: in cost: expected a seat, found a card"),
        ("cost(c: card) = shown(4, 0)", "expected a seat, found a number"),
        ("cost(c: card) = x\nx = cost(0)", "t:2: in x: cost is defined in terms of itself"),
        ("cost(c: card) = 1\ncost(c: card) = 2", "t:2: cost is already defined"),
        ("cost(c: card) = 1\n\nassume hand := 1/2", "t:3: cannot assume \"hand := 1/2\": hand is not a number"),
        ("cost(c: card) = 1\nassume nothing", "t:2: cannot assume"),
        (&format!("cost(c: card) = {}1", "(".repeat(100)), "nested 24 deep"),
        (&format!("cost(c: card) = {}1", "1 + ".repeat(9000)), "400 tokens"),
        (&format!("cost(c: card) = {}1", "sum d in deck: ".repeat(7)), "nest fewer sums"),
        (&format!("{chain}f190 = 1\ncost(c: card) = f0"), "250 deep"),
        (&format!("cost(c: card) = 1\n{}", "assume cost *= 2\n".repeat(9000)), "t:202: there may be 200 assumptions"),
        (&format!("cost(c: card) = 1 + 1\n{}", "assume cost[c=1].1 *= 2\n".repeat(40)), "more than 10000 terms"),
    ] {
        let fault = read(text).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn a_damaged_theory_is_refused_or_runs() {
    let (mut rng, views) = (pollyanna::generator(0), pollyanna::situations(&Hearts::default(), 3, 0));
    let words: Vec<&str> = hearts::THEORY.split_inclusive([' ', '(', ')', ',']).collect();
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut damaged = words.clone();
        damaged[rng.random_range(0..words.len())] = words[rng.random_range(0..words.len())];
        if let Ok(hearts) = read(&damaged.concat()) {
            let root = Program::new(hearts.theory(), &Assumptions::default()).unwrap();
            assert!(views.iter().all(|view| !(root.choose(view) & view.options()).is_empty()));
            accepted += 1;
        }
    }
    assert!((100..1400).contains(&accepted), "{accepted}");
}

#[test]
fn an_assumption_must_fit_the_theory() {
    let hearts = Hearts::default();
    for (text, cause) in [
        ("futur := 0", "the theory has no futur"),
        ("future := 1/0", "expected one of"),
        ("future := {}", "future is not a set"),
        ("when := 13", "13 is not a trick"),
        ("uniform future", "future has no draw"),
        ("value.9 *= 0", "no such term"),
        ("wins[x=1] := 0", "wins has no x"),
        ("count unseen by hand", "hand is not a fixed fact of a card"),
    ] {
        let fault = text.parse().and_then(|it| hearts.theory().assuming(&it)).unwrap_err().to_string();
        assert!(fault.contains(cause), "{fault}");
    }
    assert_eq!("used:=0.25, used := 2/8".parse::<Assumptions>().unwrap().to_string(), "used := 1/4");
}

#[test]
fn every_case_of_an_argument_can_have_a_weight_of_its_own() {
    let hearts = read("cost(c: card) = 1").unwrap();
    let weights: String = (0..52).map(|card| format!("cost[c={card}] *= {};", card + 1)).collect();
    let program = Program::new(hearts.theory(), &weights.parse().unwrap()).unwrap();
    for view in pollyanna::situations(&hearts, 20, 0) {
        assert!(program.costs(&view).iter().all(|(card, cost)| cost.real() == *card as f64 + 1.0));
    }
}

#[test]
fn an_infinitesimal_in_an_argument_does_not_change_the_definition_called() {
    let text = "cost(c: card) = size(if weight(c) then suit(c) else 0) + size(suit(c)) * rank(c)
weight(c: card) = rank(c) * rank(c) + points(c)
size(s: suit) = sum d in hand: rank(d) * [suit(d) = s]";
    let (hearts, wide) = (read(text).unwrap(), "weight *= tie".parse().unwrap());
    let [plain, wide] = [Assumptions::default(), wide].map(|it| Program::new(hearts.theory(), &it).unwrap());
    assert!(pollyanna::situations(&hearts, 20, 0).iter().all(|view| plain.choose(view) == wide.choose(view)));
}
