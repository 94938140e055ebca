//! Finding the atoms of one predicate that may match a pattern.

use std::sync::OnceLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::syntax::atom::is_constant;

/// So few atoms are quicker to read than to look up.
const FEW: usize = 8;

/// The numbers of some atoms that are stored elsewhere. An argument is indexed when a pattern first binds it.
#[derive(Clone, Debug, Default)]
pub(crate) struct AtomIndex {
    rows: Vec<u32>,
    columns: OnceLock<Box<[OnceLock<Column>]>>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    by_constant: HashMap<u32, SmallVec<[u32; 2]>>,
    /// The rows that have a variable here.
    open: Vec<u32>,
}

/// Some rows, among which are all that match.
#[derive(Clone, Copy)]
pub(crate) struct Candidates<'i>([&'i [u32]; 2]);

impl AtomIndex {
    /// Adds a row. All are added before the first look-up.
    pub fn push(&mut self, row: u32) {
        self.rows.push(row);
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The rows that agree with the most telling constant of `pattern`.
    #[inline]
    pub fn candidates<'a>(&self, pattern: &[u32], atom_of: impl Fn(u32) -> &'a [u32]) -> Candidates<'_> {
        let mut fewest = Candidates([&self.rows, &[]]);
        for (place, constant) in pattern.iter().enumerate().skip(1).filter(|(_, word)| is_constant(**word)) {
            if fewest.len() <= FEW {
                break;
            }
            let columns = self.columns.get_or_init(|| pattern.iter().map(|_| OnceLock::new()).collect());
            let column = columns[place].get_or_init(|| self.column(|row| atom_of(row)[place]));
            let found = Candidates([column.by_constant.get(constant).map_or(&[], |rows| rows), &column.open]);
            fewest = if found.len() < fewest.len() { found } else { fewest };
        }
        fewest
    }

    #[cold]
    fn column(&self, argument_of: impl Fn(u32) -> u32) -> Column {
        let mut column = Column::default();
        for &row in &self.rows {
            match argument_of(row) {
                constant if is_constant(constant) => column.by_constant.entry(constant).or_default().push(row),
                _ => column.open.push(row),
            }
        }
        column
    }
}

impl Candidates<'_> {
    pub fn len(self) -> usize {
        self.0[0].len() + self.0[1].len()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> {
        self.0[0].iter().chain(self.0[1]).copied()
    }
}
