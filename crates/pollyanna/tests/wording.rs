//! Rules and assumptions in the words of a theory's `##` lines.

use pollyanna::{
    Condition, Declared, Domain, Notation, Quantifier, Ranges, Repair, RuleBook, Theory,
    hearts::{Hearts, Variant},
    jobshop::JobShop,
    palo_files::Source,
    situations,
};

const PARCELS: &str = "sort van
sort parcel
## the parcels that van {v} carries
visible cargo(v: van): {parcel}
## the weight of parcel {p}
visible weight(p: parcel): number
## whether van {v} is electric
visible electric(v: van): boolean
## whether the depot is open
visible open: boolean
visible age(v: van): number
## whether van {v} breaks down
hidden BREAKS(v: van): boolean
## whether van {v} is late
late(v: van) = BREAKS(v)
assume late := 1/2
";

fn parcels(cost: &str) -> Declared {
    Declared::new(Source::from_bytes("t", format!("{PARCELS}cost(c: van) = {cost}"))).unwrap()
}

#[test]
fn a_condition_keeps_its_quantifier_and_its_negation() {
    use Quantifier::{Every, No, NotEvery, Some};
    let vans = parcels("late(c)");
    for (term, quantifier, expected) in [
        ("electric(c)", Some, "some available van is electric"),
        ("electric(c)", No, "no available van is electric"),
        ("electric(c)", Every, "every available van is electric"),
        ("electric(c)", NotEvery, "not every available van is electric"),
        ("open", Some, "the depot is open"),
        ("open", No, "the depot is not open"),
        ("sum p in cargo(c): 1", No, "no available van carries parcels"),
        ("age(c)", Some, "for some available van, its age is not zero"),
        ("age(c)", No, "for every available van, its age is zero"),
        ("age(c)", Every, "for every available van, its age is not zero"),
        ("age(c)", NotEvery, "for some available van, its age is zero"),
        ("late(c)", Every, "for every available van, there is a chance that it is late"),
        ("late(c)", NotEvery, "for some available van, there is no chance that it is late"),
    ] {
        let unless = vec![Condition { term: term.to_owned(), quantifier, of_chosen: false }];
        let said = Repair { retract: "age := 0".parse().unwrap(), unless }.in_words(vans.theory()).unwrap();
        assert_eq!(said, format!("age := 0 unless {expected}"));
    }
}

#[test]
fn the_rules_of_a_plain_cost_say_what_it_is() {
    for (cost, expected) in [
        ("-age(c)", "1. Always choose the van with the highest age."),
        (
            "age(c) * tie - electric(c)",
            "1. Always prefer any van that is electric, then choose the one with the lowest age.",
        ),
        ("sum p in cargo(c): 1", "1. Always choose the van that carries the fewest parcels."),
        (
            "sum p in cargo(c): weight(p)",
            "1. Always choose the van with the lowest total weight of the parcels that it carries.",
        ),
    ] {
        let vans = parcels(cost);
        let book =
            RuleBook::new(vans.theory(), &Default::default(), &vans.made_up(&Ranges::default(), 400, 0)).unwrap();
        let said = book.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!((&*said, book.fidelity), (expected, 1.0));
    }
}

#[test]
fn no_formula_or_placeholder_is_left_in_the_words_of_a_bundled_theory() {
    let is_plain =
        |text: &str| text.is_ascii() && !text.replace("(as estimated)", "").contains(['{', '(', '|', '=', '_']);
    let check = |theory: &Theory, views: Vec<_>| {
        let rules = RuleBook::new(theory, &Default::default(), &views).unwrap().to_string();
        let assumptions = theory.candidates(pollyanna::Grain::Fine).into_iter().map(|it| theory.in_words(&it));
        for text in assumptions.chain([rules]) {
            assert!(is_plain(&text), "{text}");
        }
    };
    for hearts in [Hearts::default(), Hearts::new(Variant::STANDARD)] {
        check(hearts.theory(), situations(&hearts, 60, 0));
    }
    check(JobShop::default().theory(), situations(&JobShop::default(), 60, 0));
}
