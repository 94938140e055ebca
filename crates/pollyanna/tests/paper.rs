//! The paper's figures, rules, experiments and examples.

mod support;

use std::{cmp::Ordering, collections::HashSet};

use palo_files::Source;
use pollyanna::{
    Assumptions, Chooser, Domain, Example, Explanation, Grain, Heuristic, Items, Power, RuleBook, Theory, blame,
    explanations, frontier,
    hearts::{APPENDIX_II, Hearts, Position, Reflexes, cards},
    jobshop::JobShop,
    poll, repair, search, situations, teach, vote,
};
use support::{agreement, assume, examples, examples_of, figure_3, figure_7, nine_rules, program, set};

const COUNTS_ONLY: &str = "count unseen by suit; shown := 0";
/// Section 3.3: a lead should make it unlikely that anyone discards a heart.
const AVOID_DISCARDS: &str = "future := 0; wins := 1; discards := eps; answers := 0";

#[test]
fn figure_4_gives_the_seven_of_hearts() {
    let (hearts, example) = (Hearts::default(), figure_3(&Hearts::default()));
    assert_eq!(program(&hearts, "future := 0").choose(&example.view), set("7H 3H"));
    let argument =
        Explanation::new(hearts.theory(), &assume("future *= tie"), &example.view, set("QH").first()).unwrap();
    assert_eq!(argument.choice, set("7H"));
    let text = argument.to_string();
    for step in ["QH wins trick 0: yes", "that QH takes in trick 0: 3", "7H wins trick 0: no", "Therefore choose 7H."] {
        assert!(text.contains(step), "{step}\n{text}");
    }
}

#[test]
fn figure_7_gives_the_six_of_diamonds() {
    let hearts = Hearts::default();
    for assumptions in ["future := 0; shown := 0", &format!("future := 0; {COUNTS_ONLY}")] {
        assert_eq!(program(&hearts, assumptions).choose(&figure_7(&hearts).view), set("6D"), "{assumptions}");
    }
}

/// The explanations, once every part of each has been tried.
fn irreducible_explanations(theory: &Theory, example: &Example) -> Vec<Explanation> {
    let found = explanations(theory, example);
    for one in &found {
        let (beyond, whole) = (&one.beyond_root, Items::below(one.beyond_root.len()));
        for part in (0..=whole.0).map(Items) {
            let set = Assumptions::from(part.iter().map(|at| beyond[at].clone()).collect::<Vec<_>>());
            let argument = Explanation::new(theory, &set, &example.view, None).unwrap();
            let is_within = argument.assumptions.iter().all(|it| one.assumptions.contains(it));
            assert_eq!(example.accepts(argument.choice) && is_within, part == whole, "{set} of {beyond}");
        }
    }
    found
}

#[test]
fn explanations_give_the_teachers_card_and_are_irreducible() {
    let hearts = Hearts::default();
    for example in [figure_3(&hearts), figure_7(&hearts)].iter().chain(&examples(&hearts, "appendix-ii", 5, 0)) {
        assert!(!irreducible_explanations(hearts.theory(), example).is_empty());
    }
}

#[test]
fn an_explanation_that_needs_three_assumptions_has_no_fourth() {
    let [seven, queen] = ["7H", "QH"].map(|name| cards::read(name).unwrap());
    let against: String = ["a", "b", "d"].map(|name| format!("{name}(c: card) = 2 * [c != {queen}]\n")).concat();
    let text = format!(
        "cost(c: card) = a(c) + b(c) + d(c) + slow(c) + [c != {seven}]\n{against}\
         slow(c: card) = sum e in deck: [e != c] * [e != c]"
    );
    let hearts = Hearts::with_theory(Default::default(), Source::from_bytes("t", text)).unwrap();
    let found = irreducible_explanations(hearts.theory(), &figure_3(&hearts));
    assert_eq!(found.iter().map(|it| it.assumptions.len()).collect::<Vec<_>>(), [3]);
}

