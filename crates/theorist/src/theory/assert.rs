//! Adding a formula to a theory: as facts where it settles ground atoms outright, and otherwise as clauses.

use super::{Clause, Literal, Theory, clausify};
use crate::syntax::{Formula, atom};

impl Theory {
    /// Gives each predicate that has a number its entry.
    #[inline]
    pub(super) fn make_room(&mut self) {
        self.predicates.resize_with(self.vocabulary.predicates(), Default::default);
    }

    pub(super) fn assert(&mut self, formula: &Formula, start: u32, is_constraint: bool) {
        match formula {
            Formula::And(parts) => parts.iter().for_each(|part| self.assert(part, start, is_constraint)),
            Formula::Atom(atom) if !is_constraint && self.is_statable(atom) => self.state(atom, true, start),
            _ => {
                for clause in clausify::clauses(formula, |arity| self.vocabulary.new_predicate(arity)) {
                    self.add_clause(self.with_builtins_first(clause), start, is_constraint);
                }
            }
        }
    }

    #[inline]
    fn is_statable(&self, atom: &[u32]) -> bool {
        atom::variables_of(atom) == 0 && self.vocabulary.builtin(atom[0]).is_none()
    }

    /// Makes each test a condition, and adds the definitions of the variables that stand for terms.
    fn with_builtins_first(&self, mut clause: Vec<Literal>) -> Vec<Literal> {
        let vocabulary = &self.vocabulary;
        for test in clause.iter_mut().filter(|it| it.is_positive && vocabulary.builtin(it.atom[0]).is_some()) {
            (test.atom[0], test.is_positive) = (vocabulary.opposite(test.atom[0]), false);
        }
        for definition in vocabulary.scope.definitions.iter().rev() {
            if clause.iter().any(|literal| literal.atom.contains(&definition[1])) {
                clause.push(Literal::new(definition.clone(), false));
            }
        }
        clause.sort_by_key(|literal| vocabulary.builtin(literal.atom[0]).is_none());
        clause
    }

    pub(super) fn add_clause(&mut self, literals: Vec<Literal>, start: u32, is_constraint: bool) {
        let variables = literals.iter().fold(0, |all, literal| all | literal.variables);
        if let ([only], false) = (&literals[..], is_constraint)
            && self.is_statable(&only.atom)
        {
            return self.state(&only.atom, only.is_positive, start);
        }
        self.make_room();
        literals.iter().for_each(|literal| self.predicates[literal.atom[0] as usize].is_mentioned = true);
        let builtins = literals.iter().filter(|it| self.vocabulary.builtin(it.atom[0]).is_some()).count() as u32;
        self.has_builtins |= builtins > 0;
        let (clause, first) = (self.clauses.len() as u32, self.literals.len() as u32);
        literals.iter().for_each(|literal| self.profiles.single_out(&literal.atom));
        self.literals.extend(literals.into_iter().map(|literal| Literal { clause, ..literal }));
        let literals = first..self.literals.len() as u32;
        self.clauses.push(Clause { literals, builtins, variables, start, is_constraint, is_inert: false });
    }

    pub(super) fn state(&mut self, atom: &[u32], value: bool, start: u32) {
        self.make_room();
        let Theory { facts, stated, profiles, predicates, .. } = self;
        let ((fact, is_new), predicate) = (facts.intern(atom), &mut predicates[atom[0] as usize]);
        if !is_new {
            let (earlier_value, earlier_start) = stated[fact as usize];
            self.opposites = self.opposites.or((earlier_value != value).then_some([earlier_start, start]));
            return;
        }
        stated.push((value, start));
        profiles.state(atom, value);
        predicate.is_mentioned = true;
        predicate.has_denials |= !value;
        if value {
            predicate.stated.push(fact);
        }
    }
}
