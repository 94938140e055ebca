//! From a formula to clauses, whose number grows no faster than the formula does.

use super::Literal;
use crate::syntax::{
    Formula,
    atom::{self, Atom},
};

/// A disjunction is multiplied out up to this many clauses. Past it, a part gets a new predicate as its name.
const MOST_PRODUCTS: usize = 32;

type Clauses = Vec<Vec<Literal>>;

/// Clauses with the same consequences as `formula`. `new_predicate` gives the number of an unused predicate.
pub(super) fn clauses(formula: &Formula, new_predicate: impl FnMut(u32) -> u32) -> Clauses {
    let mut naming = Naming { new_predicate, definitions: Vec::new() };
    let [_, mut clauses] = naming.both(formula, [false, true]);
    clauses.append(&mut naming.definitions);
    clauses
}

struct Naming<F> {
    new_predicate: F,
    definitions: Clauses,
}

impl<F: FnMut(u32) -> u32> Naming<F> {
    /// The clauses of the formula's negation and its own, if `wanted`. One pass keeps nested equivalences linear.
    fn both(&mut self, formula: &Formula, wanted: [bool; 2]) -> [Clauses; 2] {
        let swapped = |[first, second]: [Clauses; 2]| [second, first];
        match formula {
            Formula::Atom(atom) => [false, true].map(|sign| vec![vec![Literal::new(atom.clone(), sign)]]),
            Formula::Not(inner) => swapped(self.both(inner, [wanted[1], wanted[0]])),
            Formula::And(parts) => self.junction(parts, wanted, true),
            Formula::Or(parts) => self.junction(parts, wanted, false),
            Formula::Same(sides) => {
                let [not_left, left] = self.both(&sides[0], [true; 2]).map(|side| self.shortened(side));
                let [not_right, right] = self.both(&sides[1], [true; 2]).map(|side| self.shortened(side));
                let mut either = |one: &Clauses, other: &Clauses| self.either(one.clone(), other.clone());
                let differ = [either(&left, &right), either(&not_left, &not_right)].concat();
                [differ, [either(&not_left, &right), either(&left, &not_right)].concat()]
            }
        }
    }

    /// Under the sign `all`, every part has that sign; under the other, some part has the other.
    fn junction(&mut self, parts: &[Formula], wanted: [bool; 2], all: bool) -> [Clauses; 2] {
        let (mut every, mut some) = (Vec::new(), vec![Vec::new()]);
        for part in parts {
            let mut signs = self.both(part, wanted);
            every.append(&mut signs[usize::from(all)]);
            if wanted[usize::from(!all)] {
                some = self.either(some, std::mem::take(&mut signs[usize::from(!all)]));
            }
        }
        if all { [some, every] } else { [every, some] }
    }

    fn either(&mut self, mut left: Clauses, mut right: Clauses) -> Clauses {
        if left.len() * right.len() > MOST_PRODUCTS.max(left.len()).max(right.len()) {
            let smaller = if left.len() < right.len() { &mut left } else { &mut right };
            *smaller = self.named(std::mem::take(smaller));
        }
        if let [only] = &right[..] {
            left.iter_mut().for_each(|clause| clause.extend_from_slice(only));
            return left;
        }
        left.iter().flat_map(|one| right.iter().map(move |other| [&one[..], other].concat())).collect()
    }

    /// Each side of an equivalence is used twice, so a long one is named.
    fn shortened(&mut self, clauses: Clauses) -> Clauses {
        if clauses.iter().map(Vec::len).sum::<usize>() > MOST_PRODUCTS { self.named(clauses) } else { clauses }
    }

    /// One literal that implies the clauses. It is negative, so that the new predicate is derived as any other is.
    fn named(&mut self, clauses: Clauses) -> Clauses {
        let variables = clauses.iter().flatten().fold(0, |all, literal| all | literal.variables);
        let arguments = (0..u64::BITS).filter(|number| variables >> number & 1 == 1).map(atom::variable);
        let name: Atom = std::iter::once((self.new_predicate)(variables.count_ones())).chain(arguments).collect();
        for mut clause in clauses {
            clause.push(Literal::new(name.clone(), true));
            self.definitions.push(clause);
        }
        vec![vec![Literal::new(name, false)]]
    }
}
