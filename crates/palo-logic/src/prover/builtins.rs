//! The built-in predicates that succeed at most once.

use std::cmp::Ordering;

use super::{
    Ending, Machine, Query,
    arithmetic::Number,
    cell::{Cell, Tag},
    machine::INFERENCE,
};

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
    NameLength,
    Sort { merges_equals: bool },
    Mark,
    CutTo,
    OpenBag,
    Collect,
    CloseBag,
    OpenCount,
    Count,
    CloseCount,
    Stop(Ending),
}

/// Counting answers builds no list, but costs what `findall/3` and then `length/2` would. This is their further fuel at
/// the start, at each answer, at the end, and for each item of the list.
const COUNTING: [i64; 4] = [INFERENCE + 1, 1, 7 * INFERENCE + 19, 4 * INFERENCE + 8];

/// A program may define none of these: each is ISO's, or the library's own.
pub(super) const BUILTINS: [(&str, u32, Builtin); 39] = [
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
    ("atom_length", 2, Builtin::NameLength),
    ("sort", 2, Builtin::Sort { merges_equals: true }),
    ("$msort", 2, Builtin::Sort { merges_equals: false }),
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
        [first, second]: [Cell; 2],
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
            Builtin::NameLength if matches!(first.tag, Tag::Atom | Tag::Text) => {
                heap.unify(second, Cell::int(query.name(first.functor().name, self.prover).chars().count() as i64))
            }
            Builtin::NameLength => return Err(Ending::Unsupported),
            Builtin::Sort { merges_equals } => {
                let sorted = self.sorted(first, merges_equals, query)?;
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
            Builtin::Stop(ending) => return Err(ending),
        })
    }

    fn close_bag(&mut self) -> Result<Cell, Ending> {
        let mut items = Vec::new();
        let start = self.bags.pop().filter(|&start| start <= self.collected.len()).ok_or(Ending::Raised)?;
        for (template, variables) in self.collected.drain(start..) {
            let base = self.heap.add_variables(variables);
            let item = self.heap.add(&template, base);
            items.push(self.heap.cells[item]);
            self.collected_cells -= template.0.len() + 2;
        }
        Ok(self.heap.add_list(&items))
    }

    fn sorted(&mut self, list: Cell, merges_equals: bool, query: &Query) -> Result<Cell, Ending> {
        let (items, Cell::NIL) = self.heap.items(list) else { return Err(Ending::Raised) };
        self.heap.fuel -= items.len() as i64;
        // The standard library's sorts may panic when a comparison runs out of fuel half way.
        let mut items = self.merge_sort(&items, query);
        if merges_equals {
            items.dedup_by(|a, b| self.compare(*a, *b, query).is_eq());
        }
        Ok(self.heap.add_list(&items))
    }

    fn merge_sort(&mut self, items: &[Cell], query: &Query) -> Vec<Cell> {
        if items.len() < 2 {
            return items.to_vec();
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (mut right, mut merged) = (self.merge_sort(right, query).into_iter().peekable(), Vec::new());
        for item in self.merge_sort(left, query) {
            merged.extend(std::iter::from_fn(|| right.next_if(|&other| self.compare(other, item, query).is_lt())));
            merged.push(item);
        }
        merged.into_iter().chain(right).collect()
    }

    /// The standard order of terms.
    fn compare(&mut self, left: Cell, right: Cell, query: &Query) -> Ordering {
        let (heap, name) = (&mut self.heap, |cell: Cell| query.name(cell.functor().name, self.prover));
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
