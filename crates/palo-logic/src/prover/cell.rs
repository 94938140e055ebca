//! Terms as the prover holds them: flat runs of cells.

use crate::{Functor, Symbol, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Tag {
    /// The place of a variable. One that is unbound refers to itself.
    Ref,
    /// The place of a compound's `Header`.
    Struct,
    /// A functor, which its arguments follow.
    Header,
    Atom,
    Int,
    Float,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cell {
    pub tag: Tag,
    pub bits: u64,
}

pub(super) const CONS: Functor = Functor { name: Symbol::CONS, arity: 2 };

impl Cell {
    pub const NIL: Self = Self::named(Tag::Atom, Symbol::NIL);

    #[inline]
    pub fn pointer(tag: Tag, place: usize) -> Self {
        Self { tag, bits: place as u64 }
    }

    pub const fn named(tag: Tag, name: Symbol) -> Self {
        Self { tag, bits: name.0 as u64 }
    }

    pub fn header(functor: Functor) -> Self {
        Self { tag: Tag::Header, bits: u64::from(functor.arity) << 32 | u64::from(functor.name.0) }
    }

    pub fn int(value: i64) -> Self {
        Self { tag: Tag::Int, bits: value as u64 }
    }

    /// The cell for the top of a term: a constant whole, a compound's header, or a variable's number.
    pub fn top_of(term: &Term) -> Self {
        match term {
            Term::Var(var) => Self::pointer(Tag::Ref, var.index()),
            Term::Atom(name) => Self::named(Tag::Atom, *name),
            Term::Int(value) => Self::int(*value),
            Term::Float(value) => Self { tag: Tag::Float, bits: value.get().to_bits() },
            Term::Text(text) => Self::named(Tag::Text, *text),
            Term::Compound(name, args) => Self::header(Functor { name: *name, arity: args.len() as u32 }),
            Term::List(_) => Self::header(CONS),
        }
    }

    #[inline]
    pub fn place(self) -> usize {
        self.bits as usize
    }

    /// The functor of a header or an atom.
    #[inline]
    pub fn functor(self) -> Functor {
        Functor { name: Symbol(self.bits as u32), arity: (self.bits >> 32) as u32 }
    }
}

/// Some terms, ready to be copied onto the heap: a cell for each, and then the insides of the compounds.
///
/// A `Ref` counts from the clause's first variable, and a `Struct` from the template's first cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Template(pub Vec<Cell>);

impl Template {
    pub fn of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Self {
        let mut pending: Vec<_> = terms.into_iter().enumerate().collect();
        let mut cells = vec![Cell::NIL; pending.len()];
        while let Some((mut place, term)) = pending.pop() {
            let top = Cell::top_of(term);
            let mut open = |place: usize| {
                cells[place] = Cell::pointer(Tag::Struct, cells.len());
                cells.extend(std::iter::repeat_n(top, 1 + top.functor().arity as usize));
                cells[place].place() + 1
            };
            match term {
                Term::Compound(_, args) => pending.extend((open(place)..).zip(args)),
                Term::List(parts) => {
                    for item in &parts[..parts.len() - 1] {
                        place = open(place) + 1;
                        pending.push((place - 1, item));
                    }
                    pending.push((place, &parts[parts.len() - 1]));
                }
                _ => cells[place] = top,
            }
        }
        Self(cells)
    }
}
