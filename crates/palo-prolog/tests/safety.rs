//! What may move and what may not: case by case, and on generated programs in every mode.

mod support;

use std::collections::BTreeSet;

use palo_prolog::{Options, Reason, scramble};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use support::{generate, learned, observe::observe, program, rewritings};

const FACTS: &str = "
a(x, y). a(y, z). b(y, x). b(x, y). c(x). n(x, 1). n(y, 2). zero(x, 0). mixed(x, 1). mixed(y, unknown).
ends(X, Y) :- a(X, Y).
ends(X, Y) :- a(X, Z), ends(Z, Y).
loops(X, Y) :- b(X, Y).
loops(X, Y) :- b(X, Z), loops(Z, Y).
absent(X) :- \\+ c(X).
";

/// The orders that the goals of `p(X, Y)` may take, each as their numbers, beside some `other` clauses.
fn orders(goals: &[&str], other: &str) -> String {
    let text = format!("p(X, Y) :- {}.\n{other}{FACTS}", goals.join(",\t"));
    let order = |text: &String| {
        let body = &text["p(X, Y) :- ".len()..text.find(".\n").unwrap()];
        body.split(",\t").map(|goal| goals.iter().position(|it| *it == goal).unwrap().to_string()).collect()
    };
    Vec::from_iter(rewritings(&text).iter().map(order).collect::<BTreeSet<String>>()).join(" ")
}

const ALL: &str = "012 021 102 120 201 210";

#[test]
fn relations_go_anywhere_and_a_test_stays_behind_something_that_binds_it() {
    assert_eq!(orders(&["a(X, Z)", "b(Z, Y)", "X = x"], ""), ALL);
    for test in ["X \\== x", "X \\= x", "\\+ c(X)", "\\+ b(X, _)", "absent(X)", "atom(X)", "(c(X) ; absent(X))"] {
        assert_eq!(orders(&["a(X, Z)", "b(X, Y)", test], ""), "012 021 102 120", "{test}");
    }
    assert_eq!(orders(&["n(X, N)", "M is 6 / N", "n(Y, M)"], ""), "012 021 201");
}

#[test]
fn a_test_of_what_only_the_caller_may_have_bound_is_a_barrier() {
    // With p(V, V), even b(Z, Y) would bind X.
    for test in ["X \\== x", "\\+ c(X)", "absent(X)", "var(X)"] {
        assert_eq!(orders(&["c(Z)", test, "b(Z, Y)"], ""), "012", "{test}");
    }
    assert_eq!(orders(&["c(X)", "\\+ a(X, Z)", "b(Z, Y)"], ""), "012");
    assert_eq!(orders(&["any(X)", "X \\== x", "c(Y)"], "any(_).\n"), "012");
}

#[test]
fn arithmetic_never_passes_its_guard() {
    assert_eq!(orders(&["mixed(X, N)", "number(N)", "N > 0"], ""), "012");
    assert_eq!(orders(&["mixed(X, N)", "n(Y, N)", "N > 0"], ""), "012 102 120");
    assert_eq!(orders(&["zero(X, N)", "c(X)", "Y is 1 / N"], ""), "012");
    assert_eq!(orders(&["big(X, N)", "c(X)", "Y is N * N"], "big(y, 1.0e200).\n"), "012");
    assert_eq!(orders(&["n(X, N)", "c(X)", "Y is random(N)"], ""), "012");
}

#[test]
fn a_limit_from_the_caller_frees_the_goals_before_it() {
    assert_eq!(orders(&["a(X, Z)", "n(Z, N)", "N > Y + 1"], ""), "012 102");
    // With p(V, V), whether the first answer or the error comes first would depend on the order.
    assert_eq!(orders(&["mixed(Z, X)", "n(Z, N)", "N > Y"], ""), "012");
}

#[test]
fn nothing_crosses_a_barrier_and_what_feeds_it_keeps_its_order() {
    let declared = ":- dynamic d/1.\nd(X) :- c(X).\n:- table t/1.\nt(x).\n:- multifile m/1.\nm(x).\ng --> [].\ns(x).\nadd :- assertz((s(y) :- nl)).\n";
    for barrier in
        ["!", "write(Z)", "unknown(Z)", "d(Z)", "t(Z)", "m(Z)", "s(Z)", "g(Z, _)", "loops(Z, _)", "(c(Z), ! ; true)"]
    {
        assert_eq!(
            orders(&["a(X, W)", "b(W, Z)", barrier, "b(Z, V)", "a(V, Y)"], declared),
            "01234 01243",
            "{barrier}"
        );
    }
    for barrier in ["ends(Z, _)", "(c(Z) -> true ; true)", "findall(U, a(Z, U), _)", "first(Z)"] {
        assert_eq!(
            orders(&["a(X, W)", "b(W, Z)", barrier, "c(Y)"], "first(Z) :- c(Z), !.\n"),
            "0123 1023",
            "{barrier}"
        );
    }
}

