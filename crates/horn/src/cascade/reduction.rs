//! The theory in the form that every stage works on.
//!
//! What unit propagation fixes is gone, equivalent literals are one variable, and each variable is renamed so that one
//! known model, the *base*, makes it false. A positive literal then says that a variable is *flipped* from the base.

use palo_sat::{Choice, Cnf, Lit, Propagator, Solver, Var, Varisat};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use crate::{
    Unsatisfiable,
    renumbering::{Renumbering, tidy},
};

/// Stands for every variable that propagation fixes, and is never flipped.
pub(super) const FIXED: usize = 0;
/// Stands for every variable that no clause uses.
pub(super) const FREE: usize = 1;
/// The variables before this one are the two above.
pub(super) const FIRST: usize = 2;
/// The conflicts after which the first model is left to the solver.
const PATIENCE: usize = 1_000;

#[derive(Debug)]
pub(super) struct Reduction {
    /// What each of the theory's variables has become.
    images: Vec<Lit>,
    /// Each has a negative literal.
    pub clauses: Cnf,
    pub variables: usize,
}

impl Reduction {
    pub fn of(theory: &Cnf) -> Result<Self, Unsatisfiable> {
        let numbers = Renumbering::of(theory.lits().iter());
        let dense = numbers.clauses(theory);
        let (base, facts) = first_model(&dense, numbers.count())?;
        let mut fixed = vec![false; base.len()];
        facts.iter().for_each(|lit| fixed[lit.var().index()] = true);

        let renamed = |var: usize| Var::new(if fixed[var] { FIXED } else { var + FIRST }).lit(!base[var]);
        let renamed: Vec<Lit> = (0..base.len()).map(renamed).collect();
        let clauses = rewrite(&dense, &renamed);
        let (classes, variables) = merge_equivalents(&clauses, base.len() + FIRST, |var| fixed[var - FIRST]);
        let final_form = |var: Var| substitute(&classes, renamed[var.index()]);
        let images = numbers.table().iter().map(|var| var.map_or(Var::new(FREE).positive(), final_form)).collect();
        Ok(Self { images, clauses: rewrite(&clauses, &classes), variables })
    }

    /// What a literal of the theory has become.
    #[inline]
    pub fn image(&self, lit: Lit) -> Lit {
        let image = self.images.get(lit.var().index()).map_or(2 * FREE, |image| image.index());
        Lit::from_index(image ^ lit.index() & 1)
    }

    /// The variables that some clause of the theory uses.
    pub fn used(&self) -> impl Iterator<Item = Var> {
        (0..self.images.len()).filter(|&var| self.images[var].var().index() != FREE).map(Var::new)
    }

    /// About the work of reading all the clauses once.
    pub fn size(&self) -> u64 {
        (self.variables + self.clauses.lits().len()) as u64
    }
}

/// A model with few true variables, since most flips from such a model need no choice; and what propagation fixes.
fn first_model(clauses: &Cnf, variables: usize) -> Result<(Vec<bool>, Vec<Lit>), Unsatisfiable> {
    let mut propagator = Propagator::default();
    if !clauses.iter().all(|clause| propagator.add_clause(clause)) {
        return Err(Unsatisfiable);
    }
    let (facts, all) = (propagator.facts().to_vec(), (0..variables).map(Var::new));
    let (mut lemmas, mut rest) = (Cnf::default(), all.clone());
    while let Some(var) = rest.find(|var| propagator.value(var.positive()).is_none()) {
        match propagator.choose(var.negative(), &mut lemmas) {
            Choice::Stands => {}
            Choice::Refuted => return Err(Unsatisfiable),
            Choice::Retreated(_) if lemmas.len() < PATIENCE => rest = all.clone(),
            Choice::Retreated(_) => {
                let mut solver = Varisat::default();
                clauses.iter().for_each(|clause| solver.add_clause(clause));
                let model = solver.solve(&[]).then(|| all.map(|var| solver.holds(var.positive())).collect());
                return Ok((model.ok_or(Unsatisfiable)?, facts));
            }
        }
    }
    Ok((all.map(|var| propagator.is_true(var.positive())).collect(), facts))
}

fn substitute(images: &[Lit], lit: Lit) -> Lit {
    let image = images[lit.var().index()];
    if lit.is_positive() { image } else { !image }
}

/// The clauses with each variable replaced, less the literals and the clauses that then say nothing.
fn rewrite(clauses: &Cnf, images: &[Lit]) -> Cnf {
    let (mut rewritten, mut clause, never) = (Cnf::default(), Vec::new(), Var::new(FIXED).positive());
    for old in clauses.iter() {
        clause.clear();
        clause.extend(old.iter().map(|&lit| substitute(images, lit)).filter(|&lit| lit != never));
        if !clause.contains(&!never) && tidy(&mut clause) {
            rewritten.push(clause.iter().copied());
        }
    }
    rewritten
}

/// One new variable for each cycle of implications, and how many there are then.
///
/// Equivalent literals agree in the base, so after the renaming they have the same sign.
fn merge_equivalents(clauses: &Cnf, variables: usize, is_gone: impl Fn(usize) -> bool) -> (Vec<Lit>, usize) {
    let mut graph = DiGraph::<(), ()>::default();
    let nodes: Vec<_> = (0..variables).map(|_| graph.add_node(())).collect();
    for clause in clauses.iter() {
        if let &[a, b] = clause
            && a.is_positive() != b.is_positive()
        {
            let (from, to) = if a.is_positive() { (b, a) } else { (a, b) };
            graph.add_edge(nodes[from.var().index()], nodes[to.var().index()], ());
        }
    }
    let mut classes = kosaraju_scc(&graph);
    classes.retain(|class| class[0].index() >= FIRST && !is_gone(class[0].index()));
    // Variables that are close in the file tend to be used together.
    classes.sort_unstable_by_key(|class| class[0]);
    let mut images = vec![Var::new(FIXED).positive(); variables];
    for (index, class) in (FIRST..).zip(&classes) {
        class.iter().for_each(|node| images[node.index()] = Var::new(index).positive());
    }
    (images, FIRST + classes.len())
}
