//! Evaluating expressions, as SWI-Prolog does within 64 bits.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::{
    Ending,
    cell::{Cell, Tag},
    heap::Heap,
};
use crate::{DEEPEST, Functor, Symbols, Term};

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Int(i64),
    Float(f64),
}

type Outcome = Result<Number, Ending>;
/// A function of fewer than two arguments ignores the rest.
type Function = fn(Number, Number) -> Outcome;

const FUNCTIONS: [(&str, u32, Function); 33] = [
    ("+", 2, |a, b| mixed(a, b, i64::checked_add, |a, b| a + b)),
    ("-", 2, |a, b| mixed(a, b, i64::checked_sub, |a, b| a - b)),
    ("*", 2, |a, b| mixed(a, b, i64::checked_mul, |a, b| a * b)),
    ("/", 2, |a, b| match (a, b) {
        (Number::Int(a), Number::Int(b)) if a.checked_rem(b) == Some(0) => Ok(Number::Int(a / b)),
        _ => float(a.float() / divisor(b)?.float()),
    }),
    ("//", 2, |a, b| whole(a, divisor(b)?, i64::checked_div)),
    ("rem", 2, |a, b| whole(a, divisor(b)?, i64::checked_rem)),
    ("mod", 2, |a, b| whole(a, divisor(b)?, modulo)),
    ("div", 2, |a, b| whole(a, divisor(b)?, |a, b| a.checked_sub(modulo(a, b)?)?.checked_div(b))),
    ("min", 2, |a, b| Ok(if a.compare(b).is_le() { a } else { b })),
    ("max", 2, |a, b| Ok(if a.compare(b).is_ge() { a } else { b })),
    ("**", 2, |a, b| if b.float() < 0.0 { float(a.float().powf(b.float())) } else { power(a, b) }),
    ("^", 2, power),
    (">>", 2, |a, b| whole(a, b, |a, b| a.checked_shr(b.try_into().ok()?))),
    ("<<", 2, |a, b| whole(a, b, |a, b| a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?))),
    ("/\\", 2, |a, b| whole(a, b, |a, b| Some(a & b))),
    ("\\/", 2, |a, b| whole(a, b, |a, b| Some(a | b))),
    ("xor", 2, |a, b| whole(a, b, |a, b| Some(a ^ b))),
    ("+", 1, |a, _| Ok(a)),
    ("-", 1, |a, _| mixed(a, a, |a, _| a.checked_neg(), |a, _| -a)),
    ("abs", 1, |a, _| mixed(a, a, |a, _| a.checked_abs(), |a, _| a.abs())),
    ("sign", 1, |a, _| mixed(a, a, |a, _| Some(a.signum()), |a, _| if a == 0.0 { a } else { a.signum() })),
    ("float", 1, |a, _| float(a.float())),
    ("integer", 1, |a, _| rounded(a, f64::round)),
    ("round", 1, |a, _| rounded(a, f64::round)),
    ("truncate", 1, |a, _| rounded(a, f64::trunc)),
    ("floor", 1, |a, _| rounded(a, f64::floor)),
    ("ceiling", 1, |a, _| rounded(a, f64::ceil)),
    ("sqrt", 1, |a, _| float(a.float().sqrt())),
    ("exp", 1, |a, _| float(a.float().exp())),
    ("log", 1, |a, _| float(a.float().ln())),
    ("sin", 1, |a, _| float(a.float().sin())),
    ("cos", 1, |a, _| float(a.float().cos())),
    ("pi", 0, |_, _| float(std::f64::consts::PI)),
];

/// Whether the prover can evaluate this function. None of those has a side effect.
pub fn is_function(name: &str, arity: u32) -> bool {
    FUNCTIONS.iter().any(|function| (function.0, function.1) == (name, arity))
}

#[derive(Debug)]
pub(super) struct Functions(HashMap<Functor, Function>);

/// An expression in a clause, with its functions looked up, so that it need not be built on the heap.
#[derive(Debug)]
pub(super) enum Expression {
    Variable(usize),
    Number(Number),
    Apply(Function, Box<[Self; 2]>),
}

impl Functions {
    /// Gives nothing if the term has a part that is no variable, number or known function.
    pub fn compile(&self, term: &Term) -> Option<Expression> {
        let Some(functor) = term.functor() else {
            let Term::Var(var) = term else { return Number::of(Cell::top_of(term)).map(Expression::Number) };
            return Some(Expression::Variable(var.index()));
        };
        let operand =
            |place| term.args().get(place).map_or(Some(Expression::Number(Number::Int(0))), |arg| self.compile(arg));
        Some(Expression::Apply(*self.0.get(&functor)?, Box::new([operand(0)?, operand(1)?])))
    }

