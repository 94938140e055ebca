//! A ground query with all that bears on it, and no names.

use std::hash::{Hash, Hasher};

use palo_sat::{Cnf, Lit, Var};

/// Clauses, the defaults that may be added to them, and a goal. Individuals that are alike give equal problems.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub variables: usize,
    pub clauses: Cnf,
    /// By clause: whether it can take part in no conflict between defaults.
    pub inert: Vec<bool>,
    /// Each ground default, with the number of the default that it is an instance of.
    pub defaults: Vec<(Lit, u32)>,
    /// Assuming this turns the constraints on, if there are any.
    pub constraints: Option<Lit>,
    pub goal: Lit,
}

impl Problem {
    pub fn clear(&mut self) {
        self.clauses.clear();
        self.inert.clear();
        self.defaults.clear();
        self.constraints = None;
    }

    pub fn push(&mut self, clause: impl IntoIterator<Item = Lit>, is_inert: bool) {
        self.clauses.push(clause);
        self.inert.push(is_inert);
    }

    /// About how much work one pass over it is.
    pub fn size(&self) -> usize {
        self.variables + self.clauses.lits().len()
    }
}

impl Default for Problem {
    fn default() -> Self {
        let (variables, clauses, inert, defaults, constraints) = Default::default();
        Self { variables, clauses, inert, defaults, constraints, goal: Var::new(0).positive() }
    }
}

impl Hash for Problem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.clauses.lits(), &self.defaults, self.goal).hash(state);
    }
}
