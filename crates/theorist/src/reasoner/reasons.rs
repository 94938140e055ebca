//! The answers that name defaults: the reasons for an answer, `explain` and `predict`.

use std::hash::Hash;

use foldhash::HashSet;
use palo_sat::Lit;

use super::{Answer, Conflict, Explanation, Reasoner, Why};
use crate::{
    Limit, Truth,
    ground::every_binding,
    judge::Grounds,
    syntax::{Query, atom::Bindings},
};

impl Reasoner {
    /// The reasons on the instances that are `proven`; or if there are none, on all that might have been.
    pub(super) fn why(&mut self, query: &Query, truth: Truth, proven: &[Bindings]) -> Result<Why, Limit> {
        self.grounder.restart_count();
        let (mut why, mut instances) = (Why::default(), proven.to_vec());
        if instances.is_empty() {
            instances = self.grounder.candidates(&self.theory, query)?;
            instances.extend(every_binding(query.variables.len(), query.domain).next().filter(|it| !it.is_empty()));
        }
        for bindings in &instances {
            let finding = self.find(query, bindings)?;
            let (problem, levels) = (&self.grounder.problem, self.ranking.under(self.semantics));
            self.judge.load(problem);
            let Grounds { assumed, overruled, tied } = self.judge.grounds(problem, self.semantics, levels, finding)?;
            let conflict = |(loser, by): (Lit, Vec<Lit>)| Conflict {
                default: self.name(query, loser),
                by: self.names(query, &by),
            };
            why.assumed.extend(self.names(query, &assumed).into_iter().filter(|_| truth != Truth::Unknown));
            why.overruled.extend(overruled.into_iter().map(conflict));
            why.tied.extend(tied.into_iter().map(conflict));
        }
        let unmentioned = once(self.theory.unmentioned_in(query));
        Ok(Why { assumed: once(why.assumed), overruled: once(why.overruled), tied: once(why.tied), unmentioned })
    }

    pub(super) fn explain(&mut self, query: &Query) -> Result<Answer, Limit> {
        let (mut explanations, mut explained) = (Vec::new(), Vec::new());
        for bindings in self.grounder.candidates(&self.theory, query)? {
            self.grounder.ground(&self.theory, query, &bindings)?;
            self.judge.load(&self.grounder.problem);
            for defaults in self.judge.explanations(&self.grounder.problem)? {
                let (binding, defaults) = (self.spell(query, &bindings), self.sorted_names(query, &defaults));
                explanations.push(Explanation { binding, defaults });
                explained.push(bindings.clone());
            }
        }
        explanations.sort_unstable();
        explanations.dedup();
        let (truth, bindings) = (if explained.is_empty() { Truth::No } else { Truth::Yes }, explained.iter());
        Ok(Answer {
            truth,
            bindings: self.spell_all(query, bindings),
            explanations: Some(explanations),
            ..Answer::default()
        })
    }

    pub(super) fn predict(&mut self, query: &Query) -> Result<Answer, Limit> {
        self.grounder.ground(&self.theory, query, &[])?;
        self.judge.load(&self.grounder.problem);
        let Some(scenario) = self.judge.scenario_against(&self.grounder.problem)? else { return self.explain(query) };
        Ok(Answer { truth: Truth::No, scenario: Some(self.sorted_names(query, &scenario)), ..Answer::default() })
    }

    fn name(&self, query: &Query, default: Lit) -> String {
        self.theory.vocabulary.spell_atom(self.grounder.atom(default), &query.strangers)
    }

    fn names(&self, query: &Query, defaults: &[Lit]) -> Vec<String> {
        defaults.iter().map(|&default| self.name(query, default)).collect()
    }

    fn sorted_names(&self, query: &Query, defaults: &[Lit]) -> Vec<String> {
        let mut names = self.names(query, defaults);
        names.sort_unstable();
        names
    }
}

/// The items in their order, without repeats.
fn once<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    items
}
