//! Grounding only what a query can touch.
//!
//! A literal is *active* if the query or a clause might force it. An active literal brings in each clause that has its
//! negation, and makes that clause's other literals active. Every minimal contradiction is linked by such alternating
//! paths (Plaisted and Yahya, 2003), and so is every proof of the query. A default that might be forced false is made
//! active itself, which brings in whatever conflicts with it. The rest of the theory can change no answer.

mod bindings;
mod builtins;
mod consistency;
mod possible;
mod problem;
mod universe;

pub(crate) use consistency::check_facts;
use palo_sat::{Hybrid, Lit, Solver, Var};
use possible::Possible;
pub(crate) use problem::Problem;
use smallvec::SmallVec;
use universe::Universe;

use crate::{
    Limit, Theory,
    syntax::{
        Formula, Query, Speller,
        atom::{self, Bindings, UNBOUND},
    },
    theory::{Clause, Literal, QUERY},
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
    /// By instance, its place among the problem's clauses.
    places: Vec<usize>,
    found: Vec<Bindings>,
    /// Checks that the facts of a problem are consistent, where reading the theory could not.
    checker: Hybrid,
}

impl Grounder {
    /// Starts on another query.
    pub fn begin(&mut self, theory: &Theory, query: &Query) -> Result<(), Limit> {
        self.restart_count();
        self.possible.universe.begin(theory, Some(query));
        self.possible.open.clear();
        if query.given.is_some() && !query.variables.is_empty() {
            // There may be no binding to try, and what is given must be checked all the same.
            self.ground_any(theory, query, &[] as &[Bindings])?;
        }
        Ok(())
    }

    pub fn restart_count(&mut self) {
        self.possible.restart_count();
    }

    /// Makes the problem of one instance of the query. The bindings may add individuals without names.
    pub fn ground(&mut self, theory: &Theory, query: &Query, bindings: &[u32]) -> Result<(), Limit> {
        self.ground_any(theory, query, &[bindings]).map(drop)
    }

    /// Makes the problem whose goal is that one of some instances holds, and gives the literal of each.
    pub fn ground_any(
        &mut self,
        theory: &Theory,
        query: &Query,
        alternatives: &[impl AsRef<[u32]>],
    ) -> Result<SmallVec<[Lit; 2]>, Limit> {
        self.reset(true);
        self.possible.universe.leave_room_beside(alternatives.iter().flat_map(AsRef::as_ref));
        let goals = alternatives.iter().map(|bindings| self.define(theory, &query.formula, bindings.as_ref()));
        let goals: SmallVec<[Lit; 2]> = goals.collect::<Result<_, _>>()?;
        self.problem.goal = if let [only] = goals[..] { only } else { self.define_any(&goals) };
        if let Some(given) = &query.given {
            self.suppose(theory, given)?;
        }
        self.possible.spend(theory, self.atoms.len() as usize)?;
        self.close(theory, true)?;
        if query.given.is_some() {
            // It may deny what the theory never does, so any clause may now take part in a conflict.
            self.problem.inert.fill(false);
            self.check_problem(Limit::GivenClash)?;
        } else if theory.has_builtins {
            self.check_problem(Limit::FactsClash)?;
        }
        Ok(goals)
    }

    /// The atom of a literal of the latest problem.
    pub fn atom(&self, lit: Lit) -> &[u32] {
        self.atoms.row(lit.var().index() as u32)
    }

