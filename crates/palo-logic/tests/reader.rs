//! The reader, against terms written out by hand and against its own printer.

use palo_logic::{DEEPEST, Fixity, Operators, Reader, Symbol, Symbols, SyntaxError, Term};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

fn read(text: &str) -> Result<String, SyntaxError> {
    let mut symbols = Symbols::new();
    let (operators, mut reader) = (Operators::prolog(&mut symbols), Reader::new(text));
    let mut shown = Vec::new();
    while let Some(sentence) = reader.next_sentence(&mut symbols, &operators)? {
        shown.push(sentence.term.show(&symbols).to_string());
    }
    Ok(shown.join(" "))
}

#[test]
fn prolog_reads_as_prolog_does() {
    for (text, canonical) in [
        ("a :- b, c ; \\+ d -> e.", ":-(a, ;(','(b, c), ->(\\+(d), e)))"),
        ("X is 1 - 2 - 3 * -4 ^ 2 ^ X.", "is(_0, -(-(1, 2), *(3, ^(-4, ^(2, _0)))))"),
        ("f(- 1, -(1), - a, 2-1, 2 -1, -).", "f(-(1), -(1), -(a), -(2, 1), -(2, 1), -)"),
        ("f(_, _, A, A, _B, _B).", "f(_0, _1, _2, _2, _3, _3)"),
        ("f(a :- b, (c, d), - = x).", "f(:-(a, b), ','(c, d), =(-, x))"),
        ("[a, b | [c | T]] = [[], '[]', {}, {x, y}].", "=([a, b, c|_0], [[], '[]', '{}', '{}'(','(x, y))])"),
        ("n(0x1F, 0b11, 0o17, 16'ff, 0'a, 0''', 0'\\n, 1_000, 007).", "n(31, 3, 15, 255, 97, 39, 10, 1000, 7)"),
        ("n(1.5, 1e3, -2.5E-1, -9223372036854775808).", "n(1.5, 1000.0, -0.25, -9223372036854775808)"),
        ("q('it''s', 'a\\x41\\\\u00e9\\\\', \"s\", `ab`, '').", "q('it\\'s', 'aAé\\\\', \"s\", [97, 98], '')"),
        (":- dynamic a/1, b/2.", ":-(dynamic(','(/(a, 1), /(b, 2))))"),
        ("#!/usr/bin/swipl\r\nété(Ünï). /* . */ b.% c.\rd.", "été(_0) b d"),
        ("\\+ (a, b). \\+(a, b).", "\\+(','(a, b)) \\+(a, b)"),
    ] {
        assert_eq!(read(text).unwrap(), canonical, "{text}");
    }
}

#[test]
fn extensions_are_read_on_request_and_say_whether_they_are_exact() {
    let mut symbols = Symbols::new();
    let operators = Operators::prolog(&mut symbols);
    let mut extended = |text| {
        let mut reader = Reader::new(text).with_extensions();
        let sentence = reader.next_sentence(&mut symbols, &operators).unwrap().unwrap();
        sentence.is_exact.then(|| sentence.term.show(&symbols).to_string())
    };
    assert_eq!(
        extended("f(1 000 000, a|b, {}(x), [](y), -{z}).").unwrap(),
        "f(1000000, '|'(a, b), '{}'(x), [](y), -('{}'(z)))"
    );
    for text in [
        "a(_{k: 1}).",
        "a(#{}.put(k, 1).k).",
        "X = D.K.b.",
        "f().",
        "a(1r3).",
        "a(-1.0Inf).",
        "a(9223372036854775808).",
        "a({|html(X)||<p>|}).",
    ] {
        assert!(extended(text).is_none() && read(text).is_err(), "{text}");
    }
}

#[test]
fn errors_have_their_place() {
    for (text, error) in [
        ("a.\r\nb(c\n d).", "3:2: expected \",\" or \")\", but found \"d\""),
        ("a :- b\n\n", "1:7: expected an operator or a full stop, but the text ends"),
        ("é :- b, .", "1:9: expected a term, but found \".\""),
        ("a = b = c.", "1:7: the priorities clash at \"=\"; add brackets"),
        ("a.\rb('c).", "2:3: this quote is never closed"),
        ("a. /* b.", "1:4: this comment is never closed"),
        ("a('\\q').", "1:4: unknown escape; write \\\\ for a backslash"),
        ("a(9223372036854775808).", "1:3: this number does not fit in 64 bits"),
        ("a(‘b’).", "1:3: unexpected character '‘'; quotes must be straight"),
        ("a(\0).", "1:3: unexpected character '\\0'"),
    ] {
        assert_eq!(read(text).unwrap_err().to_string(), error);
    }
}