#[test]
fn the_nine_rules_are_derived_printed_and_tabulated() {
    let hearts = Hearts::default();
    let (derived, teacher) = (program(&hearts, APPENDIX_II), Hearts::teacher("appendix-ii").unwrap());
    let book = RuleBook::new(hearts.theory(), &assume(APPENDIX_II), &situations(&hearts, 8000, 0)).unwrap();
    let (reflexes, mut fired, mut rng) =
        (Reflexes::of(&derived, hearts.variant()), HashSet::new(), pollyanna::generator(0));
    for position in teach(&hearts, &Hearts::teacher("random").unwrap(), 1).take(10_000).map(|lesson| lesson.position) {
        let ((rule, expected), view) = (nine_rules(&position), hearts.view(&position));
        let tabulated = reflexes.choose(&position.table, position.hand);
        assert_eq!([teacher(&position, &mut rng), derived.choose(&view), book.choose(&view), tabulated], [expected; 4]);
        fired.insert(rule);
    }
    assert_eq!((fired.len(), book.fidelity), (9, 1.0));
}

#[test]
fn each_assumption_behind_the_nine_rules_is_needed() {
    let (hearts, all) = (Hearts::default(), assume(APPENDIX_II));
    let taught = examples(&hearts, "appendix-ii", 2000, 1);
    for one in all.iter() {
        let weaker = program(&hearts, &all.toggled(one).to_string());
        assert!(taught.iter().any(|example| weaker.choose(&example.view) != example.choice), "{one}");
    }
}

#[test]
fn all_four_types_of_figure_6_are_instantiated_in_both_domains() {
    for theory in [Hearts::default().theory(), JobShop::default().theory()] {
        assert_eq!(theory.candidates(Grain::Coarse).iter().map(|it| it.optimism()).collect::<HashSet<_>>().len(), 4);
    }
}

#[test]
fn assumptions_are_ordered_by_what_they_ignore() {
    let hearts = Hearts::default();
    let compare = |a: &str, b: &str| hearts.theory().compare_ignorance(&assume(a), &assume(b)).unwrap();
    assert_eq!(compare("count unseen by points; shown := 0", COUNTS_ONLY), Some(Ordering::Greater));
    assert_eq!(compare("shown := 0", COUNTS_ONLY), Some(Ordering::Less));
    assert_eq!(compare("future := 0", "follows := 1"), Some(Ordering::Greater));
    assert_eq!(compare("future := 0; follows := 1", "future := 0"), Some(Ordering::Equal));
    assert_eq!(compare("gone := {}", COUNTS_ONLY), None);
}

#[test]
fn power_and_the_frontier_are_measured() {
    let hearts = Hearts::default();
    let power = |with: &str, without: &str| {
        Power::of(hearts.theory(), &assume(with), &assume(without), &[figure_3(&hearts)]).unwrap()
    };
    assert_eq!(power("future *= tie", "future := 0").predicted, 1);
    let greedy = power("future := 0", "future *= tie");
    assert!(greedy.contradicted == 1 && greedy.simplification > 5.0);
    assert_eq!(power("future := 0; gone := {}", "future := 0").independent, 1);

    let points = frontier(hearts.theory(), &assume(APPENDIX_II), &examples(&hearts, "appendix-ii", 30, 1));
    assert!(points.len() > 3 && points[points.len() - 1].1.agreement == 1.0);
    assert!(points.windows(2).all(|it| it[0].1.steps < it[1].1.steps && it[0].1.agreement < it[1].1.agreement));
}

/// Leads the suit, other than hearts, in which the fewest opponents have shown void, and then by `key`.
fn wary_lead(position: &Position, key: impl Fn(Items) -> usize) -> Items {
    let (table, hand) = (&position.table, position.hand);
    let voids = |suit: usize| (1..4).filter(|&places| table.has_shown_void(table.seat_after(places), suit)).count();
    let suit_key = |suit: usize| (suit == cards::HEARTS, voids(suit), key(cards::of_suit(suit)));
    if table.top().is_some() { position.legal() } else { hand.least_by(|card| suit_key(cards::suit(card))) }
}

#[test]
fn votes_tell_which_part_of_the_history_a_teacher_remembers() {
    let hearts = Hearts::default();
    let ballot = [COUNTS_ONLY, "gone := {}"].map(assume);
    let counting = examples(&hearts, "most-cards-out", 200, 1);
    let watching_voids = examples_of(&hearts, &|it, _| wary_lead(it, |suit| (it.hand & suit).len()), 200, 1);
    let [counting, watching_voids] = [counting, watching_voids].map(|taught| {
        poll(hearts.theory(), &assume(AVOID_DISCARDS), &ballot, &taught)
            .unwrap()
            .iter()
            .map(Power::votes)
            .collect::<Vec<_>>()
    });
    assert!(counting[0] > 0 && counting[1] < 0, "{counting:?}");
    assert!(watching_voids[1] > 0 && watching_voids[1] > watching_voids[0], "{watching_voids:?}");
}

