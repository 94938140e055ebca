//! What is learned from queries, and whether its certificate is true.

mod support;

use std::ops::ControlFlow;

use palo_core::{Choices, Method, Outcome};
use palo_files::Source;
use palo_logic::{Answer, Query, Reader};
use palo_prolog::{Answers, Options, Program, State, learn};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use support::{learned, program, rewritings};

fn family(rules: &str) -> String {
    (0..200)
        .map(|n| format!("person({n}). parent({}, {n}).\n", n / 3))
        .fold(rules.to_owned(), |text, facts| text + &facts)
}

const GRANDPARENT: &str = "grand(X, Y) :- person(Z), parent(X, Z), parent(Z, Y).\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn inferences(program: &Program, query: &str) -> f64 {
    let (prover, mut reader) = (program.prover(), Reader::new(query));
    let mut symbols = prover.symbols().clone();
    let goal = reader.next_sentence(&mut symbols, program.operators()).unwrap().unwrap().term;
    let mut all = |_: Answer<'_>| ControlFlow::Continue(());
    prover.machine().run(&Query::new(&goal, &symbols, prover), prover.as_written(), 1 << 30, &mut all).inferences as f64
}

#[test]
fn the_order_follows_the_mode_of_the_queries() {
    let program = program(&family(GRANDPARENT));
    for (pattern, first) in [("grand(N, Who).", "parent(X, Z)"), ("grand(Who, N).", "parent(Z, Y)")] {
        let learned =
            learned(&program, &lines(1000, |n| pattern.replace('N', &(n % 20).to_string())), &Options::default());
        assert_eq!(learned.verdict.outcome, Outcome::LocalOptimum);
        assert!(learned.rewritten(false).starts_with(&format!("grand(X, Y) :- {first}")));
        assert!(
            learned.verdict.certificate.gain.low > 0.8 && learned.inferences.result < learned.inferences.start / 10.0
        );
    }
}

#[test]
fn the_clause_that_usually_succeeds_goes_first_unless_all_answers_are_wanted() {
    let program = program("hep(X) :- jaundiced(X).\nhep(X) :- test(X).\njaundiced(b2).\ntest(b1).\n");
    let queries = lines(1000, |n| if n % 10 == 0 { "hep(b2)." } else { "hep(b1)." }.to_owned());
    assert_eq!(learned(&program, &queries, &Options::default()).verdict.result[0].order, [2, 1]);
    let all = learned(&program, &queries, &Options { answers: Some(Answers::All), ..Options::default() }).verdict;
    assert_eq!((all.outcome, all.result), (Outcome::LocalOptimum, vec![]));
}

#[test]
fn an_order_so_slow_that_every_query_is_cut_off_is_mended() {
    let rule = "far(X, Y) :- person(A), person(B), person(C), person(D), parent(A, X), parent(B, A), parent(B, C), parent(C, D), parent(D, Y).\n";
    let program = program(&family(rule));
    let learned = learned(
        &program,
        &lines(60, |n| format!("far({n}, Y).")),
        &Options { limit: Some(5000), ..Options::default() },
    );
    assert_eq!((learned.account.cut_off.count, learned.verdict.outcome), (60, Outcome::Improved));
    assert!(learned.inferences.result < 200.0);
}

#[test]
fn a_saving_on_most_queries_is_vetoed_by_a_greater_loss_on_a_few() {
    let program =
        program(&family("p(X, Y) :- small(Y), parent(X, Y).\nsmall(1). small(2). small(3). small(4). small(5).\n"));
    let (common, rare) = ("p(60, Y).", "p(X, Y).");
    assert_eq!(learned(&program, &lines(400, |_| common.to_owned()), &Options::default()).verdict.result.len(), 1);
    let mixed = lines(2000, |n| if n % 12 == 0 { rare } else { common }.to_owned());
    assert_eq!(learned(&program, &mixed, &Options::default()).verdict.result, []);
}

