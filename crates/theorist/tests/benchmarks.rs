//! The classic problems of default reasoning, each answer of which was worked out from a truth table.

use palo_files::Source;
use theorist::{Reasoner, Semantics, Theory};

/// Facts, defaults from `d1` on, and cases as `order ? query ? preferred answer ? single answer`.
const PROBLEMS: [(&str, &str, &[&str]); 18] = [
    // Tweety
    ("bird", "bird => flies", &["d1 ? flies ? yes ? yes"]),
    // The penguin
    (
        "peng; peng => bird",
        "peng => ~flies; bird => flies",
        &["d1 > d2 ? flies ? no ? no", "d2 > d1 ? flies ? yes ? yes", "d1 d2 ? flies ? unknown ? no"],
    ),
    // The Nixon diamond
    (
        "quaker; rep",
        "quaker => pacifist; rep => ~pacifist",
        &["d1 > d2 ? pacifist ? yes ? yes", "d2 > d1 ? pacifist ? no ? no", "d1 d2 ? pacifist ? unknown ? yes"],
    ),
    // Zelda
    (
        "elephant; albino; ~gray or ~white",
        "elephant => gray; albino => white",
        &["d1 > d2 ? gray ? yes ? yes", "d2 > d1 ? gray ? no ? no", "d2 > d1 ? white ? yes ? yes"],
    ),
    // Chained defaults
    ("a", "a => b; b => c", &["d1 > d2 ? c ? yes ? unknown", "d2 > d1 ? c ? yes ? unknown"]),
    // Adult students
    (
        "student",
        "student => ~works; student => adult; adult => works",
        &[
            "d1 > d2 > d3 ? adult & ~works ? yes ? no",
            "d1 > d3 > d2 ? adult ? no ? yes",
            "d2 > d3 > d1 ? works ? yes ? no",
        ],
    ),
    // The Yale shooting
    (
        "loaded0; alive0; loaded1 => ~alive2",
        "loaded0 => loaded1; alive0 => alive1; alive1 => alive2",
        &["d1 d2 > d3 ? alive2 ? no ? no", "d3 > d1 d2 ? alive2 ? unknown ? no", "d2 d3 > d1 ? loaded1 ? no ? yes"],
    ),
    // Brewka's meeting, when sick
    (
        "sick; cold => sick & ~d2",
        "meeting; sick => ~d1",
        &["d2 > d1 ? meeting ? unknown ? yes", "d1 > d2 ? meeting ? yes ? yes"],
    ),
    // Brewka's meeting, with only a cold
    ("cold; cold => sick & ~d2", "meeting; sick => ~d1", &["d2 > d1 ? meeting ? yes ? yes"]),
    // The ship mortgage
    ("holds; ship; ~filed", "holds => perfected; ship & ~filed => ~perfected", &["d2 > d1 ? perfected ? no ? no"]),
    // The lottery
    (
        "w1 or w2 or w3",
        "~w1; ~w2; ~w3",
        &["d1 > d2 > d3 ? w3 ? yes ? no", "d1 d2 d3 ? w3 ? unknown ? no", "d1 d2 d3 ? w1 & w2 ? no ? no"],
    ),
    // Contraposition
    ("~flies", "bird => flies", &["d1 ? bird ? no ? no"]),
    // Contraposition, blocked
    ("~flies. constraint ~flies => ~d1", "bird => flies", &["d1 ? bird ? unknown ? unknown"]),
    // Reasoning by cases
    ("emu or ostrich", "emu => runs; ostrich => runs", &["d1 > d2 ? runs ? yes ? unknown"]),
    // The broken arm
    (
        "~left or ~right",
        "left; right",
        &["d1 d2 ? left ? unknown ? yes", "d1 d2 ? left or right ? yes ? yes", "d1 > d2 ? right ? no ? no"],
    ),
    // A floating conclusion
    (
        "quaker; rep; ~dove or ~hawk; dove or hawk => political",
        "quaker => dove; rep => hawk",
        &["d1 d2 ? political ? yes ? yes", "d1 d2 ? dove ? unknown ? yes"],
    ),
    // Drowning
    (
        "peng; peng => bird",
        "peng => ~flies; bird => flies; bird => wings",
        &["d1 > d2 d3 ? wings ? yes ? yes", "d1 > d2 d3 ? flies ? no ? no"],
    ),
    // Inclusion, not counting
    ("true", "p; ~p; ~p & q", &["d1 d2 d3 ? p ? unknown ? yes", "d3 > d1 d2 ? p ? no ? no"]),
];

#[test]
fn all_37_answers_are_right_under_both_semantics() {
    let mut answered = 0;
    for (facts, defaults, cases) in PROBLEMS {
        let defaults = defaults.split(';').zip(1..).map(|(claim, number)| format!("default d{number} : {claim}.\n"));
        let text: String = facts.split(';').map(|fact| format!("fact {fact}.\n")).chain(defaults).collect();
        let theory = Theory::read(Source::from_bytes("problem", text.clone())).unwrap();
        for case in cases {
            let [order, query, preferred, single] = case.split(" ? ").collect::<Vec<_>>()[..] else { panic!("{case}") };
            for (semantics, expected) in [(Semantics::Preferred, preferred), (Semantics::Single, single)] {
                let mut reasoner = Reasoner::ranked(theory.clone(), semantics, theory.ranking_from(order).unwrap());
                assert_eq!(reasoner.ask(query).unwrap().unwrap().to_string(), expected, "{text}{semantics}: {case}");
            }
            answered += 1;
        }
    }
    assert_eq!(answered, 37);
}