#[test]
fn voting_learns_a_rule_for_leading() {
    let hearts = Hearts::default();
    let adopted = vote(hearts.theory(), &examples(&hearts, "shortest-suit", 50, 1));
    assert!(agreement(&hearts, &adopted, &examples(&hearts, "shortest-suit", 300, 2)) > 0.9, "{adopted}");
}

#[test]
fn counting_cards_is_repaired_by_a_condition_on_shown_voids() {
    let (hearts, assumptions) = (Hearts::default(), assume(&format!("{AVOID_DISCARDS}; {COUNTS_ONLY}")));
    let taught = examples_of(&hearts, &|it, _| wary_lead(it, |suit| 13 - (it.unseen() & suit).len()), 2000, 1);
    let repairs = repair(hearts.theory(), &assumptions, &taught[..600]).unwrap();
    assert_eq!(repairs[0].retract, assume("shown := 0"));
    assert!(repairs[0].unless.iter().any(|condition| condition.term.contains("shown(")), "{repairs:?}");

    let (before, unseen) = (agreement(&hearts, &assumptions, &taught[600..]), &taught[600..]);
    let repaired = Chooser::new(hearts.theory(), &Heuristic { assumptions: assumptions.clone(), repairs }).unwrap();
    assert!(1.0 - pollyanna::agreement(unseen, |view| repaired.choose(view)) < (1.0 - before) / 2.0);
    assert!(unseen.iter().filter(|it| *repaired.in_force(&it.view).0 == assumptions).count() > unseen.len() / 2);
}

#[test]
fn greed_is_repaired_by_looking_a_trick_ahead() {
    let (hearts, greed) = (Hearts::default(), assume("future := 0; used := 0"));
    let (greedy, farsighted) = (program(&hearts, &greed.to_string()), program(&hearts, "used := 0"));
    // The paper's case: the last player takes hearts although it could duck. Playouts agree that it should.
    let takes_hearts_by_choice = |position: &Position| {
        let taking = position.legal().filter(|card| {
            let mut after = position.table;
            after.play(card);
            after.scores[position.table.mover] > position.table.scores[position.table.mover]
        });
        !taking.is_empty() && taking != position.legal() && farsighted.choose(&hearts.view(position)).is_within(taking)
    };
    let [random, playouts] = ["random", "monte-carlo"].map(|name| Hearts::teacher(name).unwrap());
    let case = teach(&hearts, &random, 2).take(20_000).map(|it| it.position).find(takes_hearts_by_choice).unwrap();
    let failure = Example { view: hearts.view(&case), choice: playouts(&case, &mut pollyanna::generator(0)) };
    assert!(!failure.accepts(greedy.choose(&failure.view)));
    assert_eq!(blame(hearts.theory(), &greed, &failure).unwrap(), [assume("future := 0")]);

    let mut taught = examples_of(&hearts, &|position, _| farsighted.choose(&hearts.view(position)), 600, 1);
    taught[0] = failure;
    let repairs = repair(hearts.theory(), &greed, &taught[..200]).unwrap();
    assert_eq!(repairs[0].retract, assume("future := 0"));
    let repaired = Chooser::new(hearts.theory(), &Heuristic { assumptions: greed.clone(), repairs }).unwrap();
    assert!(taught[0].accepts(repaired.choose(&taught[0].view)));
    assert!(pollyanna::agreement(&taught[200..], |view| repaired.choose(view)) > 0.95);
    assert!(agreement(&hearts, &greed, &taught[200..]) < 0.8);
}

#[test]
fn blame_finds_the_least_retractions() {
    let hearts = Hearts::default();
    let faulty = assume("future := 0; rank := 0; gone := {}; bounty := 0");
    assert_eq!(blame(hearts.theory(), &faulty, &figure_3(&hearts)).unwrap(), [assume("future := 0; rank := 0")]);
}

#[test]
fn dispatching_rules_are_recovered_from_ten_examples() {
    let shop = JobShop::default();
    for teacher in ["spt", "mwkr", "mopnr"] {
        let learned = search(shop.theory(), &examples(&shop, teacher, 10, 0));
        assert!(agreement(&shop, &learned, &examples(&shop, teacher, 300, 99)) > 0.95, "{teacher}: {learned}");
    }
}
