//! Small random programs that are full of traps for reordering, and queries in every mode.

use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;

const RULES: usize = 6;
const WORDS: [&str; 4] = ["a", "b", "c", "d"];
const VARIABLES: [&str; 5] = ["X", "Y", "Z", "N", "M"];
/// `down` ends, `around` may not, and `loose` leaves variables unbound. Nothing changes
/// `changing`, while `noted` changes within a query. No `catch/3` takes every ball, or it would take the one with
/// which SWI-Prolog cuts a query off.
const HELPERS: &str = "\
:- dynamic changing/1.
changing(b). changing(c).
:- dynamic noted/1, rank/2, unfilled/1.
noted(a). noted(d). rank(a, 1). rank(c, 2). rank(d, 2).
noting(X, Y) :- assertz(noted(X)), findall(Z, noted(Z), All),
    retractall(noted(_)), assertz(noted(a)), assertz(noted(d)), member(Y, All).
tags(a, [b, c]). tags(b, []). tags(c, [a, d, a]). tags(d, other).
among(X, List) :- word(Y), link(Y, _), member(X, List).
safely(Goal) :- catch(Goal, error(_, _), fail).
label(X, Label) :- atom_concat(a, X, Label).
hop(X) --> [X], { word(X), link(X, _) }.
sort_of(a, Y) => word(Y), link(Y, _).
sort_of(_, Y) => Y = b.
lower(a, b). lower(a, c). lower(b, d). lower(c, d).
down(X, Y) :- lower(X, Y).
down(X, Y) :- word(X), lower(X, Z), down(Z, Y).
around(X, Y) :- link(X, Y).
around(X, Y) :- link(X, Z), around(Z, Y).
trap(X) :- X == c, trap(X).
trap(X) :- X \\== c.
loose(a, _). loose(X, X). loose(f(X), X).
unlinked(X) :- \\+ link(X, _).
big(N) :- N > 1.
first(Goal) :- Goal, !.
";

/// A program that defines `p0/2` and onwards. Each calls only those before it.
pub fn program(rng: &mut Pcg64) -> String {
    let mut text = HELPERS.to_owned();
    let (numbers, mixed) = (["0", "1", "2", "3"], ["a", "b", "0", "2", "2.5", "f(a)"]);
    let relations: [(&str, &[&[&str]]); 5] = [
        ("word", &[&WORDS]),
        ("link", &[&WORDS, &WORDS]),
        ("size", &[&WORDS, &numbers]),
        ("weight", &[&WORDS, &["1", "2", "0.5"]]),
        ("value", &[&WORDS, &mixed]),
    ];
    for (name, columns) in relations {
        for _ in 0..rng.random_range(3..8) {
            let row: Vec<_> = columns.iter().map(|values| pick(rng, values)).collect();
            text += &format!("{name}({}).\n", row.join(", "));
        }
    }
    let danger = *[0.0, 0.03, 0.1, 0.25].choose(rng).expect("there are some");
    for rule in 0..RULES {
        for _ in 0..rng.random_range(1..4) {
            text += &clause(rng, rule, danger);
        }
    }
    text
}

/// Calls of each rule with words, numbers and variables, one of which may come twice.
pub fn queries(rng: &mut Pcg64) -> Vec<String> {
    let mut queries = Vec::new();
    for rule in 0..RULES {
        let [first, second, number] = [pick(rng, &WORDS), pick(rng, &WORDS), pick(rng, &["0", "2"])];
        let modes =
            [["A", "B"], ["A", "A"], [first, "B"], ["A", second], [first, second], ["A", number], [first, number]];
        queries.extend(modes.map(|[a, b]| format!("p{rule}({a}, {b})")));
    }
    queries
}

