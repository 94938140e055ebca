//! Why a literal is forced, or choices are in conflict, in terms of the choices and the theory's own rules.
//!
//! Each rule gets a switch, a new variable that must be true for its clauses to count. A conflict then blames
//! switches and choices alike.

use foldhash::{HashMap, HashSet};
use palo_sat::{Hybrid, Lit, Mark, Propagator, Solver, Var, Varisat};

use crate::{
    Theory,
    renumbering::{Renumbering, tidy},
};

/// The most choices and clauses, together, from which a [`Reason`] is cut down to a minimal one.
pub const LONGEST_MINIMISED: usize = 100;

/// Some choices and clauses that are enough for a conclusion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reason {
    /// In the order in which they were made.
    pub choices: Vec<Lit>,
    /// Places among the [rules](Theory::rules), from 0 and ascending. For a CNF file, those are [`Theory::clauses`].
    pub clauses: Vec<usize>,
}

/// Explains what follows from one set of choices.
pub struct Explainer<'a> {
    theory: &'a Theory,
    choices: &'a [Lit],
    numbers: Renumbering,
    /// The switches, and then the choices. A *premise* is a place in this list.
    assumptions: Vec<Lit>,
    premises: HashMap<Lit, usize>,
    propagator: Propagator,
    /// Where the assumptions end, unless propagation has found them in conflict.
    assumed: Option<Mark>,
    solver: Option<Varisat>,
    /// A rule whose demands do not count, though its helper variables are still defined.
    waived: Option<usize>,
}

impl<'a> Explainer<'a> {
    /// Propagates the choices once, for all the explanations to come.
    pub fn new(theory: &'a Theory, choices: &'a [Lit]) -> Self {
        let numbers = Renumbering::of(theory.clauses().lits().iter().chain(choices));
        let switches = (0..theory.rules()).map(|rule| Var::new(numbers.count() + rule).positive());
        let assumptions: Vec<Lit> = switches.chain(choices.iter().map(|&lit| numbers.lit(lit))).collect();
        let premises = assumptions.iter().copied().enumerate().rev().map(|(place, lit)| (lit, place)).collect();
        let mut propagator = Propagator::default();
        switched(theory, &numbers, |clause| _ = propagator.add_clause(clause));
        let assumed = propagator.assume_all(&assumptions).then(|| propagator.mark());
        Self { theory, choices, numbers, assumptions, premises, propagator, assumed, solver: None, waived: None }
    }

    /// For each of some ascending `rules` of a theory that has a model, why each of its demands follows from the other
    /// rules; or `None` if propagation does not show that. The rules before each are propagated once for all.
    pub(crate) fn trace_redundancies(theory: &'a Theory, rules: &[usize]) -> Vec<Option<Vec<Reason>>> {
        // Rule r has two switches: 2r for the clauses that define its helper variables, and 2r + 1 for its demands.
        let numbers = Renumbering::of(theory.clauses().lits().iter());
        let switches: Vec<Lit> = (0..2 * theory.rules()).map(|at| Var::new(numbers.count() + at).positive()).collect();
        let (mut propagator, mut lits) = (Propagator::default(), Vec::new());
        for rule in 0..theory.rules() {
            let definitions = theory.clauses_of(rule).count() - theory.demands(rule).len();
            for (place, clause) in theory.clauses_of(rule).enumerate() {
                let switch = switches[2 * rule + usize::from(place >= definitions)];
                lits.clear();
                lits.extend(clause.iter().map(|&lit| numbers.lit(lit)).chain([!switch]));
                propagator.add_clause(&lits);
            }
        }
        let premises = switches.iter().enumerate().map(|(at, &switch)| (switch, at / 2)).collect();
        let (assumptions, assumed, solver, waived) = Default::default();
        let mut explainer =
            Self { theory, choices: &[], numbers, assumptions, premises, propagator, assumed, solver, waived };
        let mut next = 0;
        let trace = |&rule: &usize| {
            let own = 2 * rule + 1;
            explainer.propagator.assume_all(&switches[std::mem::replace(&mut next, own)..own]);
            let before = explainer.propagator.mark();
            explainer.propagator.assume_all(&switches[own + 1..]);
            (explainer.assumed, explainer.waived) = (Some(explainer.propagator.mark()), Some(rule));
            let reasons = theory.demands(rule).map(|at| explainer.explain(&theory.clauses()[at], false)).collect();
            explainer.propagator.undo(before);
            reasons
        };
        rules.iter().map(trace).collect()
    }

    /// Why no model has the choices, or `None` if one does.
    pub fn conflict(&mut self) -> Option<Reason> {
        let premises = if self.assumed.is_none() { self.trace(self.propagator.clash()) } else { self.solve(&[])? };
        Some(self.conclude(premises, &[]))
    }

