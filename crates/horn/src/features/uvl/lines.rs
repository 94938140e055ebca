//! UVL's text as indented lines of tokens. A line goes on while a bracket is open.

use palo_files::place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A name, a keyword or some digits.
    Word(&'a str),
    /// A name in double quotes, without them.
    Quoted(&'a str),
    /// An attribute's text.
    Text,
    Symbol(&'a str),
}

/// A token with its bytes in the whole text.
pub(super) type Placed<'a> = (Token<'a>, std::ops::Range<usize>);

pub(super) struct Line<'a> {
    pub number: u64,
    pub indent: usize,
    pub tokens: Vec<Placed<'a>>,
}

pub(super) struct Lines<'a> {
    text: &'a str,
    at: usize,
    /// The number of the line that `at` is in.
    pub number: u64,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_#§%?\\';".contains(letter) || ('\u{300}'..='\u{36f}').contains(&letter)
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: text.len() - text.trim_start_matches('\u{feff}').len(), number: 1 }
    }

    /// The next line that has a token.
    pub fn next_line(&mut self) -> Result<Option<Line<'a>>, String> {
        let (mut line, mut brackets) = (Line { number: self.number, indent: 0, tokens: Vec::new() }, 0usize);
        let mut is_in_margin = true;
        while let Some(letter) = self.text[self.at..].chars().next() {
            let rest = &self.text[self.at..];
            let closed = |quote| rest[1..].find([quote, '\n', '\r']).filter(|end| rest[1 + end..].starts_with(quote));
            let (token, len) = match letter {
                '\n' | '\r' if brackets == 0 && !line.tokens.is_empty() => return Ok(Some(line)),
                '\n' | '\r' => (None, 1 + usize::from(rest.starts_with("\r\n"))),
                '/' if rest.starts_with("//") => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
                '/' if rest.starts_with("/*") => (None, rest[2..].find("*/").ok_or("this comment never ends")? + 4),
                '"' => {
                    let end = closed('"').filter(|end| *end > 0).ok_or("a name in quotes is empty, or does not end")?;
                    (Some(Token::Quoted(&rest[1..=end])), end + 2)
                }
                '\'' => (Some(Token::Text), closed('\'').ok_or("a text in quotes does not end on its line")? + 2),
                _ if letter.is_whitespace() => (None, letter.len_utf8()),
                _ if is_in_word(letter) => {
                    let len = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
                    (Some(Token::Word(&rest[..len])), len)
                }
                _ => {
                    let long = ["<=>", "=>", "==", "!=", "<=", ">="].into_iter().find(|long| rest.starts_with(long));
                    let len = long.map_or(letter.len_utf8(), str::len);
                    (Some(Token::Symbol(&rest[..len])), len)
                }
            };
            match (token, letter) {
                (Some(token), _) => {
                    brackets = match token {
                        Token::Symbol("(" | "[" | "{") => brackets + 1,
                        Token::Symbol(")" | "]" | "}") => brackets.saturating_sub(1),
                        _ => brackets,
                    };
                    line.number = if line.tokens.is_empty() { self.number } else { line.number };
                    line.tokens.push((token, self.at..self.at + len));
                    is_in_margin = false;
                }
                (None, '\n' | '\r') => {
                    self.number += 1;
                    if line.tokens.is_empty() {
                        (line.indent, is_in_margin) = (0, true);
                    }
                }
                (None, '/') => (self.number, is_in_margin) = (self.number + place(&rest[..len], len).0 - 1, false),
                // A tab reaches the next multiple of 8, as in the reference parser.
                (None, '\t') if is_in_margin => line.indent += 8 - line.indent % 8,
                (None, _) => line.indent += usize::from(is_in_margin),
            }
            self.at += len;
        }
        if brackets > 0 {
            self.number = line.number;
            return Err("a bracket that opens here is never closed".into());
        }
        Ok(Some(line).filter(|line| !line.tokens.is_empty()))
    }
}
