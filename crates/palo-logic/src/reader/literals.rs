//! Numbers and quoted text.

use super::{
    Fault,
    lexer::{Lexer, Token},
};
use crate::{Symbol, Symbols};

pub(super) const TOO_LARGE: &str = "this number does not fit in 64 bits";

impl Lexer<'_> {
    /// Also `1 000`, and the numbers that are not modelled: long ones, `1r3`, `1.0Inf` and `1.5NaN`.
    pub(super) fn any_number(&mut self) -> Result<Token, Fault> {
        let mut token = match self.number() {
            Err(Fault(fault)) if fault.1 == TOO_LARGE => Token::Unmodelled,
            other => other?,
        };
        let rest = &self.text[self.at..];
        if matches!(token, Token::Float(_)) && (rest.starts_with("Inf") || rest.starts_with("NaN")) {
            self.at += 3;
            return Ok(Token::Unmodelled);
        } else if self.peek(0) == b'r' && self.digit(1, 10).is_some() {
            self.digits_after(1);
            return Ok(Token::Unmodelled);
        }
        while self.peek(0) == b' ' && (1..5).take_while(|&ahead| self.digit(ahead, 10).is_some()).count() == 3 {
            let group = (1..4).filter_map(|ahead| self.digit(ahead, 10)).fold(0, |all, digit| 10 * all + digit);
            token = match token {
                Token::Float(_) => break,
                Token::Int(high) if high < u64::MAX / 1000 => Token::Int(1000 * high + group),
                _ => Token::Unmodelled,
            };
            self.at += 4;
        }
        Ok(token)
    }

    /// Passes `{|Syntax||Text|}`.
    pub(super) fn quasi_quotation(&mut self) -> Result<Token, Fault> {
        let inside = self.text[self.at..].find("|}");
        self.at += inside.ok_or_else(|| Fault::at(self.at, "this quasi quotation is never closed"))? + 2;
        Ok(Token::Unmodelled)
    }

    pub(super) fn number(&mut self) -> Result<Token, Fault> {
        if self.peek(0) == b'0' && !self.peek(1).is_ascii_digit() {
            let radix = [(b'x', 16), (b'o', 8), (b'b', 2)].into_iter().find(|(letter, _)| *letter == self.peek(1));
            if let Some((_, radix)) = radix.filter(|(_, radix)| self.digit(2, *radix).is_some()) {
                self.at += 2;
                return self.whole(radix);
            } else if self.peek(1) == b'\'' {
                self.at += 2;
                return self.character_code();
            }
        }
        let whole = self.whole(10);
        if let Ok(Token::Int(radix @ 2..=36)) = whole
            && self.peek(0) == b'\''
            && self.digit(1, radix as u32).is_some()
        {
            self.at += 1;
            return self.whole(radix as u32);
        }
        let whole_end = self.at;
        self.digits_after(usize::from(self.peek(0) == b'.'));
        if matches!(self.peek(0), b'e' | b'E') {
            self.digits_after(1 + usize::from(matches!(self.peek(1), b'+' | b'-')));
        }
        if self.at == whole_end {
            return whole;
        }
        let value = self.latest().parse().ok().filter(|value: &f64| value.is_finite());
        value.map(Token::Float).ok_or_else(|| Fault::at(self.start, "this is no number, or it is too large"))
    }

    fn digit(&self, ahead: usize, radix: u32) -> Option<u64> {
        char::from(self.peek(ahead)).to_digit(radix).map(u64::from)
    }

    /// Passes `lead` bytes and the digits after them, if there are any.
    fn digits_after(&mut self, lead: usize) {
        let digits = (lead..).take_while(|&ahead| self.peek(ahead).is_ascii_digit()).count();
        self.at += if digits > 0 { lead + digits } else { 0 };
    }

    fn whole(&mut self, radix: u32) -> Result<Token, Fault> {
        let mut value = Some(0u64);
        while let Some(digit) = self.digit(0, radix) {
            value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit));
            self.at += 1 + usize::from(self.peek(1) == b'_' && self.digit(2, radix).is_some());
        }
        value.map(Token::Int).ok_or_else(|| Fault::at(self.start, TOO_LARGE))
    }

    fn character_code(&mut self) -> Result<Token, Fault> {
        let letter = match self.take() {
            Some('\\') => self.escape()?,
            Some('\'') if self.peek(0) == b'\'' => self.take(),
            other => other,
        };
        letter
            .map(|letter| Token::Int(letter.into()))
            .ok_or_else(|| Fault::at(self.start, "expected a character after 0'"))
    }

    fn take(&mut self) -> Option<char> {
        self.letter().inspect(|letter| self.at += letter.len_utf8())
    }

    pub(super) fn quoted(&mut self, symbols: &mut Symbols) -> Result<Symbol, Fault> {
        let (quote, mut unescaped) = (self.peek(0), String::new());
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let len = memchr::memchr2(quote, b'\\', rest.as_bytes());
            let plain = &rest[..len.ok_or_else(|| Fault::at(self.start, "this quote is never closed"))?];
            self.at += plain.len() + 1;
            let is_escape = rest.as_bytes()[plain.len()] == b'\\';
            let is_last = !is_escape && self.peek(0) != quote;
            if is_last && unescaped.is_empty() {
                return Ok(symbols.intern(plain));
            }
            unescaped.push_str(plain);
            if is_last {
                return Ok(symbols.intern(&unescaped));
            }
            unescaped.extend(if is_escape { self.escape()? } else { self.take() });
        }
    }

    /// What follows a backslash. A continued line stands for nothing.
    fn escape(&mut self) -> Result<Option<char>, Fault> {
        const NAMED: [(char, u8); 9] =
            [('a', 7), ('b', 8), ('t', 9), ('n', 10), ('v', 11), ('f', 12), ('r', 13), ('e', 27), ('s', 32)];
        let start = self.at - 1;
        let letter = match self.take() {
            Some('\n' | '\r' | 'c') => {
                self.at = self.text.len() - self.text[self.at..].trim_start().len();
                return Ok(None);
            }
            Some(letter @ ('\\' | '\'' | '"' | '`')) => Some(letter),
            Some('x') => self.code(16, None),
            Some('u') => self.code(16, Some(4)),
            Some('U') => self.code(16, Some(8)),
            Some('0'..='7') => {
                self.at -= 1;
                self.code(8, None)
            }
            other => NAMED.into_iter().find(|(name, _)| Some(*name) == other).map(|(_, code)| code.into()),
        };
        letter.map(Some).ok_or_else(|| Fault::at(start, "unknown escape; write \\\\ for a backslash"))
    }

    /// A character by its number: `len` digits, or else all that there are and perhaps a closing backslash.
    fn code(&mut self, radix: u32, len: Option<usize>) -> Option<char> {
        let digits = (0..len.unwrap_or(usize::MAX)).map_while(|ahead| self.digit(ahead, radix)).count();
        let code = u32::from_str_radix(&self.text[self.at..self.at + digits], radix).ok()?;
        self.at += digits + usize::from(len.is_none() && self.peek(digits) == b'\\');
        char::from_u32(code).filter(|_| len.is_none_or(|len| len == digits))
    }
}
