//! The reasons for an answer.

use std::hash::Hash;

use foldhash::HashSet;
use palo_sat::Lit;

use super::{Conflict, Reasoner, Why};
use crate::{
    Limit, Truth,
    decide::Grounds,
    syntax::{Query, Speller, atom::Bindings},
};

impl Reasoner {
    /// The reasons on the instances that are `proven`; or if there are none, on all that might have been.
    pub(super) fn why(&mut self, query: &Query, truth: Truth, proven: &[Bindings]) -> Result<Why, Limit> {
        self.grounder.restart_count();
        let (mut why, mut instances) = (Why::default(), proven.to_vec());
        if instances.is_empty() {
            instances = self.grounder.candidates(&self.theory, query)?;
            instances.retain(|bindings| self.speller().are_named(bindings));
            instances.extend(self.grounder.every_binding(&self.theory, query).into_iter().flatten().next());
        }
        for bindings in &instances {
            let finding = self.find(query, bindings)?;
            let (problem, levels) = (&self.grounder.problem, self.ranking.under(self.semantics));
            self.decider.load(problem);
            let Grounds { assumed, overruled, tied } =
                self.decider.grounds(problem, self.semantics, levels, finding)?;
            let mut speller = self.speller();
            why.assumed.extend(self.names(&mut speller, &assumed).into_iter().filter(|_| truth != Truth::Unknown));
            let mut conflict = |(loser, by): (Lit, Vec<Lit>)| Conflict {
                default: speller.atom(self.grounder.atom(loser)),
                by: self.names(&mut speller, &by),
            };
            why.overruled.extend(overruled.into_iter().map(&mut conflict));
            why.tied.extend(tied.into_iter().map(conflict));
        }
        let unmentioned = once(self.theory.unmentioned_in(query));
        Ok(Why { assumed: once(why.assumed), overruled: once(why.overruled), tied: once(why.tied), unmentioned })
    }

    pub(super) fn names(&self, speller: &mut Speller, defaults: &[Lit]) -> Vec<String> {
        defaults.iter().map(|&default| speller.atom(self.grounder.atom(default))).collect()
    }
}

/// The items in their order, without repeats.
pub(super) fn once<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    items
}
