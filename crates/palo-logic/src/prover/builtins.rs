//! The built-in predicates that succeed at most once.

use std::cmp::Ordering;

use super::{
    Ending, Machine, Query,
    arithmetic::Number,
    cell::{Cell, Tag},
    database::Change,
    inspection::Inspection,
    machine::INFERENCE,
};
use crate::{Functor, Symbol};

#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    Unify,
    NotUnifiable,
    Identical(bool),
    Is,
    Numbers(fn(Ordering) -> bool),
    Terms(fn(Ordering) -> bool),
    Type(fn(Tag) -> bool),
    Ground,
    Variables,
    Inspect(Inspection),
    Change(Change),
    Order,
    Sort { merges_equals: bool, by_key: bool },
    Mark,
    CutTo,
    OpenBag,
    Collect,
    CloseBag,
    OpenCount,
    Count,
    CloseCount,
    Throw,
    Bags,
    Caught,
    Stop(Ending),
}

/// Counting answers builds no list, but costs what `findall/3` and then `length/2` would. This is their further fuel at
/// the start, at each answer, at the end, and for each item of the list.
const COUNTING: [i64; 4] = [INFERENCE + 1, 1, 7 * INFERENCE + 19, 4 * INFERENCE + 8];

/// A program may define none of these: each is ISO's, or the library's own.
pub(super) const BUILTINS: &[(&str, u32, Builtin)] = &[
    ("=", 2, Builtin::Unify),
    ("\\=", 2, Builtin::NotUnifiable),
    ("is", 2, Builtin::Is),
    ("<", 2, Builtin::Numbers(Ordering::is_lt)),
    ("=<", 2, Builtin::Numbers(Ordering::is_le)),
    (">", 2, Builtin::Numbers(Ordering::is_gt)),
    (">=", 2, Builtin::Numbers(Ordering::is_ge)),
    ("=:=", 2, Builtin::Numbers(Ordering::is_eq)),
    ("=\\=", 2, Builtin::Numbers(Ordering::is_ne)),
    ("@<", 2, Builtin::Terms(Ordering::is_lt)),
    ("@=<", 2, Builtin::Terms(Ordering::is_le)),
    ("@>", 2, Builtin::Terms(Ordering::is_gt)),
    ("@>=", 2, Builtin::Terms(Ordering::is_ge)),
    ("==", 2, Builtin::Identical(true)),
    ("\\==", 2, Builtin::Identical(false)),
    ("var", 1, Builtin::Type(|tag| tag == Tag::Ref)),
    ("nonvar", 1, Builtin::Type(|tag| tag != Tag::Ref)),
    ("integer", 1, Builtin::Type(|tag| tag == Tag::Int)),
    ("float", 1, Builtin::Type(|tag| tag == Tag::Float)),
    ("number", 1, Builtin::Type(|tag| matches!(tag, Tag::Int | Tag::Float))),
    ("atomic", 1, Builtin::Type(|tag| !matches!(tag, Tag::Ref | Tag::Struct))),
    ("compound", 1, Builtin::Type(|tag| tag == Tag::Struct)),
    ("ground", 1, Builtin::Ground),
    ("term_variables", 2, Builtin::Variables),
    ("functor", 3, Builtin::Inspect(Inspection::Functor)),
    ("arg", 3, Builtin::Inspect(Inspection::Argument)),
    ("=..", 2, Builtin::Inspect(Inspection::Parts)),
    ("copy_term", 2, Builtin::Inspect(Inspection::Copy)),
    ("$match", 2, Builtin::Inspect(Inspection::Match)),
    ("atom_length", 2, Builtin::Inspect(Inspection::Length)),
    ("atom_codes", 2, Builtin::Inspect(Inspection::Spelling { of_number: false, as_codes: true })),
    ("atom_chars", 2, Builtin::Inspect(Inspection::Spelling { of_number: false, as_codes: false })),
    ("number_codes", 2, Builtin::Inspect(Inspection::Spelling { of_number: true, as_codes: true })),
    ("number_chars", 2, Builtin::Inspect(Inspection::Spelling { of_number: true, as_codes: false })),
    ("asserta", 1, Builtin::Change(Change::Add { at_end: false })),
    ("assertz", 1, Builtin::Change(Change::Add { at_end: true })),
    ("$view", 3, Builtin::Change(Change::View)),
    ("$next", 3, Builtin::Change(Change::Next)),
    ("$fact", 2, Builtin::Change(Change::Fetch)),
    ("$erase", 2, Builtin::Change(Change::Erase)),
    ("compare", 3, Builtin::Order),
    ("sort", 2, Builtin::Sort { merges_equals: true, by_key: false }),
    ("keysort", 2, Builtin::Sort { merges_equals: false, by_key: true }),
    ("$msort", 2, Builtin::Sort { merges_equals: false, by_key: false }),
    ("throw", 1, Builtin::Throw),
    ("$bags", 2, Builtin::Bags),
    ("$caught", 3, Builtin::Caught),
    ("$symbol", 1, Builtin::Type(|tag| tag == Tag::Atom)),
    ("$string", 1, Builtin::Type(|tag| tag == Tag::Text)),
    ("$mark", 1, Builtin::Mark),
    ("$cut", 1, Builtin::CutTo),
    ("$open_bag", 0, Builtin::OpenBag),
    ("$collect", 1, Builtin::Collect),
    ("$close_bag", 1, Builtin::CloseBag),
    ("$open_count", 0, Builtin::OpenCount),
    ("$count", 0, Builtin::Count),
    ("$close_count", 1, Builtin::CloseCount),
    ("$raise", 0, Builtin::Stop(Ending::Raised)),
    ("$unsupported", 0, Builtin::Stop(Ending::Unsupported)),
];

