//! Rewrites transitivity to go a link at a time, so that a chain of n links has about n instances instead of n³.
//!
//! Whatever concludes r(X, Y) now concludes link(X, Y), and r follows from `link(X, Y)` or `link(X, Y) & r(Y, Z)`.
//! A model of the old theory is one of the new with link = r. A model of the new is one of the old once r is cut down
//! to the closure of the links. A query may suppose r(a, b), so the grounder makes that a link too.

use super::{Literal, Theory};
use crate::syntax::atom::{self, Atom};

impl Theory {
    pub(super) fn link_transitive_relations(&mut self) {
        let mut relations = Vec::new();
        for number in 0..self.clauses.len() {
            let Some(first) = self.first_step(number) else { continue };
            let relation = self.literals[first].atom[0];
            if self.predicate(relation).link.is_none() && self.predicate(relation).default.is_none() {
                let link = self.vocabulary.new_predicate(2);
                self.make_room();
                self.predicates[relation as usize].link = Some(link);
                self.literals[first].atom[0] = link;
                relations.push((number, relation, link));
            }
        }
        for literal in self.literals.iter_mut().filter(|literal| literal.is_positive) {
            let is_rewritten =
                relations.binary_search_by_key(&(literal.clause as usize), |(clause, ..)| *clause).is_ok();
            let link = self.predicates[literal.atom[0] as usize].link.filter(|_| !is_rewritten);
            literal.atom[0] = link.unwrap_or(literal.atom[0]);
        }
        for (clause, relation, link) in relations {
            let pair = |predicate| Atom::from_slice(&[predicate, atom::variable(0), atom::variable(1)]);
            let literals = vec![Literal::new(pair(link), false), Literal::new(pair(relation), true)];
            self.add_clause(literals, self.clauses[clause].start, false);
            for fact in self.predicate(relation).stated.rows().to_vec() {
                let (&[_, from, to], (_, start)) = (self.facts.row(fact), self.stated[fact as usize]) else { continue };
                self.state(&[link, from, to], true, start);
            }
        }
    }

    /// If a clause is the fact `r(X, Y) & r(Y, Z) => r(X, Z)`, the number of its literal r(X, Y).
    fn first_step(&self, number: usize) -> Option<usize> {
        let clause = &self.clauses[number];
        let literals = self.literals_of(clause);
        let head = literals.iter().find(|literal| literal.is_positive && !clause.is_constraint)?;
        let (&[relation, from, to], 3, 2) = (&head.atom[..], literals.len(), head.variables.count_ones()) else {
            return None;
        };
        let between = Some(clause.variables & !head.variables).filter(|others| others.count_ones() == 1)?;
        let between = atom::variable(between.trailing_zeros());
        let step =
            |atom: [u32; 3]| literals.iter().position(|literal| !literal.is_positive && literal.atom[..] == atom);
        step([relation, between, to])
            .and(step([relation, from, between]))
            .map(|place| clause.literals.start as usize + place)
    }
}
