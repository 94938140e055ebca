//! The conditions that are worked out instead of proved: comparisons, arithmetic, and the building of compound terms.
//!
//! Atoms stay flat. `holds(F, do(A, S))` is read as `holds(F, V)` under the condition that V is `do(A, S)`.

use palo_logic::Functor;
use rust_decimal::Decimal;

/// What a built-in predicate says of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    /// Its two arguments are in this relation; or with `false`, they are not.
    Test(Relation, bool),
    /// Its first argument is the result of an operation on the rest.
    Compute(Operation),
    /// Its first argument is this function symbol applied to the rest.
    Build(Functor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Same,
    Less,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Modulo,
    Least,
    Greatest,
    Negate,
    Absolute,
}

impl Operation {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        Some(match (name, arity) {
            ("+", 2) => Self::Add,
            ("-", 2) => Self::Subtract,
            ("*", 2) => Self::Multiply,
            ("/", 2) => Self::Divide,
            ("//", 2) => Self::Quotient,
            ("mod", 2) => Self::Modulo,
            ("min", 2) => Self::Least,
            ("max", 2) => Self::Greatest,
            ("-", 1) => Self::Negate,
            ("abs", 1) => Self::Absolute,
            _ => return None,
        })
    }

    /// As in Prolog, `//` rounds toward zero and `mod` has the sign of its divisor.
    pub fn apply(self, operands: &[Decimal]) -> Result<Decimal, &'static str> {
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let result = match self {
            Self::Divide | Self::Quotient | Self::Modulo if right.is_zero() => return Err("this divides by zero"),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Quotient => left.checked_rem(right).and_then(|rest| (left - rest).checked_div(right)),
            Self::Modulo => left.checked_rem(right).map(|rest| {
                if !rest.is_zero() && rest.is_sign_negative() != right.is_sign_negative() { rest + right } else { rest }
            }),
            Self::Least => Some(left.min(right)),
            Self::Greatest => Some(left.max(right)),
            Self::Negate => Some(-left),
            Self::Absolute => Some(left.abs()),
        };
        result.map(|number| number.normalize()).ok_or("a result has more than the limit of 28 digits")
    }
}
