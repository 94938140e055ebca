//! The cascade, whole and stage by stage, against truth tables and against a solver.

mod support;

use horn::{Answer, Cascade, Cnf, Fallback, Stage, Team, Theory, Unsatisfiable, Var};
use palo_sat::{Solver, Varisat};
use support::{TruthTable, lits, negated, random_lits, random_queries, random_theory, rng, three_sat};

fn solver_answers(theory: &Theory, queries: &Cnf) -> Vec<Answer> {
    let mut solver = Varisat::default();
    theory.clauses().iter().for_each(|clause| solver.add_clause(clause));
    queries.iter().map(|query| Answer::from(!solver.solve(&negated(query)))).collect()
}

#[test]
fn every_answer_is_that_of_the_truth_table() {
    let (rng, mut unsatisfiable) = (&mut rng(1), 0);
    for round in 0..600 {
        let variables = 3 + round % 9;
        let theory = random_theory(rng, variables);
        // Queries may also use two variables that the theory has never heard of.
        let table = TruthTable::of(theory.clauses(), variables + 2);
        let Ok(mut cascade) = Cascade::new(&theory) else {
            assert!(table.0.is_empty());
            unsatisfiable += 1;
            continue;
        };
        for query in random_queries(rng, 200, variables + 2).iter() {
            assert_eq!(cascade.ask(query), table.entails(query).into(), "{query:?} of {theory:?}");
        }
    }
    assert!((10..300).contains(&unsatisfiable), "{unsatisfiable}");
}

#[test]
fn each_stage_alone_is_exact_and_settles_queries() {
    for (stage, fallback) in
        Stage::ALL.into_iter().flat_map(|stage| [(stage, Fallback::Solve), (stage, Fallback::Guess)])
    {
        let (rng, mut settled) = (&mut rng(2), 0);
        for _ in 0..if fallback == Fallback::Solve { 25 } else { 300 } {
            let theory = random_theory(rng, 12);
            let Ok(cascade) = Cascade::new(&theory) else { continue };
            let mut cascade = cascade.with_stages(&[stage]).with_fallback(fallback);
            let table = TruthTable::of(theory.clauses(), 12);
            for query in random_queries(rng, 150, 12).iter() {
                match cascade.ask(query) {
                    Answer::Guess(_) => assert_eq!(fallback, Fallback::Guess),
                    answer => assert_eq!(answer, table.entails(query).into(), "{stage:?}: {query:?} of {theory:?}"),
                }
            }
            settled += cascade.tally().by_stage[stage as usize];
        }
        // With nothing after it to learn from, the cache of implications stays empty.
        assert!(settled > 20 || (stage, fallback) == (Stage::Implications, Fallback::Guess), "{stage:?}: {settled}");
    }
}

/// Here rules fire for the context and for the rest, and picks fail often enough to begin again.
#[test]
fn the_lazy_stage_keeps_the_rules_of_a_context_through_failed_picks() {
    let (rng, mut settled) = (&mut rng(6), 0);
    for round in 0..150 {
        let theory = three_sat(rng, 20, 45 + round / 5);
        let Ok(cascade) = Cascade::new(&theory) else { continue };
        let mut cascade = cascade.with_stages(&[Stage::Lazy]).with_fallback(Fallback::Unknown);
        let queries = random_queries(rng, 400, 20);
        for (query, truth) in queries.iter().zip(solver_answers(&theory, &queries)) {
            assert!([truth, Answer::Unknown].contains(&cascade.ask(query)), "{query:?} of {theory:?}");
        }
        settled += cascade.tally().by_stage[Stage::Lazy as usize];
    }
    assert!(settled > 30_000, "{settled}");
}

