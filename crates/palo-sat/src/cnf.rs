//! A list of clauses in one allocation.

use std::ops::Index;

use crate::Lit;

/// Clauses, kept as they were given and in that order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cnf {
    lits: Vec<Lit>,
    ends: Vec<usize>,
}

impl Cnf {
    /// Appends a clause.
    #[inline]
    pub fn push(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.lits.extend(clause);
        self.ends.push(self.lits.len());
    }

    /// Removes the last clause, if there is one.
    pub fn pop(&mut self) {
        self.ends.pop();
        self.lits.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// Appends all the clauses of another list.
    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.lits.len() + end));
        self.lits.extend_from_slice(&other.lits);
    }

    /// Removes every clause, and keeps the memory.
    pub fn clear(&mut self) {
        self.lits.clear();
        self.ends.clear();
    }

    /// The number of clauses.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no clause.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The literals of all the clauses, end to end.
    pub fn lits(&self) -> &[Lit] {
        &self.lits
    }

    /// The clauses, first to last.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        (0..self.len()).map(|index| &self[index])
    }
}

impl Index<usize> for Cnf {
    type Output = [Lit];

    #[inline]
    fn index(&self, index: usize) -> &[Lit] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.lits[start..self.ends[index]]
    }
}

impl<C: AsRef<[Lit]>> Extend<C> for Cnf {
    fn extend<I: IntoIterator<Item = C>>(&mut self, clauses: I) {
        for clause in clauses {
            self.push(clause.as_ref().iter().copied());
        }
    }
}

impl<C: AsRef<[Lit]>> FromIterator<C> for Cnf {
    fn from_iter<I: IntoIterator<Item = C>>(clauses: I) -> Self {
        let mut cnf = Self::default();
        cnf.extend(clauses);
        cnf
    }
}
