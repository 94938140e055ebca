//! The paper's method against truth tables: S ⊨ Σ ⊨ W, Figure 3, and what the certificate claims.

mod support;

use horn::{Answer, Cnf, Compiled, Compiler, Fallback, HornTheory, Lit, Options, State, Theory, Var, compile};
use palo_core::{Choices, Method, Outcome, Route, Settings};
use palo_files::Source;
use rand::seq::IndexedRandom;
use support::{TruthTable, lits, random_lits, random_queries, random_theory, rng};

const VARIABLES: usize = 8;

fn settings(epsilon: f64) -> Settings {
    Settings::new(epsilon, 0.05).unwrap()
}

fn positives(clause: &[Lit]) -> Vec<Lit> {
    let mut positives: Vec<Lit> = clause.iter().copied().filter(|lit| lit.is_positive()).collect();
    positives.sort();
    positives.dedup();
    positives
}

/// Checks that the bounds are Horn and bracket the theory, and returns their tables.
fn bracketing(compiled: &Compiled) -> [TruthTable; 2] {
    let (theory, strengthening, weakening) = (compiled.theory(), compiled.strengthening(), compiled.weakening());
    let [lower, middle, upper] = [&strengthening, theory, &weakening].map(|of| TruthTable::of(of.clauses(), VARIABLES));
    assert!(
        strengthening.clauses().iter().chain(weakening.clauses().iter()).all(|clause| positives(clause).len() <= 1)
    );
    assert!(!lower.0.is_empty() || compiled.certificate().is_none());
    assert!(lower.entails_all(theory.clauses()) && middle.entails_all(weakening.clauses()));
    [lower, upper]
}

#[test]
fn dowling_gallier_agrees_with_the_truth_table() {
    let rng = &mut rng(1);
    for _ in 0..400 {
        let horn: Cnf =
            random_theory(rng, VARIABLES).clauses().iter().filter(|clause| positives(clause).len() <= 1).collect();
        let (theory, table) = (HornTheory::new(&horn).unwrap(), TruthTable::of(&horn, VARIABLES + 1));
        for query in random_queries(rng, 60, VARIABLES + 1).iter() {
            assert_eq!(theory.entails(query), table.entails(query), "{query:?} of {horn:?}");
        }
    }
}

#[test]
fn the_bounds_bracket_the_theory_after_every_step_and_answer_as_in_figure_3() {
    let (rng, mut steps) = (&mut rng(2), [0; 2]);
    for _ in 0..100 {
        let theory = random_theory(rng, VARIABLES);
        let Ok(mut compiler) = Compiler::new(&theory, settings(0.02), None) else { continue };
        let mut taken = 0;
        for _ in 0..1_200 {
            compiler.observe(&random_lits(rng, 2, VARIABLES)).unwrap();
            if compiler.steps() > taken {
                taken = compiler.steps();
                bracketing(&compiler.finish().result);
            }
        }
        let compilation = compiler.finish();
        bracketing(&compilation.best_guess);
        let compiled = Compiled::read(Source::from_bytes("stored", compilation.result.to_text())).unwrap();
        let ([lower, upper], table) = (bracketing(&compiled), TruthTable::of(theory.clauses(), VARIABLES));
        let [mut unknown, mut guess, mut solve] =
            [Fallback::Unknown, Fallback::Guess, Fallback::Solve].map(|fallback| compiled.bracket(fallback));
        let mut cascade = compiled.cascade().unwrap();
        for query in random_queries(rng, 100, VARIABLES).iter() {
            let (truth, is_covered) =
                (Answer::from(table.entails(query)), upper.entails(query) || !lower.entails(query));
            assert_eq!((solve.ask(query), cascade.ask(query)), (truth, truth));
            assert_eq!(unknown.ask(query), if is_covered { truth } else { Answer::Unknown });
            assert!(if is_covered { guess.ask(query) == truth } else { matches!(guess.ask(query), Answer::Guess(_)) });
        }
        let proof = compiled.certificate().unwrap();
        assert_eq!((proof.strengthening.epsilon, proof.weakening.delta, proof.delta), (0.01, 0.025, 0.05));
        steps = [steps[0] + proof.strengthening.steps.len(), steps[1] + proof.weakening.steps.len()];
    }
    assert!(steps.iter().all(|&count| count >= 10), "{steps:?}");
}

/// The strengthening with this index, built from its definition.
fn strengthened(theory: &Theory, index: &[u32]) -> TruthTable {
    let (mut clauses, mut index) = (Cnf::default(), index.iter());
    for clause in theory.clauses().iter().filter(|clause| !clause.iter().any(|&lit| clause.contains(&!lit))) {
        let heads = positives(clause);
        let kept = if heads.len() > 1 {
            heads.get((*index.next().unwrap() as usize - 1) % heads.len())
        } else {
            heads.first()
        };
        clauses.push(clause.iter().filter(|lit| !lit.is_positive()).chain(kept).copied());
    }
    TruthTable::of(&clauses, VARIABLES)
}

