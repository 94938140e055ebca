//! The prover, against answers worked out by hand and against nested loops.

use std::ops::ControlFlow;

use palo_logic::{Answer, Arrangement, Clause, DEEPEST, Ending, Operators, Prover, Query, Reader, Run, Symbols, Term};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

const LIMIT: u64 = 100_000;

struct Program {
    prover: Prover,
    symbols: Symbols,
    arrangement: Arrangement,
}

fn terms(text: &str, symbols: &mut Symbols) -> Vec<Term> {
    let (operators, mut reader) = (Operators::prolog(symbols), Reader::new(text).with_optional_stop());
    std::iter::from_fn(|| reader.next_sentence(symbols, &operators).unwrap().map(|sentence| sentence.term)).collect()
}

impl Program {
    fn new(text: &str) -> Self {
        let mut symbols = Symbols::new();
        let clauses: Vec<_> = terms(text, &mut symbols).into_iter().map(|term| Clause::new(term, &symbols)).collect();
        let prover = Prover::new(&clauses, &[], &mut symbols);
        Self { arrangement: prover.as_written().clone(), prover, symbols }
    }

    /// The value of the query's first variable in each answer, or `yes`.
    fn run(&mut self, query: &str) -> (Vec<String>, Run) {
        let query = Query::new(&terms(query, &mut self.symbols)[0], &self.symbols, &self.prover);
        let mut answers = Vec::new();
        let mut collect = |answer: Answer<'_>| {
            let values = answer.values_in(&mut self.symbols);
            let show = |values: Vec<Term>| values.first().map_or("yes".into(), |x| x.show(&self.symbols).to_string());
            answers.push(values.map_or("too deep".into(), show));
            ControlFlow::Continue(())
        };
        let run = self.prover.machine().run(&query, &self.arrangement, LIMIT, &mut collect);
        (answers, run)
    }

    #[track_caller]
    fn answers(&mut self, query: &str) -> String {
        let (answers, run) = self.run(query);
        assert_eq!(run.ending, Ending::Exhausted, "{query}");
        answers.join(" ")
    }
}

#[test]
fn control_works_as_in_prolog() {
    let mut program = Program::new(
        "n(1). n(2). n(3). pair(1, 1). pair(1, 2). box(f(a), 1). box(f(b), 2). box(g(_), 3).
         first(X) :- n(X), X > 1, !.  first(9).
         branch(X) :- ( n(X), X > 1, ! ; X = 8 ).  branch(9).
         local(X) :- ( n(X), !, X > 1 -> true ; X = else ).  local(9).
         sign(S) :- n(X), ( X < 2 -> S = low ; X < 3 -> S = middle ; S = high ).
         lonely(X) :- n(X), \\+ pair(_, X).
         member(mine, _).",
    );
    for (query, answers) in [
        ("first(X)", "2"),
        ("branch(X)", "2"),
        ("local(X)", "else 9"),
        ("n(X), call((n(Y), !, Y < X ; true))", "2 3"),
        ("sign(X)", "low middle high"),
        ("lonely(X)", "3"),
        ("pair(X, X)", "1"),
        ("box(f(X), _)", "a b"),
        ("n(X), box(g(h), X)", "3"),
        ("n(f(1))", ""),
        ("( n(X), X > 1 -> true ; X = 0 ) ; X = 7", "2 7"),
        ("L = L, findall(X-Ys, (n(X), findall(Y, pair(X, Y), Ys)), L)", "[-(1, [1, 2]), -(2, []), -(3, [])]"),
        ("N = N, aggregate_all(count, n(_), N)", "3"),
        ("forall(n(X), X > 0), \\+ forall(n(Y), Y > 1), X = ok", "ok"),
        ("L = L, bagof(A, pair(A, B), L)", "[1] [1]"),
        ("L = L, setof(A, B^pair(A, B), L)", "[1]"),
        ("N = N, ( aggregate_all(max(X), n(X), N) ; sum_list([1, 2], N) ; atom_length(ünï, N) )", "3 3 3"),
        ("X = X, reverse([a, b, c], L), ( nth0(1, L, X) ; nth1(X, L, a) ; last(L, X) )", "b 3 a"),
        ("between(2, 4, X), call(n, X)", "2 3"),
        ("append(X, _, [a, b])", "[] [a] [a, b]"),
        ("member(X, [a]), memberchk(b, [a, b, b])", "mine"),
        ("sort([zebra, f(a), 2, \"s\", n, 1.5, [], 2, aardvark], X)", "[1.5, 2, \"s\", [], aardvark, n, zebra, f(a)]"),
        ("X = X, maplist(pair(1), [A, 2]), maplist(pair, [1], [A]), select(X, [A, 3], _)", "1 3 2 3"),
        ("X = X, ( include(n, [0, 1, 4, 2], X) ; exclude(n, [0, 1, 4, 2], X) )", "[1, 2] [0, 4]"),
        ("X = f(X)", "too deep"),
        (
            "X = X, functor(T, f, 2), arg(1, T, a), T =.. [_|X], arg(2, T, b), \\+ arg(3, T, _), \\+ arg(0, T, _)",
            "[a, b]",
        ),
        ("X = X, copy_term(f(A, A, _), f(1, X, 2)), compare(<, A, X)", "1"),
        ("keysort([b-1, a-2, b-0], X)", "[-(a, 2), -(b, 1), -(b, 0)]"),
        ("atom_concat(X, _, ab)", "'' a ab"),
        (
            "X = X, atomic_list_concat([fir, st], First), atom_codes(12, Codes), number_codes(N, Codes), call(First, M), X is N + M",
            "14",
        ),
        ("catch((n(X), X > 1, throw(got(X))), got(Y), true), X = Y", "2"),
        ("catch((n(X), ( X > 2 -> _ is 1 / 0 ; true )), error(_, _), X = late)", "1 2 late"),
        ("catch((catch(n(X), _, X = inner), ( X == 1 -> throw(up) ; true )), up, X = outer)", "outer"),
        ("catch(catch(throw(b), a, X = inner), b, X = outer)", "outer"),
        (
            "X = X, findall(Y, (n(Y), catch(findall(Z, (n(Z), ( Z > 1 -> throw(up) ; true )), _), up, true)), X)",
            "[1, 2, 3]",
        ),
    ] {
        assert_eq!(program.answers(query), answers, "{query}");
    }
}