impl Machine<'_> {
    /// Runs a built-in on its resolved arguments, of which it may ignore some.
    #[inline]
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        [first, second, third]: [Cell; 3],
        query: &Query,
    ) -> Result<bool, Ending> {
        let (heap, functions) = (&mut self.heap, &self.prover.functions);
        Ok(match builtin {
            Builtin::Unify => heap.unify(first, second),
            Builtin::NotUnifiable => {
                let bindings = heap.trail.len();
                let unifies = heap.unify(first, second);
                heap.undo(bindings);
                !unifies
            }
            Builtin::Is => {
                let value = functions.evaluate(heap, second, 0)?;
                heap.unify(first, value.cell())
            }
            Builtin::Numbers(holds) => {
                holds(functions.evaluate(heap, first, 0)?.compare(functions.evaluate(heap, second, 0)?))
            }
            Builtin::Identical(wanted) if first.tag != Tag::Struct => (first == second) == wanted,
            Builtin::Identical(wanted) => self.compare(first, second, query).is_eq() == wanted,
            Builtin::Terms(holds) => holds(self.compare(first, second, query)),
            Builtin::Type(holds) => holds(first.tag),
            Builtin::Ground => heap.variables(first).is_empty(),
            Builtin::Variables => {
                let variables = heap.variables(first);
                let list = heap.add_list(&variables);
                heap.unify(second, list)
            }
            Builtin::Inspect(inspection) => self.inspect(inspection, [first, second, third], query)?,
            Builtin::Change(change) => self.change(change, [first, second, third])?,
            Builtin::Order => {
                let sign = ["<", "=", ">"][(self.compare(second, third, query) as isize + 1) as usize];
                let sign = Cell::named(Tag::Atom, self.names.symbol(sign, query, self.prover));
                self.heap.unify(first, sign)
            }
            Builtin::Sort { merges_equals, by_key } => {
                let sorted = self.sorted(first, merges_equals, by_key, query)?;
                self.heap.unify(second, sorted)
            }
            Builtin::Mark => heap.unify(first, Cell::int(self.choices.len() as i64)),
            Builtin::CutTo => {
                self.choices.truncate(first.place());
                true
            }
            Builtin::OpenBag => {
                self.bags.push(self.collected.len());
                true
            }
            Builtin::Collect => {
                let copy = heap.copy(first);
                self.collected_cells += copy.0.0.len() + 2;
                self.collected.push(copy);
                heap.has_room(self.collected_cells)
            }
            Builtin::CloseBag => {
                let list = self.close_bag()?;
                self.heap.unify(first, list)
            }
            Builtin::OpenCount => {
                heap.fuel -= COUNTING[0];
                self.bags.push(0);
                true
            }
            Builtin::Count => {
                heap.fuel -= COUNTING[1];
                *self.bags.last_mut().ok_or(Ending::Raised)? += 1;
                true
            }
            Builtin::CloseCount => {
                let count = self.bags.pop().ok_or(Ending::Raised)? as i64;
                heap.fuel -= COUNTING[2] + COUNTING[3] * count;
                heap.unify(first, Cell::int(count))
            }
            Builtin::Throw => {
                self.ball = (first.tag != Tag::Ref).then(|| heap.copy(first));
                return Err(Ending::Raised);
            }
            Builtin::Bags => {
                heap.unify(first, Cell::int(self.bags.len() as i64))
                    && heap.unify(second, Cell::int(self.collected.len() as i64))
            }
            Builtin::Caught => std::mem::take(&mut self.is_catching) && self.caught([first, second], third),
            Builtin::Stop(ending) => return Err(ending),
        })
    }

    /// Gives up the bags that were opened since `'$bags'` gave its `sizes`, and puts the ball, if any, in a list.
    fn caught(&mut self, sizes: [Cell; 2], balls: Cell) -> bool {
        self.bags.truncate(sizes[0].place());
        let dropped = self.collected.drain(sizes[1].place().min(self.collected.len())..);
        self.collected_cells -= dropped.map(|(template, _)| template.0.len() + 2).sum::<usize>();
        let ball = self.ball.take().map(|ball| self.heap.add_copy(&ball));
        let list = self.heap.add_list(ball.as_slice());
        self.heap.unify(balls, list)
    }

    fn close_bag(&mut self) -> Result<Cell, Ending> {
        let mut items = Vec::new();
        let start = self.bags.pop().filter(|&start| start <= self.collected.len()).ok_or(Ending::Raised)?;
        for copy in self.collected.drain(start..) {
            items.push(self.heap.add_copy(&copy));
            self.collected_cells -= copy.0.0.len() + 2;
        }
        Ok(self.heap.add_list(&items))
    }

    fn sorted(&mut self, list: Cell, merges_equals: bool, by_key: bool, query: &Query) -> Result<Cell, Ending> {
        let (items, Cell::NIL) = self.heap.items(list) else { return Err(Ending::Raised) };
        self.heap.fuel -= items.len() as i64;
        let is_pair =
            |item: Cell| item.tag == Tag::Struct && self.heap.open(item).0 == Functor { name: Symbol::MINUS, arity: 2 };
        let keyed = |item: Cell| {
            if by_key { is_pair(item).then(|| (self.heap.cells[item.place() + 1], item)) } else { Some((item, item)) }
        };
        let items: Vec<_> = items.into_iter().map(keyed).collect::<Option<_>>().ok_or(Ending::Raised)?;
        // The standard library's sorts may panic when a comparison runs out of fuel half way.
        let mut items: Vec<_> = self.merge_sort(&items, query).into_iter().map(|(_, item)| item).collect();
        if merges_equals {
            items.dedup_by(|a, b| self.compare(*a, *b, query).is_eq());
        }
        Ok(self.heap.add_list(&items))
    }

    /// Sorts items by the keys before them.
    fn merge_sort(&mut self, items: &[(Cell, Cell)], query: &Query) -> Vec<(Cell, Cell)> {
        if items.len() < 2 {
            return items.to_vec();
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (mut right, mut merged) = (self.merge_sort(right, query).into_iter().peekable(), Vec::new());
        for item in self.merge_sort(left, query) {
            merged.extend(std::iter::from_fn(|| right.next_if(|&other| self.compare(other.0, item.0, query).is_lt())));
            merged.push(item);
        }
        merged.into_iter().chain(right).collect()
    }

    /// The standard order of terms.
    fn compare(&mut self, left: Cell, right: Cell, query: &Query) -> Ordering {
        let (heap, name) = (&mut self.heap, |cell: Cell| self.names.name(cell.functor().name, query, self.prover));
        let rank = |cell: Cell| match cell.tag {
            Tag::Ref => 0,
            Tag::Float | Tag::Int => 1,
            Tag::Text => 2,
            Tag::Atom => 3 + u8::from(cell != Cell::NIL),
            Tag::Struct | Tag::Header => 5,
        };
        heap.pairs.clear();
        heap.pairs.push((left, right));
        while let Some((left, right)) = heap.pairs.pop().filter(|_| heap.fuel >= 0) {
            let (left, right) = (heap.resolve(left), heap.resolve(right));
            let order = rank(left).cmp(&rank(right)).then_with(|| match (Number::of(left), Number::of(right)) {
                _ if left == right => Ordering::Equal,
                (Some(a), Some(b)) => {
                    let tie_break = |cell: Cell| (cell.tag == Tag::Int, cell.bits as i64);
                    a.compare(b).then(tie_break(left).cmp(&tie_break(right)))
                }
                _ if left.tag == Tag::Ref => left.bits.cmp(&right.bits),
                _ if left.tag == Tag::Struct => {
                    let [a, b] = [left, right].map(|cell| heap.cells[cell.place()]);
                    let order = (a.functor().arity, name(a)).cmp(&(b.functor().arity, name(b)));
                    _ = order.is_eq() && heap.pair_up(left, right);
                    order
                }
                _ => name(left).cmp(name(right)),
            });
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}
