//! What is sure about a variable at some point of a clause, and which arithmetic that makes safe.

use palo_logic::{Float, Term};

use super::vocabulary::CONSTANTS;
use crate::Program;

/// Two numbers within this can be multiplied without overflow.
const MODEST: f64 = 1e150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Unknown,
    Ground,
    /// An atom on which arithmetic always raises an error.
    Word,
    Number(Bounds),
}

/// A number lies within these, and is perhaps sure to be an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bounds {
    low: Float,
    high: Float,
    is_whole: bool,
}

impl Kind {
    /// Any number up to `size` either way.
    pub fn number(size: f64, is_whole: bool) -> Self {
        Self::Number(Bounds::around([-size, size], is_whole))
    }

    pub fn of(term: &Term, kinds: &[Self], program: &Program) -> Self {
        match term {
            Term::Var(var) => kinds[var.index()],
            Term::Int(value) => Self::Number(Bounds::around([*value as f64], true)),
            Term::Float(value) => Self::Number(Bounds::around([value.get()], false)),
            Term::Atom(name) if !CONSTANTS.contains(&program.name(*name)) => Self::Word,
            _ if term.args().iter().all(|arg| Self::of(arg, kinds, program).is_ground()) => Self::Ground,
            _ => Self::Unknown,
        }
    }

    /// The kind of other values of the same type.
    pub fn widened(self) -> Self {
        let Self::Number(bounds) = self else { return self };
        Self::number(bounds.size().max(u64::MAX as f64), bounds.is_whole)
    }

    pub fn is_ground(self) -> bool {
        self != Self::Unknown
    }

    /// Records that `term` is of this kind.
    pub fn learn(self, term: &Term, kinds: &mut [Self]) {
        match term {
            Term::Var(var) => kinds[var.index()] = kinds[var.index()].and(self),
            _ if self.is_ground() => {
                term.each_var(&mut |var| kinds[var.index()] = kinds[var.index()].and(Self::Ground))
            }
            _ => {}
        }
    }

    /// What is sure if both are. Where they contradict each other the point is never reached, so either will do.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => {
                let (low, high) = (a.low().max(b.low()), a.high().min(b.high()));
                let both = Bounds { low: low.into(), high: high.into(), is_whole: a.is_whole || b.is_whole };
                Self::Number(if low <= high { both } else { a })
            }
            (Self::Unknown, _) | (Self::Ground, Self::Word) | (_, Self::Number(_)) => other,
            _ => self,
        }
    }

    /// What is sure if one of the two is.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => {
                let (low, high) = (a.low().min(b.low()).into(), a.high().max(b.high()).into());
                Self::Number(Bounds { low, high, is_whole: a.is_whole && b.is_whole })
            }
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Word, Self::Word) => Self::Word,
            _ => Self::Ground,
        }
    }
}

impl Bounds {
    /// The bounds on the value of an expression, if evaluating it cannot raise an error.
    pub fn of(expression: &Term, kinds: &[Kind], program: &Program) -> Option<Self> {
        let Term::Compound(name, args) = expression else {
            let Kind::Number(bounds) = Kind::of(expression, kinds, program) else { return None };
            return Some(bounds);
        };
        let operand = |arg| Self::of(arg, kinds, program).filter(|bounds| bounds.size() < MODEST);
        match &**args {
            [a] => operand(a)?.unary(program.name(*name)),
            [a, b] => operand(a)?.binary(program.name(*name), operand(b)?),
            _ => None,
        }
    }

    fn unary(self, function: &str) -> Option<Self> {
        let (low, high) = (self.low(), self.high());
        Some(match function {
            "+" => self,
            "-" => Self::around([-low, -high], self.is_whole),
            "abs" => Self::around([low.max(-high).max(0.0), self.size()], self.is_whole),
            "float" => Self::around([low, high], false),
            "integer" | "round" | "truncate" | "floor" | "ceiling" => Self::around([low.floor(), high.ceil()], true),
            _ => return None,
        })
    }

    fn binary(self, function: &str, other: Self) -> Option<Self> {
        let is_whole = self.is_whole && other.is_whole;
        let can_divide = other.low() > 1.0 / MODEST || other.high() < -1.0 / MODEST;
        let corners = |apply: fn(f64, f64) -> f64| {
            let ends = |a| [apply(a, other.low()), apply(a, other.high())];
            ends(self.low()).into_iter().chain(ends(self.high()))
        };
        Some(match function {
            "+" => Self::around(corners(|a, b| a + b), is_whole),
            "-" => Self::around(corners(|a, b| a - b), is_whole),
            "*" => Self::around(corners(|a, b| a * b), is_whole),
            "min" => Self::around(corners(f64::min), is_whole),
            "max" => Self::around(corners(f64::max), is_whole),
            "/" if can_divide => Self::around(corners(|a, b| a / b), false),
            "//" | "div" if can_divide && is_whole => Self::around([-self.size(), self.size()], true),
            "mod" | "rem" if can_divide && is_whole => Self::around([-other.size(), other.size()], true),
            _ => return None,
        })
    }

    /// Bounds that hold the values, however they were rounded.
    fn around(values: impl IntoIterator<Item = f64>, is_whole: bool) -> Self {
        let ends = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), ends);
        Self { low: low.next_down().into(), high: high.next_up().into(), is_whole }
    }

    fn low(self) -> f64 {
        self.low.get()
    }

    fn high(self) -> f64 {
        self.high.get()
    }

    fn size(self) -> f64 {
        self.high().max(-self.low())
    }
}
