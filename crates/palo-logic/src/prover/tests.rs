//! Short cuts give the answers and the inferences of the long way round.

use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{Answer, Clause, Prover, Query, Run};
use crate::{Operators, Reader, Symbols, Term};

/// The answers to `q(X, Y)`, what they cost, and the fuel that is left, which shows fractions of an inference.
fn run(program: &str, limit: u64) -> (Vec<Option<Vec<Term>>>, Run, i64) {
    let (mut symbols, mut clauses, mut answers) = (Symbols::new(), Vec::new(), Vec::new());
    let (operators, text) = (Operators::prolog(&mut symbols), format!("q(X, Y).\n{program}"));
    let mut reader = Reader::new(&text);
    while let Some(sentence) = reader.next_sentence(&mut symbols, &operators).unwrap() {
        clauses.push(Clause::new(sentence.term, &symbols));
    }
    let prover = Prover::new(&clauses[1..], &[], &mut symbols);
    let (query, mut machine) = (Query::new(&clauses[0].head, &symbols, &prover), prover.machine());
    let run = machine.run(&query, prover.as_written(), limit, &mut |answer: Answer<'_>| {
        answers.push(answer.values());
        ControlFlow::Continue(())
    });
    (answers, run, machine.heap.fuel.max(-1))
}

#[test]
fn passing_over_failures_changes_nothing() {
    let mut answers = 0;
    for seed in 0..400 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let mut program = String::new();
        for (name, values) in [("a", 6), ("b", 25), ("c", 60)] {
            program.extend(
                (0..40)
                    .map(|_| format!("{name}({}, {}#).\n", rng.random_range(0..values), rng.random_range(0..values))),
            );
        }
        let mut goal = || {
            let [first, second] = [(); 2].map(|()| ["X", "Y", "Z", "W", "3"].choose(rng).unwrap());
            format!(
                "{}{}({first}, {second}#)",
                ["", "", "", "\\+ "].choose(rng).unwrap(),
                ["a", "b", "c"].choose(rng).unwrap()
            )
        };
        program += &format!("q(X, Y) :- {}, {}, {}.", goal(), goal(), goal());
        // Facts with four arguments are tried one by one.
        for limit in [30, 100_000] {
            let [short, long] = ["", ", 0, 0"].map(|more| run(&program.replace('#', more), limit));
            assert_eq!(short, long, "{program}");
            answers += short.0.len();
        }
    }
    assert!(answers > 1000);
}

#[test]
fn counting_costs_what_a_list_and_its_length_would() {
    let long_way = "tally(count, Goal, Count) :- !, findall(x, Goal, All), length(All, Length), Count = Length.";
    for goal in ["fail", "p(_)", "(p(Z), #(count, p(_), Z))", "(p(Z), findall(W, p(W), _))", "(p(Z), Z > 1, Z is a)"] {
        for count in ["X", "3", "0"] {
            let program = format!("{long_way} p(1). p(2). p(3). q(X, 0) :- #(count, {goal}, {count}).");
            let [short, long] = ["aggregate_all", "tally"].map(|name| run(&program.replace('#', name), 1000));
            assert_eq!(short, long, "{program}");
        }
    }
}
