//! Reading programs, and writing them back with their comments.

mod support;

use palo_files::Source;
use palo_prolog::{Program, scramble};
use support::rewritings;

/// The one other text of a program whose only choice is between two goals or two clauses.
#[track_caller]
fn swapped(text: &str) -> String {
    const FACTS: &str = "a(1). b(1).";
    let others: Vec<_> = rewritings(&format!("{text}{FACTS}"))
        .iter()
        .map(|new| new.replace(FACTS, ""))
        .filter(|new| new != text)
        .collect();
    assert_eq!(others.len(), 1, "{others:?}");
    others[0].clone()
}

#[test]
fn goals_change_places_and_the_layout_stays() {
    assert_eq!(swapped("% Top.\np(X):-a(X),b( X ). % End.\n"), "% Top.\np(X):-b( X ),a(X). % End.\n");
    assert_eq!(swapped("p(X) :-\r\n\ta(X),\r\n\tb(X).\r\n"), "p(X) :-\r\n\tb(X),\r\n\ta(X).\r\n");
    assert_eq!(swapped("p(X) :- ( a(X), % Stays.\n b(X) ).\n"), "p(X) :- ( b(X), % Stays.\n a(X) ).\n");
}

#[test]
fn a_goal_takes_its_comments_along() {
    assert_eq!(
        swapped("p(X) :- % Head.\n  % Above a.\n  a(X), % Beside a.\n  /* Above b. */\n  b(X). % Beside b.\n"),
        "p(X) :- % Head.\n  /* Above b. */\n  b(X),  % Beside b.\n  % Above a.\n  a(X).  % Beside a.\n"
    );
    assert_eq!(swapped("p(X) :- a(X), % Of a.\r\n b(X). "), "p(X) :-\r\n b(X),\r\n a(X).  % Of a.\r\n ");
}

#[test]
fn a_clause_takes_its_comments_along_but_not_the_predicates() {
    assert_eq!(
        swapped("% All of p.\np(X) :- a(X). % One.\n\n% Two.\np(X) :- b(X).\n"),
        "% All of p.\n% Two.\np(X) :- b(X).\n\np(X) :- a(X). % One.\n"
    );
    assert_eq!(swapped("p(X) :- a(X). p(X) :- b(X). % Two.\n"), "p(X) :- b(X). % Two.\n p(X) :- a(X).\n");
}

#[test]
fn a_moved_goal_reads_as_it_did() {
    assert_eq!(swapped("p:-a(_),\\+b(2).\n"), "p:- \\+b(2),a(_).\n");
    assert_eq!(swapped("p(X) :- X = @, a(X).\n"), "p(X) :- a(X), X = @ .\n");
    assert_eq!(
        swapped(":- op(1000, xfy, &).\n1 & 1.\np(X) :- a(X), X & X.\n"),
        ":- op(1000, xfy, &).\n1 & 1.\np(X) :- (X & X), a(X).\n"
    );
}

fn read(files: &[&str]) -> Result<Program, String> {
    let sources = (1..).zip(files).map(|(number, text)| Source::from_bytes(format!("{number}.pl"), *text));
    Program::read(sources).map_err(|error| error.to_string())
}

#[test]
fn files_are_joined_in_order() {
    let program = read(&[":- op(700, xfx, likes). % No line end.", "ann likes bob."]).unwrap();
    assert_eq!(scramble(&program, |_| 0), ":- op(700, xfx, likes). % No line end.\nann likes bob.");
}

#[test]
fn a_program_is_stored_in_the_encoding_that_it_had() {
    let stored = |files: &[&[u8]]| {
        let program = Program::read(files.iter().map(|bytes| Source::from_bytes("a.pl", *bytes)));
        program.map(|program| program.encoding().encode(&scramble(&program, |_| 0))).map_err(|error| error.to_string())
    };
    let (plain, marked) = ("b(café).\n".as_bytes(), "\u{feff}a(café).\n".as_bytes());
    for bytes in [plain, marked, b"a('\xa35').", b":- encoding(iso_latin_1).\na('Zo\xeb')."] {
        assert_eq!(stored(&[bytes]).unwrap(), bytes);
    }
    assert_eq!(stored(&[plain, marked]).unwrap(), "\u{feff}b(café).\na(café).\n".as_bytes());
    assert_eq!(stored(&[b"a('\xa35').\n", b"b('\xe6\xea')."]).unwrap(), b"a('\xa35').\nb('\xe6\xea').");
    assert_eq!(stored(&[b"\xff\xfe\xe9\0.\0"]).unwrap(), "\u{feff}é.".as_bytes());
    for files in [&[&b"\xef\xbb\xbfa.\nb('\xe9')."[..]][..], &[plain, b"a.\nc('\xa35')."]] {
        let error = stored(files).unwrap_err();
        assert!(error.starts_with("a.pl:2:4: this is not in the encoding"), "{error}");
    }
}

#[test]
fn a_query_may_go_on_after_a_comma() {
    let program = support::program("a(1). b(1).");
    let learned = support::learned(&program, "a(X),\n  % Why.\n  b(X).\nb(1)\n", &Default::default());
    assert_eq!(learned.inferences.queries, 2);
}

#[test]
fn what_prolog_would_refuse_or_drop_is_refused_with_its_place() {
    for (files, error) in [
        (&["a.\nb(c d)."][..], "1.pl:2:5: expected \",\" or \")\", but found \"d\""),
        (&["a.\n X."], "1.pl:2:2: a clause must begin with a name"),
        (&["a :- b, 1."], "1.pl:1:1: a number or a string cannot be a goal"),
        (&["a.\natom(carbon)."], "1.pl:2:1: atom/1 is built in"),
        (&["a(1),\na(2)."], "is a comma typed for a full stop"),
        (&["a --> b, 1."], "1.pl:1:1: a number cannot be a part of a grammar rule"),
        (&[":- ['2'].", "b.\n:- consult('1')."], "2.pl:2:1: 1.pl loads 2.pl loads 1.pl, and Prolog would never end"),
        (&["a.\n:- include('1')."], "1.pl:2:1: 1.pl loads 1.pl, and Prolog would never end"),
        (&[":- use_module(library(clpfd), [label/1]).\na(X) :- X #> 1."], "1.pl:2:11: expected an operator"),
        (&[":- module(m, []).\n:- op(700, xfx, of).", "a of b."], "2.pl:1:3: expected an operator"),
        (&[":- op(1300, xfx, a)."], "1.pl:1:1: expected op(Priority, Type, Name)"),
        (&["a(1).", "b.\na(2)."], "2.pl:2:1: a/1 is defined in 1.pl too"),
        (&["\u{feff}:- encoding(iso_latin_1).\na(é)."], "1.pl:1:1: the new program is written in UTF-8"),
    ] {
        let found = read(files).unwrap_err();
        assert!(found.contains(error), "{found}");
    }
}
