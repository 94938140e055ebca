//! Whether the facts and constraints can all be true, and if not, which statements clash.

use std::collections::BTreeMap;

use palo_files::Error;
use palo_sat::{Hybrid, Lit, Solver, Var};

use super::Grounder;
use crate::{Limit, Theory, syntax::atom};

/// A clash among more statements than this is reported without checking that each is needed.
const MOST_TO_TRIM: usize = 100;

/// Making every atom true satisfies all but the denials, so a contradiction is linked to one of those.
pub(crate) fn check_facts(theory: &Theory) -> Result<(), Error> {
    let mut grounder = Grounder::default();
    grounder.possible.universe.begin(theory, None);
    grounder.reset(false);
    let too_large = |start: u32| {
        move |limit: Limit| theory.error_at(start, format_args!("cannot check this against the other facts: {limit}"))
    };
    for (fact, &(_, start)) in (0..).zip(&theory.stated).filter(|(_, (value, _))| !value) {
        grounder.oppose(theory, theory.facts.row(fact), false, None).map_err(too_large(start))?;
        grounder.close(theory, false).map_err(too_large(start))?;
    }
    for (number, clause) in (0..).zip(&theory.clauses) {
        if theory.literals_of(clause).iter().all(|literal| !literal.is_positive) {
            grounder.bring_in_all(theory, number, clause.unbound(), None).map_err(too_large(clause.start))?;
            grounder.close(theory, false).map_err(too_large(clause.start))?;
        }
    }
    let mut solver = Hybrid::default();
    grounder.problem.clauses.iter().for_each(|clause| solver.add_clause(clause));
    if solver.solve(grounder.problem.constraints.as_slice()) {
        Ok(())
    } else {
        Err(theory.clash(blame(theory, grounder)))
    }
}

/// The starts of statements that clash. The instances are written out again in full, with a switch for each statement.
fn blame(theory: &Theory, grounder: Grounder) -> Vec<u32> {
    let Grounder { instances, mut atoms, .. } = grounder;
    let (mut solver, mut switches) = (Hybrid::default(), BTreeMap::<u32, Lit>::new());
    // Atoms have the even variables, and switches the odd ones.
    let mut add = |mut clause: Vec<Lit>, start: u32| {
        let next = Var::new(2 * switches.len() + 1).positive();
        clause.push(!*switches.entry(start).or_insert(next));
        solver.add_clause(&clause);
    };
    atoms.clear();
    for instance in 0..instances.len() {
        let Some((&number, bindings)) = instances.row(instance).split_last() else { continue };
        let (clause, mut lits) = (&theory.clauses[number as usize], Vec::new());
        for literal in theory.ordinary_literals_of(clause) {
            let atom = atom::instance(&literal.atom, bindings);
            let (number, is_new) = atoms.intern(&atom);
            let var = Var::new(2 * number as usize);
            if let Some(fact) = theory.facts.find(&atom).filter(|_| is_new) {
                let (value, start) = theory.stated[fact as usize];
                add(vec![var.lit(value)], start);
            }
            lits.push(var.lit(literal.is_positive));
        }
        add(lits, clause.start);
    }
    let all: Vec<Lit> = switches.values().copied().collect();
    let mut core = solver.core(&[], &all).unwrap_or(all);
    if core.len() <= MOST_TO_TRIM {
        core = solver.minimal_core(&[], &core).unwrap_or(core);
    }
    core.sort_unstable();
    switches.into_iter().filter(|(_, switch)| core.binary_search(switch).is_ok()).map(|(start, _)| start).collect()
}
