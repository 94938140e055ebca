//! Random theories, against a full grounding and the definitions. `THEORIST_WORLDS=N` tries N times as many.

mod oracle;
mod worlds;

use oracle::{Grounding, domain, tuples};
use palo_files::Source;
use theorist::{Answer, Binding, Limit, Reasoner, Semantics, Theory, Truth};
use worlds::{Formula, World};

fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("THEORIST_WORLDS").map_or(1, |times| times.parse().unwrap())
}

/// The theory, after checking that it is refused exactly if it is inconsistent, and for lines that do clash.
fn read(world: &World) -> Option<Theory> {
    let is_consistent = |world: &World| {
        let query = Formula::Atom("anything".to_owned(), Vec::new());
        Grounding::new(world, &query, &domain(world, &query)).is_consistent(&[])
    };
    let read = Theory::read(Source::from_bytes("world", world.text()));
    assert_eq!(read.is_ok(), is_consistent(world), "{}{:?}", world.text(), read.err());
    if let Err(fault) = &read {
        let mut blamed = World::random(0, 0);
        let mut lines = (1..).map(|line| fault.cause.contains(&format!("[{line}]")));
        blamed.defaults = world.defaults.iter().filter(|_| lines.next().unwrap()).cloned().collect();
        blamed.facts = world.facts.iter().filter(|_| lines.next().unwrap()).cloned().collect();
        blamed.constraints = world.constraints.iter().filter(|_| lines.next().unwrap()).cloned().collect();
        assert!(!is_consistent(&blamed), "{}{fault}", world.text());
    }
    read.ok()
}

/// The answer, unless there are too many subtheories to list.
fn expected(
    world: &World,
    query: &Formula,
    levels: &[Vec<usize>],
    semantics: Semantics,
) -> Option<(Truth, Vec<Binding>)> {
    let (variables, mut domain) = (query.arguments(true), domain(world, query));
    let answer = |constants: &[String], domain: &[String]| {
        Grounding::new(world, &query.replacing(&variables, constants), domain).answer(levels, semantics)
    };
    let answers = tuples(&domain, variables.len()).into_iter().map(|it| Some((answer(&it, &domain)?, it)));
    let answers: Vec<_> = answers.collect::<Option<_>>()?;
    let proven = answers.iter().filter(|((truth, _), _)| *truth == Truth::Yes);
    let proven = proven.map(|((_, rank), it)| ((it.iter().any(|name| name.starts_with('_')), *rank), it));
    if let Some(first) = proven.clone().map(|(rank, _)| rank).min() {
        // Those without names are numbered as they are met.
        let is_numbered = |it: &[String]| it.iter().find(|name| name.starts_with('_')).is_none_or(|name| name == "_");
        let shown = proven.filter(|(rank, it)| *rank == first && !it.is_empty() && is_numbered(it));
        let mut bindings: Vec<_> =
            shown.map(|(_, it)| Binding(variables.iter().cloned().zip(it.clone()).collect())).collect();
        bindings.sort_unstable();
        return Some((Truth::Yes, bindings));
    }
    let mut all_fail = answers.iter().all(|((truth, _), _)| *truth == Truth::No);
    for stranger in (0..variables.len()).map(|number| format!("stranger{number}")) {
        domain.push(stranger.clone());
        for constants in tuples(&domain, variables.len()).iter().filter(|it| it.contains(&stranger)) {
            all_fail = all_fail && answer(constants, &domain)?.0 == Truth::No;
        }
    }
    Some((if all_fail { Truth::No } else { Truth::Unknown }, Vec::new()))
}

/// What a ground answer assumed must prove it, and what lost must conflict with what it lost to.
fn check_reasons(world: &World, query: &Formula, answer: &Answer) {
    let (mut grounding, why) = (Grounding::new(world, query, &domain(world, query)), answer.why.as_ref().unwrap());
    let assumed = grounding.numbers(&why.assumed);
    assert!(grounding.is_consistent(&assumed));
    assert!(answer.truth == Truth::Unknown || grounding.says(&assumed) == answer.truth);
    for conflict in why.overruled.iter().chain(&why.tied) {
        let (winners, loser) =
            (grounding.numbers(&conflict.by), grounding.numbers(std::slice::from_ref(&conflict.default)));
        assert!(grounding.is_consistent(&winners) && !grounding.is_consistent(&[winners, loser].concat()));
    }
}

