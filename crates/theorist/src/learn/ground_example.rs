//! An example, grounded once so that it can be marked under any order.

use foldhash::HashSet;

use super::examples::Labelled;
use crate::{
    Limit, Theory, Truth,
    decide::{Decider, Finding},
    ground::{Grounder, Problem},
    rules::Mark,
    syntax::atom::Atom,
};

/// The instances of an example's query that can matter. It has no names, so examples about like individuals are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct GroundExample {
    pub branches: Vec<Branch>,
    expects_no: bool,
    /// Whether the branches stand for every binding, so that a no to each is a no to the query.
    is_complete: bool,
    /// The defaults that bear on it, in order.
    pub involved: Vec<u32>,
    /// Whether only one instance of each does.
    pub has_single_instances: bool,
}

/// One instance of the query.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub problem: Problem,
    /// Whether a yes to it is the right answer; or `None` if it is only there to be denied.
    is_expected: Option<bool>,
    /// Whether it binds someone without a name, which is an answer only for want of others.
    is_unnamed: bool,
}

/// Makes ground examples.
#[derive(Default)]
pub(super) struct ExampleGrounder {
    grounder: Grounder,
    decider: Decider,
    /// The number by which the climber knows each of the theory's defaults.
    items: Vec<u32>,
    instances: HashSet<Atom>,
}

impl ExampleGrounder {
    pub fn new(items: Vec<u32>) -> Self {
        Self { items, ..Self::default() }
    }

    pub fn ground(&mut self, theory: &Theory, example: &Labelled) -> Result<GroundExample, Limit> {
        self.grounder.begin(theory, &example.query)?;
        self.instances = HashSet::default();
        let mut branches = Vec::new();
        for bindings in self.grounder.candidates(theory, &example.query)? {
            branches.push(self.branch(theory, example, &bindings)?);
            self.note_instances();
        }
        let denials =
            if example.query.variables.is_empty() { Some(Vec::new()) } else { self.denials(theory, example)? };
        let is_complete = denials.is_some();
        branches.extend(denials.into_iter().flatten());

        let defaults = branches.iter().flat_map(|branch| &branch.problem.defaults);
        let mut involved: Vec<u32> = defaults.map(|&(_, default)| default).collect();
        involved.sort_unstable();
        involved.dedup();
        let has_single_instances = self.instances.len() == involved.len();
        Ok(GroundExample {
            branches,
            expects_no: example.answer.is_none(),
            is_complete,
            involved,
            has_single_instances,
        })
    }

    /// A branch for each kind of binding, unless there is one that not even all the defaults together deny.
    fn denials(&mut self, theory: &Theory, example: &Labelled) -> Result<Option<Vec<Branch>>, Limit> {
        let (mut branches, mut seen) = (Vec::new(), HashSet::default());
        let Some(all) = self.grounder.every_binding(theory, &example.query) else { return Ok(None) };
        for bindings in all {
            let branch = Branch { is_expected: None, is_unnamed: false, ..self.branch(theory, example, &bindings)? };
            if !seen.contains(&branch) {
                let problem = &branch.problem;
                self.decider.load(problem);
                if !self.decider.entails(problem, problem.defaults.iter().map(|&(lit, _)| lit), !problem.goal)? {
                    return Ok(None);
                }
                seen.insert(branch.clone());
                branches.push(branch);
            }
            self.note_instances();
        }
        Ok(Some(branches))
    }

    fn branch(&mut self, theory: &Theory, example: &Labelled, bindings: &[u32]) -> Result<Branch, Limit> {
        self.grounder.ground(theory, &example.query, bindings)?;
        let mut problem = self.grounder.problem.clone();
        problem.defaults.iter_mut().for_each(|(_, default)| *default = self.items[*default as usize]);
        let speller = self.grounder.speller(theory);
        let is_bound_so = |(variable, term): &(usize, _)| speller.is_written_as(bindings[*variable], term);
        let is_expected = example.answer.as_ref().is_some_and(|wanted| wanted.iter().all(is_bound_so));
        Ok(Branch { problem, is_expected: Some(is_expected), is_unnamed: !speller.are_named(bindings) })
    }

    fn note_instances(&mut self) {
        let defaults = self.grounder.problem.defaults.iter();
        self.instances.extend(defaults.map(|&(lit, _)| Atom::from_slice(self.grounder.atom(lit))));
    }
}

impl GroundExample {
    /// Equation 4, from the finding on each branch. A yes is right if the expected binding is among those it gives.
    pub fn mark(&self, mut find: impl FnMut(usize, &Problem) -> Result<Finding, Limit>) -> Result<Mark, Limit> {
        let (mut first_yes, mut all_fail) = (None::<(bool, u32, bool)>, self.is_complete);
        for (place, branch) in self.branches.iter().enumerate() {
            let Finding { truth, rank } = find(place, &branch.problem)?;
            all_fail &= truth == Truth::No;
            if let (Truth::Yes, Some(is_expected)) = (truth, branch.is_expected) {
                first_yes = first_yes.into_iter().chain([(branch.is_unnamed, rank, !is_expected)]).min();
            }
        }
        Ok(Mark::of(first_yes.map(|(.., is_wrong)| !is_wrong).or(all_fail.then_some(self.expects_no))))
    }

    pub fn size(&self) -> usize {
        self.branches.iter().map(|branch| branch.problem.size()).sum::<usize>() + 1
    }
}
