//! What is wrong with a feature model: it is void, or it has dead or false-optional features, or redundant constraints.

use palo_sat::{Cnf, Hybrid, Lit, Solver, Var};

use crate::{Cascade, Consequences, Explainer, Reason, Theory, Unsatisfiable};

/// The findings on a theory that has a model. A CNF file has no tree and no constraints, so it gets only the first two.
///
/// ```
/// use horn::{Defects, Theory, palo_files::Source};
///
/// let model = "features\n Car\n  optional\n   Roof\n   Glass\nconstraints\n Car => Roof\n Glass => Roof\n";
/// let theory = Theory::read(Source::from_bytes("car.uvl", model))?;
/// let defects = Defects::of(&theory)?;
/// assert_eq!(theory.spell(defects.false_optional[0].feature), "Roof");
/// assert_eq!(theory.origin(defects.redundant[0].rule).unwrap().text, "Glass => Roof");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Defects {
    /// The features that every configuration has.
    pub core: Vec<Lit>,
    /// Those that none has.
    pub dead: Vec<Lit>,
    /// Those that the tree calls optional, though they come with their parent every time. None of them is dead.
    pub false_optional: Vec<FalseOptional>,
    /// The constraints that follow from the rest of the model, in their order.
    pub redundant: Vec<Redundant>,
}

/// A feature that cannot really be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FalseOptional {
    /// The feature.
    pub feature: Lit,
    /// The one that always brings it.
    pub parent: Lit,
}

/// A constraint that adds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redundant {
    /// Its place among the theory's [rules](Theory::rules).
    pub rule: usize,
    /// Whether it can be deleted along with all the others that have this mark. Of two copies, only the later can.
    pub is_removable: bool,
}

impl Defects {
    /// A void model is an error, of which [`Explainer::conflict`] gives the reason.
    pub fn of(theory: &Theory) -> Result<Self, Unsatisfiable> {
        let mut cascade = Cascade::new(theory)?;
        let Consequences::Forced(forced) = cascade.forces(&[]) else { return Err(Unsatisfiable) };
        let (core, dead): (Vec<Lit>, Vec<Lit>) =
            forced.into_iter().filter(|lit| !theory.is_helper(lit.var())).partition(|lit| lit.is_positive());
        let optional = theory.outline().iter().flat_map(|outline| &outline.optional).copied().collect::<Vec<_>>();
        let mut false_optional: Vec<FalseOptional> = optional
            .into_iter()
            .filter(|&[parent, feature]| dead.binary_search(&!feature).is_err() && cascade.entails(&[!parent, feature]))
            .map(|[parent, feature]| FalseOptional { feature, parent })
            .collect();
        false_optional.sort_by_key(|it| it.feature);
        let redundant = removable(theory, implied_constraints(theory)?);
        Ok(Self { core, dead: dead.into_iter().map(|lit| !lit).collect(), false_optional, redundant })
    }

    /// A [reason](Redundant::reason) for each redundant constraint, for much less work than asking one by one.
    pub fn redundancy_reasons(&self, theory: &Theory) -> Vec<Reason> {
        let rules: Vec<usize> = self.redundant.iter().map(|it| it.rule).collect();
        let traced = self.redundant.iter().zip(Explainer::trace_redundancies(theory, &rules));
        traced.map(|(it, reasons)| reasons.map_or_else(|| it.reason(theory), |reasons| it.joined(reasons))).collect()
    }
}

impl Redundant {
    /// The other rules that it follows from. There are none if it is always true.
    pub fn reason(self, theory: &Theory) -> Reason {
        let demands = theory.demands(self.rule);
        let always = [Var::new(0).positive(), Var::new(0).negative()];
        let clauses = theory.clauses().iter().enumerate();
        let rest =
            theory.with_same_rules(clauses.map(|(at, it)| if demands.contains(&at) { &always } else { it }).collect());
        let mut explainer = Explainer::new(&rest, &[]);
        self.joined(demands.filter_map(|clause| explainer.entailed(&theory.clauses()[clause])))
    }

    /// One reason, from those for each of its demands.
    fn joined(self, reasons: impl IntoIterator<Item = Reason>) -> Reason {
        let mut rules: Vec<usize> =
            reasons.into_iter().flat_map(|reason| reason.clauses).filter(|it| *it != self.rule).collect();
        rules.sort_unstable();
        rules.dedup();
        Reason { choices: Vec::new(), clauses: rules }
    }
}

/// The theory in which the demands of each of the `rules` hold unless its switch is true.
fn switched(theory: &Theory, rules: &[usize], switch: impl Fn(usize) -> Lit) -> Cnf {
    let mut switches = vec![None; theory.clauses().len()];
    rules.iter().enumerate().for_each(|(place, rule)| switches[theory.demands(*rule)].fill(Some(switch(place))));
    let mut clauses = Cnf::default();
    theory
        .clauses()
        .iter()
        .zip(switches)
        .for_each(|(clause, switch)| clauses.push(clause.iter().copied().chain(switch)));
    clauses
}

/// Each constraint gets a switch that turns it off, and at most one switch may be on. Then "do the others entail this
/// clause?" is a short query of one theory. The switches are the leaves of a binary tree in which siblings exclude each
/// other, so turning one on touches only its ancestors.
fn implied_constraints(theory: &Theory) -> Result<Vec<usize>, Unsatisfiable> {
    let first = theory.outline().map_or(theory.rules(), |outline| outline.first_constraint);
    let mut rules: Vec<usize> = (first..theory.rules()).collect();
    if rules.is_empty() {
        return Ok(rules);
    }
    // As in a heap, node n has the children 2n and 2n + 1.
    let (leaves, node) = (rules.len(), |number: usize| Var::new(theory.variables() + number).positive());
    let mut clauses = switched(theory, &rules, |place| node(leaves + place));
    for parent in 1..leaves {
        let [left, right] = [2 * parent, 2 * parent + 1].map(node);
        clauses.extend([[!left, node(parent)], [!right, node(parent)], [!left, !right]]);
    }
    let mut cascade = Cascade::new(&Theory::new(clauses))?;
    rules.retain(|rule| {
        let is_on = [!node(leaves + rule - first)];
        theory.demands(*rule).all(|clause| cascade.entails(&[&theory.clauses()[clause], &is_on[..]].concat()))
    });
    Ok(rules)
}

/// Deletes the `implied` constraints from last to first, each if it follows from what is left.
fn removable(theory: &Theory, implied: Vec<usize>) -> Vec<Redundant> {
    let (switch, mut solver) = (|place: usize| Var::new(theory.variables() + place).positive(), Hybrid::default());
    if implied.len() > 1 {
        switched(theory, &implied, switch).iter().for_each(|clause| solver.add_clause(clause));
    }
    let mut redundant: Vec<Redundant> =
        implied.into_iter().map(|rule| Redundant { rule, is_removable: true }).collect();
    for place in (0..redundant.len().saturating_sub(1)).rev() {
        let earlier = (0..place).map(|earlier| !switch(earlier));
        let denial = |clause: usize| theory.clauses()[clause].iter().map(|&lit| !lit).chain(earlier.clone());
        if theory.demands(redundant[place].rule).any(|clause| solver.solve(&denial(clause).collect::<Vec<_>>())) {
            redundant[place].is_removable = false;
            solver.add_clause(&[!switch(place)]);
        }
    }
    redundant
}
