//! Theories and queries as people write them, and the messages for those that are wrong.

mod support;

use std::io::{Read, Write};

use horn::{Cascade, Cnf, Lit, Queries, Theory};
use palo_files::{Error, Source};
use support::{lits, random_lits, rng};

const CLEAN: &str = "c 1 Roof\nc 2 Glass\np cnf 3 2\n-1 2 0\n1 -2 3 0\n";

fn read(text: impl Into<Vec<u8>>) -> Result<Theory, Error> {
    Theory::read(Source::from_bytes("t.cnf", text))
}

fn all_queries(theory: &Theory, source: Source) -> (Cnf, Option<String>) {
    let (mut queries, mut all) = (Queries::open(theory, source).unwrap(), Cnf::default());
    loop {
        match queries.next_batch() {
            Ok(Some(batch)) => all.append(batch),
            end => return (all, end.err().map(|fault| fault.to_string())),
        }
    }
}

#[test]
fn every_dialect_gives_the_same_theory() {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(CLEAN.as_bytes()).unwrap();
    let utf16 = [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', "\t"),
        CLEAN.replace('\n', " \n\n "),
        CLEAN.trim_end().to_owned(),
        format!("c 3 variables\nc 2 clauses\n{CLEAN}c 2 clauses\nc 1 thing to do\n"),
        format!("\u{feff}{CLEAN}%\n0\n\n"),
        "c a title\np  cnf 3 2\n-1\n+2 0 1 -2\nc 1 Roof\n3 0 c the last\nc 2 Glass bool\nc 1 -2 0\n".to_owned(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([zipped.finish().unwrap(), utf16]) {
        assert_eq!(read(bytes).unwrap().to_dimacs(), CLEAN);
    }
}

#[test]
fn a_faulty_theory_is_refused_with_its_line() {
    for (text, message) in [
        ("", "t.cnf:1: there is no header"),
        ("c hello\n1 2 0\n", "t.cnf:2: expected the header"),
        ("p wcnf 2 1 9\n", "t.cnf:1: expected the header"),
        ("p cnf 2 1\n1 3 0\n", "t.cnf:2: there is no variable 3: the header on line 1 declares 2"),
        ("p cnf 2 1\n1 0\n\n2 0\n", "t.cnf:4: there are more clauses than the 1"),
        ("p cnf 2 3\n1 0\n2 0\n", "t.cnf:3: the header on line 1 declares 3 clauses, but there are 2"),
        ("p cnf 2 2\r\n1 0\r\n2 -1", "t.cnf:3: the last clause does not end in 0"),
        ("p cnf 2 1\n1 x 0\n", "t.cnf:2: expected a literal, not \"x\""),
        ("p cnf 2 1\n-9223372036854775808 0\n", "t.cnf:2: there is no variable 9223372036854775808"),
        ("p cnf 2 1\np cnf 2 1\n", "t.cnf:2: a second header"),
        ("p cnf 9000000000 1\n1 0\n", "t.cnf:1: the header declares 9000000000 variables, and the limit is"),
        ("p cnf 2 9000000000000\n1 0\n", "t.cnf:2: the header on line 1 declares 9000000000000 clauses"),
    ] {
        let fault = read(text).unwrap_err().to_string();
        assert!(fault.starts_with(message), "{fault}");
    }
}

#[test]
fn a_variable_that_no_clause_uses_is_free() {
    let mut cascade = Cascade::new(&read("p cnf 10000000 1\n1 0\n").unwrap()).unwrap();
    assert!(!cascade.entails(&lits(&[9_999_999, -10_000_000])) && cascade.entails(&lits(&[5, 7, -5])));
    assert!(Cascade::new(&read("p cnf 1 1\n0\n").unwrap()).is_err());
}

#[test]
fn queries_are_numbers_or_names() {
    let theory = read("c 1 Roof\nc 2 Heated seats\nc 3 c\nc 4 64\nc 5 twin\nc 6 twin\nc 7 ROOF\np cnf 80 0\n").unwrap();
    let parse = |line: &str| all_queries(&theory, Source::from_bytes("q", line));
    for (line, expected) in [
        ("-1 2 0", &[-1, 2][..]),
        ("\t-1,  +2 0 ", &[-1, 2]),
        ("!Roof \"heated SEATS\"", &[-1, 2]),
        ("~ROOF ¬\"Heated seats\" -c 0", &[-7, -2, -3]),
        ("c 9", &[3, 9]),
        ("\"!Roof\",\"-heated seats\" # a note", &[-1, -2]),
        ("-1 2 0 # 3", &[-1, 2]),
        ("64", &[4]),
        ("64 0", &[64]),
        ("0", &[]),
    ] {
        assert_eq!(
            parse(&format!("# a note\n\np cnf 1 1\n{line}")),
            (Cnf::from_iter([lits(expected)]), None),
            "{line}"
        );
    }
    for (line, message) in [
        ("81 0", "there is no variable 81"),
        ("1 2", "must end in 0"),
        ("1 0 2 0", "one clause on each line"),
        ("1 -0", "must end in 0"),
        ("! Roof", "a name is missing after \"!\""),
        ("1 2: 3 4 5 0", "no variable is named \"2:\""),
        ("1 - 3 4 5 6 0", "a name is missing"),
        ("1 -0 3 4 5 0", "there is no variable 0"),
        ("twin", "could be variable 5 or 6"),
        ("roof", "could be variable 1 or 7"),
        ("seats", "no variable is named \"seats\"; there is \"Heated seats\""),
    ] {
        let (before, fault) = parse(&format!("1 0\r\n\r\n{line}\r\n2 0\r\n"));
        assert!(
            before.len() == 1 && fault.as_ref().is_some_and(|it| it.starts_with("q:3: ") && it.contains(message)),
            "{fault:?}"
        );
    }
    for lit in (0..160).map(Lit::from_index) {
        assert_eq!(theory.literal(&theory.spell(lit)), Ok(lit));
    }
}

#[test]
fn a_query_in_another_letter_case_is_not_taken_for_a_comment() {
    let parse = |names: &str| {
        all_queries(&read(format!("{names}p cnf 2 0\n")).unwrap(), Source::from_bytes("q", "c !a\n!a\n")).0
    };
    assert_eq!(parse("c 1 A\nc 2 C\n"), Cnf::from_iter([lits(&[2, -1]), lits(&[-1])]));
    assert_eq!(parse("c 1 A\nc 2 B\n"), Cnf::from_iter([lits(&[-1])]));
}

/// Hands over so many bytes at a time.
struct Trickle(std::io::Cursor<String>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

#[test]
fn lines_are_the_same_however_reads_and_threads_cut_them() {
    let (theory, rng) = (read("p cnf 10000000 0\n").unwrap(), &mut rng(1));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for (count, read_size) in [(300, 1), (300, 7), (150_000, usize::MAX)] {
        let mut queries: Cnf =
            (0..count).map(|line| random_lits(rng, line % 5, 10usize.pow(line as u32 % 8))).collect();
        queries.push(lits(&[-10_000_000; 9_000]));
        let lines = queries.iter().map(|query| format!("{} 0\r\n", theory.spell_clause(query)));
        let text = std::io::Cursor::new(lines.chain(["x\n1 0\n".to_owned()]).collect());
        let (found, fault) = pool.install(|| all_queries(&theory, Source::from_reader("q", Trickle(text, read_size))));
        assert!(found == queries && fault.unwrap().starts_with(&format!("q:{}: ", count + 2)));
    }
}

#[test]
fn an_endless_line_is_refused() {
    let (_, fault) = all_queries(&read(CLEAN).unwrap(), Source::from_reader("q", std::io::repeat(b'1')));
    assert_eq!(fault.unwrap(), "q:1: the line is longer than the limit of 16 MiB");
}

#[test]
fn a_name_is_the_same_with_its_accents_stored_apart() {
    let theory = read("c 1 Coupé\np cnf 1 0\n").unwrap();
    assert_eq!(theory.literal("!coupe\u{301}").unwrap().to_dimacs(), -1);
}

#[test]
fn whatever_is_spelt_can_be_asked_back_and_written_again() {
    let names = ["HOST=\"my box\"", "a\"b", "\"x\" or \"y\"z", "a,b", "#1", "-O2", "\"x bool\"", "a\u{a0}b"];
    let comments: String = names.iter().zip(1..).map(|(name, number)| format!("c {number} {name}\n")).collect();
    let theory = read(format!("{comments}c 9$ made up\np cnf 9 0\n")).unwrap();
    assert_eq!(theory.name(lits(&[1])[0].var()), names[0]);
    let again = read(theory.to_dimacs()).unwrap();
    for lit in (0..18).map(horn::Lit::from_index) {
        let line = theory.spell_clause(&[lit, lit]);
        assert_eq!(
            all_queries(&again, Source::from_bytes("q", &*line)),
            (Cnf::from_iter([[lit, lit]]), None),
            "{line}"
        );
        assert_eq!(again.is_helper(lit.var()), lit.var().index() == 8);
    }
}
