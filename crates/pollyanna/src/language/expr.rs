//! The terms that a theory is made of.

use std::{cmp::Ordering, sync::Arc};

use super::Magnitude;
use crate::Items;

pub(crate) type Name = Arc<str>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(Magnitude),
    Set(Items),
    Var(Name),
    /// An operator and its operands.
    Apply(Op, Vec<Expr>),
    /// `kind var in set: body`, as `[set, body]`; a draw has its hidden fact third. Only the body sees `var`.
    Fold(Fold, Name, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    /// A definition, by its place in the theory.
    Call(usize),
    /// A primitive, by its place in the vocabulary.
    Fact(usize),
    Add,
    Subtract,
    Multiply,
    Divide,
    Compare(Comparison),
    Member,
    /// A condition that is a chance mixes the two branches.
    If,
    Singleton,
    Union,
    Intersection,
    Difference,
    /// A standard set with as many members in each class of a fixed primitive.
    Blur(usize),
    /// The first item in the same class of a fixed primitive.
    Typical(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fold {
    Sum,
    Product,
    /// Of no terms, or only negative ones, it is zero.
    Max,
    /// Of no terms it is zero.
    Min,
    Mean,
    /// A root of the sum of powers: a maximum in which every term counts.
    Norm(u32),
    Filter,
    Draw,
}

/// Whether less, equal and greater make it true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison(pub [bool; 3]);

impl Comparison {
    pub const EQUAL: Self = Self([false, true, false]);
    pub const SIGNS: [(&str, Self); 6] = [
        ("=", Self::EQUAL),
        ("!=", Self([true, false, true])),
        ("<", Self([true, false, false])),
        ("<=", Self([true, true, false])),
        (">", Self([false, false, true])),
        (">=", Self([false, true, true])),
    ];

    #[inline]
    pub fn holds(self, ordering: Ordering) -> bool {
        self.0[(ordering as i8 + 1) as usize]
    }

    pub fn flipped(self) -> Self {
        Self([self.0[2], self.0[1], self.0[0]])
    }
}

impl Expr {
    pub fn number(value: f64) -> Self {
        Self::Number(value.into())
    }

    pub fn binary(op: Op, left: Self, right: Self) -> Self {
        Self::Apply(op, vec![left, right])
    }

    pub fn fold(kind: Fold, var: &Name, set: Self, body: Self) -> Self {
        Self::Fold(kind, var.clone(), vec![set, body])
    }

    pub fn is(&self, value: f64) -> bool {
        matches!(self, Self::Number(number) if *number == value.into())
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Set(_))
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Apply(_, parts) | Self::Fold(_, _, parts) => parts,
            _ => &[],
        }
    }

    /// Visits every term, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.parts().iter().for_each(|part| part.walk(visit));
    }

    /// Changes every term, innermost first.
    pub fn transform(&mut self, change: &mut impl FnMut(&mut Self)) {
        if let Self::Apply(_, parts) | Self::Fold(_, _, parts) = self {
            parts.iter_mut().for_each(|part| part.transform(change));
        }
        change(self);
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn has_fold(&self, kind: Fold) -> bool {
        self.any(&|term| matches!(term, Self::Fold(found, ..) if *found == kind))
    }

    pub fn size(&self) -> u64 {
        1 + self.parts().iter().map(Self::size).sum::<u64>()
    }

    /// Whether the variable is free in it.
    pub fn mentions(&self, name: &str) -> bool {
        match self {
            Self::Var(var) => **var == *name,
            Self::Fold(_, var, parts) if **var == *name => parts.iter().step_by(2).any(|part| part.mentions(name)),
            _ => self.parts().iter().any(|part| part.mentions(name)),
        }
    }

    /// What is added up at its top.
    pub fn terms(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Apply(Op::Add, parts) => parts.iter_mut().flat_map(Self::terms).collect(),
            term => vec![term],
        }
    }

    /// With terms in the place of free variables. Bound ones are renamed where they would capture.
    pub fn substituted(&self, values: &[(Name, Self)]) -> Self {
        match self {
            Self::Var(var) => values.iter().rfind(|(name, _)| name == var).map_or(self, |(_, value)| value).clone(),
            Self::Apply(op, parts) => Self::Apply(*op, parts.iter().map(|part| part.substituted(values)).collect()),
            Self::Fold(kind, var, parts) => {
                let fresh = fresh(var, |name| values.iter().any(|(_, value)| value.mentions(name)));
                let inner = [values, &[(var.clone(), Self::Var(fresh.clone()))]].concat();
                let part = |(at, part): (usize, &Self)| part.substituted(if at == 1 { &inner } else { values });
                Self::Fold(*kind, fresh, parts.iter().enumerate().map(part).collect())
            }
            _ => self.clone(),
        }
    }
}

/// `name`, with as many primes as make it new.
pub(crate) fn fresh(name: &Name, is_taken: impl Fn(&str) -> bool) -> Name {
    if is_taken(name) { fresh(&format!("{name}'").into(), is_taken) } else { name.clone() }
}

/// The meaning of [`Op::Blur`]: the members of each class are spread evenly over it.
pub(crate) fn blurred(set: Items, classes: &[Items]) -> Items {
    let spread = |class: &Items| {
        let (members, size) = ((set & *class).len(), class.len());
        let reached = move |place: usize| (2 * place * members + size) / (2 * size);
        class.iter().enumerate().filter(move |(place, _)| reached(place + 1) > reached(*place)).map(|(_, item)| item)
    };
    classes.iter().flat_map(spread).collect()
}

/// The meaning of [`Op::Typical`].
pub(crate) fn typical(item: u64, classes: &[Items]) -> u64 {
    classes.iter().find(|class| class.has(item as usize)).and_then(|class| class.first()).map_or(item, |it| it as u64)
}
