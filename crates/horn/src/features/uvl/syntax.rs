//! The parts of one line of UVL: names, cardinalities, attributes and constraints.

use palo_files::quoted_list;

use super::lines::{Placed, Token};
use crate::features::{DEEPEST_CONSTRAINT, Formula, Kind};

const ONLY_BOOLEAN: &str = "only UVL's Boolean level is supported";

/// A constraint with its text.
pub(super) type Written = (Formula, String);

/// What is left of a line.
pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub rest: &'a [Placed<'a>],
}

impl<'a> Tokens<'a> {
    fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.rest.get(ahead).map(|(token, _)| *token)
    }

    fn skip(&mut self) {
        self.rest = &self.rest[1..];
    }

    fn takes(&mut self, symbol: &str) -> bool {
        (self.peek(0) == Some(Token::Symbol(symbol))).then(|| self.skip()).is_some()
    }

    pub fn takes_word(&mut self, keyword: &str) -> bool {
        matches!(self.peek(0), Some(Token::Word(word)) if word.eq_ignore_ascii_case(keyword))
            .then(|| self.skip())
            .is_some()
    }

    pub fn expected(&self, what: &str) -> String {
        match self.rest.first() {
            Some((_, bytes)) => format!("expected {what}, but found {}", quoted_list(&[&self.text[bytes.clone()]])),
            None => format!("expected {what} before the end of the line"),
        }
    }

    fn need(&mut self, symbol: &str) -> Result<(), String> {
        if self.takes(symbol) { Ok(()) } else { Err(self.expected(&format!("{symbol:?}"))) }
    }

    pub fn end(&self) -> Result<(), String> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The names of `a.b.c`.
    pub fn reference(&mut self) -> Result<Vec<&'a str>, String> {
        let mut names = Vec::new();
        while names.is_empty() || self.takes(".") {
            let Some(Token::Word(name) | Token::Quoted(name)) = self.peek(0) else {
                return Err(self.expected("a name"));
            };
            names.push(name);
            self.skip();
        }
        Ok(names)
    }

    pub fn group(&mut self) -> Result<Kind, String> {
        let named = [
            ("mandatory", Kind::Mandatory),
            ("optional", Kind::OPTIONAL),
            ("or", Kind::OR),
            ("alternative", Kind::ALTERNATIVE),
        ];
        if let Some((_, kind)) = named.into_iter().find(|(keyword, _)| self.takes_word(keyword)) {
            return Ok(kind);
        } else if !self.takes("[") {
            return Err(self.expected("a group: mandatory, optional, or, alternative, or a range such as [1..3]"));
        }
        let least = self.number()?;
        let most = match self.takes(".") && self.need(".").map(|()| true)? {
            true if self.takes("*") => usize::MAX,
            true => self.number()?,
            false => least,
        };
        self.need("]")?;
        if most < least { Err(format!("the range [{least}..{most}] is empty")) } else { Ok(Kind::Between(least, most)) }
    }

    fn number(&mut self) -> Result<usize, String> {
        let number = if let Some(Token::Word(digits)) = self.peek(0) { digits.parse().ok() } else { None };
        number.ok_or_else(|| self.expected("a whole number")).inspect(|_| self.skip())
    }

    /// A feature's name, and the constraints among its attributes.
    pub fn feature(&mut self) -> Result<(Vec<&'a str>, Vec<Written>), String> {
        if let (Some(Token::Word(kind)), Some(Token::Word(_) | Token::Quoted(_))) = (self.peek(0), self.peek(1)) {
            if ["Integer", "Real", "String"].contains(&kind) {
                return Err(format!("this feature has the type {kind}, and {ONLY_BOOLEAN}"));
            }
            self.takes_word("Boolean");
        }
        let (name, mut constraints) = (self.reference()?, Vec::new());
        if self.takes_word("cardinality") {
            return Err(format!("this feature has a cardinality of its own, and {ONLY_BOOLEAN}"));
        }
        let mut more = self.takes("{");
        if !more && !self.rest.is_empty() {
            return Err(
                self.expected("the end of the line") + "; a name with a space or a hyphen goes in double quotes"
            );
        }
        while more {
            if self.takes_word("constraint") {
                constraints.push(self.constraint()?);
            } else if self.takes_word("constraints") {
                self.need("[")?;
                while !self.takes("]") {
                    constraints.push(self.constraint()?);
                    self.takes(",");
                }
            } else {
                self.skip_attribute();
            }
            more = self.takes(",") || self.need("}").map(|()| false)?;
        }
        Ok((name, constraints))
    }

    fn skip_attribute(&mut self) {
        let mut depth = 0usize;
        while let Some(token) = self.peek(0) {
            match token {
                Token::Symbol("," | "}" | "]") if depth == 0 => return,
                Token::Symbol("{" | "[") => depth += 1,
                Token::Symbol("}" | "]") => depth -= 1,
                _ => {}
            }
            self.skip();
        }
    }

    /// A constraint, with its text as it was written but on one line.
    pub fn constraint(&mut self) -> Result<Written, String> {
        let all = self.rest;
        let formula = self.binary(0, 0).and_then(|formula| match self.peek(0) {
            None | Some(Token::Symbol("," | "]" | "}")) => Ok(formula),
            Some(_) => Err(self.expected("&, |, =>, <=> or the end of the constraint")),
        });
        let is_arithmetic =
            |(token, _): &Placed| matches!(token, Token::Text | Token::Symbol("==" | "!=" | "<" | ">" | "<=" | ">="));
        let formula = formula.map_err(|cause| match all.iter().any(is_arithmetic) {
            true => format!("this constraint compares numbers or texts, and {ONLY_BOOLEAN}"),
            false => cause,
        })?;
        let used = &all[..all.len() - self.rest.len()];
        let text = &self.text[used[0].1.start..used[used.len() - 1].1.end];
        Ok((
            formula,
            text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" "),
        ))
    }

    /// A formula of the operators from this `level` on. Each binds more tightly than the one before, and to the left.
    fn binary(&mut self, level: usize, mut depth: usize) -> Result<Formula, String> {
        let Some(&symbol) = ["<=>", "=>", "|", "&"].get(level) else { return self.operand(depth) };
        let mut parts = vec![self.binary(level + 1, depth)?];
        while self.takes(symbol) {
            depth += usize::from(level < 2);
            parts.push(self.binary(level + 1, depth)?);
        }
        let chain = |parts: Vec<Formula>, join: fn(Box<[Formula; 2]>) -> Formula| {
            parts.into_iter().reduce(|left, right| join(Box::new([left, right]))).expect("there is a first part")
        };
        Ok(match symbol {
            "|" if parts.len() > 1 => Formula::Or(parts),
            "&" if parts.len() > 1 => Formula::And(parts),
            "=>" => chain(parts, Formula::Implies),
            _ => chain(parts, Formula::Iff),
        })
    }

    fn operand(&mut self, depth: usize) -> Result<Formula, String> {
        if depth > DEEPEST_CONSTRAINT {
            Err(format!("this constraint nests more than {DEEPEST_CONSTRAINT} deep"))
        } else if self.takes("!") {
            Ok(Formula::Not(Box::new(self.operand(depth + 1)?)))
        } else if self.takes("(") {
            self.binary(0, depth + 1).and_then(|inner| self.need(")").map(|()| inner))
        } else {
            Ok(Formula::Feature(self.reference()?.join(".")))
        }
    }
}
