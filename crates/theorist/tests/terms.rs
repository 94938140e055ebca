//! Numbers, function symbols, given facts and individuals without names.

use palo_files::Source;
use theorist::{Reasoner, Semantics, Theory, Truth, learn};

fn read(text: &str) -> Result<Theory, palo_files::Error> {
    Theory::read(Source::from_bytes("t", text))
}

/// Checks lines of the form `query ? answer`, or `query ? !part of an error`.
#[track_caller]
fn check(text: &str, cases: &[&str]) {
    let mut reasoner = Reasoner::new(read(text).unwrap(), Semantics::Preferred);
    for (query, expected) in cases.iter().map(|case| case.split_once(" ? ").unwrap()) {
        match (reasoner.ask(query), expected.strip_prefix('!')) {
            (Err(fault), Some(cause)) => assert!(fault.to_string().contains(cause), "{query}: {fault}"),
            (answer, _) => assert_eq!(answer.expect(query).unwrap().to_string(), expected, "{query}"),
        }
    }
}

#[test]
fn a_policy_compares_and_calculates_with_the_facts_of_each_request() {
    let cases = [
        "pay(c) given total(c, 100) ? yes",
        "pay(c) given total(c, 100.01) ? no",
        "pay(c) given nights(c, 3) & rate(c, 33.33) ? yes",
        "pay(c) given nights(c, 3) & rate(c, 200) & approver(c, ann) ? no",
        "pay(c) given nights(c, 3) & rate(c, 200) & approver(c, bo) ? yes",
        "pay(c) given total(c, 5) & claimant(c, bo) & approver(c, bo) ? no",
        "pay(c) ? no",
        "total(c, T) given nights(c, 3), rate(c, 0.1) ? yes T = 0.3",
        "total(c, 10.0) given nights(c, 4), rate(c, 2.5) ? yes",
        "pay(C) given total(c, 1) & total(d, 1000) ? yes C = c",
        "limit(A, L) & L > 2 * 250 ? yes A = bo, L = 5000",
        "explain pay(c) given total(c, 7) ? yes {small(c)}",
        "pay(c) given total(c, lots) ? !line 4 of the theory, expected a number of up to 28 digits, but got lots",
        "pay(c) given total(C, 1) ? !cannot have variables",
        "pay(c) given ~limit(ann, 500) ? !what is given contradicts",
        "limit(zed, L) given pay(c) & ~pay(c) ? !what is given contradicts",
    ];
    check(include_str!("../../../examples/theorist/expenses.th"), &cases);
}

#[test]
fn arithmetic_is_prologs_but_exact_on_decimals() {
    let sums = [
        ("A + B * 2 - 1", "-4"),
        ("A // B", "-3"),
        ("A mod B", "1"),
        ("-A mod -B", "-1"),
        ("A / B", "-3.5"),
        ("min(A, B) + max(A, 0.1) + abs(A) + 0.2", "0.3"),
        ("A-1", "-8"),
    ];
    for (sum, value) in sums {
        let text = format!("fact pair(-7, 2). fact pair(A, B) & C is {sum} => result(C).");
        check(&text, &[&format!("result(C) ? yes C = {value}")]);
    }
    let ratio =
        "fact of(a, 0). fact of(b, 4). fact of(X, Q) & Q \\= 0 => share(X, 1 / Q). fact of(X, Q) => bad(X, 1 / Q).";
    check(ratio, &["share(X, S) ? yes X = b, S = 0.25", "bad(a, S) ? !divides by zero"]);
    let factorial = "fact f(0, 1). fact N > 0 & f(N - 1, F) => f(N, N * F).";
    check(factorial, &["f(20, F) ? yes F = 2432902008176640000", "f(40, F) ? !limit of 28 digits"]);
}

#[test]
fn a_number_that_nothing_binds_is_refused_and_not_guessed() {
    let text = "fact X > 5 => big(X). fact X < 9 => ~huge(X). fact big(X) => huge(X).";
    check(text, &["big(10) ? yes", "big(X) ? !could be any number", "big(7) ? !contradict each other for a number"]);
    check("default d(X) : ~p(X). fact X > 5 & X < 7 => ~d(X). fact ~p(1).", &["p(8) ? no", "p(6) ? unknown"]);
    check("fact n(0). fact n(X) => n(X + 1).", &["n(N) ? !limit of 1000000 terms"]);
}

#[test]
fn different_names_are_different_individuals() {
    let text = "fact colour(X, C) & C \\= D => not colour(X, D). fact colour(sky, blue).";
    check(text, &["colour(sky, red) ? no", "colour(sea, red) ? unknown", "colour(sky, C) ? yes C = blue"]);
    let fault = read("fact age(X, A) & age(X, B) => A = B.\nfact age(al, 3).\nfact age(al, 4).").unwrap_err();
    assert!(fault.cause.contains("lines 1, 2 and 3 contradict"), "{fault}");
}

