//! Dense numbers for the variables that some clauses use.

use palo_sat::{Cnf, Lit, Var};

/// Keeps a propagator's tables small when a file's variable numbers have wide gaps.
pub(crate) struct Renumbering {
    new: Vec<Option<Var>>,
    count: usize,
}

impl Renumbering {
    /// Numbers the variables of `lits` from 0, in their old order.
    pub fn of<'a>(lits: impl Iterator<Item = &'a Lit> + Clone) -> Self {
        let mut new = vec![None; variables_in(lits.clone())];
        lits.for_each(|lit| new[lit.var().index()] = Some(lit.var()));
        let count = new.iter_mut().flatten().enumerate().map(|(index, var)| *var = Var::new(index)).count();
        Self { new, count }
    }

    /// How many variables are used.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The new form of each old variable, up to the last that is used.
    pub fn table(&self) -> &[Option<Var>] {
        &self.new
    }

    /// The new form of a literal, if its variable is used.
    pub fn get(&self, old: Lit) -> Option<Lit> {
        Some((*self.new.get(old.var().index())?)?.lit(old.is_positive()))
    }

    /// The new form of a literal whose variable is used.
    pub fn lit(&self, old: Lit) -> Lit {
        self.get(old).expect("the variable is used")
    }

    pub fn clauses(&self, old: &Cnf) -> Cnf {
        let mut clauses = Cnf::default();
        old.iter().for_each(|clause| clauses.push(clause.iter().map(|&lit| self.lit(lit))));
        clauses
    }
}

/// One more than the index of the last variable among some literals.
pub(crate) fn variables_in<'a>(lits: impl IntoIterator<Item = &'a Lit>) -> usize {
    lits.into_iter().max().map_or(0, |last| last.var().index() + 1)
}

/// Sorts a clause and drops repeated literals. Returns false for a tautology.
pub(crate) fn tidy(clause: &mut Vec<Lit>) -> bool {
    clause.sort_unstable();
    clause.dedup();
    clause.windows(2).all(|pair| pair[0] != !pair[1])
}