#[test]
fn dynamic_facts_move_like_others_but_only_their_types_are_trusted() {
    let (unwritten, written) =
        (":- dynamic d/2.\nd(x, 1).\n", ":- dynamic d/2.\nd(x, 1).\nadd(X) :- assertz(d(X, X)).\n");
    for other in [unwritten, written, ":- dynamic d/2.\n"] {
        assert_eq!(orders(&["a(X, Z)", "d(Z, Y)", "c(X)"], other), ALL, "{other}");
    }
    assert_eq!(orders(&["c(X)", "d(X, Y)", "Y > 0"], unwritten), "012 102 120");
    assert_eq!(orders(&["c(X)", "d(X, Y)", "Y > 0"], written), "012");
    assert_eq!(orders(&["c(X)", "d(X, N)", "Y is 1 / N"], unwritten), "012");
    assert_eq!(orders(&["a(X, W)", "b(W, Z)", "ends(Z, Y)"], ":- dynamic a/2.\n"), "012");
    for filling in [
        ":- assertz(d(y, 2)).",
        "learn(Clause) :- assertz(Clause).",
        ":- maplist(assertz, [d(y, 2)]).",
        ":- consult(unknown).",
    ] {
        assert_eq!(orders(&["a(X, Z)", "d(Z, Y)", "c(X)"], &format!("{unwritten}{filling}\n")), "012", "{filling}");
    }
}

#[test]
fn member_of_a_list_with_an_end_is_a_relation() {
    assert_eq!(orders(&["a(X, Z)", "member(Z, [x, y])", "c(Y)"], ""), ALL);
    assert_eq!(orders(&["list(L)", "c(X)", "member(X, L)"], "list([x]).\n"), "012 021 102");
    assert_eq!(orders(&["a(X, W)", "b(W, Z)", "member(Z, _)"], ""), "012");
    let callers = ["a(X, W)", "b(W, Z)", "member(Z, Y)"];
    assert_eq!(orders(&callers, "q(X) :- p(X, [x]).\nr(X, L) :- p(X, L).\n"), "012 102");
    assert_eq!(orders(&callers, "q(X) :- p(X, [x|_]).\n"), "012");
}

#[test]
fn before_what_may_not_end_only_filters_move() {
    assert_eq!(orders(&["a(X, W)", "b(W, Z)", "c(X)", "loops(Z, Y)"], ""), "0123 0213");
}

#[test]
fn what_is_called_where_order_matters_keeps_its_own() {
    let goals = ["a(X, Z)", "b(Z, Y)", "c(Y)"];
    for caller in [
        "q(X) :- p(X, _), !.",
        "q(X) :- once(r(X)).\nr(X) :- p(X, _).",
        "q(X) :- ( p(X, _) -> true ; true ).",
        "q(L) :- findall(X, p(X, _), L).",
        "q :- p(X, _), write(X), fail.",
        "q(X) :- findall(p(X, _), c(X), [G]), once(G).",
        "q(L) :- maplist(p, L, _).",
        "q(X) :- run(p(X, _)).\nrun(G) :- G, !.",
        "q(X) :- atom_concat(X, '', Name), G =.. [Name, _, _], call(G).",
        "q(X) :- freeze(X, write(X)), p(X, _).",
        "q(X, Y) :- small(X), p(_, Y).\nsmall(X) :- in_range(X).",
        "q(X) :- ( in_range(X), p(X, _) ; true ).",
        "q(X) :- atom_concat(X, '', G), run(G).\nrun(G) :- once(G).",
        "q(X) :- atom_concat(X, '', G), maplist(run, [G]).\nrun(G) :- once(G).",
        "q :- $, p(_, _).",
        "portray(X) :- p(X, _).",
        ":- begin_tests(p).\ntest(a, all(X == [x])) :- p(X, _).\n:- end_tests(p).",
        ":- begin_tests(p).\ntest(a, forall(p(_, _))).\n:- end_tests(p).",
        ":- use_module(library(chr)).\nq(X) <=> p(X, _) | true.",
        ":- set_prolog_flag(occurs_check, error).",
        ":- det(p/2).",
        "q :- format('~@', [(p(X, _), write(X))]).",
        "why(Goal, Body) :- clause(Goal, Body).",
        "q(X) :- catch((p(X, _), X > 1), _, fail).",
        "q(X) --> { p(X, _) }, !.",
        ":- initialization(main).\nmain :- p(_, _).",
        "term_expansion(x, y).",
        ":- dynamic p/2.",
    ] {
        assert_eq!(orders(&goals, &format!("{caller}\n")), "012", "{caller}");
    }
    for caller in [
        "q(X) :- c(X), !, p(X, _).",
        "q(X) :- c(X), \\+ p(X, _).",
        "q(N) :- aggregate_all(count, p(_, _), N).",
        "q(X) :- catch(p(X, _), _, fail).",
        "q(A) :- format(atom(A), '~w', [x]).\nsafely(G) :- catch(G, _, fail).\nr :- safely(q(_)).",
        "q(X) :- freeze(X, write(X)).",
        "q(X) :- in_range(_), p(X, _).",
        "q(X, Y) :- c(X), in_range(X), p(X, Y).",
        ":- use_module(library(clpfd)).\nq(X) :- X #> 1.",
        ":- if(a).\nq.\n:- endif.",
        ":- set_prolog_flag(verbose, silent).",
        "q(D, X) :- X = D.key.",
    ] {
        assert_eq!(orders(&goals, &format!("{caller}\n")), ALL, "{caller}");
    }
}

