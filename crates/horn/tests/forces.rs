//! What choices force, and why, against truth tables.

mod support;

use horn::{Cascade, Cnf, Consequences, Explainer, Lit, Reason, Theory};
use support::{TruthTable, negated, random_lits, random_theory, rng};

const VARIABLES: usize = 9;

/// Checks that a reason rules out `denial`, and that no part of it is idle.
fn check(theory: &Theory, choices: &[Lit], reason: &Reason, denial: &[Lit]) {
    assert!(reason.choices.iter().all(|choice| choices.contains(choice)));
    let clauses = reason.clauses.iter().map(|&clause| theory.clauses()[clause].to_vec());
    let premises: Vec<Vec<Lit>> = clauses.chain(reason.choices.iter().map(|&choice| vec![choice])).collect();
    let suffices = |left_out: usize| {
        let kept: Cnf =
            premises.iter().enumerate().filter(|(place, _)| *place != left_out).map(|(_, lits)| lits).collect();
        TruthTable::of(&kept, VARIABLES).entails(&negated(denial))
    };
    assert!(suffices(usize::MAX) && !(0..premises.len()).any(suffices), "{reason:?} for {denial:?} in {theory:?}");
}

#[test]
fn the_forced_literals_and_their_reasons_are_those_of_the_truth_table() {
    let (rng, mut seen) = (&mut rng(1), [0; 2]);
    for _ in 0..250 {
        let theory = random_theory(rng, VARIABLES);
        let Ok(mut cascade) = Cascade::new(&theory) else { continue };
        let table = TruthTable::of(theory.clauses(), VARIABLES);
        for count in [2, 0, 4, 1] {
            let choices = random_lits(rng, count, VARIABLES);
            let follows = |lit: &Lit| table.entails(&[negated(&choices), vec![*lit]].concat());
            let mut explainer = Explainer::new(&theory, &choices);
            match cascade.forces(&choices) {
                Consequences::Forced(forced) => {
                    let all = (0..2 * VARIABLES).map(Lit::from_index).filter(|lit| !choices.contains(lit));
                    assert_eq!(forced, all.clone().filter(follows).collect::<Vec<_>>());
                    assert_eq!(explainer.conflict(), None);
                    for lit in all {
                        let reason = explainer.forced(lit);
                        assert_eq!(reason.is_some(), forced.contains(&lit));
                        reason.inspect(|reason| check(&theory, &choices, reason, &[!lit]));
                    }
                    seen[0] += forced.len();
                }
                Consequences::Conflict(clashing) => {
                    assert!(clashing.iter().all(|lit| choices.contains(lit)) && table.entails(&negated(&clashing)));
                    let without = |place: usize| negated(&[&clashing[..place], &clashing[place + 1..]].concat());
                    assert!((0..clashing.len()).all(|place| !table.entails(&without(place))));
                    check(&theory, &choices, &explainer.conflict().unwrap(), &[]);
                    seen[1] += 1;
                }
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn a_long_chain_is_explained_without_recursion() {
    let links = (0..100_000).map(|index| [!Lit::from_index(2 * index), Lit::from_index(2 * index + 2)]);
    let (theory, first) = (Theory::new(links.collect()), [Lit::from_index(0)]);
    let Consequences::Forced(forced) = Cascade::new(&theory).unwrap().forces(&first) else { panic!("a conflict") };
    let reason = Explainer::new(&theory, &first).forced(forced[99_999]).unwrap();
    assert_eq!((forced.len(), reason.clauses.len(), &reason.choices[..]), (100_000, 100_000, &first[..]));
}
