//! Programs of several files and modules, their flags and their notations. The answers are SWI-Prolog's.

mod support;

use palo_files::Source;
use palo_prolog::{Options, Program, scramble};
use support::{learned, observe::observe};

/// The files are 1.pl, 2.pl and so on.
#[track_caller]
fn read(files: &[&str]) -> Program {
    Program::read((1..).zip(files).map(|(number, text)| Source::from_bytes(format!("{number}.pl"), *text))).unwrap()
}

fn answers(program: &Program, query: &str) -> String {
    let observed = observe(program, query, 10_000);
    format!("{} {}", observed.answers.concat(), observed.ending)
}

#[test]
fn a_loaded_file_stands_where_it_is_loaded_in_whichever_order_they_are_named() {
    let joined = |files: &[&str]| scramble(&read(files), |_| 0);
    assert_eq!(joined(&[":- consult('2'). % Facts.\n:- b.\n", "b."]), "% :- consult('2'). % Facts.\nb.\n:- b.\n");
    assert_eq!(
        joined(&["a of b.\n", ":- op(200, xfx, of).\n:- ['1']."]),
        ":- op(200, xfx, of).\n% :- ['1'].\na of b.\n"
    );
    assert_eq!(joined(&[":- ['2',\n '3']. a.", "b.", "c."]), "% :- ['2',\n%  '3'].\nb.\nc.\n a.");
    assert_eq!(
        joined(&[":- ensure_loaded('2').\na.", ":- ensure_loaded('1').\nb."]),
        "% :- ensure_loaded('2').\n% :- ensure_loaded('1').\nb.\na."
    );
    assert_eq!(joined(&[":- ensure_loaded(other).\n", "b."]), ":- ensure_loaded(other).\nb.");
}

#[test]
fn what_cannot_be_joined_has_its_place() {
    for (files, error) in [
        ([":- module(m, []).", "b."], "1.pl:1:1: a file with a module cannot be joined"),
        ([":- ['2', other].", "b."], "1.pl:1:1: a file with a directive that does more"),
        (["a.\n:- consult('2'), b.", "b."], "1.pl:2:1: a file with a directive that does more"),
        (["a.", "#!/usr/bin/swipl\nb."], "2.pl:1:1: a file with #!"),
        (["a.\nend_of_file.", "b."], "1.pl:2:1: a file with end_of_file"),
    ] {
        let found = read(&files).check_joinable().unwrap_err().to_string();
        assert!(found.starts_with(error), "{found}");
    }
}

#[test]
fn each_module_calls_the_predicate_that_it_sees() {
    let program = read(&[
        ":- use_module('2').\n:- use_module('3', [get/1 as other]).\nown(0).\nall(A, B, C) :- get(A), other(B), own(C).",
        ":- module(a, [get/1, op(200, xfx, of)]).\n:- use_module('3', []).\nget(X) :- findall(Y, own(Y), [X]).\nown(1 of 1).",
        ":- module(b, [get/1]).\n:- use_module('2', []).\nget(X) :- own(X), append(X, X, X).\nown(2).\nappend(2, 2, 2).\n\
         late(X) :- G = own(X), G.",
    ]);
    for (query, expected) in [
        ("all(A, B, C)", "[of(1,1),2,0] end"),
        ("get(X of _)", "[1,1] end"),
        ("b:own(X), own(Y)", "[2,0] end"),
        ("b:late(X)", " unrun"),
    ] {
        assert_eq!(answers(&program, query), expected, "{query}");
    }
}

#[test]
fn quotes_mean_what_the_flag_of_their_module_says() {
    for (flag, expected) in [("atom", "ab"), ("codes", "[97,98]"), ("chars", "[a,b]"), ("string", "\"ab\"")] {
        let first = format!("a(\"ab\").\n:- set_prolog_flag(double_quotes, {flag}).\nb(\"ab\").");
        let program = read(&[&first, "c(\"ab\").", ":- module(m, [d/1]).\nd(\"ab\")."]);
        let found = answers(&program, "a(A), b(B), c(B), d(A), B = \"ab\"");
        assert_eq!(found, format!("[\"ab\",{expected}] end"));
    }
}

#[test]
fn grammar_rules_and_single_sided_rules_run() {
    let program = read(&["as([a|As]) --> [a], !, as(As).\nas([]) --> [].\npeek(X), [X] --> [X].\n\
         no_b --> \\+ \"b\", ( [_] -> [] ; { fail } ).\n\
         kind(f(X, X), K) => K = same.\nkind(N, K), integer(N) => K = number.\nkind(a, K) => K = a."]);
    for (query, expected) in [
        ("phrase(as(As), [a, a, b], Rest)", "[[a,a],[b]] end"),
        ("phrase(peek(X), [1, 2], Rest)", "[1,[1,2]] end"),
        ("member(X, `ab`), phrase(no_b, [X])", "[97] end"),
        ("kind(f(1, 1), K), kind(3, L)", "[same,number] end"),
        ("kind(f(_, _), _)", " error"),
        ("kind(_, _)", " error"),
    ] {
        assert_eq!(answers(&program, query), expected, "{query}");
    }
}

#[test]
fn a_call_sees_the_facts_as_they_were_and_each_query_begins_afresh() {
    let program = read(&[":- dynamic n/1.\nn(1). n(2).\nadd(X) :- assertz(n(X)).\ndrop(X) :- retract(n(X))."]);
    for (query, expected) in [
        ("n(X), add(X)", "[1][2] end"),
        ("add(3), n(X), ignore(drop(2))", "[1][2][3] end"),
        ("asserta(n(0)), drop(1), add(_), n(X)", "[_0,0][_0,2][_0,_1] end"),
        ("drop(X), add(X)", "[1][2] end"),
        ("n(X)", "[1][2] end"),
    ] {
        assert_eq!(answers(&program, query), expected, "{query}");
    }
}

#[test]
fn a_predicate_that_the_prover_cannot_run_is_not_called_missing() {
    for (text, because) in [
        (":- table p/1.\np(1).", "tabled at 1.pl:1"),
        ("p(1).\np(X) :- X = _{a: 1}.a.", "written with a dict, a long number or the like at 1.pl:2"),
        (":- if(a).\np(1).\n:- else.\np(2).\n:- endif.", "compiled only on a condition at 1.pl:2"),
        (
            ":- dynamic p/1.\nfill :- assertz(p(1)).\n:- initialization(fill).",
            "changed while the program loads at 1.pl:3",
        ),
        (
            ":- use_module(library(coinduction)).\n:- coinductive p/1.\np(1).",
            "named by a directive that PALO does not know at 1.pl:2",
        ),
    ] {
        let program = read(&[text]);
        let account = learned(&program, "p(X).", &Options::default()).account;
        assert_eq!((account.unknown.as_deref(), account.unknown_because.as_deref()), (Some("p/1"), Some(because)));
    }
}
