//! Poole's `explain` and `predict`.

use foldhash::HashMap;
use palo_sat::Lit;
use petgraph::unionfind::UnionFind;

use super::{Answer, Explanation, Reasoner, spell};
use crate::{
    Limit, Truth,
    syntax::{
        Query,
        atom::{self, Bindings},
    },
};

impl Reasoner {
    /// Explanations that need someone without a name, or a choice of bindings, are given only for want of others.
    pub(super) fn explain(&mut self, query: &Query) -> Result<Answer, Limit> {
        let (candidates, mut explanations) = (self.grounder.candidates(&self.theory, query)?, Vec::new());
        let mut unnamed = Vec::new();
        for bindings in candidates.chunks(1) {
            if !self.speller().are_named(&bindings[0])
                || !self.add_explanations(query, bindings, true, &mut explanations)?
            {
                unnamed.push(bindings);
            }
        }
        for bindings in unnamed.into_iter().take(if explanations.is_empty() { usize::MAX } else { 0 }) {
            self.add_explanations(query, bindings, false, &mut explanations)?;
        }
        if explanations.is_empty() && !query.variables.is_empty() {
            self.grounder.restart_count();
            self.grounder.allow_joint_proofs(&self.theory, query);
            let candidates = self.grounder.candidates(&self.theory, query)?;
            for group in self.linked_groups(query, &candidates)? {
                self.add_explanations(query, &group, false, &mut explanations)?;
            }
        }
        explanations.sort_unstable();
        explanations.dedup();
        let mut bindings: Vec<_> =
            explanations.iter().map(|it| it.binding.clone()).filter(|it| !it.0.is_empty()).collect();
        bindings.dedup();
        let truth = if explanations.is_empty() { Truth::No } else { Truth::Yes };
        Ok(Answer { truth, bindings, explanations: Some(explanations), ..Answer::default() })
    }

    /// Adds the explanations of why the query holds under one of `alternatives`, and says if no default was left out.
    fn add_explanations(
        &mut self,
        query: &Query,
        alternatives: &[Bindings],
        only_named: bool,
        explanations: &mut Vec<Explanation>,
    ) -> Result<bool, Limit> {
        let goals = self.grounder.ground_any(&self.theory, query, alternatives)?;
        let (problem, speller) = (&self.grounder.problem, self.speller());
        let is_offered = |&lit: &Lit| !only_named || speller.are_named(&self.grounder.atom(lit)[1..]);
        let offered: Vec<Lit> = problem.defaults.iter().map(|&(lit, _)| lit).filter(is_offered).collect();
        self.decider.load(problem);
        for defaults in self.decider.explanations(problem, &offered)? {
            let needed = self.decider.needed_goals(problem, &defaults, &goals)?;
            let mut speller = self.speller();
            let mut one_of: Vec<_> = needed.iter().map(|&at| spell(&mut speller, query, &alternatives[at])).collect();
            one_of.sort_unstable();
            one_of.dedup();
            let binding = if one_of.len() == 1 { one_of.remove(0) } else { Default::default() };
            let mut atoms: Vec<&[u32]> = defaults.iter().map(|&default| self.grounder.atom(default)).collect();
            atoms.sort_unstable();
            let mut defaults: Vec<String> = atoms.into_iter().map(|atom| speller.atom(atom)).collect();
            defaults.sort_unstable();
            explanations.push(Explanation { binding, one_of, defaults });
        }
        Ok(offered.len() == problem.defaults.len())
    }

    /// The sets of two or more bindings that one proof might join: each reaches an atom of the query under another.
    fn linked_groups(&mut self, query: &Query, candidates: &[Bindings]) -> Result<Vec<Vec<Bindings>>, Limit> {
        let (mut owners, mut linked) = (HashMap::default(), UnionFind::<usize>::new(candidates.len()));
        for (place, bindings) in candidates.iter().enumerate() {
            query.formula.each_atom(&mut |atom| _ = owners.entry(atom::instance(atom, bindings)).or_insert(place));
        }
        for (place, bindings) in candidates.iter().enumerate() {
            self.grounder.ground(&self.theory, query, bindings)?;
            self.grounder.atoms().filter_map(|atom| owners.get(atom)).for_each(|&owner| _ = linked.union(place, owner));
        }
        let mut groups = vec![Vec::new(); candidates.len()];
        linked.into_labeling().into_iter().zip(candidates).for_each(|(group, it)| groups[group].push(it.clone()));
        groups.retain(|group| group.len() > 1);
        Ok(groups)
    }

    pub(super) fn predict(&mut self, query: &Query) -> Result<Answer, Limit> {
        self.grounder.ground(&self.theory, query, &[])?;
        self.decider.load(&self.grounder.problem);
        let Some(scenario) = self.decider.scenario_against(&self.grounder.problem)? else { return self.explain(query) };
        let mut scenario = self.names(&mut self.speller(), &scenario);
        scenario.sort_unstable();
        Ok(Answer { truth: Truth::No, scenario: Some(scenario), ..Answer::default() })
    }
}