#[test]
fn arithmetic_works_as_in_swi_prolog() {
    let mut program = Program::new("");
    for (expression, value) in [
        ("7 / 2 + 6 / 3", "5.5"),
        ("6 / 3", "2"),
        ("-7 // 2", "-3"),
        ("-7 div 2", "-4"),
        ("-7 mod 2", "1"),
        ("7 mod -2", "-1"),
        ("-7 rem 2", "-1"),
        ("2 ** 10 - 2 ^ 3", "1016"),
        ("2 ** -1", "0.5"),
        ("max(1, 2.5) * abs(-2)", "5.0"),
        ("round(2.5) + truncate(-1.9) + (1 << 4)", "18"),
    ] {
        assert_eq!(program.answers(&format!("X is {expression}")), value, "{expression}");
    }
}

#[test]
fn a_comparison_in_a_clause_works_as_one_that_is_called() {
    for test in ["X + 1 > -Y * 2", "X / Y =:= 2", "X < pi", "X < word", "X =< gcd(Y, 2)", "X * 9223372036854775807 > Y"]
    {
        let mut program = Program::new(&format!("own(X, Y) :- {test}. called(X, Y) :- call({test})."));
        for args in ["4, 2", "1, -3", "1 + 3, 2.0", "1, 0", "_, 1", "a, 1"] {
            let [own, called] = ["own", "called"].map(|name| program.run(&format!("{name}({args})")));
            assert_eq!((own.0, own.1.ending), (called.0, called.1.ending), "{test} of {args}");
        }
    }
}

#[test]
fn facts_are_found_by_keys_that_are_close_far_apart_or_of_several_types() {
    for keys in [
        ["5", "7", "5"],
        ["-1", "7", "-1"],
        ["9000", "7", "9000"],
        ["a", "7", "a"],
        ["a", "b", "a"],
        ["1.5", "2.5", "1.5"],
    ] {
        let text: String = keys.iter().enumerate().map(|(row, key)| format!("p({row}, {key}). ")).collect();
        let mut program = Program::new(&text);
        assert_eq!([0, 1].map(|row| program.answers(&format!("p(X, {})", keys[row]))), ["0 2", "1"]);
        for absent in ["4", "6", "8", "5.0", "c", "[]", "\"a\"", "a(1)"] {
            assert_eq!(program.answers(&format!("p(X, {absent})")), "", "{absent} in {text}");
        }
    }
}

