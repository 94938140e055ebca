//! The bindings that are worth trying for a query with variables.

use super::Grounder;
use crate::{
    Limit, Theory,
    syntax::{
        Formula, Query, Vocabulary,
        atom::{self, Atom, Bindings},
    },
    theory::{Literal, QUERY},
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
        self.reset(true);
        self.possible.universe.leave_room_beside([].iter());
        if let Some(given) = &query.given {
            self.suppose(theory, given)?;
        }
        let wanted = u64::MAX >> (u64::BITS as usize - unbound.len());
        for mut way in ways(&theory.vocabulary, &query.formula, true) {
            way.extend(query.definitions.iter().map(|definition| Literal::new(definition.clone(), false)));
            way.sort_by_key(|literal| theory.vocabulary.builtin(literal.atom[0]).is_none());
            self.possible.instances(theory, (QUERY, &way, wanted), unbound.clone(), &mut found)?;
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// Makes ready for proofs that join several instances of the query, until the next query.
    ///
    /// Supposing that one instance fails can make an atom true that it denies, and another instance may need that.
    pub fn allow_joint_proofs(&mut self, theory: &Theory, query: &Query) {
        let mut open =
            |atom: &Atom| self.possible.open.extend(theory.predicate(atom[0]).link.into_iter().chain([atom[0]]));
        let mut waiting = vec![(&query.formula, true)];
        while let Some((formula, value)) = waiting.pop() {
            match formula {
                Formula::Atom(_) if value => {}
                Formula::Atom(_) | Formula::Same(_) => formula.each_atom(&mut open),
                Formula::Not(inner) => waiting.push((inner, !value)),
                Formula::And(parts) | Formula::Or(parts) => waiting.extend(parts.iter().map(|part| (part, value))),
            }
        }
    }

    /// Every way to bind the query's variables, with individuals that have no names; or `None` if one of them
    /// ranges over numbers or compound terms.
    pub fn every_binding(&self, theory: &Theory, query: &Query) -> Option<impl Iterator<Item = Bindings> + use<>> {
        let all = every_binding(query.variables.len(), query.named).filter(|bindings| !bindings.is_empty());
        self.possible.universe.is_finite(theory, query).then_some(all)
    }
}

/// Sets of atoms, as conditions, such that the formula has `value` only if all the atoms of one set are true.
fn ways(vocabulary: &Vocabulary, formula: &Formula, value: bool) -> Vec<Vec<Literal>> {
    match (formula, value) {
        (Formula::Atom(atom), true) => vec![vec![Literal::new(atom.clone(), false)]],
        (Formula::Atom(test), false) if vocabulary.builtin(test[0]).is_some() => {
            vec![vec![Literal::new([vocabulary.opposite(test[0]), test[1], test[2]][..].into(), false)]]
        }
        (Formula::Atom(_), false) | (Formula::Same(_), _) => vec![Vec::new()],
        (Formula::Not(inner), _) => ways(vocabulary, inner, !value),
        (Formula::Or(parts), true) | (Formula::And(parts), false) => {
            let any: Vec<_> = parts.iter().flat_map(|part| ways(vocabulary, part, value)).collect();
            if any.iter().any(Vec::is_empty) { vec![Vec::new()] } else { any }
        }
        (Formula::And(parts), true) | (Formula::Or(parts), false) => {
            parts.iter().fold(vec![Vec::new()], |all, part| {
                let more = ways(vocabulary, part, value);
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
fn every_binding(variables: usize, domain: u32) -> impl Iterator<Item = Bindings> {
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