/// `q(k)` gains by the other order, in which `q(big)` takes 64,000 inferences. As written it takes a few, or
/// what a further clause for `allowed/1` does.
fn trap(further: &str) -> Program {
    let facts = lines(40, |n| format!("part(big, {n})."));
    program(&format!(
        "q(X) :- allowed(X), clash(X).\nallowed(X) :- small(X), part(big, A), part(big, B), A + B =:= 39.\n{further}\n\
         clash(X) :- part(X, A), part(X, B), part(X, C), A + B + C =:= -1.\nsmall(k). part(k, 1).\n{facts}"
    ))
}

#[test]
fn an_order_that_is_cut_off_where_the_start_ends_is_never_taken() {
    let options = |limit, seed, stream| Options {
        limit: Some(limit),
        choices: Choices { seed, stream, ..Choices::default() },
        ..Options::default()
    };
    let queries = |rare| lines(100, |n| if n == rare { "q(big)." } else { "q(k)." }.to_owned());
    let is_swapped = |program: &Program, rare, options| {
        learned(program, &queries(rare), &options).verdict.result.iter().any(|it| it.predicate == "q/1")
    };
    let quick = trap("");
    assert!(is_swapped(&quick, 100, options(5000, 0, false)));
    for seed in 0..8 {
        assert!(!is_swapped(&quick, 14 * seed as usize, options(5000, seed, false)), "{seed}");
    }
    for rare in [0, 50, 99] {
        assert!(!is_swapped(&quick, rare, options(5000, 0, true)), "{rare}");
    }
}

#[test]
fn a_verdict_is_taken_back_for_a_later_query_or_one_that_only_the_start_would_finish() {
    let options = Options { limit: Some(5000), keep: vec!["allowed/1".into()], ..Options::default() };
    let (common, quick) = (lines(100, |_| "q(k).".to_owned()), trap(""));
    let (first, all) = (learned(&quick, &common, &options), format!("{common}q(big).\n"));
    assert_eq!(first.verdict.outcome, Outcome::Improved);
    let later =
        learn(&quick, Source::from_bytes("queries", all.as_str()), &options, Some(first.state), &mut ()).unwrap();
    let slow = trap("allowed(big) :- part(big, _), part(big, _), member(_, [1, 2, 3]), fail.");
    for learned in [later, learned(&slow, &all, &options)] {
        assert_eq!((learned.verdict.outcome, learned.refuted_by.as_deref()), (Outcome::Undecided, Some("q(big)")));
        assert!(learned.rewritten(true).starts_with("q(X) :- allowed(X), clash(X)."));
    }
}

#[test]
fn a_verdict_is_taken_back_if_a_later_query_outweighs_all_that_was_saved() {
    let (program, common) = (trap(""), lines(30, |_| "q(k).".to_owned()));
    let first = learned(&program, &common, &Options::default());
    assert_eq!(first.verdict.outcome, Outcome::Improved);
    let all = Source::from_bytes("queries", format!("{common}q(big).\n"));
    let later = learn(&program, all, &Options::default(), Some(first.state), &mut ()).unwrap();
    assert_eq!((later.account.cut_off.count, later.refuted_by.as_deref()), (0, Some("q(big)")));
}

#[test]
fn a_query_that_changes_facts_holds_what_reads_them() {
    let program = program(&family(&format!(":- dynamic parent/2.\nadopt(X) :- assertz(parent(1, X)).\n{GRANDPARENT}")));
    let queries = lines(100, |n| format!("grand({n}, Who)."));
    assert_eq!(learned(&program, &queries, &Options::default()).verdict.result.len(), 1);
    for change in ["adopt(7).", "retract(parent(1, _))."] {
        let learned = learned(&program, &format!("{queries}{change}"), &Options::default());
        assert!(!learned.has_choice && learned.account.need_order.first_line == Some(101), "{change}");
    }
}

#[test]
fn every_level_of_a_deep_program_is_mended() {
    let rules = lines(200, |n| format!("p{n}(X) :- colour(C), colour(X), C = red, p{}(X).", n + 1));
    let program = program(&format!("{rules}p200(_).\ncolour(red). colour(blue).\n"));
    assert_eq!(
        learned(&program, &lines(100, |_| "p0(blue), X = 1.".to_owned()), &Options::default()).verdict.result.len(),
        200
    );
}

