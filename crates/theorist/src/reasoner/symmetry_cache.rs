//! A cache of answers that carry over between individuals with the same properties.
//!
//! If the theory says the same of two individuals and relates neither to anything, swapping their names leaves the
//! theory unchanged. So a query about one has the answer that the same query has about the other.

use smallvec::SmallVec;

use crate::{
    Theory, Truth,
    syntax::{
        Formula, Query,
        atom::{Bindings, UNBOUND},
    },
    tuples::Tuples,
};

/// Answers are remembered until they, with their bindings, number this many.
const MEMORY: usize = 1 << 16;

/// An answer without names: its truth, and the bindings for which the query holds.
pub(super) type Outcome = (Truth, SmallVec<[Bindings; 1]>);
/// An atom with its individual blanked out, after that individual's properties.
type Key = SmallVec<[u32; 8]>;

#[derive(Default)]
pub(super) struct SymmetryCache {
    keys: Tuples,
    outcomes: Vec<Outcome>,
    size: usize,
}

impl SymmetryCache {
    /// The cache key of a query, if it is an atom about exactly one such individual. Built-in conditions and `given`
    /// can tell two individuals apart, so a query or a theory with those gets no key.
    pub fn key(theory: &Theory, query: &Query) -> Option<Key> {
        let is_plain = query.given.is_none() && !query.has_builtins && !theory.has_builtins;
        let (Formula::Atom(atom), true) = (&query.formula, is_plain) else { return None };
        let mut plain = (1..atom.len()).filter_map(|place| Some((place, theory.profiles.plain(atom[place])?)));
        let (place, properties) = plain.next().filter(|_| plain.next().is_none() && query.new_constants.is_empty())?;
        let halves = properties.into_iter().flat_map(|bits| [bits as u32, (bits >> u32::BITS) as u32]);
        Some(halves.chain((0..atom.len()).map(|at| if at == place { UNBOUND } else { atom[at] })).collect())
    }

    pub fn recall(&self, key: &Key) -> Option<Outcome> {
        self.keys.find(key).map(|number| self.outcomes[number as usize].clone())
    }

    /// An outcome whose bindings name such an individual is not kept, since the swap would change that name.
    pub fn remember(&mut self, theory: &Theory, key: &Key, outcome: &Outcome) {
        let carries_over = outcome.1.iter().flatten().all(|&constant| theory.profiles.plain(constant).is_none());
        if carries_over && self.size + outcome.1.len() < MEMORY && self.keys.intern(key).1 {
            self.size += outcome.1.len() + 1;
            self.outcomes.push(outcome.clone());
        }
    }
}
