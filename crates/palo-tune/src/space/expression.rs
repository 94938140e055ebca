//! Conditions and bounds, evaluated as R would: an inactive parameter is NA, and a condition that is NA is false.

/// It bounds the depth of a chain such as `a | b | c`, which nests without any bracket.
pub(super) const MOST_OPERATORS: usize = 500;

/// What an expression needs to know of a parameter.
pub(super) trait Choices {
    /// The choice that a raw value stands for, if it is not a number.
    fn choice(&self, raw: f64) -> Option<&Atom>;
}

impl Choices for Vec<Atom> {
    fn choice(&self, raw: f64) -> Option<&Atom> {
        self.get(raw as usize).filter(|_| raw >= 0.0)
    }
}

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
    /// A constant that equals only the choice that it `means`, so that `"3.1"` is not `"3.10"`.
    Text {
        means: String,
        written: Atom,
    },
    Parameter(usize),
    /// The place of an ordinal parameter's value in its order.
    Rank(usize),
    Among(Box<Self>, Vec<Self>),
    Unary(Unary, Box<Self>),
    Binary(Operator, Box<Self>, Box<Self>),
    /// ConfigSpace's `!=`, which holds of an inactive parameter too.
    Differs(Box<Self>, Box<Self>),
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
    SquareRoot,
    Exponential,
    Log,
    Log2,
    Log10,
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
    Quotient,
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
    /// A string in quotes.
    pub fn text(text: &str) -> Self {
        Self::Text { means: text.into(), written: Atom::new(text) }
    }

    /// Any number of parts, but at least one, under one operator.
    pub fn joined(operator: Operator, parts: Vec<Self>) -> Result<Self, String> {
        if parts.len() > MOST_OPERATORS + 1 {
            return Err(format!("it has more than {MOST_OPERATORS} operators"));
        }
        let joined = parts.into_iter().reduce(|all, next| Self::Binary(operator, all.into(), next.into()));
        joined.ok_or("it has no parts".into())
    }

    /// Its number, if it names no parameter.
    pub fn constant(&self) -> Option<f64> {
        self.mentions().is_empty().then(|| self.number::<Vec<Atom>>(&[], &[])).filter(|number| number.is_finite())
    }

    pub fn holds<P: Choices>(&self, all: &[P], values: &[f64]) -> bool {
        self.number(all, values).abs() > 0.0
    }

    /// The value as a number: 1 for true, 0 for false and NaN for NA.
    pub fn number<P: Choices>(&self, all: &[P], values: &[f64]) -> f64 {
        let equal = |left: &Self, right: &Self| match (left.word(all, values), right.word(all, values)) {
            (Some(left), Some(right)) if left == right => 1.0,
            (Some(_), Some(_)) if !left.is_numeral() && !right.is_numeral() => 0.0,
            _ if left.is_missing(all, values) || right.is_missing(all, values) => f64::NAN,
            _ => f64::from(left.number(all, values) == right.number(all, values)),
        };
        match self {
            Self::Constant(atom) | Self::Text { written: atom, .. } => atom.number,
            Self::Parameter(place) => all[*place].choice(values[*place]).map_or(values[*place], |atom| atom.number),
            Self::Rank(place) => values[*place],
            Self::Among(item, list) => f64::from(list.iter().any(|other| equal(item, other) == 1.0)),
            Self::Unary(Unary::IsMissing, inner) => f64::from(inner.is_missing(all, values)),
            Self::Unary(function, inner) => function.apply(inner.number(all, values)),
            Self::Binary(Operator::Equal, left, right) => equal(left, right),
            Self::Differs(left, right) => f64::from(equal(left, right) != 1.0),
            Self::Binary(Operator::Unequal, left, right) => 1.0 - equal(left, right),
            Self::Binary(operator, left, right) => operator.apply(left.number(all, values), right.number(all, values)),
        }
    }

    fn word<'a, P: Choices>(&'a self, all: &'a [P], values: &[f64]) -> Option<&'a str> {
        match self {
            Self::Constant(atom) => Some(&atom.text),
            Self::Text { means, .. } => Some(means),
            Self::Parameter(place) => all[*place].choice(values[*place]).map(|choice| choice.text.as_str()),
            _ => None,
        }
    }

    fn is_numeral(&self) -> bool {
        matches!(self, Self::Constant(atom) if !atom.number.is_nan())
    }

    fn is_missing<P: Choices>(&self, all: &[P], values: &[f64]) -> bool {
        self.word(all, values).is_none() && self.number(all, values).is_nan()
    }

    /// The parameters that it names.
    pub fn mentions(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) | Self::Text { .. } => Vec::new(),
            Self::Parameter(place) | Self::Rank(place) => vec![*place],
            Self::Among(item, list) => list.iter().chain([&**item]).flat_map(Self::mentions).collect(),
            Self::Unary(_, inner) => inner.mentions(),
            Self::Binary(_, left, right) | Self::Differs(left, right) => [left.mentions(), right.mentions()].concat(),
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
            Self::SquareRoot => x.sqrt(),
            Self::Exponential => x.exp(),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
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
            Self::Quotient => (a / b).floor(),
            Self::Power => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}
