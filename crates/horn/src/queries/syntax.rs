//! A line of queries: DIMACS numbers with their 0, or names.

use palo_sat::{Cnf, Lit, Var};

use crate::{Theory, theory::is_number};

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
        let mut clause = Vec::new();
        while !text.is_empty() {
            let end = match plain_numbers(text, theory.variables(), &mut clause) {
                Some(end) => {
                    self.clauses.push(clause.iter().copied());
                    end
                }
                None => {
                    let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
                    match any_line(theory, &String::from_utf8_lossy(&text[..end]), &mut clause) {
                        Ok(true) => self.clauses.push(clause.iter().copied()),
                        Ok(false) => {}
                        Err(cause) => return self.fault = Some(cause),
                    }
                    end
                }
            };
            text = text[end..].strip_prefix(b"\r\n").or(text.get(end + 1..)).unwrap_or_default();
            self.lines += 1;
        }
    }

    pub fn append(&mut self, later: Self) {
        if self.fault.is_none() {
            self.clauses.append(&later.clauses);
            (self.lines, self.fault) = (self.lines + later.lines, later.fault);
        }
    }
}

/// Reads a first line that is spelled just as `-1 2 0`, and returns its length. Reading can cost more than answering.
#[inline]
fn plain_numbers(text: &[u8], variables: usize, clause: &mut Vec<Lit>) -> Option<usize> {
    clause.clear();
    let mut place = 0;
    loop {
        let is_negative = *text.get(place)? == b'-';
        place += usize::from(is_negative);
        let (number, digits, next) = leading_number(text.get(place..)?.first_chunk()?)?;
        place += digits;
        match (number, next) {
            (0, b'\n' | b'\r') if !is_negative => return Some(place),
            (1.., b' ') if number <= variables => clause.push(Var::new(number - 1).lit(!is_negative)),
            _ => return None,
        }
        place += 1;
    }
}

/// The number that one to seven digits spell, how many they are, and the byte after them. It takes no branch by digit.
#[inline]
fn leading_number(bytes: &[u8; 8]) -> Option<(usize, usize, u8)> {
    const EACH: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let above_nine = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let digits = Some(above_nine.trailing_zeros() as usize / 8).filter(|digits| (1..8).contains(digits))?;
    // Neighbours are joined into numbers of two digits, then of four, then of eight.
    let mut number = values << (64 - 8 * digits);
    number = (number * 10 + (number >> 8)) & 0x00ff_00ff_00ff_00ff;
    number = (number * 100 + (number >> 16)) & 0x0000_ffff_0000_ffff;
    number = (number * 10_000 + (number >> 32)) & 0xffff_ffff;
    Some((number as usize, digits, bytes[digits]))
}

/// Reads a line in any spelling. Returns false if it is blank, a comment or a DIMACS header.
fn any_line(theory: &Theory, line: &str, clause: &mut Vec<Lit>) -> Result<bool, String> {
    let is_name = |word: &str| theory.names().exactly(word).is_some();
    let mut first_words = words(line);
    match first_words.next() {
        None => return Ok(false),
        Some(word) if (word == "c" || word.starts_with('#')) && !is_name(word) => return Ok(false),
        Some("p") if first_words.next() == Some("cnf") && !is_name("cnf") => return Ok(false),
        Some(_) => {}
    }
    let all_numbers = words(line).all(|word| is_number(unsigned(word)));
    let is_dimacs = all_numbers && words(line).last() == Some("0");
    if all_numbers && !words(line).any(|word| word == "0") && !words(line).all(|word| is_name(unsigned(word))) {
        return Err("a clause of numbers must end in 0; is the line cut off?".to_owned());
    }
    clause.clear();
    let mut rest = words(line);
    for word in rest.by_ref().take_while(|&word| word != "0") {
        let numbered = || theory.numbered(unsigned(word)).map(|var| var.lit(!word.starts_with('-')));
        clause.push(if is_dimacs { numbered() } else { theory.literal(word) }.map_err(|cause| cause.to_string())?);
    }
    rest.next().map_or(Ok(true), |_| Err("there is more after the 0; give one clause on each line".to_owned()))
}

fn unsigned(word: &str) -> &str {
    word.strip_prefix(['-', '+']).unwrap_or(word)
}

/// Words lie between spaces and commas, other than those within double quotes.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_word = move |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter.is_whitespace() || letter == ',')
    };
    line.split(ends_word).filter(|word| !word.is_empty())
}