    /// Why every model with the choices has `lit`, or `None` if one does not.
    pub fn forced(&mut self, lit: Lit) -> Option<Reason> {
        self.entailed(&[lit])
    }

    /// Why every model with the choices satisfies a clause, or `None` if one does not.
    pub fn entailed(&mut self, clause: &[Lit]) -> Option<Reason> {
        self.explain(clause, true)
    }

    fn explain(&mut self, clause: &[Lit], may_search: bool) -> Option<Reason> {
        let Some(assumed) = self.assumed else { return self.conflict() };
        let mut denial: Vec<Lit> = clause.iter().map(|&lit| !lit).collect();
        if !tidy(&mut denial) {
            return Some(Reason::default());
        }
        let numbered: Vec<Lit> = denial.iter().filter_map(|&lit| self.numbers.get(lit)).collect();
        let traced = (!self.propagator.assume_all(&numbered)).then(|| self.trace(self.propagator.clash()));
        self.propagator.undo(assumed);
        let premises = traced.or_else(|| may_search.then(|| self.solve(&numbered))?)?;
        Some(self.conclude(premises, &denial))
    }

    /// The premises behind some false literals.
    fn trace(&self, false_lits: impl Iterator<Item = Lit>) -> Vec<usize> {
        let mut open: Vec<Lit> = false_lits.collect();
        let mut seen: HashSet<Lit> = open.iter().copied().collect();
        // An assumption that could not be made is part of its own conflict.
        let mut premises: Vec<usize> = open.iter().filter_map(|lit| self.premises.get(lit).copied()).collect();
        while let Some(lit) = open.pop() {
            match self.premises.get(&!lit) {
                Some(&premise) => premises.push(premise),
                None => open.extend(self.propagator.causes(!lit).filter(|&cause| seen.insert(cause))),
            }
        }
        premises
    }

    fn solve(&mut self, fixed: &[Lit]) -> Option<Vec<usize>> {
        let solver = self.solver.get_or_insert_with(|| {
            let mut solver = Varisat::default();
            switched(self.theory, &self.numbers, |clause| solver.add_clause(clause));
            solver
        });
        Some(solver.core(fixed, &self.assumptions)?.iter().map(|lit| self.premises[lit]).collect())
    }

    fn conclude(&self, mut premises: Vec<usize>, denial: &[Lit]) -> Reason {
        premises.sort_unstable();
        premises.dedup();
        if premises.len() <= LONGEST_MINIMISED {
            premises = self.minimise(&premises, denial);
        }
        let clauses = self.theory.rules();
        let chosen = premises.split_off(premises.partition_point(|&premise| premise < clauses));
        Reason { choices: chosen.iter().map(|premise| self.choices[premise - clauses]).collect(), clauses: premises }
    }

    /// Works on these premises alone, so that its cost does not depend on the theory.
    fn minimise(&self, premises: &[usize], denial: &[Lit]) -> Vec<usize> {
        let (rules, mut solver, mut vars) = (self.theory.rules(), Hybrid::default(), HashMap::default());
        let mut local = |lit: Lit| {
            let next = Var::new(premises.len() + vars.len());
            vars.entry(lit.var()).or_insert(next).lit(lit.is_positive())
        };
        let switches: Vec<Lit> = (0..premises.len()).map(|place| Var::new(place).positive()).collect();
        for (&premise, &switch) in premises.iter().zip(&switches) {
            let mut add = |lits: &[Lit]| {
                solver.add_clause(&lits.iter().map(|&lit| local(lit)).chain([!switch]).collect::<Vec<_>>());
            };
            match premise.checked_sub(rules) {
                Some(at) => add(&self.choices[at..=at]),
                None if self.waived == Some(premise) => {
                    let definitions = self.theory.clauses_of(premise).count() - self.theory.demands(premise).len();
                    self.theory.clauses_of(premise).take(definitions).for_each(add);
                }
                None => self.theory.clauses_of(premise).for_each(add),
            }
        }
        let denial: Vec<Lit> = denial.iter().map(|&lit| local(lit)).collect();
        let needed = solver.minimal_core(&denial, &switches).expect("the premises are enough");
        needed.iter().map(|switch| premises[switch.var().index()]).collect()
    }
}

/// Hands over each clause with its switch.
fn switched(theory: &Theory, numbers: &Renumbering, mut add: impl FnMut(&[Lit])) {
    let mut lits = Vec::new();
    for (rule, clause) in (0..theory.rules()).flat_map(|rule| theory.clauses_of(rule).map(move |clause| (rule, clause)))
    {
        lits.clear();
        lits.extend(clause.iter().map(|&lit| numbers.lit(lit)).chain([Var::new(numbers.count() + rule).negative()]));
        add(&lits);
    }
}
