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

/// Values are counted off, and not hashed, if their range is at most this many for each row.
const SPARSEST: u64 = 16;

/// A row for each clause, holding the top of each argument.
#[derive(Debug)]
pub(super) struct Table {
    arity: usize,
    cells: Vec<Cell>,
    all_rows: Vec<u32>,
    /// The columns that may be looked up: among the first 64, those in which no row has a variable.
    columns: u64,
    /// Chains of indexes, by which of the first two columns they use.
    indexes: [OnceLock<Box<Index>>; 4],
}

/// The rows, grouped by what they hold in some columns.
#[derive(Debug)]
pub(super) struct Index {
    columns: u64,
    groups: Groups,
    rows: Vec<u32>,
    /// A chain can grow while other threads read it, without a lock.
    next: OnceLock<Box<Index>>,
}

#[derive(Debug)]
enum Groups {
    /// For one column of symbols or integers that lie close together: where each one's rows start, from the `least`.
    Counted {
        least: Cell,
        starts: Vec<u32>,
    },
    Hashed(RandomState, HashTable<Group>),
}

#[derive(Clone, Copy, Debug)]
struct Group {
    example: u32,
    /// Some of its hash, so that a look-up that fails seldom has to fetch the example.
    check: u32,
    start: u32,
    len: u32,
}

impl Table {
    pub fn new<'a>(arity: usize, heads: impl ExactSizeIterator<Item = &'a Term>) -> Self {
        let all_rows = (0..heads.len() as u32).collect();
        let cells: Vec<Cell> = heads.flat_map(|head| head.args().iter().map(Cell::top_of)).collect();
        let is_known = |&column: &usize| cells.iter().skip(column).step_by(arity).all(|cell| cell.tag != Tag::Ref);
        let columns = (0..arity.min(64)).filter(is_known).map(|column| 1 << column).sum();
        Self { arity, cells, all_rows, columns, indexes: Default::default() }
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

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[Cell] {
        &self.cells[row as usize * self.arity..][..self.arity]
    }

    /// The rows, in order, that may match some resolved arguments, whose compounds are in `heap`.
    ///
    /// Every loop here is over `args`, so that it unrolls for a caller that knows how many there are.
    #[inline(always)]
    pub fn candidates(&self, args: &[Cell], heap: &[Cell]) -> &[u32] {
        let args = &args[..args.len().min(64)];
        match self.index_for(args) {
            Some(index) => self.find(index, args, heap),
            None => &self.all_rows,
        }
    }

    /// The index on the arguments that are bound, unless none can be looked up.
    #[inline(always)]
    pub fn index_for(&self, args: &[Cell]) -> Option<&Index> {
        let bound =
            self.columns & (0..).zip(args).map(|(column, arg)| u64::from(arg.tag != Tag::Ref) << column).sum::<u64>();
        if bound == 0 {
            return None;
        }
        let mut link = &self.indexes[bound as usize % 4];
        loop {
            let index = link.get_or_init(|| self.index(bound));
            if index.columns == bound {
                return Some(index);
            }
            link = &index.next;
        }
    }

    #[inline(always)]
    pub fn find<'t>(&'t self, index: &'t Index, args: &[Cell], heap: &[Cell]) -> &'t [u32] {
        let bound = index.columns;
        let (hasher, groups) = match &index.groups {
            Groups::Hashed(hasher, groups) => (hasher, groups),
            Groups::Counted { least, starts } => {
                let key = args[bound.trailing_zeros() as usize];
                let place = key.bits.wrapping_sub(least.bits);
                if key.tag != least.tag || place >= starts.len() as u64 - 1 {
                    return &[];
                }
                return &index.rows[starts[place as usize] as usize..starts[place as usize + 1] as usize];
            }
        };
        let top = |arg: Cell| if arg.tag == Tag::Struct { heap[arg.place()] } else { arg };
        let hash = hash(hasher, bound, args, top);
        for group in groups.iter_hash(hash) {
            if group.check == check(hash) && self.has(group.example, bound, args, top) {
                let all = || &index.rows[group.start as usize..][..group.len as usize];
                return if group.len == 1 { std::slice::from_ref(&group.example) } else { all() };
            }
        }
        &[]
    }

    #[inline(always)]
    fn has(&self, row: u32, columns: u64, key: &[Cell], top: impl Fn(Cell) -> Cell) -> bool {
        let row = &self.cells[row as usize * self.arity..][..key.len()];
        (0..key.len()).all(|column| columns >> column & 1 == 0 || row[column] == top(key[column]))
    }

    #[cold]
    fn index(&self, columns: u64) -> Box<Index> {
        let (groups, rows) = self.counted(columns).unwrap_or_else(|| self.hashed(columns));
        Box::new(Index { columns, groups, rows, next: OnceLock::new() })
    }

    fn counted(&self, columns: u64) -> Option<(Groups, Vec<u32>)> {
        let keys = self.cells.iter().skip(columns.trailing_zeros() as usize).step_by(self.arity);
        let least = *keys.clone().min_by_key(|key| key.bits).filter(|_| columns.is_power_of_two())?;
        let is_near = |key: &Cell| key.tag == least.tag && key.bits - least.bits <= SPARSEST * keys.len() as u64;
        if least.tag == Tag::Header || !keys.clone().all(is_near) {
            return None;
        }
        let places = keys.map(|key| (key.bits - least.bits) as usize);
        let mut starts = vec![0; places.clone().max()? + 2];
        places.clone().for_each(|place| starts[place] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        // Filling each group from its end leaves its start behind.
        let mut rows = vec![0; places.len()];
        for (row, place) in places.enumerate().rev() {
            starts[place] -= 1;
            rows[starts[place] as usize] = row as u32;
        }
        Some((Groups::Counted { least, starts }, rows))
    }

    fn hashed(&self, columns: u64) -> (Groups, Vec<u32>) {
        let (hasher, mut groups) = (RandomState::default(), HashTable::<Group>::new());
        let key = |row: u32| &self.row(row)[..self.arity.min(64)];
        let hash_of = |row: u32| hash(&hasher, columns, key(row), identity);
        let join_group = |&row: &u32| {
            let (hash, check) = (hash_of(row), check(hash_of(row)));
            let is_its = |group: &Group| group.check == check && self.has(group.example, columns, key(row), identity);
            let entry = groups.entry(hash, is_its, |group| hash_of(group.example));
            let group = entry.or_insert(Group { example: row, check, start: 0, len: 0 }).into_mut();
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
        (Groups::Hashed(hasher, groups), rows)
    }
}

/// Bits of a hash that the table itself does not use: it takes the lowest, and the highest seven.
#[inline]
fn check(hash: u64) -> u32 {
    (hash >> 24) as u32
}

#[inline(always)]
fn hash(hasher: &RandomState, columns: u64, key: &[Cell], top: impl Fn(Cell) -> Cell) -> u64 {
    let mut hasher = hasher.build_hasher();
    for (column, &cell) in key.iter().enumerate() {
        hasher.write_u64(if columns >> column & 1 == 1 { top(cell).bits } else { 0 });
    }
    hasher.finish()
}
