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
