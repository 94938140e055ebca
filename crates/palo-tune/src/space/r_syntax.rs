//! The part of R in which irace's conditions and bounds are written.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    draft::Names,
    expression::{Atom, COMPARISONS, Expression, Operator, Unary},
};

const DEEPEST: usize = 50;
/// It bounds the depth of a chain such as `a | b | c`, which nests without any bracket.
pub(super) const MOST_OPERATORS: usize = 500;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""[^"]*"|'[^']*'|`[^`]*`|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?|[\w.]+|%in%|%%|[=!<>]=|&&|\|\||\S"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The characters that stand outside quotes, with their offsets.
pub(super) fn unquoted_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = None;
    text.char_indices().filter(move |(_, letter)| {
        let was_open = open;
        open = if open.is_some() {
            open.filter(|quote| quote != letter)
        } else {
            Some(*letter).filter(|l| "\"'".contains(*l))
        };
        was_open.is_none() && open.is_none()
    })
}

pub(crate) fn without_comment(line: &str) -> &str {
    unquoted_characters(line).find(|(_, letter)| *letter == '#').map_or(line, |(at, _)| &line[..at]).trim()
}

pub(super) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\'', '`'].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

pub(super) fn parse(text: &str, names: &Names) -> Result<Expression, String> {
    let mut tokens: Vec<&str> = TOKEN.find_iter(text).map(|token| token.as_str()).collect();
    tokens.reverse();
    let mut parser = Parser { tokens, names, depth: 0, operators: 0 };
    let expression = parser.expression(0)?;
    parser.tokens.pop().map_or(Ok(expression), |extra| Err(format!("did not expect {extra:?} here")))
}

struct Parser<'a> {
    /// Last first.
    tokens: Vec<&'a str>,
    names: &'a Names<'a>,
    depth: usize,
    operators: usize,
}

/// How tightly an infix operator binds, and which it is; `%in%` has none.
fn infix(token: &str) -> Option<(u8, Option<Operator>)> {
    let (strength, operator) = match token {
        "|" | "||" => (1, Operator::Or),
        "&" | "&&" => (2, Operator::And),
        "+" => (5, Operator::Add),
        "-" => (5, Operator::Subtract),
        "*" => (6, Operator::Multiply),
        "/" => (6, Operator::Divide),
        "%%" => (7, Operator::Remainder),
        "%in%" => return Some((7, None)),
        "^" => (9, Operator::Power),
        _ => (4, COMPARISONS.iter().find(|(spelling, _)| *spelling == token)?.1),
    };
    Some((strength, Some(operator)))
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(format!("expected {token:?}")) }
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expression, String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        }
        let mut left = self.operand()?;
        while let Some((strength, operator)) = self.tokens.last().and_then(|next| infix(next)).filter(|op| op.0 > floor)
        {
            self.tokens.pop();
            self.operators += 1;
            if self.operators > MOST_OPERATORS {
                return Err(format!("it has more than {MOST_OPERATORS} operators"));
            }
            left = match operator {
                Some(operator) => {
                    let right = self.expression(strength - u8::from(operator == Operator::Power))?;
                    Expression::binary(operator, left, right, self.names.parameters)
                }
                None if self.take("c") => Expression::Among(left.into(), self.arguments()?),
                None => Expression::Among(left.into(), vec![self.operand()?]),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn arguments(&mut self) -> Result<Vec<Expression>, String> {
        self.expect("(")?;
        let mut list = vec![self.expression(0)?];
        while self.take(",") {
            list.push(self.expression(0)?);
        }
        self.expect(")").map(|()| list)
    }

    fn operand(&mut self) -> Result<Expression, String> {
        let constant = |text| Ok(Expression::Constant(Atom::new(text)));
        match self.tokens.pop().ok_or("it ends too soon")? {
            "!" => Ok(Expression::Unary(Unary::Not, self.expression(3)?.into())),
            "-" => Ok(Expression::Unary(Unary::Negate, self.expression(8)?.into())),
            "+" => self.expression(8),
            "(" => self.expression(0).and_then(|inner| self.expect(")").map(|()| inner)),
            // Equal to the choice "TRUE", and true as a condition.
            word @ ("TRUE" | "FALSE") => {
                Ok(Expression::Constant(Atom { text: word.into(), number: (word == "TRUE").into() }))
            }
            text if text.starts_with(['"', '\'']) => constant(unquoted(text)),
            text if text.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) => {
                constant(text.trim_end_matches('L'))
            }
            name if self.tokens.last() == Some(&"(") => self.call(name),
            name => self.names.find(unquoted(name)).map(Expression::Parameter),
        }
    }

    fn call(&mut self, name: &str) -> Result<Expression, String> {
        let mut arguments = self.arguments()?.into_iter();
        let first = arguments.next().expect("there is always one");
        let function = match (name, arguments.len()) {
            ("min" | "max", 0..=DEEPEST) => {
                let operator = if name == "min" { Operator::Min } else { Operator::Max };
                return Ok(arguments.fold(first, |all, next| Expression::Binary(operator, all.into(), next.into())));
            }
            ("as.numeric", 0) => Unary::Number,
            ("as.integer" | "trunc", 0) => Unary::Truncate,
            ("is.na", 0) => Unary::IsMissing,
            ("round", 0) => Unary::Round,
            ("floor", 0) => Unary::Floor,
            ("ceiling", 0) => Unary::Ceiling,
            ("abs", 0) => Unary::Absolute,
            (_, more) => return Err(format!("the function {name} with {} arguments is not supported", more + 1)),
        };
        Ok(Expression::Unary(function, first.into()))
    }
}
