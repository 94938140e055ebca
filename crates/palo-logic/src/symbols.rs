//! Names, each stored once and known by a number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// An interned name. Symbols are numbered from 0 in the order in which they were first met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(crate) u32);

/// The names of the constants below, in their order.
const FIXED: [&str; 6] = ["[]", "[|]", "{}", ",", "|", "-"];

impl Symbol {
    /// The empty list. As in SWI-Prolog, it is not the quoted atom `'[]'`.
    pub const NIL: Self = Self(0);
    /// `'[|]'`, which joins a list's first item to the rest.
    pub const CONS: Self = Self(1);
    /// `{}`, the name of a term in braces.
    pub const BRACES: Self = Self(2);
    /// `,`
    pub const COMMA: Self = Self(3);
    /// `|`
    pub const BAR: Self = Self(4);
    /// `-`
    pub const MINUS: Self = Self(5);

    /// Its number, for tables with an entry per symbol.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The table of names. A [`Symbol`] means something only with the table that issued it, or a clone of that.
#[derive(Clone, Debug)]
pub struct Symbols {
    text: String,
    /// Where each name begins in `text`, and last where the next one will.
    starts: Vec<usize>,
    /// Each symbol with its hash, so that growing the table reads no names.
    table: HashTable<(Symbol, u32)>,
    hasher: RandomState,
    composes: bool,
}

impl Symbols {
    /// A table that holds only the constants of [`Symbol`].
    pub fn new() -> Self {
        let (text, table, hasher) = (FIXED[0].to_owned(), HashTable::new(), RandomState::default());
        let mut symbols = Self { starts: vec![0, text.len()], text, table, hasher, composes: false };
        for name in &FIXED[1..] {
            symbols.intern(name);
        }
        symbols
    }

    /// Makes a name with its accents stored apart the same as one with them joined, which in Prolog it is not.
    pub fn composing(self) -> Self {
        Self { composes: true, ..self }
    }

    /// The symbol for `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = self.hasher.hash_one(name.as_bytes()) as u32;
        self.find(name, hash).unwrap_or_else(|| {
            if let Some(composed) = self.composes.then(|| palo_files::composed(name)).flatten() {
                return self.intern(&composed);
            }
            let symbol = Symbol(u32::try_from(self.count()).expect("fewer than 2^32 names"));
            self.text.push_str(name);
            self.starts.push(self.text.len());
            self.table.insert_unique(widen(hash), (symbol, hash), |(_, hash)| widen(*hash));
            symbol
        })
    }

    /// The symbol for `name`, if it has been met.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.find(name, self.hasher.hash_one(name.as_bytes()) as u32)
    }

    /// The name of a symbol, without quotes.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.text[self.starts[symbol.index()]..self.starts[symbol.index() + 1]]
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn find(&self, name: &str, hash: u32) -> Option<Symbol> {
        let found = self.table.find(widen(hash), |&(symbol, its_hash)| its_hash == hash && self.name(symbol) == name);
        found.map(|(symbol, _)| *symbol)
    }
}

impl Default for Symbols {
    fn default() -> Self {
        Self::new()
    }
}

/// The table reads both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
