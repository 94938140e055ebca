//! What is known of each literal alone: the part of the weakening with one literal a clause.

use palo_sat::{Lit, Var};

use super::reduction::{FIXED, FREE};

const HOLDS: u8 = 0;
const OPEN: u8 = 1;
const FAILS: u8 = 2;
/// No clause uses the variable, so the literal fails only beside its own negation.
const UNUSED: u8 = 4;

/// By literal, one of the four statuses above.
#[derive(Clone, Debug)]
pub(super) struct Units(Vec<u8>);

/// The statuses of a question's literals, gathered without a branch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Statuses {
    once: u8,
    twice: u8,
}

impl Units {
    pub fn new(variables: usize) -> Self {
        let mut units = Self(vec![OPEN; 2 * variables]);
        units.0[2 * FREE..][..2].fill(UNUSED);
        units.add(Var::new(FIXED));
        units
    }

    /// Records that no model flips a variable.
    pub fn add(&mut self, var: Var) {
        (self.0[var.positive().index()], self.0[var.negative().index()]) = (FAILS, HOLDS);
    }

    /// Whether no clause uses a variable, or it is known that no model flips it.
    pub fn is_dead(&self, var: Var) -> bool {
        self.0[var.positive().index()] != OPEN
    }

    /// Adds a literal's status to `seen`, and returns whether it is open.
    #[inline(always)]
    pub fn look_up(&self, lit: Lit, seen: &mut Statuses) -> bool {
        let status = self.0[lit.index()];
        *seen = Statuses { once: seen.once | status, twice: seen.twice | seen.once & status };
        status & OPEN != 0
    }
}

impl Statuses {
    /// Whether one of the literals holds in no model.
    #[inline]
    pub fn is_impossible(self) -> bool {
        self.once & FAILS != 0
    }

    /// Whether two of the literals are unused, and so may be each other's negation.
    #[inline]
    pub fn may_clash(self) -> bool {
        self.twice & UNUSED != 0
    }
}
