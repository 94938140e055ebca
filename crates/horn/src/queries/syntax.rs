//! A line of queries: DIMACS numbers with their 0, or names.

use palo_files::first_line;
use palo_sat::{Cnf, Lit};

use crate::{
    Theory,
    theory::{is_number, unsigned},
};

/// The clauses of some lines, up to the first fault.
#[derive(Debug, Default)]
pub(super) struct Parsed {
    pub clauses: Cnf,
    /// The lines before the fault, blank ones included.
    pub lines: u64,
    pub fault: Option<String>,
}

impl Parsed {
    /// Parses whole lines.
    pub fn add(&mut self, theory: &Theory, mut text: &[u8]) {
        while !text.is_empty() {
            if let Some(rest) = plain_line(text, theory.variables(), &mut self.clauses) {
                text = rest;
            } else if let Some((line, rest)) = first_line(text) {
                match any_line(theory, &String::from_utf8_lossy(line)) {
                    Ok(clause) => self.clauses.extend(clause),
                    Err(cause) => return self.fault = Some(cause),
                }
                text = rest;
            }
            self.lines += 1;
        }
    }
}

/// Takes a first line that is spelled just as `-1 2 0`, and returns what follows. Reading can cost more than answering.
#[inline]
fn plain_line<'a>(mut text: &'a [u8], variables: usize, clauses: &mut Cnf) -> Option<&'a [u8]> {
    clauses.push(std::iter::from_fn(|| {
        let (lit, len) = plain_literal(text.first_chunk().filter(|bytes| bytes[0] != b'0')?, variables)?;
        text = &text[len + 1..];
        Some(lit)
    }));
    match text {
        [b'0', b'\n', rest @ ..] | [b'0', b'\r', b'\n', rest @ ..] | [b'0', b'\r', rest @ ..] => Some(rest),
        _ => {
            clauses.pop();
            None
        }
    }
}

/// The literal that one to seven bytes before a space spell, and how many they are. It takes no branch by digit or sign.
#[inline]
fn plain_literal(bytes: &[u8; 8], variables: usize) -> Option<(Lit, usize)> {
    const EACH: u64 = u64::MAX / 0xff;
    let (word, is_negative) = (u64::from_le_bytes(*bytes), bytes[0] == b'-');
    // Every digit has this bit and a space lacks it, so the next word can be read while this one is checked.
    let len = (!word & (EACH * 0x10) << 8).trailing_zeros() as usize / 8;
    if *bytes.get(len)? != b' ' {
        return None;
    }
    let sign_to_zero = u64::from(is_negative) * u64::from(b'-' ^ b'0');
    let mut number = (word ^ sign_to_zero ^ (EACH * u64::from(b'0'))) << (64 - 8 * len);
    if (number.wrapping_add(EACH * (0x80 - 10)) | number) & (EACH * 0x80) != 0 {
        return None;
    }
    // Neighbours are joined into numbers of two digits, then of four, then of eight.
    number = (number.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    number = (number.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let index = ((number.wrapping_mul(10_000 << 32 | 1) >> 32) as usize).wrapping_sub(1);
    (index < variables).then(|| (Lit::from_index(2 * index + usize::from(is_negative)), len))
}

/// Reads a line in any spelling. There is no clause in one that is blank, a comment or a DIMACS header.
fn any_line(theory: &Theory, line: &str) -> Result<Option<Vec<Lit>>, String> {
    let is_name = |word: &str| theory.names().exactly(word).is_some();
    let words: Vec<&str> = words(line).take_while(|&word| word != "#" || is_name(word)).collect();
    match words[..] {
        [] => return Ok(None),
        [first, ..] if first.starts_with('#') && !is_name(first) => return Ok(None),
        // A query that passed for a comment would put every later answer on the wrong line.
        ["c", ..] if !is_name("c") && !is_name("C") => return Ok(None),
        ["p", "cnf", ..] if !is_name("cnf") => return Ok(None),
        _ => {}
    }
    let zero = words.iter().position(|&word| word == "0");
    if zero.is_some_and(|place| place + 1 < words.len()) {
        return Err("there is more after the 0; give one clause on each line".to_owned());
    }
    let all = |is_so: &dyn Fn(&str) -> bool| words.iter().all(|word| is_so(unsigned(word)));
    if zero.is_none() && all(&is_number) && !all(&is_name) {
        return Err("a clause of numbers must end in 0; is the line cut off?".to_owned());
    }
    theory.literals(&words).map(Some).map_err(|cause| cause.to_string())
}

/// The words of a line of names. They lie between spaces and commas, other than those within double quotes.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_word = move |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter.is_whitespace() || letter == ',')
    };
    line.split(ends_word).filter(|word| !word.is_empty())
}