    /// The value of an expression whose clause's variables begin at `base`.
    #[inline(always)]
    pub fn value(&self, heap: &mut Heap, expression: &Expression, base: usize) -> Outcome {
        match expression {
            Expression::Variable(variable) => self.evaluate(heap, heap.cells[base + variable], 0),
            Expression::Number(number) => Ok(*number),
            Expression::Apply(function, operands) => self.value_of_call(heap, *function, operands, base),
        }
    }

    fn value_of_call(&self, heap: &mut Heap, function: Function, [a, b]: &[Expression; 2], base: usize) -> Outcome {
        heap.fuel -= 1;
        function(self.value(heap, a, base)?, self.value(heap, b, base)?)
    }

    pub fn new(symbols: &mut Symbols) -> Self {
        let entry = |(name, arity, function)| (Functor { name: symbols.intern(name), arity }, function);
        Self(FUNCTIONS.into_iter().map(entry).collect())
    }

    #[inline]
    pub fn evaluate(&self, heap: &mut Heap, cell: Cell, depth: usize) -> Outcome {
        let cell = heap.resolve(cell);
        Number::of(cell).map_or_else(|| self.apply(heap, cell, depth), Ok)
    }

    fn apply(&self, heap: &mut Heap, cell: Cell, depth: usize) -> Outcome {
        let (functor, args) = match cell.tag {
            _ if depth > DEEPEST || !heap.spend() => return Err(Ending::CutOff),
            Tag::Struct => heap.open(cell),
            Tag::Atom => (cell.functor(), 0),
            Tag::Ref => return Err(Ending::Raised),
            _ => return Err(Ending::Unsupported),
        };
        // Prolog has more functions than these, but an atom in a sum is nearly always a mistake.
        let function = self.0.get(&functor).ok_or(if args == 0 { Ending::Raised } else { Ending::Unsupported })?;
        let mut values = [Number::Int(0); 2];
        for (value, place) in values.iter_mut().zip(args..args + functor.arity as usize) {
            *value = self.evaluate(heap, heap.cells[place], depth + 1)?;
        }
        function(values[0], values[1])
    }
}

impl Number {
    #[inline]
    pub fn of(cell: Cell) -> Option<Self> {
        match cell.tag {
            Tag::Int => Some(Self::Int(cell.bits as i64)),
            Tag::Float => Some(Self::Float(f64::from_bits(cell.bits))),
            _ => None,
        }
    }

    pub fn cell(self) -> Cell {
        match self {
            Self::Int(value) => Cell::int(value),
            Self::Float(value) => Cell { tag: Tag::Float, bits: value.to_bits() },
        }
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            _ => self.float().partial_cmp(&other.float()).unwrap_or(Ordering::Equal),
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

fn float(value: f64) -> Outcome {
    if value.is_finite() { Ok(Number::Float(value)) } else { Err(Ending::Raised) }
}

fn whole(a: Number, b: Number, function: fn(i64, i64) -> Option<i64>) -> Outcome {
    let (Number::Int(a), Number::Int(b)) = (a, b) else { return Err(Ending::Raised) };
    function(a, b).map(Number::Int).ok_or(Ending::Unsupported)
}

fn mixed(a: Number, b: Number, on_ints: fn(i64, i64) -> Option<i64>, on_floats: fn(f64, f64) -> f64) -> Outcome {
    match (a, b) {
        (Number::Int(_), Number::Int(_)) => whole(a, b, on_ints),
        _ => float(on_floats(a.float(), b.float())),
    }
}

fn divisor(number: Number) -> Outcome {
    if number.float() == 0.0 { Err(Ending::Raised) } else { Ok(number) }
}

/// The remainder with the sign of the divisor.
fn modulo(a: i64, b: i64) -> Option<i64> {
    a.checked_rem(b).map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

fn power(a: Number, b: Number) -> Outcome {
    mixed(a, b, |a, b| a.checked_pow(b.try_into().ok()?), f64::powf)
}

fn rounded(number: Number, round: fn(f64) -> f64) -> Outcome {
    match number {
        Number::Float(value) if value.abs() >= i64::MAX as f64 => Err(Ending::Unsupported),
        Number::Float(value) => Ok(Number::Int(round(value) as i64)),
        whole => Ok(whole),
    }
}
