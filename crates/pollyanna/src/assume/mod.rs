//! Optimistic assumptions (Figure 6): schemata that rewrite a theory and know no domain.

mod instantiate;
mod rewrite;
mod sight;
mod spelling;

use serde::{Deserialize, Serialize};

pub use self::instantiate::Grain;
pub(crate) use self::rewrite::MOST_ASSUMPTIONS;
use crate::{Magnitude, Theory};

/// A schema applied to one definition of a theory. It is read and written as text, such as `future *= tie`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Assumption {
    /// The name of the definition.
    pub target: String,
    /// If it holds only where one argument has one value: that parameter and value.
    pub scope: Option<(String, usize)>,
    /// What is assumed.
    pub schema: Schema,
}

/// A way to rewrite a definition. Several on one definition are applied in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Schema {
    /// `f.2 *= k`: one term of a sum, counted from 1, matters less or more.
    WeighTerm(usize, Amount),
    /// `uniform f`: a hidden fact is independent of all else, and as likely to be one thing as another.
    Uniform,
    /// `linearise f`: the factors of a product act one at a time, so that it becomes a sum.
    Linearise,
    /// `soften f by 2`: a maximum is lowered by lowering any of its terms, the large ones most.
    Soften(u32),
    /// `count f by g`: a set matters only through how many members it has in each class of `g`.
    Count(String),
    /// `f := k`: the value is always the same.
    Constant(Amount),
    /// `f := {}`: a set is forgotten.
    Empty,
    /// `f.x := 1`: an argument makes no difference.
    Ignore(String, usize),
    /// `f.x := any`: what holds for one value of an argument holds for all.
    Pool(String),
    /// `merge f.x by g`: an argument matters only through its class in `g`.
    Merge(String, String),
    /// `f *= k`: the value matters less or more.
    Weigh(Amount),
}

/// A constant in an assumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Amount {
    /// A fraction.
    Ratio(u32, u32),
    /// Positive, but less than any fraction.
    Eps,
    /// So small that it only breaks ties.
    Tie,
}

/// The four types of Figure 6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimism {
    /// A joint problem can be solved part by part.
    Decomposability,
    /// One thing does not depend on another.
    Independence,
    /// Some effects can be left to look after themselves.
    Greediness,
    /// Detail can be dropped.
    Abstraction,
}

impl Amount {
    /// A fraction in its lowest terms.
    pub(crate) fn ratio(over: u32, under: u32) -> Self {
        let (mut common, mut rest) = (over, under);
        while rest > 0 {
            (common, rest) = (rest, common % rest);
        }
        Self::Ratio(over / common, under / common)
    }

    pub(crate) fn magnitude(self) -> Magnitude {
        match self {
            Self::Ratio(over, under) => (f64::from(over) / f64::from(under)).into(),
            Self::Eps => Magnitude::EPS,
            Self::Tie => Magnitude::TIE,
        }
    }
}

impl Assumption {
    /// Its type in Figure 6. As the paper says, one assumption can often be seen as several.
    pub fn optimism(&self) -> Optimism {
        match self.schema {
            Schema::Linearise | Schema::Soften(_) => Optimism::Decomposability,
            Schema::Uniform | Schema::Constant(_) | Schema::Ignore(..) => Optimism::Independence,
            Schema::Weigh(_) | Schema::WeighTerm(..) => Optimism::Greediness,
            Schema::Count(_) | Schema::Empty | Schema::Pool(_) | Schema::Merge(..) => Optimism::Abstraction,
        }
    }

    pub(crate) fn amount(&self) -> Option<Amount> {
        match self.schema {
            Schema::WeighTerm(_, amount) | Schema::Constant(amount) | Schema::Weigh(amount) => Some(amount),
            _ => None,
        }
    }

    pub(crate) fn is_infinitesimal(&self) -> bool {
        self.amount().is_some_and(|it| !it.magnitude().is_real())
    }

    /// Whether it has a say in this call.
    pub(crate) fn covers(&self, theory: &Theory, definition: usize, arguments: &[usize]) -> bool {
        let definition = &theory.definitions[definition];
        let is_in_scope = |(parameter, value): &(String, usize)| {
            definition
                .parameters
                .iter()
                .zip(arguments)
                .any(|((name, _), given)| **name == **parameter && given == value)
        };
        *definition.name == *self.target && self.scope.as_ref().is_none_or(is_in_scope)
    }

    /// Whether the two say different things of the same place, so that one replaces the other.
    pub(crate) fn rivals(&self, other: &Self) -> bool {
        use Schema::*;
        let same_place = match (&self.schema, &other.schema) {
            (Constant(_) | Empty, _) | (_, Constant(_) | Empty) => true,
            (WeighTerm(a, _), WeighTerm(b, _)) => a == b,
            (Ignore(a, _) | Pool(a) | Merge(a, _), Ignore(b, _) | Pool(b) | Merge(b, _)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        same_place && self.target == other.target && self.scope == other.scope
    }
}

/// What a heuristic assumes beyond the root of its theory.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Assumption>")]
pub struct Assumptions(Vec<Assumption>);

impl Assumptions {
    /// With one more, in place of any that it rivals.
    pub fn with(&self, assumption: &Assumption) -> Self {
        let mut all: Vec<_> = self.iter().filter(|it| !it.rivals(assumption)).chain([assumption]).cloned().collect();
        all.sort();
        Self(all)
    }

    /// Whether one of these leaves nothing of an assumption that was made before them.
    pub(crate) fn overrides(&self, earlier: &Assumption) -> bool {
        self.iter().any(|it| it.rivals(earlier) && matches!(it.schema, Schema::Constant(_) | Schema::Empty))
    }

    /// With some retracted.
    pub fn without(&self, retracted: &[Assumption]) -> Self {
        Self(self.iter().filter(|it| !retracted.contains(it)).cloned().collect())
    }

    /// With one retracted if it is there, and adopted if it is not.
    pub fn toggled(&self, assumption: &Assumption) -> Self {
        if self.contains(assumption) { self.without(std::slice::from_ref(assumption)) } else { self.with(assumption) }
    }
}

impl std::ops::Deref for Assumptions {
    type Target = [Assumption];

    fn deref(&self) -> &[Assumption] {
        &self.0
    }
}

impl From<Vec<Assumption>> for Assumptions {
    fn from(all: Vec<Assumption>) -> Self {
        all.iter().fold(Self::default(), |so_far, next| so_far.with(next))
    }
}