#[test]
fn certificates_hold_against_every_allowed_order() {
    let (mut false_claims, mut halts, mut climbs) = (0, 0, 0);
    for seed in 0..30 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut fact = |name| format!("{name}({}, {}).\n", rng.random_range(0..8), rng.random_range(0..8));
        let facts: String =
            [("a", 10), ("b", 16)].into_iter().flat_map(|(name, rows)| vec![name; rows]).map(&mut fact).collect();
        // With two goals, the only other order is the only neighbour.
        let text = format!("p(X, Y) :- a(X, Z), b(Z, Y).\n{facts}");
        let forward = rng.random_range(4..12);
        let population: Vec<_> = (0..16)
            .map(|n| if n < forward { format!("p({}, Y).", n % 8) } else { format!("p(X, {}).", n % 8) })
            .collect();
        let start = program(&text);
        let score = |text: &str| {
            let other = program(text);
            population
                .iter()
                .map(|query| (1.0 - inferences(&other, query) / inferences(&start, query)).max(-1.0))
                .sum::<f64>()
                / 16.0
        };
        let queries: String = (0..1500).map(|_| population[rng.random_range(0..16)].clone() + "\n").collect();
        let learned = learned(
            &start,
            &queries,
            &Options { choices: Choices { stream: seed % 2 == 0, ..Choices::default() }, ..Options::default() },
        );
        let (result, best) =
            (score(&learned.rewritten(false)), rewritings(&text).iter().map(|text| score(text)).fold(0.0, f64::max));
        let has_halted = learned.verdict.outcome == Outcome::LocalOptimum;
        false_claims +=
            usize::from(result < learned.verdict.certificate.gain.low || has_halted && best > result + 0.02);
        (halts, climbs) = (halts + usize::from(has_halted), climbs + learned.verdict.result.len());
    }
    assert!(false_claims <= 1 && halts >= 15 && climbs >= 1, "{false_claims}, {halts}, {climbs}");
}

#[test]
fn figure_1_climbs_by_single_moves() {
    let program = program(&family(GRANDPARENT));
    let options = Options {
        choices: Choices { method: Some(Method::Figure1), epsilon: Some(0.5), ..Choices::default() },
        ..Options::default()
    };
    let verdict = learned(&program, &lines(5000, |n| format!("grand({}, Who).", n % 20)), &options).verdict;
    assert_eq!((verdict.outcome, verdict.result[0].order[0]), (Outcome::LocalOptimum, 2));
}

#[test]
fn a_query_that_takes_the_first_answer_keeps_the_order_and_is_no_evidence() {
    let program = program(&family(GRANDPARENT));
    let queries = lines(100, |n| format!("grand({n}, Who).")) + "once(grand(1, Who)).\n";
    let learned = learned(&program, &queries, &Options::default());
    assert!(!learned.has_choice && learned.account.need_order.first_line == Some(101));

    let options = Options { choices: Choices { stream: true, ..Choices::default() }, ..Options::default() };
    let refusal = learn(&program, Source::from_bytes("queries", queries), &options, None, &mut ()).err().unwrap();
    assert!(refusal.to_string().starts_with("queries:101: the query depends on the order of the answers of grand/2"));
}

#[test]
fn a_state_goes_on_and_uses_no_query_twice() {
    let (program, mut state, mut outcomes) = (program(&family(GRANDPARENT)), None, Vec::new());
    for count in [3, 3, 100, 2000] {
        let queries = Source::from_bytes("queries", lines(count, |n| format!("grand({}, stranger{n}).", n % 20)));
        let learned = learn(&program, queries, &Options::default(), state, &mut ()).unwrap();
        assert_eq!(learned.verdict.problems_used, count as u64);
        outcomes.push(learned.verdict.outcome);
        state = Some(State::read(Source::from_bytes("state", learned.state.to_text())).unwrap());
    }
    assert_eq!(outcomes, [Outcome::Undecided, Outcome::Undecided, Outcome::Improved, Outcome::LocalOptimum]);
}
