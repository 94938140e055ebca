//! Conditions and bounds, evaluated as R would: an inactive parameter is NA, and a condition that is NA is false.

use super::parameter::{Kind, Parameter};

/// A word, with the number that it spells or else NaN.
#[derive(Clone, Debug)]
pub(super) struct Atom {
    pub text: String,
    pub number: f64,
}

impl Atom {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), number: text.parse().unwrap_or(f64::NAN) }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Constant(Atom),
    Parameter(usize),
    /// The place of an ordinal parameter's value in its order.
    Rank(usize),
    Among(Box<Self>, Vec<Self>),
    Unary(Unary, Box<Self>),
    Binary(Operator, Box<Self>, Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    Not,
    Negate,
    Number,
    IsMissing,
    Round,
    Floor,
    Ceiling,
    Truncate,
    Absolute,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
}

/// Longer spellings come before their beginnings.
pub(super) const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

impl Expression {
    /// Joins two expressions. An ordinal parameter is compared with one of its values by their order.
    pub fn binary(operator: Operator, left: Self, right: Self, all: &[Parameter]) -> Self {
        let ranks = |parameter: &Self, constant: &Self| {
            let (&Self::Parameter(place), Self::Constant(atom)) = (parameter, constant) else { return None };
            let is_ordering =
                matches!(operator, Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast);
            let rank = (is_ordering && all[place].kind == Kind::Ordinal).then(|| all[place].parse(&atom.text))?.ok()?;
            Some((Self::Rank(place), Self::Constant(Atom::new(&rank.to_string()))))
        };
        let reversed = || ranks(&right, &left).map(|(parameter, constant)| (constant, parameter));
        let (left, right) = ranks(&left, &right).or_else(reversed).unwrap_or((left, right));
        Self::Binary(operator, left.into(), right.into())
    }

    pub fn holds(&self, all: &[Parameter], values: &[f64]) -> bool {
        self.number(all, values).abs() > 0.0
    }

    /// The value as a number: 1 for true, 0 for false and NaN for NA.
    pub fn number(&self, all: &[Parameter], values: &[f64]) -> f64 {
        let equal = |left: &Self, right: &Self| match (left.text(all, values), right.text(all, values)) {
            (Some(left), Some(right)) if left.text == right.text => 1.0,
            (Some(_), Some(_)) if !left.is_numeral() && !right.is_numeral() => 0.0,
            _ if left.is_missing(all, values) || right.is_missing(all, values) => f64::NAN,
            _ => f64::from(left.number(all, values) == right.number(all, values)),
        };
        match self {
            Self::Constant(atom) => atom.number,
            Self::Parameter(place) => self.text(all, values).map_or(values[*place], |atom| atom.number),
            Self::Rank(place) => values[*place],
            Self::Among(item, list) => f64::from(list.iter().any(|other| equal(item, other) == 1.0)),
            Self::Unary(Unary::IsMissing, inner) => f64::from(inner.is_missing(all, values)),
            Self::Unary(function, inner) => function.apply(inner.number(all, values)),
            Self::Binary(Operator::Equal, left, right) => equal(left, right),
            Self::Binary(Operator::Unequal, left, right) => 1.0 - equal(left, right),
            Self::Binary(operator, left, right) => operator.apply(left.number(all, values), right.number(all, values)),
        }
    }

    fn text<'a>(&'a self, all: &'a [Parameter], values: &[f64]) -> Option<&'a Atom> {
        match self {
            Self::Constant(atom) => Some(atom),
            Self::Parameter(place) if !values[*place].is_nan() => all[*place].choices.get(values[*place] as usize),
            _ => None,
        }
    }

    fn is_numeral(&self) -> bool {
        matches!(self, Self::Constant(atom) if !atom.number.is_nan())
    }

    fn is_missing(&self, all: &[Parameter], values: &[f64]) -> bool {
        self.text(all, values).is_none() && self.number(all, values).is_nan()
    }

    /// The parameters that it names.
    pub fn mentions(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Parameter(place) | Self::Rank(place) => vec![*place],
            Self::Among(item, list) => list.iter().chain([&**item]).flat_map(Self::mentions).collect(),
            Self::Unary(_, inner) => inner.mentions(),
            Self::Binary(_, left, right) => [left.mentions(), right.mentions()].concat(),
        }
    }
}

impl Unary {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Not => 1.0 - x.abs().ceil().clamp(0.0, 1.0),
            Self::Negate => -x,
            Self::Number | Self::IsMissing => x,
            Self::Round => x.round_ties_even(),
            Self::Floor => x.floor(),
            Self::Ceiling => x.ceil(),
            Self::Truncate => x.trunc(),
            Self::Absolute => x.abs(),
        }
    }
}

impl Operator {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Or if a.abs() > 0.0 || b.abs() > 0.0 => 1.0,
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Or => 0.0,
            Self::And => 1.0,
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a - b * (a / b).floor(),
            Self::Power => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}
