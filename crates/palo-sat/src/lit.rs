//! Variables and literals.

use std::{fmt, ops::Not};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A propositional variable. Variables are numbered from 0, and tables grow to the largest one in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

impl Var {
    /// How many variables there can be.
    pub const LIMIT: usize = 1 << 27;

    /// The variable with this index.
    ///
    /// # Panics
    /// If the index is not below [`Var::LIMIT`].
    #[inline]
    pub fn new(index: usize) -> Self {
        assert!(index < Self::LIMIT, "too many variables");
        Self(index as u32)
    }

    /// Its place in a table of variables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The literal which says that this variable has `value`.
    #[inline]
    pub fn lit(self, value: bool) -> Lit {
        Lit(self.0 << 1 | u32::from(!value))
    }

    /// The literal which says that this variable is true.
    #[inline]
    pub fn positive(self) -> Lit {
        self.lit(true)
    }

    /// The literal which says that this variable is false.
    #[inline]
    pub fn negative(self) -> Lit {
        self.lit(false)
    }
}

/// A variable or its negation. It is printed and stored as in DIMACS, and sorts next to its negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    /// The literal that DIMACS writes as `number`, unless that is 0 or past [`Var::LIMIT`].
    #[inline]
    pub fn from_dimacs(number: i64) -> Option<Self> {
        let index = usize::try_from(number.unsigned_abs().checked_sub(1)?).ok()?;
        (index < Var::LIMIT).then(|| Var::new(index).lit(number > 0))
    }

    /// Its number in DIMACS, where variables count from 1 and a sign negates.
    #[inline]
    pub fn to_dimacs(self) -> i32 {
        let number = self.var().0 as i32 + 1;
        if self.is_positive() { number } else { -number }
    }

    /// The inverse of [`Lit::index`].
    #[inline]
    pub fn from_index(index: usize) -> Self {
        debug_assert!(index < 2 * Var::LIMIT);
        Self(index as u32)
    }

    /// Its place in a table of literals: twice its variable's index, and one more if it is negative.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Its variable.
    #[inline]
    pub fn var(self) -> Var {
        Var(self.0 >> 1)
    }

    /// Whether it is the variable itself, rather than its negation.
    #[inline]
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl fmt::Display for Lit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_dimacs().fmt(formatter)
    }
}

impl fmt::Debug for Lit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Lit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_dimacs().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Lit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = i64::deserialize(deserializer)?;
        Self::from_dimacs(number).ok_or_else(|| D::Error::custom(format_args!("{number} is not a literal")))
    }
}