#[test]
fn every_way_to_end_is_told_apart() {
    let mut program = Program::new("loop :- loop. grow(X) :- grow(f(X)), true. calls :- missing(1).");
    let missing = Ending::Unknown(terms("missing(1)", &mut program.symbols)[0].functor().unwrap());
    for (query, ending) in [
        ("loop", Ending::CutOff),
        ("grow(a)", Ending::CutOff),
        ("X = f(X), Y = f(Y), X \\= Y", Ending::CutOff),
        ("X = f(X), Y = f(Y), sort([X, Y, X], _)", Ending::CutOff),
        ("X = f(X), findall(X, true, _)", Ending::CutOff),
        ("X = X + 1, _ is X", Ending::CutOff),
        ("_ is 1 / 0", Ending::Raised),
        ("a < 1", Ending::Raised),
        ("_ < 1", Ending::Raised),
        ("call(1)", Ending::Raised),
        ("catch(throw(a), b, true)", Ending::Raised),
        ("catch(_ is 1 / 0, error(type_error(_, _), _), true)", Ending::Unsupported),
        ("functor(_, f, 1000000000000)", Ending::CutOff),
        ("_ is 9223372036854775807 + 1", Ending::Unsupported),
        ("calls", missing),
    ] {
        let run = program.run(query).1;
        assert_eq!((run.ending, run.inferences == LIMIT), (ending, ending == Ending::CutOff), "{query}");
    }
}

#[test]
fn the_deepest_clauses_compile_and_run() {
    let depth = DEEPEST - 4;
    let (branches, sum) = ("fail ; ".repeat(depth), "+ 1".repeat(depth));
    let mut program =
        Program::new(&format!("a :- {branches} true. b :- {} true. c(X) :- X is 0 {sum}.", "\\+ ".repeat(depth)));
    assert_eq!(program.answers("a, b, c(X)"), depth.to_string());
}

#[test]
fn one_rule_among_many_facts_keeps_its_place_and_their_index() {
    let facts = |keys: std::ops::Range<u32>| keys.map(|key| format!("p({key}, {}). ", key % 1000)).collect::<String>();
    let mut program = Program::new(&format!("{} p(rule, 7) :- true. {}", facts(0..2000), facts(2000..3000)));
    let (answers, run) = program.run("p(X, 7)");
    assert_eq!(answers, ["7", "1007", "rule", "2007"]);
    assert!(run.inferences < 10);
}

#[test]
fn joins_agree_with_nested_loops_in_every_arrangement() {
    let mut rng = Pcg64::seed_from_u64(3);
    for _ in 0..200 {
        let rows: Vec<[usize; 3]> = (0..30).map(|_| [0; 3].map(|_| rng.random_range(0..4))).collect();
        let bodies =
            [0; 2].map(|_| [[0, 1, 2], [0; 3].map(|_| rng.random_range(0..4)), [3, rng.random_range(0..4), 1]]);
        let goals = |body: &[[usize; 3]; 3]| body.map(|[a, b, c]| format!("e(V{a}, V{b}, V{c})")).join(", ");
        let rules = bodies.iter().map(|body| format!("q(V0) :- {}.\n", goals(body)));
        let text: String = rules.chain(rows.iter().map(|[a, b, c]| format!("e({a}, {b}, {c}).\n"))).collect();

        let mut expected = Vec::new();
        for (body, values) in bodies.iter().flat_map(|body| (0..256).map(move |values| (body, values))) {
            let value = |variable: usize| (values >> (2 * variable)) & 3;
            let proofs = body.iter().map(|goal| rows.iter().filter(|row| **row == goal.map(value)).count()).product();
            expected.extend(std::iter::repeat_n(value(0).to_string(), proofs));
        }
        expected.sort();

        let (mut program, mut order) = (Program::new(&text), [0, 1, 2]);
        order.shuffle(&mut rng);
        program.prover.order_goals(&mut program.arrangement, 1, order);
        program.prover.place_clause(&mut program.arrangement, 0, 1);
        program.prover.place_clause(&mut program.arrangement, 1, 0);
        let mut answers = program.run("q(X)").0;
        answers.sort();
        assert_eq!(answers, expected, "{text}");
    }
}

#[test]
fn an_arrangement_changes_the_order_of_the_search() {
    let mut program = Program::new("p(X-Y) :- n(X), n(Y), X \\== Y. p(last). n(1). n(2).");
    assert_eq!(program.answers("p(X)"), "-(1, 2) -(2, 1) last");
    program.prover.order_goals(&mut program.arrangement, 0, [1, 0, 2]);
    program.prover.place_clause(&mut program.arrangement, 0, 1);
    program.prover.place_clause(&mut program.arrangement, 1, 0);
    assert_eq!(program.answers("p(X)"), "last -(2, 1) -(1, 2)");
}
