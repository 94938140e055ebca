//! The facts that a proof asserts and retracts. A call sees them as they were when it began.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;

use super::{
    Ending, Machine,
    cell::{Cell, Tag},
    compile::Predicate,
    heap::Copied,
};
use crate::Functor;

/// A predicate whose facts may change.
#[derive(Debug)]
pub(super) struct Changing {
    pub functor: Functor,
    /// Those that each proof begins with.
    pub facts: Vec<Copied>,
    /// The predicates to call before its first change, and after.
    pub unchanged: u32,
    pub reader: u32,
}

/// The steps of `assertz/1`, `retract/1` and a call. Each takes the fact first.
///
/// A view is a list: the place of the latest fact that was tried, where the facts ended, and how many had been erased.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Add {
        at_end: bool,
    },
    /// Begins a view, which goes on seeing what is erased later if the second argument is 1.
    View,
    Next,
    Fetch,
    Erase,
}

#[derive(Debug, Default)]
pub(super) struct Database {
    stores: HashMap<Functor, Store>,
    /// About how much memory it takes, in cells.
    cells: usize,
}

#[derive(Debug, Default)]
struct Store {
    /// Every fact, erased or not. The first has the place `first`.
    facts: VecDeque<Copied>,
    first: i64,
    /// The places of those that are left: each under no key, and under the top of its first argument.
    left: BTreeSet<(Option<Cell>, i64)>,
    /// Whether some fact has had a variable there, so that keys are of no use.
    has_open_key: bool,
    erased: Vec<i64>,
}

impl Database {
    #[inline]
    pub fn clear(&mut self) {
        if !self.stores.is_empty() {
            *self = Self::default();
        }
    }

    pub fn has(&self, functor: Functor) -> bool {
        self.stores.contains_key(&functor)
    }
}

impl Store {
    fn end(&self) -> i64 {
        self.first + self.facts.len() as i64
    }

    fn fact(&self, place: i64) -> Option<&Copied> {
        self.facts.get(usize::try_from(place.checked_sub(self.first)?).ok()?)
    }

    fn add(&mut self, fact: Copied, at_end: bool) {
        let (key, place) = (key(&fact.0.0, fact.0.0[0], |cell| cell), if at_end { self.end() } else { self.first - 1 });
        self.has_open_key |= key.is_none();
        self.left.extend([(None, place), (key, place)]);
        self.first = self.first.min(place);
        if at_end { self.facts.push_back(fact) } else { self.facts.push_front(fact) }
    }

    fn erase(&mut self, place: i64) -> bool {
        let key = self.fact(place).and_then(|(fact, _)| key(&fact.0, fact.0[0], |cell| cell));
        let was_left = self.left.remove(&(None, place));
        self.left.remove(&(key, place));
        self.erased.extend(was_left.then_some(place));
        was_left
    }
}

/// The top of a fact's first argument, if it has one that is bound.
fn key(cells: &[Cell], fact: Cell, resolve: impl Fn(Cell) -> Cell) -> Option<Cell> {
    let arg = (fact.tag == Tag::Struct).then(|| resolve(cells[fact.place() + 1]))?;
    (arg.tag != Tag::Ref).then(|| if arg.tag == Tag::Struct { cells[arg.place()] } else { arg })
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn change(&mut self, change: Change, [fact, second, third]: [Cell; 3]) -> Result<bool, Ending> {
        let (code, heap, Database { stores, cells }) = (&self.prover.code, &mut self.heap, &mut self.database);
        let functor = match fact.tag {
            Tag::Atom => fact.functor(),
            Tag::Struct => heap.open(fact).0,
            _ => return Err(Ending::Raised),
        };
        let predicate = code.by_functor.get(&functor).map(|&number| &code.predicates[number as usize]);
        let Some(Predicate::Changing(changing)) = predicate else { return Err(Ending::Unsupported) };
        let store = stores.entry(functor).or_insert_with(|| {
            let mut store = Store::default();
            heap.fuel -= changing.facts.len() as i64;
            changing.facts.iter().for_each(|fact| store.add(fact.clone(), true));
            store
        });
        let view = || {
            <[Cell; 3]>::try_from(heap.items(second).0)
                .map(|view| view.map(|cell| cell.bits as i64))
                .map_err(|_| Ending::Raised)
        };
        let view = match change {
            Change::Add { at_end } => {
                let copy = heap.copy(fact);
                *cells += copy.0.0.len() + 6;
                // A copy that ran out of fuel is not whole.
                let has_room = heap.has_room(*cells);
                has_room.then(|| store.add(copy, at_end));
                return Ok(has_room);
            }
            Change::Fetch => {
                let found = store.fact(view()?[0]).ok_or(Ending::Raised)?;
                let found = heap.add_copy(found);
                return Ok(heap.unify(fact, found));
            }
            Change::Erase => return Ok(store.erase(view()?[0])),
            Change::View => {
                [store.first - 1, store.end(), if second.bits == 1 { store.erased.len() as i64 } else { i64::MAX }]
            }
            Change::Next => {
                let [after, end, erased] = view()?;
                let key = key(&heap.cells, fact, |cell| heap.resolve(cell)).filter(|_| !store.has_open_key);
                let left = store.left.range((key, after.saturating_add(1))..).next().filter(|found| found.0 == key);
                let erased_since = store.erased.get(erased as usize..).unwrap_or_default();
                heap.fuel -= erased_since.len() as i64;
                let places = erased_since.iter().chain(left.map(|(_, place)| place));
                let Some(&next) = places.filter(|&&place| after < place && place < end).min() else { return Ok(false) };
                [next, end, erased]
            }
        };
        let view = heap.add_list(&view.map(Cell::int));
        Ok(heap.unify(third, view))
    }
}
