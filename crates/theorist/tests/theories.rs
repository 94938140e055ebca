//! Theories as people write them: their syntax, their faults, their size, and writing them back.

use palo_files::Source;
use theorist::{Limit, QueryError, Reasoner, Semantics, Theory};

fn read(text: &str) -> Result<Theory, palo_files::Error> {
    Theory::read(Source::from_bytes("t", text))
}

/// Checks lines of the form `query ? answer`, in turn.
#[track_caller]
fn check(text: &str, cases: &[&str]) {
    let mut reasoner = Reasoner::new(read(text).unwrap(), Semantics::Preferred);
    for (query, expected) in cases.iter().map(|case| case.split_once(" ? ").unwrap()) {
        assert_eq!(reasoner.ask(query).unwrap().unwrap().to_string(), expected, "{query}");
    }
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn connectives_have_every_spelling_and_pooles_precedence() {
    let cases = [
        "not b and a ? yes",
        "a,~b ? yes",
        "a&~~b ? no",
        "~(a, b) ? yes",
        "~(b, (b or a)) ? yes",
        "~ (b, b or a) ? no",
        "b and b or a ? yes",
        "a; b & b ? yes",
        "a or b => b ? no",
        "b <- a ? no",
        "b => b == b ? no",
        "a equiv not b. ? yes",
        "a => false ? no",
    ];
    check("fact a & true. fact not b.", &cases);
}

#[test]
fn a_default_may_be_a_bare_name_or_be_declared_twice() {
    check(
        "default flies(X). fact penguin(X) => ~flies(X). fact penguin(opus).",
        &["flies(tweety) ? yes", "flies(opus) ? no"],
    );
    check("default d(X) : p(X). default d(X) : q(X). fact ~q(a).", &["p(a) ? unknown", "p(b) & q(b) ? yes"]);
}

#[test]
fn constants_are_printed_as_they_are_written() {
    let text = "fact price(tea, 3). fact price('Earl Grey', 4.5). fact price(\"chai\", '3').";
    check(
        text,
        &["price(X, Y) ? yes X = \"chai\", Y = '3'; X = 'Earl Grey', Y = 4.5; X = tea, Y = 3", "price(_, 3) ? yes"],
    );
}

#[test]
fn a_query_leaves_no_trace_on_the_next() {
    let text = "default d(X) : p(X). fact ~p(a).";
    check(
        text,
        &["p(X) ? yes X = _", "p(X) & p(b) ? yes X = b", "p(c) given ~p(c) ? no", "p(X) ? yes X = _", "p(c) ? yes"],
    );
}

#[test]
fn no_to_a_query_with_variables_speaks_of_everyone() {
    check("fact ~flies(opus). fact ~swims(X).", &["flies(X) ? unknown", "swims(X) ? no", "~flies(X) ? yes X = opus"]);
}

#[test]
fn faults_are_reported_with_their_place_and_cause() {
    let deep = format!("fact {}a{}.", "(".repeat(5000), ")".repeat(5000));
    let wide = format!("fact p({}a).", each(65, |number| format!("X{number}, ")));
    for (text, expected) in [
        ("fact a.\nfact b c.", "t:2:8: expected an operator or a full stop"),
        ("fact likes(X, [a]).", "t:1:15: there are no lists"),
        ("fact likes(X, (a & b)).", "but this is a formula"),
        ("fact lives(al, new-york).", "t:1:16: expected a number"),
        ("fact -flies(opus).", "to deny one, write"),
        ("fact a given b.", "belongs only after a whole query"),
        ("fact p(1 / 0).", "t:1:8: this divides by zero"),
        ("fact 1 > 2.", "line 1 contradicts itself"),
        ("default d(f(X)).", "must be different variables"),
        ("depth(65).", "t:1:7: expected a depth from 0 to the limit of 64"),
        ("bird(tweety).", "t:1:1: a statement begins with fact"),
        ("fact a => b => c.", "t:1:13: the priorities clash"),
        ("fact age(X, N) & N > old => adult(X).", "t:1:22: expected a number"),
        ("fact Bird.", "t:1:6: expected a predicate"),
        ("default bird(X) => flies(X).", "t:1:9: a default needs a name"),
        ("default d(tweety) : flies(tweety).", "must be different variables"),
        ("default d(X). default d.", "the default d/1 has this name already"),
        ("default d.\nprefer d > e.", "t:2: unknown default \"e\""),
        ("default d. default e.\nprefer d > e > d.", "t:2: no order can follow this cycle in prefer: "),
        ("default d.\nprefer d > d.", "cycle in prefer: d > d"),
        ("default d(X). default e(X). prefer e(a) > d(a).", "t:1:38: prefer ranks whole defaults"),
        ("fact q & ~(a, b or c).", "t:1:10: the commas here can be read in two ways"),
        ("default d : not(a => b, c).", "two ways"),
        ("fact flies(X) :- bird(X).", "a formula has \"<-\" for it"),
        ("predict p(X).", "without variables"),
        ("fact p(a).\nfact q.\nfact ~p(a).", "t:3: lines 1 and 3 contradict each other"),
        ("fact p & ~p.", "t:1: line 1 contradicts itself"),
        (
            "fact p(X) => q(X).\nfact r(b).\nfact p(a).\nconstraint ~q(X).",
            "t:4: lines 1, 3 and 4 contradict each other",
        ),
        (&deep, "deeper than the limit of 1000"),
        (&wide, "the limit of 64"),
    ] {
        let fault = read(text).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn nesting_up_to_the_limit_makes_few_clauses() {
    let nested = |sign: &str| each(450, |number| format!("(p{number} {sign} ")) + "q" + &")".repeat(450);
    let facts = each(450, |number| format!("fact p{number}.\n"));
    check(&format!("{facts} fact {}.", nested("==")), &["q ? yes", &format!("{} ? yes", nested("&"))]);
    let pairs = each(200, |number| format!("a{number} & b{number} or "));
    check(&format!("fact {pairs} q. {}", each(200, |number| format!("fact ~a{number}.\n"))), &["q ? yes"]);
}

#[test]
fn relations_link_only_those_whom_they_link() {
    // Grounding transitivity over everyone would take 10¹² steps.
    let rules = "fact parent(X, Y) => above(X, Y). fact above(X, Y) & above(Y, Z) => above(X, Z). fact ~above(X, X).
                 default barred(X) : banned(X) => ~noble(X).
                 default born(X, Y) : above(Y, X) & king(Y) => noble(X).
                 fact noble(X) => someone_is_noble. fact king(p10) & banned(p12).\n";
    let families =
        each(10_000, |p| if p % 5 > 0 { format!("fact parent(p{}, p{p}).\n", p - 1) } else { String::new() });
    let cases = [
        "noble(p14) ? yes",
        "noble(p12) ? no",
        "noble(p15) ? unknown",
        "above(p14, p10) ? no",
        "above(p21, X) ? yes X = p22; X = p23; X = p24",
        "someone_is_noble ? yes",
    ];
    check(&(rules.to_owned() + &families), &cases);
    let fault = read(&format!("{rules}{families}fact parent(p9994, p9993).")).unwrap_err();
    assert!(fault.cause.starts_with("lines 1, 8000 and 8005 contradict"), "{fault}");
}

#[test]
fn a_long_chain_is_followed_a_link_at_a_time() {
    let chain = each(600, |n| format!("fact older(n{n}, n{}).\n", n + 1));
    let rules = "fact older(X, Z) <- older(Y, Z), older(X, Y). fact ~older(X, X).";
    check(&(chain + rules), &["older(n0, n600) ? yes", "older(n9, n3) ? no", "older(n3, new) ? unknown"]);
}

#[test]
fn independent_ties_are_not_multiplied_out() {
    let rules = "default d1(X) : quaker(X) => dove(X). default d2(X) : rep(X) => hawk(X).
                 fact ~dove(X) or ~hawk(X). fact dove(X) or hawk(X) => political(X).";
    let theory = read(&(each(100, |p| format!("fact quaker(p{p}) & rep(p{p}).\n")) + rules)).unwrap();
    let mut reasoner = Reasoner::ranked(theory.clone(), Semantics::Preferred, theory.ranking_from("d1 d2").unwrap());
    let mut ask = |query: String| reasoner.ask(&query).unwrap().unwrap().to_string();
    assert_eq!(ask(each(100, |p| format!("political(p{p}) & ")) + "true"), "yes");
    assert_eq!(ask(each(100, |p| format!("dove(p{p}) or ")) + "false"), "unknown");
}

#[test]
fn a_grounding_past_the_limit_is_refused_and_the_next_query_is_answered() {
    let text = each(100, |p| format!("fact p(c{p}).\n")) + "fact p(A) & p(B) & p(C) & p(D) & p(E) => q.";
    let mut reasoner = Reasoner::new(read(&text).unwrap(), Semantics::Preferred);
    assert!(matches!(reasoner.ask("q"), Err(QueryError::Limit(Limit::Grounding(_)))));
    assert_eq!(reasoner.ask("p(c1)").unwrap().unwrap().to_string(), "yes");
}

#[test]
fn prefer_ranks_defaults_and_levels_must_follow_it() {
    let text = "default d : p. default e : ~p. default f : q. prefer e > d.";
    check(text, &["p ? no"]);
    for (levels, expected) in
        [("d > e", "prefer e > d"), ("e d", "prefer e > d"), ("g", "unknown"), ("f > f", "twice"), ("f >", "empty")]
    {
        assert!(read(text).unwrap().ranking_from(levels).unwrap_err().to_string().contains(expected), "{levels}");
    }
}

#[test]
fn defaults_are_rewritten_with_their_comments() {
    for (before, after) in [
        (
            "% Title\n\n% On d.\ndefault d : p. % Beside d.\nfact q. % On q.\n/* On\n e. */\ndefault e :\n  r.\n",
            "% Title\n\n/* On\n e. */\ndefault e :\n  r.\nfact q. % On q.\n% On d.\ndefault d : p. % Beside d.\n",
        ),
        ("% Defaults\r\ndefault d.\r\ndefault e.", "% Defaults\r\ndefault e.\r\ndefault d."),
        ("default d. fact p.\ndefault e. % Last.", "default e. % Last.\n fact p.\ndefault d."),
        ("default d : p.\ndefault e.\ndefault d : q.\n", "default e.\ndefault d : p.\ndefault d : q.\n"),
    ] {
        assert_eq!(read(before).unwrap().rewritten(&["e".to_owned(), "d".to_owned()]), after);
        assert_eq!(read(before).unwrap().rewritten(&["d".to_owned(), "e".to_owned()]).len(), before.len());
    }
}