#[test]
fn the_new_words_still_name_predicates() {
    let text = "fact is(tweety, bird) & given(a, b) & depth(3) & mod(a, b) & sign(-). fact is(X, Y) => kind(Y).";
    check(text, &["kind(K) ? yes K = bird", "given(a, X) ? yes X = b", "depth(3) & mod(a, b) ? yes", "sign(-) ? yes"]);
}

#[test]
fn explanations_may_need_someone_unnamed_or_a_choice() {
    let orders = "default ordered(X). fact ordered(X) => busy. fact not ordered(ann).";
    check(orders, &["explain busy ? yes {ordered(_)}", "predict busy ? yes {ordered(_)}", "ordered(X) ? yes X = _"]);
    check(orders, &["explain busy given ordered(ann) or ~ordered(ann) or known(bo) ? yes {ordered(bo)}"]);
    let two = "default a(X). default b(X). fact a(X) & b(Y) => g. fact ~(a(X) & b(X)).";
    check(two, &["explain g ? yes {a(_), b(_2)}"]);
    let choice = "fact p(a) or p(b). default d : q(a) or q(b) or q(c). fact ~q(c) & r(e).";
    check(choice, &["explain p(X) ? yes X = a or X = b {}", "explain q(X) ? yes X = a or X = b {d}", "p(X) ? unknown"]);
    let blocks = "fact on(a, b) & on(b, c) & green(a) & ~green(c).";
    check(blocks, &["explain on(X, Y) & green(X) & ~green(Y) ? yes X = a, Y = b or X = b, Y = c {}"]);
}

#[test]
fn yale_shooting_has_its_two_extensions() {
    let (waited, shot) = ("do(wait, do(load, s0))", "do(shoot, do(wait, do(load, s0)))");
    let text = include_str!("../../../examples/theorist/yale.th");
    let cases = [
        format!("explain ~holds(alive, {shot}) ? yes {{persists(loaded, wait, do(load, s0))}}"),
        format!("holds(alive, {shot}) ? unknown"),
        format!("holds(alive, {shot}) given holds(loaded, {waited}) ? no"),
        "holds(F, do(load, s0)) & F \\= alive ? yes F = loaded".to_owned(),
    ];
    check(text, &cases.each_ref().map(String::as_str));
    let mut reasoner = Reasoner::new(read(text).unwrap(), Semantics::Preferred);
    let anomalous = reasoner.ask(&format!("explain holds(alive, {shot})")).unwrap().unwrap();
    assert_eq!(anomalous.truth, Truth::Yes);
    assert_eq!(reasoner.ask(&format!("predict ~holds(alive, {shot})")).unwrap().unwrap().truth, Truth::No);
}

#[test]
fn terms_are_built_as_deep_as_is_stated_or_written() {
    let numerals = "fact nat(z). fact nat(X) => nat(s(X)).";
    check(numerals, &["nat(s(s(X))) ? yes X = s(z); X = z", "nat(s(s(s(s(s(z)))))) ? yes"]);
    check(&format!("{numerals} depth(1)."), &["nat(X) ? yes X = s(z); X = z"]);
    check("fact p(f(X)). fact p(Y) => q(g(Y)). fact q(Z) => r.", &["r ? yes", "q(Z) ? yes Z = g(f(_))"]);
    let deep = format!("fact q.\nfact p({}z{}).", "s(".repeat(65), ")".repeat(65));
    assert!(
        read(&deep).unwrap_err().to_string().contains("t:2:136: function symbols nest deeper than the limit of 64")
    );
}