#[test]
fn nesting_is_read_to_the_limit_and_refused_beyond() {
    for (open, close) in [("f(", ")"), ("(", ")"), ("[", "]"), ("{", "}"), ("\\+ ", ""), ("a, ", ""), ("", "+1")] {
        let nested = |depth| format!("{}a{} .", open.repeat(depth), close.repeat(depth));
        assert!(read(&nested(DEEPEST - 1)).is_ok(), "{open}");
        assert!(read(&nested(100 * DEEPEST)).unwrap_err().cause.contains("deeper than the limit"), "{open}");
    }
    assert!(read(&format!("[{}a].", "a,".repeat(100 * DEEPEST))).is_ok());
}

#[test]
fn a_caller_has_its_own_operators_spans_and_comments() {
    let (mut symbols, mut operators) = (Symbols::new(), Operators::none());
    for (priority, fixity, name) in [(950, Fixity::Fy, "~"), (1000, Fixity::Xfy, "&"), (100, Fixity::Xf, "?")] {
        operators.add(priority, fixity, symbols.intern(name));
    }
    let text = "% one\n(a ?)&~~b(X) /* two */";
    let mut reader = Reader::new(text).with_solo_signs("~").with_optional_stop();
    let sentence = reader.next_sentence(&mut symbols, &operators).unwrap().unwrap();
    assert_eq!(sentence.term.show(&symbols).naming(sentence.variables).to_string(), "&(?(a), ~(~(b(X))))");
    let sides: Vec<_> = sentence.spanned().args().iter().map(|arg| (arg.span().of(text), arg.is_bracketed())).collect();
    assert_eq!(sides, [("(a ?)", true), ("~~b(X)", false)]);
    assert_eq!(reader.comments().iter().map(|span| span.of(text)).collect::<Vec<_>>(), ["% one", "/* two */"]);
}

fn random_term(rng: &mut Pcg64, symbols: &mut Symbols, depth: u32) -> Term {
    let name = symbols.intern(["a", "B", "-", ",", "is", "", "it's", "\n", "/*", ".", "[]", "é"].choose(rng).unwrap());
    let kind = rng.random_range(0..if depth == 0 { 4 } else { 7 });
    let len = if kind < 4 { 0 } else { rng.random_range(1..4) };
    let inner: Vec<_> = (0..len).map(|_| random_term(rng, symbols, depth - 1)).collect();
    match kind {
        0 => Term::Int(rng.random()),
        1 => Term::Float((rng.random::<f64>() * 10f64.powi(rng.random_range(-30..30))).into()),
        2 => Term::Text(name),
        4 => Term::list(inner, Term::Atom(*[name, Symbol::NIL].choose(rng).unwrap())),
        _ => Term::new(name, inner),
    }
}

#[test]
fn what_is_printed_reads_back_and_what_is_damaged_never_panics() {
    let (mut rng, mut symbols) = (Pcg64::seed_from_u64(1), Symbols::new());
    let operators = Operators::prolog(&mut symbols);
    for _ in 0..5000 {
        let term = random_term(&mut rng, &mut symbols, 3);
        let text = format!("{} .", term.show(&symbols));
        assert_eq!(Reader::new(&text).next_sentence(&mut symbols, &operators).unwrap().unwrap().term, term, "{text}");
        let damaged: String = text.chars().filter(|_| rng.random_bool(0.9)).collect();
        let extended = damaged.replace(", ", ["{", ".", "{|", " 000"][damaged.len() % 4]);
        let fault = Reader::new(&extended).with_extensions().next_sentence(&mut symbols, &operators).err();
        assert!(fault.is_none_or(|error| error.line == 1));
        assert!(read(&damaged).err().is_none_or(|error| error.line == 1));
    }
}

#[test]
fn a_passage_ends_with_its_sentence_and_has_limits() {
    let passages = |text: String| {
        let (mut passages, mut symbols) =
            (palo_logic::Passages::open(palo_files::Source::from_bytes("q", text))?, Symbols::new());
        let operators = Operators::prolog(&mut symbols);
        let mut first_line = |text: &str, line| {
            let mut reader = Reader::new(text);
            while reader.next_sentence(&mut symbols, &operators)?.is_some() {}
            Ok(line)
        };
        std::iter::from_fn(|| passages.next(&mut first_line).transpose()).collect::<Result<Vec<_>, _>>()
    };
    assert_eq!(passages("a. b(\n1)\n.\n/* c.\n*/\nd.".into()), Ok(vec![1, 4, 6]));
    assert_eq!(passages("a.\nb(1,\n2 3).".into()).unwrap_err().line, Some(3));
    let list = |lines: usize| passages(format!("[{}0].", "1.5,\n".repeat(lines - 1)));
    assert!(list(1000).is_ok());
    for endless in [list(1001), passages("/* a\n".repeat(1 << 18)), passages("/* */ /*\n".repeat(1 << 18))] {
        assert_eq!(endless.unwrap_err().to_string(), "q:1: this goes on past the limit of 1000 lines or of 1 MiB");
    }
}
