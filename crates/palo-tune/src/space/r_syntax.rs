//! The part of R in which irace's conditions and bounds are written.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    expression::{Atom, COMPARISONS, Expression, MOST_OPERATORS, Operator, Unary},
    names::{Names, Spelling},
    parameter::MOST_CHOICES,
    quotes::unquoted,
};

const DEEPEST: usize = 50;
/// How tightly comparisons bind, and `:`.
const COMPARING: u8 = 4;
const SEQUENCING: u8 = 8;
pub(super) const CHAINED: &str = "comparisons cannot be chained; write a <= x & x <= b";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#""[^"]*"|'[^']*'|`[^`]*`|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?|[\w.]+|%in%|%/?%|\*\*|[=!<>]=|&&|\|\||\S"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// An expression in a file of irace's.
pub(super) fn parse(text: &str, names: &Names) -> Result<Expression, String> {
    parse_spelt(text, names, Spelling::AsRWrites)
}

pub(super) fn parse_spelt(text: &str, names: &Names, spelling: Spelling) -> Result<Expression, String> {
    let mut tokens: Vec<&str> = TOKEN.find_iter(text).map(|token| token.as_str()).collect();
    tokens.reverse();
    let mut parser = Parser { tokens, names, spelling, depth: 0, operators: 0 };
    let expression = parser.expression(0)?;
    parser.tokens.pop().map_or(Ok(expression), |extra| Err(format!("did not expect {extra:?} here")))
}

struct Parser<'a> {
    /// Last first.
    tokens: Vec<&'a str>,
    names: &'a Names<'a>,
    spelling: Spelling,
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
        "%/%" => (7, Operator::Quotient),
        "%in%" => return Some((7, None)),
        "^" | "**" => (10, Operator::Power),
        _ => (COMPARING, COMPARISONS.iter().find(|(spelling, _)| *spelling == token)?.1),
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
                    let next = self.tokens.last().and_then(|next| infix(next));
                    if strength == COMPARING && next.is_some_and(|(next, _)| next == COMPARING) {
                        return Err(CHAINED.into());
                    }
                    self.names.binary(operator, left, right, self.spelling)
                }
                None => self.names.among(left, self.list(strength, 0)?, self.spelling),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    /// A vector: `c(…)`, `2:4`, `seq(2, 8, by = 2)`, any of those in brackets, or one value.
    fn list(&mut self, floor: u8, nesting: usize) -> Result<Vec<Expression>, String> {
        let is_call = |name: &str| self.tokens.ends_with(&["(", name]);
        let (mut items, is_bracketed) = (Vec::new(), self.is_at_bracketed_list());
        if nesting > DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        } else if is_call("seq") {
            self.tokens.truncate(self.tokens.len() - 2);
            let mut numbers = [f64::NAN; 3];
            for (place, name) in ["from", "to", "by"].into_iter().enumerate() {
                if place == 0 || self.take(",") {
                    _ = self.tokens.ends_with(&["=", name]) && self.take(name) && self.take("=");
                    numbers[place] = constant(&self.expression(0)?)?;
                }
            }
            return self.expect(")").and_then(|()| sequence(numbers));
        } else if is_call("c") || is_bracketed {
            _ = self.take("c");
            self.expect("(")?;
            while items.is_empty() || self.take(",") {
                items.extend(self.list(0, nesting + 1)?);
                if items.len() > MOST_CHOICES {
                    return Err(format!("a list has more than {MOST_CHOICES} values"));
                }
            }
            return self.expect(")").map(|()| items);
        }
        let first = self.expression(floor)?;
        // In `1 + 1:3` the sequence binds more tightly than the sum.
        let is_one_operand = floor > 0 || !matches!(first, Expression::Binary(..));
        match self.take(":") {
            false => Ok(vec![first]),
            true if is_one_operand => sequence([constant(&first)?, constant(&self.expression(SEQUENCING)?)?, f64::NAN]),
            true => Err("the ends of a sequence must be plain numbers".into()),
        }
    }

    /// Whether a bracket opens a list, as in `(2:4)`, and not a sum, as in `(1 + 1):4`.
    fn is_at_bracketed_list(&self) -> bool {
        let mut inside = self.tokens.iter().rev().take_while(|token| **token != ")");
        inside.next() == Some(&"(") && inside.any(|token| matches!(*token, ":" | ","))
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
        let truth =
            |it: bool| Ok(Expression::Constant(Atom { text: it.to_string().to_uppercase(), number: it.into() }));
        match self.tokens.pop().ok_or("it ends too soon")? {
            "!" => Ok(Expression::Unary(Unary::Not, self.expression(3)?.into())),
            "-" => Ok(Expression::Unary(Unary::Negate, self.expression(SEQUENCING + 1)?.into())),
            "+" => self.expression(SEQUENCING + 1),
            "(" => self.expression(0).and_then(|inner| self.expect(")").map(|()| inner)),
            // Equal to the choice "TRUE", and true as a condition.
            "TRUE" => truth(true),
            "FALSE" => truth(false),
            name @ ("T" | "F") if self.names.find(name).is_err() => truth(name == "T"),
            text if text.starts_with(['"', '\'']) => Ok(Expression::text(unquoted(text))),
            text if text.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) => {
                Ok(Expression::Constant(Atom::new(text.trim_end_matches('L'))))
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
            ("sqrt", 0) => Unary::SquareRoot,
            ("exp", 0) => Unary::Exponential,
            ("log", 0) => Unary::Log,
            ("log2", 0) => Unary::Log2,
            ("log10", 0) => Unary::Log10,
            (_, more) => return Err(format!("the function {name} with {} arguments is not supported", more + 1)),
        };
        Ok(Expression::Unary(function, first.into()))
    }
}

fn constant(expression: &Expression) -> Result<f64, String> {
    expression.constant().ok_or("the ends of a sequence must be plain numbers".into())
}

/// A step that is NaN is 1 or −1.
fn sequence([from, to, by]: [f64; 3]) -> Result<Vec<Expression>, String> {
    let by = if by.is_nan() { 1f64.copysign(to - from) } else { by };
    // R allows the same slack for the last step.
    let steps = ((to - from) / by + 1e-10).floor();
    if !(0.0..MOST_CHOICES as f64).contains(&steps) {
        return Err(format!("a sequence must reach its end within {MOST_CHOICES} values"));
    }
    let item = |step: usize| Expression::Constant(Atom::new(&(from + step as f64 * by).to_string()));
    Ok((0..=steps as usize).map(item).collect())
}
