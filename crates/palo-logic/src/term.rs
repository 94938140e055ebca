//! Terms as trees.

use crate::{Symbol, Symbols};

/// A term. One that was read is at most [`DEEPEST`](crate::DEEPEST) deep, so it is safe to walk by recursion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A variable.
    Var(Var),
    /// A name alone, or the empty list.
    Atom(Symbol),
    /// A whole number.
    Int(i64),
    /// A number with a point or an exponent.
    Float(Float),
    /// Text in double quotes.
    Text(Symbol),
    /// A name and its arguments, of which there is at least one. An operator's term is one of these.
    Compound(Symbol, Box<[Term]>),
    /// At least one item, and last the tail, which is no `List`. It is flat so that a long list is not deep.
    List(Box<[Term]>),
}

/// A variable. Those of a sentence are numbered from 0 in the order in which they first appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

/// A float that equals only itself, as in unification: `0.0` is not `-0.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float(u64);

/// A name with a number of arguments, such as `parent/2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Functor {
    /// The name.
    pub name: Symbol,
    /// How many arguments it takes.
    pub arity: u32,
}

impl Term {
    /// The atom or compound with this name and these arguments.
    pub fn new(name: Symbol, args: impl IntoIterator<Item = Self>) -> Self {
        let args: Box<[Self]> = args.into_iter().collect();
        if args.is_empty() { Self::Atom(name) } else { Self::Compound(name, args) }
    }

    /// The list of `items` followed by `tail`, which is `Term::Atom(Symbol::NIL)` for a proper list.
    pub fn list(mut items: Vec<Self>, tail: Self) -> Self {
        match tail {
            _ if items.is_empty() => return tail,
            Self::List(rest) => items.extend(rest),
            _ => items.push(tail),
        }
        Self::List(items.into())
    }

    /// The name and arity of an atom or a compound.
    #[inline]
    pub fn functor(&self) -> Option<Functor> {
        match self {
            Self::Atom(name) | Self::Compound(name, _) => {
                Some(Functor { name: *name, arity: self.args().len() as u32 })
            }
            _ => None,
        }
    }

    /// The terms directly inside: a compound's arguments, or a list's items and tail.
    #[inline]
    pub fn args(&self) -> &[Self] {
        match self {
            Self::Compound(_, args) | Self::List(args) => args,
            _ => &[],
        }
    }

    /// The `N` arguments, if this is a compound called `name` that has so many.
    #[inline]
    pub fn args_of<const N: usize>(&self, name: Symbol) -> Option<&[Self; N]> {
        match self {
            Self::Compound(own, args) if *own == name => (**args).try_into().ok(),
            _ => None,
        }
    }

    /// Whether it holds no variable.
    pub fn is_ground(&self) -> bool {
        !matches!(self, Self::Var(_)) && self.args().iter().all(Self::is_ground)
    }

    /// Calls `visit` at each occurrence of a variable, from left to right.
    pub fn each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Var(var) => visit(*var),
            _ => self.args().iter().for_each(|arg| arg.each_var(visit)),
        }
    }
}

impl Var {
    /// Its number, for tables with an entry per variable.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Float {
    /// The number.
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}

impl Functor {
    /// As Prolog names a predicate: `parent/2`.
    pub fn show(self, symbols: &Symbols) -> String {
        format!("{}/{}", Term::Atom(self.name).show(symbols), self.arity)
    }
}
