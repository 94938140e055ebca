//! Grounding only what a query can touch.
//!
//! A literal is *active* if the query or a clause might force it. An active literal brings in each clause that has its
//! negation, and makes that clause's other literals active. Every minimal contradiction is linked by such alternating
//! paths (Plaisted and Yahya, 2003), and so is every proof of the query. A default that might be forced false is made
//! active itself, which brings in whatever conflicts with it. The rest of the theory can change no answer.

mod bindings;
mod consistency;
mod possible;
mod problem;

pub(crate) use bindings::every_binding;
pub(crate) use consistency::check_facts;
use palo_sat::{Lit, Var};
use possible::Possible;
pub(crate) use problem::Problem;
use smallvec::SmallVec;

use crate::{
    Limit, Theory,
    syntax::{
        Formula, Query,
        atom::{self, Atom, Bindings, UNBOUND},
    },
    tuples::Tuples,
};

/// Makes ground problems, and keeps its memory from one to the next.
#[derive(Default)]
pub(crate) struct Grounder {
    pub problem: Problem,
    /// Whether the query's atoms and the defaults stay in the problem even where a fact settles them, to be named.
    pub keeps_settled: bool,
    possible: Possible,
    /// By variable.
    atoms: Tuples,
    /// By literal.
    is_active: Vec<bool>,
    /// The active literals whose clauses have yet to be brought in.
    waiting: Vec<Lit>,
    /// The instances that are in the problem: the bindings of each, and then its clause's number.
    instances: Tuples,
    found: Vec<Bindings>,
}

impl Grounder {
    /// Begins the count of steps for another query.
    pub fn restart_count(&mut self) {
        self.possible.restart_count();
    }

    /// Makes the problem of one instance of a query. The bindings may add individuals without names.
    pub fn ground(&mut self, theory: &Theory, query: &Query, bindings: &[u32]) -> Result<(), Limit> {
        self.reset(bindings.iter().fold(query.domain, |domain, constant| domain.max(constant + 1)), true);
        self.problem.goal = self.define(theory, &query.formula, bindings);
        self.possible.spend(theory, self.atoms.len() as usize)?;
        self.close(theory, true)
    }

    /// The atom of a literal of the latest problem.
    pub fn atom(&self, lit: Lit) -> &[u32] {
        self.atoms.row(lit.var().index() as u32)
    }

    fn reset(&mut self, domain: u32, assuming: bool) {
        self.possible.reset(domain, assuming);
        self.problem.clear();
        self.atoms.clear();
        self.instances.clear();
        self.is_active.clear();
        self.waiting.clear();
        self.found.clear();
    }

    /// A literal that is true exactly when the formula is (Tseitin, 1968).
    fn define(&mut self, theory: &Theory, formula: &Formula, bindings: &[u32]) -> Lit {
        match formula {
            Formula::Atom(atom) => self.seed(theory, &atom::instance(atom, bindings)),
            Formula::Not(inner) => !self.define(theory, inner, bindings),
            Formula::And(parts) => {
                let parts: Vec<Lit> = parts.iter().map(|part| !self.define(theory, part, bindings)).collect();
                !self.define_any(&parts)
            }
            Formula::Or(parts) => {
                let parts: Vec<Lit> = parts.iter().map(|part| self.define(theory, part, bindings)).collect();
                self.define_any(&parts)
            }
            Formula::Same(sides) => {
                let (left, right) =
                    (self.define(theory, &sides[0], bindings), self.define(theory, &sides[1], bindings));
                let breaches = [!self.define_any(&[!left, right]), !self.define_any(&[left, !right])];
                !self.define_any(&breaches)
            }
        }
    }

    fn define_any(&mut self, parts: &[Lit]) -> Lit {
        let any = self.nameless();
        self.problem.push(parts.iter().copied().chain([!any]), true);
        parts.iter().for_each(|&part| self.problem.push([!part, any], true));
        any
    }

    fn seed(&mut self, theory: &Theory, atom: &[u32]) -> Lit {
        self.possible.seeds.intern(atom);
        let value = theory.value(atom);
        let lit = self.variable(atom, value).positive();
        if value.is_none() || self.keeps_settled {
            self.activate(lit);
            self.activate(!lit);
        }
        lit
    }

    fn nameless(&mut self) -> Lit {
        self.variable(&[UNBOUND, self.atoms.len()], None).positive()
    }