#[test]
fn clauses_change_places_only_with_pure_neighbours() {
    let count = |clauses: &str| rewritings(&format!("{clauses}\nc(x).")).len();
    assert_eq!(count("p(1) :- c(_).\np(2).\np(3) :- c(_)."), 6);
    assert_eq!(count("p(1) :- c(_).\np(2) :- !.\np(3) :- c(_).\np(4)."), 2);
    assert_eq!(count("p(1) :- c(_).\n:- op(700, xfx, is_a).\np(3) :- c(_)."), 1);
    assert_eq!(count("p(1).\np(2)."), 1);
}

#[test]
fn what_was_left_alone_has_its_place_and_reason() {
    let program = program("p(X) :- q(X),\n  !.\nq(X) :- c(X), c(X).\nc(x).\n");
    let left: Vec<_> = learned(&program, "p(X).", &Options::default()).left_alone;
    let left: Vec<_> = left.iter().map(|it| (&*it.predicate, it.place.line, it.reason, &*it.explanation)).collect();
    assert_eq!(
        left,
        [
            ("p/1", 2, Reason::Cut, "nothing crosses `!`, a cut"),
            ("q/1", 3, Reason::Cut, "it keeps its order, for the sake of a cut at test.pl:2"),
        ]
    );
}

#[test]
fn a_long_chain_of_calls_and_deep_control_overflow_nothing() {
    let chain: String = (0..5000).map(|n| format!("p{n}(X) :- c(Y), p{}(X), c(Y).\n", n + 1)).collect();
    let program = program(&format!("{chain}p5000(X) :- X \\== y, {} c(X).\nc(x).", "\\+ ".repeat(60)));
    assert_eq!(learned(&program, "p0(x).", &Options::default()).inferences.queries, 1);
    assert_eq!(rewritings(&format!("p :- {} c(_).\nq(X) :- c(X), c(_).\nc(x).", "\\+ ".repeat(990))).len(), 1);
}

#[test]
fn generated_programs_mean_the_same_in_every_allowed_order_and_mode() {
    let (mut changed, mut reordered_answers) = (0, 0);
    for seed in 0..400 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let text = generate::program(&mut rng);
        let old = program(&text);
        let scrambled = scramble(&old, |below| rng.random_range(0..below));
        let new = program(&scrambled);
        changed += usize::from(scrambled != text);
        for comment in ["% above", "% beside", "/* beside */", "% between"] {
            assert_eq!(scrambled.matches(comment).count(), text.matches(comment).count());
        }
        for query in generate::queries(&mut rng) {
            let before = observe(&old, &query, 1000);
            let is_kept = |limit| Some(observe(&new, &query, limit)).filter(|after| before.is_kept_by(after));
            let after = is_kept(2000).or_else(|| is_kept(1_000_000));
            reordered_answers += usize::from(after.unwrap_or_else(|| panic!("{query}\n{text}\n{scrambled}")) != before);
        }
    }
    assert!(changed > 300 && reordered_answers > 500, "{changed}, {reordered_answers}");
}