#[test]
fn certificates_are_true_of_the_population_that_the_queries_came_from() {
    let (rng, epsilon, mut halts, mut false_claims) = (&mut rng(3), 0.06, 0, 0);
    for seed in 0..40 {
        let theory = random_theory(rng, VARIABLES);
        let Ok(mut compiler) = Compiler::new(&theory, settings(epsilon), None) else { continue };
        let population: Vec<Vec<Lit>> = (0..40).map(|_| random_lits(rng, 2, VARIABLES)).collect();
        let share = |test: &dyn Fn(&[Lit]) -> bool| population.iter().filter(|query| test(query)).count() as f64 / 40.0;
        compiler.sample(&(0..3_000).map(|_| population.choose(rng).unwrap()).collect(), seed).unwrap();

        let compiled = compiler.finish().result;
        let ([lower, upper], proof) = (bracketing(&compiled), compiled.certificate().unwrap());
        let refuted_by = |index: &[u32]| {
            let table = strengthened(&theory, index);
            share(&|query| !table.entails(query))
        };
        let (refuted, proven) = (share(&|query| !lower.entails(query)), share(&|query| upper.entails(query)));
        let mut is_true = (proof.coverage.low..=proof.coverage.high + 1e-9).contains(&(refuted + proven))
            && (proof.strengthening.steps.is_empty() || refuted > refuted_by(&proof.strengthening.start));
        if proof.outcome() == Outcome::LocalOptimum {
            halts += 1;
            let (index, table) = (&compiled.bounds().strengthening, TruthTable::of(theory.clauses(), VARIABLES));
            // Adding 59 is subtracting 1, for any number of positive literals up to five.
            for (clause, step) in (0..index.len()).flat_map(|clause| [(clause, 1), (clause, 59)]) {
                let mut moved = index.clone();
                moved[clause] += step;
                is_true &= refuted_by(&moved) <= refuted + epsilon / 2.0;
            }
            let has_horn_part = |query: &[Lit]| match positives(query)[..] {
                [first, second] => table.entails(&[first]) || table.entails(&[second]),
                _ => table.entails(query),
            };
            is_true &= share(&has_horn_part) <= proven + epsilon / 2.0;
        }
        false_claims += usize::from(!is_true);
    }
    assert!(halts >= 15 && false_claims <= 2, "{false_claims} false among {halts} halts");
}

/// a → b ∨ c, where the start keeps b, and the only query is a → b.
#[test]
fn figure_1_climbs_by_a_move() {
    let theory = Theory::new(Cnf::from_iter([lits(&[-1, 2, 3])]));
    let mut compiler = Compiler::new(&theory, settings(0.5).with_method(Method::Figure1), None).unwrap();
    while !compiler.is_done() {
        compiler.observe(&lits(&[-1, 2])).unwrap();
    }
    let compilation = compiler.finish();
    let climb = &compilation.result.certificate().unwrap().strengthening;
    assert_eq!((&climb.start[..], &climb.result()[..], climb.steps[0].by), (&[1][..], &[2][..], Route::Move));
    assert_eq!((compilation.outcome, compilation.start.estimate), (Outcome::LocalOptimum, Some(0.0)));
    assert_eq!(compilation.result.coverage().estimate, Some(1.0));
}

/// In each of three groups, a → b ∨ c, b → d and c → d, so a → d follows, though not from the Horn clauses.
#[test]
fn a_weakening_keeps_to_its_size_and_spends_it_on_the_commonest_queries() {
    let group = |at: i64| [lits(&[-at, at + 1, at + 2]), lits(&[-at - 1, at + 3]), lits(&[-at - 2, at + 3])];
    let theory = Theory::new([1, 5, 9].into_iter().flat_map(group).collect());
    let queries: Cnf = [5, 5, 5, 1, 9, 9].repeat(100).into_iter().map(|at| lits(&[-at, at + 3, 13])).collect();
    let cores = [lits(&[-5, 8]), lits(&[-9, 12]), lits(&[-1, 4])];
    for (size, kept) in [(0, 0), (3, 1), (4, 2), (100, 3)] {
        let mut compiler = Compiler::new(&theory, settings(0.1), Some(size)).unwrap();
        compiler.sample(&queries, 0).unwrap();
        let (compilation, mut expected) = (compiler.finish(), cores[..kept].to_vec());
        expected.sort();
        assert_eq!(compilation.result.bounds().weakening, expected);
        assert_eq!(compilation.outcome == Outcome::LocalOptimum, kept == 3);
    }
}

#[test]
fn a_state_counts_no_query_twice_and_goes_on_only_with_its_own_question() {
    let theory = Theory::new(Cnf::from_iter([lits(&[-1, 2, 3]), lits(&[4, 5, 6])]));
    let rng = &mut rng(4);
    let lines: Vec<String> = (0..300).map(|_| theory.spell_clause(&random_lits(rng, 2, 6)) + " 0\n").collect();
    let run = |theory: &Theory, lines: &[String], options: &Options, state: Option<&str>| {
        let state = state.map(|text| State::read(Source::from_bytes("state", text)).unwrap());
        let (compilation, state) =
            compile(theory, Source::from_bytes("queries", lines.concat()), options, state, &mut ())?;
        Ok::<_, horn::Error>((compilation.problems_used, state.to_text()))
    };
    let plain = Options::default();
    let (first, state) = run(&theory, &lines[..100], &plain, None).unwrap();
    let refusal = |theory, lines, options| run(theory, lines, &options, Some(&state)).unwrap_err().to_string();
    assert_eq!((first, run(&theory, &lines, &plain, Some(&state)).unwrap().0), (100, 300));
    assert!(refusal(&theory, &lines[100..], plain.clone()).contains("--all-new"));
    assert!(
        refusal(
            &theory,
            &lines,
            Options { choices: Choices { delta: Some(0.1), ..Choices::default() }, ..plain.clone() }
        )
        .contains("--delta 0.05")
    );
    assert!(refusal(&theory, &lines, Options { size: Some(1), ..plain.clone() }).contains("--size 6"));
    let other = Theory::new(Cnf::from_iter([[Var::new(5).positive()]]));
    assert!(refusal(&other, &lines, plain).contains("another theory"));
}
