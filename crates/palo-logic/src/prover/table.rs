//! The heads of a predicate's clauses, with an index for each pattern of bound arguments that is ever used.

use std::{
    convert::identity,
    hash::{BuildHasher, Hasher},
    sync::OnceLock,
};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::cell::{Cell, Tag};
use crate::Term;

/// A row for each clause, holding the top of each argument.
#[derive(Debug)]
pub(super) struct Table {
    arity: usize,
    cells: Vec<Cell>,
    all_rows: Vec<u32>,
    /// The columns that may be looked up: among the first 64, those in which no row has a variable.
    columns: u64,
    indexes: OnceLock<Box<Index>>,
}

/// The rows, grouped by what they hold in some columns.
#[derive(Debug)]
struct Index {
    columns: u64,
    hasher: RandomState,
    groups: HashTable<Group>,
    rows: Vec<u32>,
    /// A chain can grow while other threads read it, without a lock.
    next: OnceLock<Box<Index>>,
}

#[derive(Clone, Copy, Debug)]
struct Group {
    example: u32,
    start: u32,
    len: u32,
}

impl Table {
    pub fn new<'a>(arity: usize, heads: impl ExactSizeIterator<Item = &'a Term>) -> Self {
        let all_rows = (0..heads.len() as u32).collect();
        let cells: Vec<Cell> = heads.flat_map(|head| head.args().iter().map(Cell::top_of)).collect();
        let is_known = |&column: &usize| cells.iter().skip(column).step_by(arity).all(|cell| cell.tag != Tag::Ref);
        let columns = (0..arity.min(64)).filter(is_known).map(|column| 1 << column).sum();
        Self { arity, cells, all_rows, columns, indexes: OnceLock::new() }
    }

    /// A table that offers every row to every call, so that rows may change places.
    pub fn without_indexes(self) -> Self {
        Self { columns: 0, ..self }
    }

    /// Whether rows hold only constants, which a look-up compares in full.
    pub fn is_flat(&self) -> bool {
        self.arity <= 64 && self.cells.iter().all(|cell| !matches!(cell.tag, Tag::Ref | Tag::Header))
    }

    #[inline]
    pub fn arity(&self) -> usize {
        self.arity
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[Cell] {
        &self.cells[row as usize * self.arity..][..self.arity]
    }

    /// The rows, in order, that may match some resolved arguments, whose compounds are in `heap`.
    ///
    /// Every loop here is over `args`, so that it unrolls for a caller that knows how many there are.
    #[inline(always)]
    pub fn candidates(&self, args: &[Cell], heap: &[Cell]) -> &[u32] {
        let args = &args[..args.len().min(64)];
        let bound =
            self.columns & (0..).zip(args).map(|(column, arg)| u64::from(arg.tag != Tag::Ref) << column).sum::<u64>();
        if bound == 0 {
            return &self.all_rows;
        }
        let mut link = &self.indexes;
        let index = loop {
            let index = link.get_or_init(|| self.index(bound));
            if index.columns == bound {
                break index;
            }
            link = &index.next;
        };
        let top = |arg: Cell| if arg.tag == Tag::Struct { heap[arg.place()] } else { arg };
        let is_its = |group: &Group| self.has(group.example, bound, args, top);
        match index.groups.find(hash(&index.hasher, bound, args, top), is_its) {
            None => &[],
            Some(Group { example, len: 1, .. }) => std::slice::from_ref(example),
            Some(group) => &index.rows[group.start as usize..][..group.len as usize],
        }
    }

    #[inline(always)]
    fn has(&self, row: u32, columns: u64, key: &[Cell], top: impl Fn(Cell) -> Cell) -> bool {
        let row = &self.cells[row as usize * self.arity..][..key.len()];
        (0..key.len()).all(|column| columns >> column & 1 == 0 || row[column] == top(key[column]))
    }

    #[cold]
    fn index(&self, columns: u64) -> Box<Index> {
        let (hasher, mut groups) = (RandomState::default(), HashTable::<Group>::new());
        let key = |row: u32| &self.row(row)[..self.arity.min(64)];
        let hash_of = |row: u32| hash(&hasher, columns, key(row), identity);
        let join_group = |&row: &u32| {
            let is_its = |group: &Group| self.has(group.example, columns, key(row), identity);
            let entry = groups.entry(hash_of(row), is_its, |group| hash_of(group.example));
            let group = entry.or_insert(Group { example: row, start: 0, len: 0 }).into_mut();
            group.len += 1;
            group.example
        };
        let examples: Vec<u32> = self.all_rows.iter().map(join_group).collect();
        let (mut next_place, mut taken) = (vec![0; examples.len()], 0);
        for group in &mut groups {
            (group.start, next_place[group.example as usize]) = (taken, taken);
            taken += group.len;
        }
        let mut rows = vec![0; examples.len()];
        for (row, example) in (0..).zip(examples) {
            rows[next_place[example as usize] as usize] = row;
            next_place[example as usize] += 1;
        }
        Box::new(Index { columns, hasher, groups, rows, next: OnceLock::new() })
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, columns: u64, key: &[Cell], top: impl Fn(Cell) -> Cell) -> u64 {
    let mut hasher = hasher.build_hasher();
    for (column, &cell) in key.iter().enumerate() {
        hasher.write_u64(if columns >> column & 1 == 1 { top(cell).bits } else { 0 });
    }
    hasher.finish()
}
