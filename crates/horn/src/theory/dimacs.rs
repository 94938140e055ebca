//! DIMACS CNF, as real files spell it.

use std::fmt::Write;

use palo_files::{Error, numbered_lines, quoted_list};
use palo_sat::{Cnf, Lit};

use super::{MOST_VARIABLES, Names, Theory, needs_quotes, quoted};

const HEADER: &str = "\"p cnf VARIABLES CLAUSES\"";
/// Any file that is not plainly a feature model is read as DIMACS.
const OTHERS: &str = "if this is UVL, begin with \"features\", and write comments after //";

/// What the header claims. Nothing is allocated on its word.
#[derive(Clone, Copy)]
struct Header {
    line: u64,
    variables: usize,
    clauses: u64,
}

#[derive(Default)]
struct Reader<'a> {
    header: Option<Header>,
    comments: Vec<&'a str>,
    clauses: Cnf,
    clause: Vec<Lit>,
}

pub(super) fn parse(file: &str, text: &str) -> Result<Theory, Error> {
    let (mut reader, mut last) = (Reader::default(), 1);
    // SATLIB's files end in a line with `%` and a stray 0.
    let lines = numbered_lines(text).map(|(number, line)| (number, line.trim()));
    for (number, line) in lines.take_while(|(_, line)| !line.starts_with('%')) {
        if !line.is_empty() {
            reader.line(number, line).map_err(|cause| Error::new(file, cause).at(number))?;
            last = number;
        }
    }
    reader.finish().map_err(|cause| Error::new(file, cause).at(last))
}

impl<'a> Reader<'a> {
    fn line(&mut self, number: u64, line: &'a str) -> Result<(), String> {
        match (line.as_bytes()[0], self.header) {
            (b'c' | b'C' | b'#', _) => self.comments.push(&line[1..]),
            (b'p' | b'P', None) => self.header = Some(header(number, line)?),
            (b'p' | b'P', Some(first)) => return Err(format!("a second header; the first is on line {}", first.line)),
            (_, None) => {
                return Err(format!("expected the header {HEADER}, but found {}; {OTHERS}", quoted_list(&[line])));
            }
            (_, Some(header)) if line.is_ascii() => self.words(header, line.split_ascii_whitespace())?,
            (_, Some(header)) => self.words(header, line.split_whitespace())?,
        }
        Ok(())
    }

    fn words<'w>(&mut self, header: Header, words: impl Iterator<Item = &'w str>) -> Result<(), String> {
        let Header { line, variables, clauses } = header;
        for word in words.take_while(|&word| word != "c") {
            let number: i64 = word.parse().map_err(|_| format!("expected a literal, not {}", quoted_list(&[word])))?;
            if self.clauses.len() as u64 == clauses {
                return Err(format!(
                    "there are more clauses than the {clauses} that the header on line {line} declares"
                ));
            }
            if number.unsigned_abs() > variables as u64 {
                let var = number.unsigned_abs();
                return Err(format!("there is no variable {var}: the header on line {line} declares {variables}"));
            }
            match Lit::from_dimacs(number) {
                Some(lit) => self.clause.push(lit),
                None => self.clauses.push(self.clause.drain(..)),
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Theory, String> {
        let Header { line, variables, clauses } =
            self.header.ok_or(format!("there is no header {HEADER}; {OTHERS}"))?;
        let found = self.clauses.len();
        if !self.clause.is_empty() {
            return Err("the last clause does not end in 0; is the file cut off?".to_owned());
        }
        if (found as u64) < clauses {
            return Err(format!(
                "the header on line {line} declares {clauses} clauses, but there are {found}; is the file cut off?"
            ));
        }
        let names = Names::from_comments(&self.comments, variables, found).into();
        Ok(Theory { clauses: self.clauses, variables, names, outline: None })
    }
}

fn header(line: u64, text: &str) -> Result<Header, String> {
    let malformed = || format!("expected the header {HEADER}, but found {}", quoted_list(&[text]));
    let [_, format, variables, clauses] = text.split_whitespace().take(5).collect::<Vec<_>>()[..] else {
        return Err(malformed());
    };
    match (format.eq_ignore_ascii_case("cnf"), variables.parse::<u128>(), clauses.parse()) {
        (true, Ok(variables), _) if variables > MOST_VARIABLES as u128 => {
            Err(format!("the header declares {variables} variables, and the limit is {MOST_VARIABLES}"))
        }
        (true, Ok(variables), Ok(clauses)) => Ok(Header { line, variables: variables as usize, clauses }),
        _ => Err(malformed()),
    }
}

pub(super) fn write(theory: &Theory) -> String {
    let named = theory.names.all().map(|(var, name)| {
        let (mark, name) = (if theory.is_helper(var) { "$" } else { "" }, name.replace(['\n', '\r'], " "));
        format!("c {}{mark} {}\n", var.positive(), if needs_quotes(&name) { quoted(&name) } else { name })
    });
    let mut text: String = named.chain([format!("p cnf {} {}\n", theory.variables, theory.clauses.len())]).collect();
    for clause in theory.clauses.iter() {
        clause.iter().for_each(|lit| _ = write!(text, "{lit} "));
        text += "0\n";
    }
    text
}
