//! The built-ins that take terms and names apart, and put them together.

use super::{
    Ending, Machine, Query,
    cell::{Cell, Tag},
    heap::MOST_CELLS,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Inspection {
    Functor,
    Argument,
    Parts,
    Copy,
    /// Unifies, binding only variables of the clause in hand, as the head of a `=>` rule does.
    Match,
    Length,
    Spelling {
        of_number: bool,
        as_codes: bool,
    },
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn inspect(
        &mut self,
        inspection: Inspection,
        [first, second, third]: [Cell; 3],
        query: &Query,
    ) -> Result<bool, Ending> {
        let (base, heap) = (self.base(), &mut self.heap);
        let (given, found) = match (inspection, first.tag) {
            (Inspection::Functor, Tag::Ref) => {
                let arity = usize::try_from(third.bits as i64).ok().filter(|_| third.tag == Tag::Int);
                let arity = arity.ok_or(Ending::Raised)?;
                if arity > MOST_CELLS.saturating_sub(heap.cells.len()) / 2 {
                    return Err(Ending::CutOff);
                }
                let start = heap.add_variables(arity);
                let args = heap.cells[start..].to_vec();
                (first, self.built(second, &args)?)
            }
            (Inspection::Functor, _) => {
                let (name, args) = self.split(first);
                return Ok(self.heap.unify(second, name) && self.heap.unify(third, Cell::int(args.len() as i64)));
            }
            (Inspection::Argument, _) if second.tag != Tag::Struct => return Err(Ending::Raised),
            (Inspection::Argument, Tag::Int) => match self.split(second).1.nth(first.place().wrapping_sub(1)) {
                Some(place) => (third, self.heap.cells[place]),
                None => return Ok(false),
            },
            (Inspection::Argument, _) => return Err(Ending::Unsupported),
            (Inspection::Parts, Tag::Ref) => match heap.items(second) {
                (items, Cell::NIL) if !items.is_empty() => (first, self.built(items[0], &items[1..])?),
                _ => return Err(Ending::Raised),
            },
            (Inspection::Parts, _) => {
                let (name, args) = self.split(first);
                let parts = [&[name], &self.heap.cells[args]].concat();
                self.heap.fuel -= parts.len() as i64;
                (second, self.heap.add_list(&parts))
            }
            (Inspection::Copy, _) => {
                let copy = heap.copy(first);
                return Ok(heap.fuel >= 0 && {
                    let copy = heap.add_copy(&copy);
                    heap.unify(second, copy)
                });
            }
            (Inspection::Match, _) => {
                let bindings = heap.trail.len();
                return Ok(heap.unify(first, second) && heap.trail[bindings..].iter().all(|&at| at as usize >= base));
            }
            (Inspection::Length, _) => (second, Cell::int(self.spelling(first, query)?.chars().count() as i64)),
            (Inspection::Spelling { of_number, .. }, Tag::Ref) => (first, self.spelt(second, of_number, query)?),
            (Inspection::Spelling { of_number, as_codes }, tag) => {
                let text = self.spelling(first, query)?;
                let letter = |letter: char| match as_codes {
                    true => Cell::int(u32::from(letter).into()),
                    false => {
                        Cell::named(Tag::Atom, self.names.symbol(letter.encode_utf8(&mut [0; 4]), query, self.prover))
                    }
                };
                let letters: Vec<_> = text.chars().map(letter).collect();
                self.heap.fuel -= letters.len() as i64;
                if of_number && tag != Tag::Int || second.tag == Tag::Text {
                    return Err(Ending::Unsupported);
                }
                (second, self.heap.add_list(&letters))
            }
        };
        Ok(self.heap.has_room(self.heap.cells.len() + self.names.cells) && self.heap.unify(given, found))
    }

    /// The name of a term, and the places of its arguments.
    fn split(&self, term: Cell) -> (Cell, std::ops::Range<usize>) {
        if term.tag != Tag::Struct {
            return (term, 0..0);
        }
        let (functor, args) = self.heap.open(term);
        (Cell::named(Tag::Atom, functor.name), args..args + functor.arity as usize)
    }

    fn built(&mut self, name: Cell, args: &[Cell]) -> Result<Cell, Ending> {
        self.heap.fuel -= args.len() as i64;
        match name.tag {
            Tag::Atom => Ok(self.heap.add_term(name.functor().name, args)),
            Tag::Int | Tag::Float | Tag::Text if args.is_empty() => Ok(name),
            _ => Err(Ending::Raised),
        }
    }

    fn spelling(&self, term: Cell, query: &Query) -> Result<String, Ending> {
        Ok(match term.tag {
            Tag::Atom | Tag::Text => self.names.name(term.functor().name, query, self.prover).to_owned(),
            Tag::Int => (term.bits as i64).to_string(),
            Tag::Ref => return Err(Ending::Raised),
            _ => return Err(Ending::Unsupported),
        })
    }

    /// The atom or the integer that a list of codes or characters spells.
    fn spelt(&mut self, list: Cell, is_number: bool, query: &Query) -> Result<Cell, Ending> {
        let letter = |item: &Cell| match item.tag {
            Tag::Int => char::from_u32(item.bits.try_into().ok()?),
            Tag::Atom => self.names.name(item.functor().name, query, self.prover).parse().ok(),
            _ => None,
        };
        let (items, Cell::NIL) = self.heap.items(list) else { return Err(Ending::Unsupported) };
        let text: String = items.iter().map(letter).collect::<Option<_>>().ok_or(Ending::Raised)?;
        self.heap.fuel -= items.len() as i64;
        if is_number {
            return text.parse().map(Cell::int).map_err(|_| Ending::Unsupported);
        }
        Ok(Cell::named(Tag::Atom, self.names.symbol(&text, query, self.prover)))
    }
}