fn clause(rng: &mut Pcg64, rule: usize, danger: f64) -> String {
    let head = pick(rng, &["X, Y", "X, Y", "X, Y", "X, N", "X, N", "X, M", "X, X", "a, Y", "X, f(Y)"]);
    let mut text = format!("{}p{rule}({head}) :-", pick(rng, &["", "", "% above\n"]));
    let (goals, gap) = (rng.random_range(1..7), pick(rng, &["", " ", "\n    "]));
    // Without these, most arithmetic would meet an unbound variable and end the query at once.
    let openers = [" size(X, N), weight(Z, M),", " size(Y, M), size(Z, N),", " size(Z, M),", ""];
    text += pick(rng, &openers);
    for place in 1..=goals {
        let goal = goal(rng, rule, danger, place <= goals / 2, 2);
        text += &format!(
            "{}{goal}{}",
            if place == 1 && gap.is_empty() { " " } else { gap },
            if place < goals { "," } else { "." }
        );
        text += pick(rng, &["", "", "", "", "", " % beside\n", " /* beside */", "\n  % between\n"]);
    }
    text + pick(rng, &["\n", "\n\n", " "])
}

/// The goals that come `early` mostly bind variables, so that the later tests have something to test.
fn goal(rng: &mut Pcg64, rule: usize, danger: f64, early: bool, depth: u32) -> String {
    const BINDERS: [&str; 14] = [
        "changing(w)",
        "rank(w, n)",
        "noted(w)",
        "member(w, [b, a, b])",
        "(tags(w, L), member(w, L))",
        "word(w)",
        "link(w, w)",
        "link(w, w)",
        "size(w, n)",
        "size(w, n)",
        "weight(w, n)",
        "value(w, v)",
        "R(w, w)",
        "R(w, n)",
    ];
    const TESTS: [&str; 22] = [
        "\\+ unfilled(w)",
        "catch(G, error(_, _), fail)",
        "w \\== w",
        "w \\= w",
        "w == w",
        "atom(w)",
        "v = v",
        "w = a",
        "\\+ link(w, w)",
        "\\+ size(w, _)",
        "\\+ G",
        "(G ; G)",
        "(G, G)",
        "n < n",
        "n >= 1",
        "n is n + 1",
        "n is n * 2",
        "n / n > 1",
        "n mod 2 =:= 0",
        "number(n)",
        "unlinked(w)",
        "big(n)",
    ];
    const DANGERS: [&str; 32] = [
        "noting(w, w)",
        "among(w, [c, a])",
        "(tags(w, L), among(w, L))",
        "safely(G)",
        "catch((G, throw(up)), up, G)",
        "catch(G, error(_, _), true)",
        "phrase(hop(w), [w])",
        "sort_of(w, w)",
        "(atom(X), label(X, _))",
        "(freeze(w, write(woke)) ; true)",
        "!",
        "!",
        "(atomic(X) -> write(X) ; write(other))",
        "var(v)",
        "nonvar(v)",
        "v > 0",
        "n is 6 // n",
        "down(w, w)",
        "down(w, w)",
        "around(w, w)",
        "trap(w)",
        "loose(v, v)",
        "(G -> G ; G)",
        "once(G)",
        "first(G)",
        "findall(v, G, [v|_])",
        "aggregate_all(count, G, n)",
        "forall(G, G)",
        "setof(w, link(w, w), [w|_])",
        "(word(w), bagof(n, size(w, n), [n|_]))",
        "(w == c, throw(absent) ; true)",
        "(G, ! ; G)",
    ];
    let shape = loop {
        let is_binder = rng.random_bool(if early { 0.95 } else { 0.45 });
        let shapes: &[&str] = if rng.random_bool(danger) {
            &DANGERS
        } else if is_binder {
            &BINDERS
        } else {
            &TESTS
        };
        let shape = pick(rng, shapes);
        if (rule > 0 || !shape.contains('R')) && (depth > 0 || !shape.contains('G')) {
            break shape;
        }
    };
    let mut fill = |word: &str| match word {
        "w" => pick(rng, &VARIABLES[..3]).to_owned(),
        "n" => pick(rng, &VARIABLES[3..]).to_owned(),
        "v" => pick(rng, &VARIABLES).to_owned(),
        "R" => format!("p{}", rng.random_range(0..rule)),
        "G" => goal(rng, rule, danger, false, depth - 1),
        _ => word.to_owned(),
    };
    let letters: Vec<char> = shape.chars().collect();
    letters.chunk_by(|a, b| a.is_alphabetic() == b.is_alphabetic()).map(|word| fill(&String::from_iter(word))).collect()
}

fn pick<'a>(rng: &mut Pcg64, choices: &[&'a str]) -> &'a str {
    choices.choose(rng).expect("there are some")
}
