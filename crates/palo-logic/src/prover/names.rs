//! The names that a proof makes, as with `atom_codes/2`. They last as long as it does.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Prover, Query};
use crate::Symbol;

/// Made names are numbered from here, far beyond those of any table.
const FIRST: u32 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct Names {
    made: Vec<Arc<str>>,
    symbols: HashMap<Arc<str>, Symbol>,
    /// About how much memory they take, in cells.
    pub cells: usize,
}

impl Names {
    /// Which of the made names a symbol is, if it is one.
    pub fn number(symbol: Symbol) -> Option<usize> {
        symbol.0.checked_sub(FIRST).map(|number| number as usize)
    }

    pub fn made(&self) -> impl Iterator<Item = &str> {
        self.made.iter().map(|name| &**name)
    }

    #[inline]
    pub fn clear(&mut self) {
        if !self.made.is_empty() {
            *self = Self::default();
        }
    }

    pub fn name<'a>(&'a self, symbol: Symbol, query: &'a Query, prover: &'a Prover) -> &'a str {
        Self::number(symbol).map_or_else(|| query.name(symbol, prover), |number| &self.made[number])
    }

    pub fn symbol(&mut self, name: &str, query: &Query, prover: &Prover) -> Symbol {
        query.symbol(name, prover).or_else(|| self.symbols.get(name).copied()).unwrap_or_else(|| {
            let (symbol, name) = (Symbol(FIRST + self.made.len() as u32), Arc::<str>::from(name));
            self.cells += 4 + name.len() / 16;
            self.symbols.insert(Arc::clone(&name), symbol);
            self.made.push(name);
            symbol
        })
    }
}