/// An adder of three bits, whose gates may be stuck at 0, written as Poole (1994) writes circuits.
fn adder() -> (String, Vec<[String; 4]>) {
    let mut text = "default ok(G). default stuck(G). fact ~(ok(G) & stuck(G)).
        fact val(P, on) == ~val(P, off). fact wire(P, Q) & val(P, V) => val(Q, V).
        fact stuck(G) & gate(G, T) => val(out(G), off).
        fact ok(G) & gate(G, T) & table(T, A, B, C) & val(in(1, G), A) & val(in(2, G), B) => val(out(G), C).
        fact val(c0, off).\n"
        .to_owned();
    for (kind, outputs) in [("xor_gate", [0, 1, 1, 0]), ("and_gate", [0, 0, 0, 1]), ("or_gate", [0, 1, 1, 1])] {
        for (row, output) in outputs.into_iter().enumerate() {
            let [a, b, c] = [row / 2, row % 2, output].map(|bit| ["off", "on"][bit]);
            text += &format!("fact table({kind}, {a}, {b}, {c}).\n");
        }
    }
    let mut gates = Vec::new();
    for bit in 0..3 {
        text += &format!("fact val(a{bit}, on) & val(b{bit}, off).\n");
        let carry = if bit == 0 { "c0".to_owned() } else { format!("out(o{})", bit - 1) };
        let wiring = ["x# xor_gate a# b#", "s# xor_gate out(x#) C", "g# and_gate a# b#", "h# and_gate out(x#) C"];
        for gate in wiring.into_iter().chain(["o# or_gate out(g#) out(h#)"]) {
            let words = gate.replace('#', &bit.to_string()).replace('C', &carry);
            let gate: [String; 4] = words.split(' ').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
            let [name, kind, one, two] = &gate;
            text += &format!("fact gate({name}, {kind}) & wire({one}, in(1, {name})) & wire({two}, in(2, {name})).\n");
            gates.push(gate);
        }
    }
    (text, gates)
}

#[test]
fn the_diagnoses_of_fifteen_gates_are_those_of_a_simulation() {
    let (text, gates) = adder();
    let mut reasoner = Reasoner::new(read(&text).unwrap(), Semantics::Preferred);
    let answer = reasoner.ask("explain val(out(s0), off) & val(out(s1), on) & val(out(s2), on)").unwrap().unwrap();
    let diagnoses: Vec<_> = answer.explanations.unwrap().into_iter().map(|it| it.defaults).collect();
    let shows_the_symptom = |stuck: u32| {
        let mut high = vec!["a0".to_owned(), "a1".to_owned(), "a2".to_owned()];
        for (place, [name, kind, one, two]) in gates.iter().enumerate() {
            let (one, two) = (high.contains(one), high.contains(two));
            let is_high = [one != two, one && two, one || two]["xao".find(&kind[..1]).unwrap()];
            high.extend((is_high && stuck >> place & 1 == 0).then(|| format!("out({name})")));
        }
        ["out(s0)", "out(s1)", "out(s2)"].map(|sum| high.iter().any(|it| it == sum)) == [false, true, true]
    };
    let masks = |diagnosis: &Vec<String>| {
        let has = |mode: &str, place: &usize| diagnosis.contains(&format!("{mode}({})", gates[*place][0]));
        ["ok", "stuck"].map(|mode| (0..15).filter(|place| has(mode, place)).map(|place| 1 << place).sum::<u32>())
    };
    let masks: Vec<[u32; 2]> = diagnoses.iter().map(masks).collect();
    for stuck in 0..1 << 15 {
        let is_covered = masks.iter().any(|[ok, faulty]| ok & stuck == 0 && faulty & !stuck == 0);
        assert_eq!(is_covered, shows_the_symptom(stuck), "{stuck:b}");
    }
    let is_within = |one: &[u32; 2], other: &[u32; 2]| one != other && (0..2).all(|at| one[at] & !other[at] == 0);
    assert!(!masks.iter().any(|one| masks.iter().any(|other| is_within(one, other))));
}

#[test]
fn examples_bring_their_own_facts() {
    let theory =
        "default low(R) : sum(R, S) & S < 500 => verdict(R, pay(S)). default held(R) : new(R) => verdict(R, wait).
                  fact verdict(R, A) & verdict(R, B) => A = B.";
    let examples = (0..200).map(|sum| match sum % 2 {
        0 => format!("example verdict(r, V) given sum(r, {sum}) & new(r) : V = wait.\n"),
        _ => format!("example verdict(r, V) : V = pay({sum}.0) given sum(r, {sum}).\n"),
    });
    let examples = Source::from_bytes("seen", examples.collect::<String>());
    let learned = learn::learn(read(theory).unwrap(), examples, &Default::default(), None, &mut ()).unwrap();
    assert_eq!(learned.verdict.result, ["held", "low"]);
    assert_eq!((learned.scores.start.right, learned.scores.result.right), (100, 200));
}

#[test]
fn a_query_that_is_likely_a_slip_gets_a_note() {
    let mut reasoner =
        Reasoner::new(read("default d(R) : staff(R) => grant(R). explain grnat(a).").unwrap(), Semantics::Single);
    let mut notes = |query| reasoner.ask(query).unwrap().unwrap().notes.concat();
    assert_eq!(notes("grant(r) given staff(r) & 1 < 2"), "");
    assert_eq!(notes("grnat(r)"), "the theory never mentions grnat/1");
    assert_eq!(notes("grant(r) given staf(r)"), "the theory never mentions staf/1");
    assert!(notes("staff(r) => grant(r)").contains("B given A"));
}
