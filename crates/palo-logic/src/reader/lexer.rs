//! From text to tokens.

use super::{Fault, NEVER_CLOSED, Quotes, Span};
use crate::{Symbol, Symbols};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    Name(Symbol),
    /// A name in quotes, which is never a prefix operator.
    Quoted(Symbol),
    Var,
    /// The sign is a token of its own.
    Int(u64),
    Float(f64),
    /// Text in double or back quotes.
    Text(Symbol, Quotes),
    /// A number that no [`Term`](crate::Term) can hold, or a quasi quotation.
    Unmodelled,
    /// A bracket, a comma or a bar.
    Mark(u8),
    Stop,
    End,
}

pub(super) struct Lexer<'t> {
    pub text: &'t str,
    /// Where the latest token starts.
    pub start: usize,
    /// Where it ends.
    pub at: usize,
    pub comments: Vec<Span>,
    pub solo_signs: &'t [u8],
    pub stop_is_optional: bool,
    pub has_extensions: bool,
    /// What text in double quotes and in back quotes stands for.
    pub quotes: [Quotes; 2],
}

/// Whether this is one of the characters that run together into names such as `:-` and `\+`.
#[inline]
pub fn is_sign(byte: u8) -> bool {
    matches!(byte, b'#' | b'$' | b'&' | b'*' | b'+' | b'-' | b'.' | b'/' | b':' | b'<'..=b'@' | b'\\' | b'^' | b'~')
}

pub(crate) fn starts_atom(letter: char) -> bool {
    letter.is_alphabetic() && !letter.is_uppercase()
}

pub(crate) fn continues_name(letter: char) -> bool {
    let is_accent = ('\u{300}'..='\u{36f}').contains(&letter);
    letter.is_alphanumeric() || letter == '_' || is_accent
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut lexer = Self {
            text,
            start: 0,
            at: 0,
            comments: Vec::new(),
            solo_signs: &[],
            stop_is_optional: false,
            has_extensions: false,
            quotes: [Quotes::String, Quotes::Codes],
        };
        if text.starts_with("#!") {
            lexer.line_comment();
        }
        lexer
    }

    /// The byte so far after the latest token, or 0 at the end.
    #[inline]
    pub fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    pub fn latest(&self) -> &'t str {
        &self.text[self.start..self.at]
    }

    pub fn letter(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    pub fn next(&mut self, symbols: &mut Symbols) -> Result<Token, Fault> {
        loop {
            self.start = self.at;
            match self.peek(0) {
                b' ' | b'\t'..=b'\r' => self.at += 1,
                b'a'..=b'z' => return Ok(Token::Name(symbols.intern(self.word()))),
                b'{' if self.has_extensions && self.peek(1) == b'|' => return self.quasi_quotation(),
                mark @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b'|') => {
                    self.at += 1;
                    return Ok(Token::Mark(mark));
                }
                b'A'..=b'Z' | b'_' => {
                    self.word();
                    return Ok(Token::Var);
                }
                b'0'..=b'9' if self.has_extensions => return self.any_number(),
                b'0'..=b'9' => return self.number(),
                b'\'' => return self.quoted(symbols).map(Token::Quoted),
                b'"' => return self.quoted(symbols).map(|text| Token::Text(text, self.quotes[0])),
                b'`' => return self.quoted(symbols).map(|text| Token::Text(text, self.quotes[1])),
                b'%' => self.line_comment(),
                b'/' if self.peek(1) == b'*' => self.block_comment()?,
                b'.' if self.text[self.at + 1..]
                    .chars()
                    .next()
                    .is_none_or(|next| next.is_whitespace() || next == '%') =>
                {
                    self.at += 1;
                    return Ok(Token::Stop);
                }
                byte if is_sign(byte) || byte == b'!' || byte == b';' => {
                    return Ok(Token::Name(symbols.intern(self.signs())));
                }
                _ => match self.letter() {
                    None => return Ok(Token::End),
                    Some(letter) if letter.is_whitespace() || letter == '\u{feff}' => self.at += letter.len_utf8(),
                    Some(letter) => return self.beyond_ascii(letter, symbols),
                },
            }
        }
    }

    #[cold]
    fn beyond_ascii(&mut self, letter: char, symbols: &mut Symbols) -> Result<Token, Fault> {
        if letter.is_control() || "‘’“”".contains(letter) {
            let hint = if letter.is_control() { "" } else { "; quotes must be straight" };
            return Err(Fault::at(self.at, format_args!("unexpected character {letter:?}{hint}")));
        }
        self.at += letter.len_utf8();
        let name = if letter.is_alphabetic() { self.word() } else { self.latest() };
        Ok(if letter.is_uppercase() { Token::Var } else { Token::Name(symbols.intern(name)) })
    }

    #[inline]
    fn word(&mut self) -> &'t str {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(rest.len());
        if !self.peek(0).is_ascii() {
            let rest = &self.text[self.at..];
            self.at += rest.find(|letter| !continues_name(letter)).unwrap_or(rest.len());
        }
        self.latest()
    }

    fn signs(&mut self) -> &'t str {
        let joins = |byte| is_sign(byte) && !self.solo_signs.contains(&byte);
        self.at += self.text[self.at..].bytes().take_while(|&byte| joins(byte)).count().max(1);
        self.latest()
    }

    fn line_comment(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        self.comment(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
    }

    fn block_comment(&mut self) -> Result<(), Fault> {
        let inside = self.text[self.at + 2..].find("*/");
        self.comment(inside.ok_or_else(|| Fault::at(self.at, NEVER_CLOSED))? + 4);
        Ok(())
    }

    fn comment(&mut self, len: usize) {
        self.comments.push(Span { start: self.at as u32, end: (self.at + len) as u32 });
        self.at += len;
    }
}