    /// The atoms of the latest problem.
    pub fn atoms(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.atoms.len()).map(|number| self.atoms.row(number))
    }

    pub fn speller<'s>(&'s self, theory: &'s Theory) -> Speller<'s> {
        self.possible.universe.speller(theory)
    }

    /// Adds a formula as a fact. Its atoms are seeds, as the query's are, which brings in all that it can touch.
    fn suppose(&mut self, theory: &Theory, given: &Formula) -> Result<(), Limit> {
        if let Formula::And(parts) = given {
            return parts.iter().try_for_each(|part| self.suppose(theory, part));
        }
        self.define(theory, given, &[]).map(|lit| self.problem.push([lit], false))
    }

    fn check_problem(&mut self, otherwise: Limit) -> Result<(), Limit> {
        self.checker.clear();
        self.problem.clauses.iter().for_each(|clause| self.checker.add_clause(clause));
        if self.checker.solve(self.problem.constraints.as_slice()) { Ok(()) } else { Err(otherwise) }
    }

    fn reset(&mut self, assuming: bool) {
        self.possible.reset(assuming);
        self.problem.clear();
        self.atoms.clear();
        self.instances.clear();
        self.places.clear();
        self.is_active.clear();
        self.waiting.clear();
        self.found.clear();
    }

    /// A literal that is true exactly when the formula is (Tseitin, 1968).
    fn define(&mut self, theory: &Theory, formula: &Formula, bindings: &[u32]) -> Result<Lit, Limit> {
        let mut define_all = |parts: &[Formula]| {
            parts.iter().map(|part| self.define(theory, part, bindings)).collect::<Result<Vec<Lit>, _>>()
        };
        Ok(match formula {
            Formula::Atom(atom) => match theory.vocabulary.builtin(atom[0]) {
                None => self.seed(theory, &atom::instance(atom, bindings)),
                Some(test) => {
                    let universe = &mut self.possible.universe;
                    let holds = universe.work_out(theory, (test, atom), &mut Bindings::from_slice(bindings));
                    let holds = holds.map_err(|fault| universe.limit(theory, QUERY, fault))? == Some(true);
                    self.define_any(&[]).var().lit(!holds)
                }
            },
            Formula::Not(inner) => !self.define(theory, inner, bindings)?,
            Formula::And(parts) => {
                let denied: Vec<Lit> = define_all(parts)?.into_iter().map(|part| !part).collect();
                !self.define_any(&denied)
            }
            Formula::Or(parts) => {
                let parts = define_all(parts)?;
                self.define_any(&parts)
            }
            Formula::Same(sides) => {
                let sides = define_all(&sides[..])?;
                let breaches = [!self.define_any(&[!sides[0], sides[1]]), !self.define_any(&[sides[0], !sides[1]])];
                !self.define_any(&breaches)
            }
        })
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
        if let Some(link) = theory.predicate(atom[0]).link {
            let link = self.seed(theory, &[link, atom[1], atom[2]]);
            self.problem.push([!lit, link], false);
        }
        lit
    }

    fn nameless(&mut self) -> Lit {
        let lit = self.variable(&[UNBOUND, self.atoms.len()], None).positive();
        // No clause of the theory has it, so it has nothing to wait for.
        self.is_active[lit.index()..].fill(true);
        lit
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
            let atom = atom::instance(self.atom(lit), &[]);
            if let Some(default) = theory.predicate(atom[0]).default.filter(|_| assuming && !lit.is_positive()) {
                self.problem.defaults.push((!lit, default));
                self.activate(!lit);
            }
            self.oppose(theory, &atom, lit.is_positive(), Some(!lit))?;
        }
        self.problem.variables = self.atoms.len() as usize;
        Ok(())
    }

    /// Brings in the clauses that would lose a literal if `atom` had `value`. That is `entry`, if it has a variable.
    fn oppose(&mut self, theory: &Theory, atom: &[u32], value: bool, entry: Option<Lit>) -> Result<(), Limit> {
        let is_inert = theory.predicate(atom[0]).is_inert;
        for literal in theory.literals_like(atom, !value).iter().map(|number| &theory.literals[number as usize]) {
            let clause = &theory.clauses[literal.clause as usize];
            let mut bindings = clause.unbound();
            if (is_inert || !clause.is_inert) && atom::unify(&literal.atom, atom, &mut bindings) {
                if literal.variables == clause.variables {
                    self.bring_in(theory, literal.clause, &bindings, entry)?;
                } else {
                    self.bring_in_all(theory, literal.clause, bindings, entry)?;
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
        entry: Option<Lit>,
    ) -> Result<(), Limit> {
        let clause = &theory.clauses[number as usize];
        let asked = (number, theory.literals_of(clause), clause.variables);
        self.possible.instances(theory, asked, bindings, &mut self.found)?;
        while let Some(bindings) = self.found.pop() {
            self.bring_in(theory, number, &bindings, entry)?;
        }
        Ok(())
    }

    /// Adds one instance, less what the facts settle, and makes its literals active but for the one it was reached by.
    fn bring_in(&mut self, theory: &Theory, number: u32, bindings: &[u32], entry: Option<Lit>) -> Result<(), Limit> {
        self.possible.spend(theory, 1)?;
        let clause = &theory.clauses[number as usize];
        if theory.ordinary_literals_of(clause).iter().any(|literal| self.satisfies(theory, literal, bindings))
            || clause.builtins > 0 && !self.builtins_hold(theory, number, bindings)?
        {
            return Ok(());
        }
        let mut key: SmallVec<[u32; 8]> = SmallVec::new();
        bindings.iter().chain([&number]).for_each(|&word| key.push(word));
        let (instance, is_new) = self.instances.intern(&key);
        if is_new {
            self.add(theory, clause, bindings);
        }
        for &lit in &self.problem.clauses[self.places[instance as usize]] {
            if Some(lit) != entry && !std::mem::replace(&mut self.is_active[lit.index()], true) {
                self.waiting.push(lit);
            }
        }
        Ok(())
    }

    fn builtins_hold(&mut self, theory: &Theory, clause: u32, bindings: &[u32]) -> Result<bool, Limit> {
        let (universe, mut bindings, mut outcome) =
            (&mut self.possible.universe, Bindings::from_slice(bindings), Ok(true));
        for condition in possible::builtins(theory, theory.literals_of(&theory.clauses[clause as usize])) {
            match universe.work_out(theory, condition, &mut bindings) {
                Ok(Some(false)) => return Ok(false),
                Ok(_) => {}
                Err(fault) => outcome = Err(fault),
            }
        }
        outcome.map_err(|fault| universe.limit(theory, clause, fault))
    }

    /// Whether a literal is true by a fact, or because nothing could make its atom true.
    #[inline]
    fn satisfies(&self, theory: &Theory, literal: &Literal, bindings: &[u32]) -> bool {
        let predicate = theory.predicate(literal.atom[0]);
        let needs_support = !literal.is_positive && self.possible.is_given(theory, literal.atom[0]);
        if !needs_support && (if literal.is_positive { predicate.stated.is_empty() } else { !predicate.has_denials }) {
            return false;
        }
        let atom = atom::instance(&literal.atom, bindings);
        match theory.value(&atom) {
            Some(value) => value == literal.is_positive && !self.keeps(theory, &atom),
            None => needs_support && !self.possible.is_seed(&atom),
        }
    }

    #[inline]
    fn keeps(&self, theory: &Theory, atom: &[u32]) -> bool {
        self.keeps_settled && (self.possible.is_seed(atom) || theory.predicate(atom[0]).default.is_some())
    }

    fn add(&mut self, theory: &Theory, clause: &Clause, bindings: &[u32]) {
        let mut lits: SmallVec<[Lit; 8]> = SmallVec::new();
        for literal in theory.ordinary_literals_of(clause) {
            let atom = atom::instance(&literal.atom, bindings);
            let value = theory.value(&atom);
            if value.is_none() || self.keeps(theory, &atom) {
                lits.push(self.variable(&atom, value).lit(literal.is_positive));
            }
        }
        if clause.is_constraint {
            let switch = self.problem.constraints.unwrap_or_else(|| self.nameless());
            lits.push(!*self.problem.constraints.insert(switch));
        }
        self.places.push(self.problem.clauses.len());
        self.problem.push(lits.iter().copied(), clause.is_inert);
    }
}
