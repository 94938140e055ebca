//! Prolog programs, default theories and CNF theories, each with its queries.

use horn::{Explainer, Queries};
use palo_prolog::Program;
use theorist::{Reasoner, Semantics, learn};

use crate::{Attempt, JOINT, Reader, files, sample, source};

pub const PROLOG: Reader = Reader { name: "prolog", read: prolog, seeds: prolog_seeds };
pub const THEORIST: Reader = Reader { name: "theorist", read: theorist, seeds: theorist_seeds };
pub const HORN: Reader = Reader { name: "horn", read: horn, seeds: horn_seeds };

fn prolog(input: &[u8]) -> Attempt {
    let [text, queries] = files(input);
    let program = Program::read([source(text)])?;
    let scrambled = palo_prolog::scramble(&program, |choices| choices - 1);
    Program::read([source(scrambled.as_bytes())]).expect("a reordered program reads again");
    let options = palo_prolog::Options { limit: Some(200), ..Default::default() };
    palo_prolog::learn(&program, source(queries), &options, None, &mut ())?.graph(true);
    Ok(())
}

fn prolog_seeds() -> Vec<String> {
    let syntax = r#":- op(700, xfx, ===>). :- dynamic d/1. :- table t/1.
a(0'a, 0x1F, -1.5e3, "s\n\x41\", `c`, 'q''', [1, 2|T], {T}). /* Above. */ b(1). b(2).
p(X) :- b(X), % Beside.
    b(Y), \+ d(X), Z is X ** Y mod 3, ( Z > 1 -> true ; X ===> Y ), !.
p(L) :- setof(X, Y^a(X, Y), L), length(L, _), atom_codes(A, "é"), format("~w", [A]).
g --> [a], g.
"#;
    let staff = sample("examples/prolog/staff.pl", 30) + "person(a). team(a, b).\n";
    vec![
        [syntax, "?- p(X).\nb(X),\n p(X)\n/* A\nnote. */ once(p(1)).\n"].join(JOINT),
        [&staff, "reviewer(a, B).\n"].join(JOINT),
    ]
}

fn theorist(input: &[u8]) -> Attempt {
    let [text, queries, examples] = files(input);
    let theory = theorist::Theory::read(source(text))?;
    let reversed: Vec<String> = theory.defaults().iter().rev().cloned().collect();
    theorist::Theory::read(source(theory.rewritten(&reversed).as_ref())).expect("a reordered theory reads again");
    let semantics = if input.len() % 2 == 0 { Semantics::Preferred } else { Semantics::Single };
    let mut reasoner = Reasoner::new(theory.clone(), semantics).with_reasons(true);
    for query in str::from_utf8(queries)?.lines() {
        drop(theory.ranking_from(query));
        reasoner.ask(query)?.map(|answer| answer.to_string());
    }
    learn::learn(theory, source(examples), &learn::Options::default(), None, &mut ())?;
    Ok(())
}

fn theorist_seeds() -> Vec<String> {
    let zelda = sample("examples/theorist/zelda.th", 20);
    let links = "default d(X, Y) : r(X, Y) => ~r(Y, X). /* A */ default e.\nprefer d > e.\nconstraint not (e & q(1)).\n\
                 fact r(X, Z) <- r(X, Y), r(Y, Z).\nfact r(a, \"b\") or q(1) == true.\n";
    let (expenses, yale) = (sample("examples/theorist/expenses.th", 20), sample("examples/theorist/yale.th", 5));
    let claim = "pay(c) given nights(c, 2) & rate(c, -1.5e1 mod 7)";
    let sums = "depth(2). fact n(1). fact n(X) & X < 3 & Y is abs(X // 1) + 1 => n(Y) or m(f(Y, Z)). default d(X).";
    vec![
        [expenses.as_str(), &format!("{claim}\ntotal(C, T) & T \\= 1\n"), &format!("example {claim} : no.\n")].join(JOINT),
        [&yale, "explain ~holds(F, do(A, s0))\n", "example holds(alive, S) : S = do(load, s0).\n"].join(JOINT),
        [sums, "explain m(X)\nn(2 * 1)\n", "example n(N) : N = 2.0.\n"].join(JOINT),
        [&zelda, "color(zelda, C)\nexplain color(X, Y)\n", "example color(zelda, C)\n : C = white.\n"].join(JOINT),
        [links, "predict r(a, b).\n~r(X, _)\n", "/* Seen\n*/ example e : no. example q(1) : yes.\n"].join(JOINT),
    ]
}

fn horn(input: &[u8]) -> Attempt {
    let [text, queries] = files(input);
    let theory = horn::Theory::read(source(text))?;
    let again = horn::Theory::read(source(theory.to_dimacs().as_bytes())).expect("a written theory reads again");
    assert_eq!(again.clauses(), theory.clauses());
    // Tables by variable are sound up to the stated limit, and would take all of the fuzzer's time.
    if theory.clauses().lits().iter().any(|lit| lit.var().index() > 10_000) {
        return Ok(());
    }
    if let Ok(defects) = horn::Defects::of(&theory) {
        defects.redundant.iter().for_each(|redundant| drop(redundant.reason(&theory)));
    }
    let (mut cascade, mut queries) = (horn::Cascade::new(&theory)?, Queries::open(&theory, source(queries))?);
    while let Some(batch) = queries.next_batch()? {
        for query in batch.iter().filter(|query| query.iter().all(|lit| lit.var().index() <= 10_000)) {
            let denial: Vec<_> = query.iter().map(|&lit| !lit).collect();
            assert_eq!(cascade.entails(query), Explainer::new(&theory, &denial).conflict().is_some());
            theory.spell_clause(query);
        }
    }
    Ok(())
}

fn horn_seeds() -> Vec<String> {
    let xml = "<featureModel><struct><alt name='A'><feature name='B'/><and name='C'><or name='D' mandatory='true'/></and>\
               </alt></struct><constraints><rule><imp><not><var>B</var></not><atmost1><var>C</var><conj><var>A</var>\
               </conj></atmost1></imp></rule></constraints></featureModel>";
    let names = "c 1 \"a b\"\r\nc 2$ 3\r\nc 3 É bool\r\np cnf 4 2\r\n1 -2\t0 c Note\r\n3\r\n4 0\r\n%\r\n0\r\n";
    vec![
        [&sample("examples/horn/car.cnf", 100), "-4 6 0\n1 2 -3 4 0\n!Touring navigation # Note\n"].join(JOINT),
        [&sample("examples/horn/car.uvl", 100), "!\"Cruise control\" Automatic\n"].join(JOINT),
        ["/* A */ features\n A {x [1], constraints [!(A <=> B)]}\n\t[1..*]\n\t\tB\n\t\tC\n", "A\n"].join(JOINT),
        [xml, "A !B\n"].join(JOINT),
        [names, "p cnf 4 1\r~\"a b\",é\r+03 ¬3\r"].join(JOINT),
    ]
}
