//! Short rows of numbers, each stored once and known by its place.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table::Entry};

/// Rows numbered from 0 in the order in which they were first met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tuples {
    words: Vec<u32>,
    ends: Vec<u32>,
    /// Each row's number with its hash, so that growing the table reads no rows.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Tuples {
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    #[inline]
    pub fn row(&self, number: u32) -> &[u32] {
        row(&self.words, &self.ends, number)
    }

    #[inline]
    pub fn find(&self, tuple: &[u32]) -> Option<u32> {
        let hash = self.hash(tuple);
        let is_it = |&(number, its_hash): &(u32, u32)| its_hash == hash && self.row(number).iter().eq(tuple);
        self.table.find(widen(hash), is_it).map(|&(number, _)| number)
    }

    /// The row's number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, tuple: &[u32]) -> (u32, bool) {
        let (hash, next) = (self.hash(tuple), self.len());
        let Self { words, ends, table, .. } = self;
        let is_it = |&(number, its_hash): &(u32, u32)| its_hash == hash && row(words, ends, number).iter().eq(tuple);
        match table.entry(widen(hash), is_it, |&(_, hash)| widen(hash)) {
            Entry::Occupied(known) => (known.get().0, false),
            Entry::Vacant(place) => {
                place.insert((next, hash));
                words.extend(tuple.iter().copied());
                ends.push(words.len() as u32);
                (next, true)
            }
        }
    }

    /// Forgets every row, in time proportional to their number: small uses do not pay for one large one.
    pub fn clear(&mut self) {
        if self.table.capacity() > 8 * self.ends.len() + 1024 {
            self.table = HashTable::new();
        }
        self.table.clear();
        self.words.clear();
        self.ends.clear();
    }

    #[inline]
    fn hash(&self, tuple: &[u32]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        tuple.iter().for_each(|&word| hasher.write_u32(word));
        hasher.finish() as u32
    }
}

#[inline]
fn row<'a>(words: &'a [u32], ends: &[u32], number: u32) -> &'a [u32] {
    let start = number.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &words[start as usize..ends[number as usize] as usize]
}

/// The table reads both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}