fn compare(arity: usize, worlds: u64) {
    let mut seen = [0; 3];
    for seed in seeds(worlds) {
        let mut world = World::random(seed, arity);
        let Some(theory) = read(&world) else { continue };
        for semantics in [Semantics::Preferred, Semantics::Single] {
            let levels = world.levels([0.0, 0.4, 0.8][seed as usize % 3]);
            let ranking = theory.ranking_from(&worlds::spell(&levels)).unwrap();
            let mut plain = Reasoner::ranked(theory.clone(), semantics, ranking.clone());
            let mut with_reasons = Reasoner::ranked(theory.clone(), semantics, ranking).with_reasons(true);
            for _ in 0..4 {
                let query = world.query(true);
                let Some(expected) = expected(&world, &query, &levels, semantics) else { continue };
                let context = format!("seed {seed}\n{}{semantics} {levels:?} {}", world.text(), query.text());
                for reasoner in [&mut plain, &mut with_reasons] {
                    let answer = reasoner.ask(&query.text()).expect(&context).unwrap();
                    assert_eq!((answer.truth, &answer.bindings), (expected.0, &expected.1), "{context}");
                    if answer.why.is_some() && query.arguments(true).is_empty() {
                        check_reasons(&world, &query, &answer);
                    }
                }
                seen[expected.0 as usize] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&count| count > worlds / 2), "each answer should be common: {seen:?}");
}

#[test]
fn propositional_theories_agree_with_truth_tables() {
    compare(0, 600);
}

#[test]
fn theories_of_properties_agree_with_a_full_grounding() {
    compare(1, 250);
}

#[test]
fn theories_of_relations_agree_with_a_full_grounding() {
    compare(2, 150);
}

#[test]
fn explain_and_predict_follow_their_definitions() {
    for seed in seeds(500) {
        let mut world = World::random(seed, usize::from(seed % 4 == 0));
        let (Some(theory), query) = (read(&world), world.query(false)) else { continue };
        let mut grounding = Grounding::new(&world, &query, &domain(&world, &query));
        let instances = grounding.instances.len();
        if instances > 9 {
            continue;
        }
        let members = |set: usize| (0..instances).filter(|member| set >> member & 1 == 1).collect::<Vec<_>>();
        let explains =
            |set: &usize| grounding.is_consistent(&members(*set)) && grounding.says(&members(*set)) == Truth::Yes;
        let all: Vec<usize> = (0..1 << instances).filter(explains).collect();
        let least: Vec<usize> =
            all.iter().copied().filter(|set| all.iter().all(|other| other == set || other & set != *other)).collect();

        let (mut reasoner, context) = (Reasoner::new(theory, Semantics::Preferred), world.text() + &query.text());
        let explained = reasoner.ask(&format!("explain {}.", query.text())).unwrap().unwrap();
        let mut found: Vec<usize> =
            explained.explanations.unwrap().iter().map(|it| as_set_of(&grounding, &it.defaults)).collect();
        found.sort_unstable();
        let is_named = |set: &usize| members(*set).iter().all(|&it| !grounding.instances[it].1.contains('_'));
        let named: Vec<usize> = least.iter().copied().filter(is_named).collect();
        if named.is_empty() {
            assert!(found.is_empty() == least.is_empty() && found.iter().all(|it| least.contains(it)), "{context}");
        } else {
            assert_eq!(found, named, "{context}");
        }

        let predicted = reasoner.ask(&format!("predict {}.", query.text())).unwrap().unwrap();
        let (truth, _) = grounding.answer(&[(0..world.defaults.len()).collect()], Semantics::Preferred).unwrap();
        assert_eq!(predicted.truth == Truth::Yes, truth == Truth::Yes, "{context}");
        if let Some(scenario) = predicted.scenario.filter(|it| !it.concat().contains('_')) {
            let scenario = as_set_of(&grounding, &scenario);
            let defeats = |explanation: &usize| !grounding.is_consistent(&members(explanation | scenario));
            assert!(least.iter().all(defeats) && grounding.is_consistent(&members(scenario)), "{context}");
        }
    }
}

fn as_set_of(grounding: &Grounding, names: &[String]) -> usize {
    grounding.numbers(names).iter().map(|member| 1 << member).sum()
}

#[test]
fn individuals_that_are_alike_get_the_answers_that_each_would_get_alone() {
    for seed in seeds(150) {
        let mut world = World::random(seed, 1 + seed as usize % 2);
        let queries: Vec<Formula> = (0..4).map(|_| world.atom(&["Who", "Who", "X", "a"])).collect();
        let about = |formula: &Formula, who: &str| formula.replacing(&["Who".to_owned()], &[who.to_owned()]);
        let [shared, own] = [0; 2].map(|_| world.atom(&["Who"]));
        let denied = Formula::Not(Box::new(about(&shared, "h")));
        world.facts.extend([about(&shared, "e"), about(&shared, "f"), about(&shared, "g"), about(&own, "g"), denied]);
        let Ok(theory) = Theory::read(Source::from_bytes("world", world.text())) else { continue };
        let mut reasoner = Reasoner::new(theory.clone(), Semantics::Preferred);
        for query in queries.iter().flat_map(|query| ["e", "f", "g", "h", "new"].map(|who| about(query, who).text())) {
            let alone = Reasoner::new(theory.clone(), Semantics::Preferred).ask(&query);
            assert_eq!(reasoner.ask(&query), alone, "{}{query}", world.text());
        }
    }
}

#[test]
fn what_is_given_acts_as_a_fact_would() {
    let mut seen = [0; 2];
    for seed in seeds(600) {
        let mut world = World::random(seed, seed as usize % 3);
        let Ok(theory) = Theory::read(Source::from_bytes("world", world.text())) else { continue };
        let semantics = [Semantics::Preferred, Semantics::Single][seed as usize / 3 % 2];
        let mut reasoner = Reasoner::new(theory, semantics);
        for form in ["", "", "", "explain "] {
            let given = world.query(false).join("&", world.literal(&["a", "new", "other"], 0.4)).text();
            let query = format!("{form}{}", world.query(true).text());
            let (text, asked) = (format!("{}fact {given}.", world.text()), format!("{query} given {given}"));
            let gist = |answer: Option<Answer>| answer.map(|it| (it.truth, it.bindings));
            let answer = reasoner.ask(&asked).map(gist);
            let expected = match Theory::read(Source::from_bytes("world", text)) {
                Ok(theory) => Reasoner::new(theory, semantics).ask(&query).map(gist),
                Err(_) => Err(Limit::GivenClash.into()),
            };
            assert_eq!(answer, expected, "seed {seed}\n{}{asked}", world.text());
            seen[usize::from(answer.is_ok())] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn a_choice_of_bindings_is_explained_exactly_if_some_defaults_prove_one_of_all() {
    let mut choices = 0;
    for seed in seeds(400) {
        let mut world = World::random(seed, 1);
        let query = world.literal(&["X"], 0.3);
        let about = |who: &str| query.replacing(&["X".to_owned()], &[who.to_owned()]);
        let condition = world.literal(&["a", "b"], 0.3);
        world.facts.push(condition.join("=>", about("a").join("or", about("b"))));
        let (Some(theory), domain) = (read(&world), domain(&world, &query)) else { continue };
        let any = |names: &[String]| names.iter().map(|it| about(it)).reduce(|all, next| all.join("or", next)).unwrap();
        let mut grounding = Grounding::new(&world, &any(&domain), &domain);
        let instances = grounding.instances.len();
        if instances > 10 || query.arguments(true).is_empty() {
            continue;
        }
        let mut sets =
            (0..1 << instances).map(|set| (0..instances).filter(|it| set >> it & 1 == 1).collect::<Vec<_>>());
        let is_explained = sets.any(|set| grounding.is_consistent(&set) && grounding.says(&set) == Truth::Yes);
        let answer =
            Reasoner::new(theory, Semantics::Preferred).ask(&format!("explain {}", query.text())).unwrap().unwrap();
        assert_eq!(answer.truth == Truth::Yes, is_explained, "{}{}", world.text(), query.text());
        for explanation in answer.explanations.unwrap().iter().filter(|it| !it.one_of.is_empty()) {
            let names: Vec<String> = explanation.one_of.iter().map(|it| it.0[0].1.clone()).collect();
            let mut grounding = Grounding::new(&world, &any(&names), &domain);
            let set = grounding.numbers(&explanation.defaults);
            assert!(
                grounding.is_consistent(&set) && grounding.says(&set) == Truth::Yes,
                "{}{explanation}",
                world.text()
            );
            choices += 1;
        }
    }
    assert!(choices > 10, "{choices}");
}
