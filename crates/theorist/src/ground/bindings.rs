//! The bindings that are worth trying for a query with variables.

use super::Grounder;
use crate::{
    Limit, Theory,
    syntax::{
        Formula, Query,
        atom::{self, Bindings},
    },
    theory::Literal,
};

/// A conjunct that would give a query more ways to be true than this is not used to narrow its bindings.
const MOST_WAYS: usize = 64;

impl Grounder {
    /// Bindings of all the query's variables, in order, among which are all that some set of defaults proves.
    pub fn candidates(&mut self, theory: &Theory, query: &Query) -> Result<Vec<Bindings>, Limit> {
        let (unbound, mut found) = (atom::unbound(query.variables.len()), Vec::new());
        if unbound.is_empty() {
            return Ok(vec![unbound]);
        }
        self.possible.reset(query.domain, true);
        let wanted = u64::MAX >> (u64::BITS as usize - unbound.len());
        for way in ways(&query.formula, true) {
            self.possible.instances(theory, (&way, wanted), unbound.clone(), &mut found)?;
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// Sets of atoms, as conditions, such that the formula has `value` only if all the atoms of one set are true.
fn ways(formula: &Formula, value: bool) -> Vec<Vec<Literal>> {
    match (formula, value) {
        (Formula::Atom(atom), true) => vec![vec![Literal::new(atom.clone(), false)]],
        (Formula::Atom(_), false) | (Formula::Same(_), _) => vec![Vec::new()],
        (Formula::Not(inner), _) => ways(inner, !value),
        (Formula::Or(parts), true) | (Formula::And(parts), false) => {
            let any: Vec<_> = parts.iter().flat_map(|part| ways(part, value)).collect();
            if any.iter().any(Vec::is_empty) { vec![Vec::new()] } else { any }
        }
        (Formula::And(parts), true) | (Formula::Or(parts), false) => {
            parts.iter().fold(vec![Vec::new()], |all, part| {
                let more = ways(part, value);
                if all.len() * more.len() > MOST_WAYS.max(more.len()) {
                    return all;
                }
                all.iter().flat_map(|way| more.iter().map(move |rest| [&way[..], rest].concat())).collect()
            })
        }
    }
}

/// Every way to bind `variables` variables to `domain` individuals and to as many more without names.
///
/// It begins with the one in which all are different and nameless, about which the least is known.
pub(crate) fn every_binding(variables: usize, domain: u32) -> impl Iterator<Item = Bindings> {
    let size = domain + variables as u32;
    let first: Bindings = (domain..size).collect();
    let start = first.clone();
    std::iter::successors(Some(first), move |last| {
        let mut next = last.clone();
        for (constant, first) in next.iter_mut().zip(&start) {
            *constant = (*constant + 1) % size;
            if constant != first {
                return Some(next);
            }
        }
        None
    })
}