/// These are hard enough for the search to give up, and to run out of room for lemmas.
#[test]
fn hard_theories_agree_with_a_solver() {
    let (rng, mut fallen_through) = (&mut rng(3), 0);
    for (variables, clauses, count) in [(60, 200, 8_000), (60, 235, 8_000), (130, 520, 500), (180, 700, 100)] {
        let has_model = |theory: &Theory| solver_answers(theory, &Cnf::from_iter([[]])) == [Answer::No];
        let theory = std::iter::repeat_with(|| three_sat(rng, variables, clauses)).find(has_model).unwrap();
        let queries = random_queries(rng, count, variables);
        let mut cascade = Cascade::new(&theory).unwrap();
        let answers: Vec<Answer> = queries.iter().map(|query| cascade.ask(query)).collect();
        assert_eq!(answers, solver_answers(&theory, &queries));
        fallen_through += cascade.tally().fallen_through;
    }
    assert!(fallen_through > 0);
}

#[test]
fn without_the_solver_an_open_query_is_unknown_or_a_marked_guess() {
    let theory = Theory::new(Cnf::from_iter([lits(&[1, 2]), lits(&[3])]));
    for (fallback, open) in [(Fallback::Unknown, "unknown"), (Fallback::Guess, "yes?"), (Fallback::Solve, "no")] {
        let mut cascade = Cascade::new(&theory).unwrap().with_stages(&[]).with_fallback(fallback);
        assert_eq!([[3], [1]].map(|query| cascade.ask(&lits(&query)).as_str()), ["yes", open]);
        assert!(cascade.entails(&lits(&[2, 1])));
    }
}

#[test]
fn a_contradiction_that_needs_long_search_is_reported() {
    let (pigeons, sits) = (8, |pigeon: usize, hole: usize| Var::new(pigeon * 7 + hole).positive());
    let mut clauses = Cnf::default();
    for pigeon in 0..pigeons {
        clauses.push((0..7).map(|hole| sits(pigeon, hole)));
        (0..7).for_each(|hole| (0..pigeon).for_each(|other| clauses.push([!sits(pigeon, hole), !sits(other, hole)])));
    }
    assert_eq!(Cascade::new(&Theory::new(clauses)).unwrap_err(), Unsatisfiable);
}

#[test]
fn the_climber_gets_the_models_out_of_the_way_of_queries_that_they_never_settle() {
    let (rng, variables) = (&mut rng(4), 4_000);
    let pairs = (0..variables / 2).map(|pair| [Var::new(2 * pair).negative(), Var::new(2 * pair + 1).negative()]);
    let mut cascade = Cascade::new(&Theory::new(pairs.collect())).unwrap();
    for _ in 0..150_000 {
        cascade.ask(&random_lits(rng, 24, variables));
    }
    assert_eq!(cascade.stages()[0], Stage::Lazy);
}

#[test]
fn a_team_gives_the_same_answers_on_any_number_of_threads() {
    let rng = &mut rng(5);
    let (theory, queries) = (three_sat(rng, 70, 250), random_queries(rng, 12_000, 70));
    let expected = solver_answers(&theory, &queries);
    for threads in [1, 3] {
        let mut team = Team::new(Cascade::new(&theory).unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..2).for_each(|_| assert_eq!(team.ask_all(&queries), expected)));
        assert_eq!(team.size(), threads);
    }
}

#[test]
fn threads_that_share_the_reading_answer_in_order_up_to_a_bad_line() {
    let chain: String = (1..60).map(|var| format!("-{var} {} 0\n", var + 1)).collect();
    let theory = Theory::read(palo_files::Source::from_bytes("chain", format!("p cnf 60 59\n{chain}"))).unwrap();
    let pairs = || (0..900_000u64).map(|line| (line * 7 % 59 + 1, line * line % 53 + 1));
    let lines: String = pairs().map(|(from, to)| format!("-{from} {to} 0\n")).collect();
    let text = format!("{lines}\n1 61 0\n{lines}");
    rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
        let mut queries = horn::Queries::open(&theory, palo_files::Source::from_bytes("queries", text)).unwrap();
        let (mut team, mut answers) = (Team::new(Cascade::new(&theory).unwrap()), Vec::new());
        let fault = loop {
            match queries.next_answers(&mut team) {
                Ok(more) => answers.extend(more.unwrap()),
                Err(fault) => break fault.to_string(),
            }
        };
        assert!(fault.starts_with("queries:900002: there is no variable 61") && team.size() == 3, "{fault}");
        assert!(answers.into_iter().eq(pairs().map(|(from, to)| Answer::from(from <= to))));
    });
}