    /// The variable of an atom, which has `value` if that is given.
    #[inline]
    fn variable(&mut self, atom: &[u32], value: Option<bool>) -> Var {
        let (number, is_new) = self.atoms.intern(atom);
        let var = Var::new(number as usize);
        if is_new {
            self.is_active.extend([false; 2]);
            value.into_iter().for_each(|value| self.problem.push([var.lit(value)], false));
        }
        var
    }

    #[inline]
    fn activate(&mut self, lit: Lit) {
        if !std::mem::replace(&mut self.is_active[lit.index()], true) {
            self.waiting.push(lit);
        }
    }

    /// Brings in clauses until each active literal has all of its own.
    fn close(&mut self, theory: &Theory, assuming: bool) -> Result<(), Limit> {
        while let Some(lit) = self.waiting.pop() {
            let atom = Atom::from_slice(self.atom(lit));
            if let Some(default) = theory.predicate(atom[0]).default.filter(|_| assuming && !lit.is_positive()) {
                self.problem.defaults.push((!lit, default));
                self.activate(!lit);
            }
            self.oppose(theory, &atom, lit.is_positive())?;
        }
        self.problem.variables = self.atoms.len() as usize;
        Ok(())
    }

    /// Brings in the clauses that would lose a literal if `atom` had `value`.
    fn oppose(&mut self, theory: &Theory, atom: &[u32], value: bool) -> Result<(), Limit> {
        let is_inert = theory.predicate(atom[0]).is_inert;
        for entry in theory.literals_like(atom, !value).iter() {
            let literal = &theory.literals[entry as usize];
            let clause = &theory.clauses[literal.clause as usize];
            let mut bindings = clause.unbound();
            if (is_inert || !clause.is_inert) && atom::unify(&literal.atom, atom, &mut bindings) {
                if literal.variables == clause.variables {
                    self.bring_in(theory, literal.clause, &bindings, Some(entry))?;
                } else {
                    self.bring_in_all(theory, literal.clause, bindings, Some(entry))?;
                }
            }
        }
        Ok(())
    }

    fn bring_in_all(
        &mut self,
        theory: &Theory,
        number: u32,
        bindings: Bindings,
        entry: Option<u32>,
    ) -> Result<(), Limit> {
        let clause = &theory.clauses[number as usize];
        self.possible.instances(theory, (theory.literals_of(clause), clause.variables), bindings, &mut self.found)?;
        while let Some(bindings) = self.found.pop() {
            self.bring_in(theory, number, &bindings, entry)?;
        }
        Ok(())
    }

    /// Adds one instance, less what the facts settle, and makes its literals active but for the one it was reached by.
    fn bring_in(&mut self, theory: &Theory, number: u32, bindings: &[u32], entry: Option<u32>) -> Result<(), Limit> {
        self.possible.spend(theory, 1)?;
        let (clause, entry) = (&theory.clauses[number as usize], entry.map(|entry| &theory.literals[entry as usize]));
        let mut open: SmallVec<[_; 4]> = SmallVec::new();
        for literal in theory.literals_of(clause) {
            let atom = atom::instance(&literal.atom, bindings);
            let is_seed = || self.possible.seeds.find(&atom).is_some();
            match theory.value(&atom) {
                Some(value) if self.keeps_settled && (is_seed() || theory.predicate(atom[0]).default.is_some()) => {
                    open.push((literal, atom, Some(value)));
                }
                Some(value) if value == literal.is_positive => return Ok(()),
                Some(_) => {}
                None if !literal.is_positive && self.possible.is_given(theory, atom[0]) && !is_seed() => return Ok(()),
                None => open.push((literal, atom, None)),
            }
        }
        let mut lits: SmallVec<[Lit; 8]> = SmallVec::new();
        for (literal, atom, value) in &open {
            let lit = self.variable(atom, *value).lit(literal.is_positive);
            if !entry.is_some_and(|entry| std::ptr::eq(entry, *literal)) {
                self.activate(lit);
            }
            lits.push(lit);
        }
        let mut key = Atom::from_slice(bindings);
        key.push(number);
        if self.instances.intern(&key).1 {
            if clause.is_constraint {
                let switch = self.problem.constraints.unwrap_or_else(|| self.nameless());
                lits.push(!*self.problem.constraints.insert(switch));
            }
            self.problem.push(lits.iter().copied(), clause.is_inert);
        }
        Ok(())
    }
}
