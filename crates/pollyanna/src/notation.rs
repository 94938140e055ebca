//! How examples are read: all that learning from a teacher needs of a domain, whether or not it can be simulated.

use palo_files::Fingerprint;
use serde_json::{Map, Value};

use crate::{
    Domain, Items, Ranges, Theory, View,
    declared::{Roster, with_given_facts, within_memory},
    domain::random_positions,
    generator,
};

/// A way to read examples. Every [`Domain`] has one, and so has a theory that is [`Declared`](crate::Declared).
pub trait Notation: Sync {
    /// What a line holds.
    type Position: Clone;

    /// The theory whose facts are read.
    fn reading_theory(&self) -> &Theory;

    /// Reads a position and all its visible facts from the fields of an example, or says what is wrong with it.
    fn position(&self, fields: &Map<String, Value>) -> Result<(Self::Position, View), String>;

    /// Reads one option, which must be open.
    fn option(&self, position: &Self::Position, option: &Value) -> Result<usize, String>;

    /// The same for the same position and choice, however they were written.
    fn fingerprint(&self, position: &Self::Position, choice: Items) -> Fingerprint;

    /// Whether consecutive positions seem to come from one episode, and so are not independent.
    fn is_same_episode(earlier: &Self::Position, later: &Self::Position) -> bool;

    /// Whether an equal position would be a copy of this one, and not chance.
    fn is_copy_if_repeated(&self, position: &Self::Position, has_id: bool) -> bool;

    /// Up to `count` decisions for describing a heuristic. They are simulated as far as they can be, and any facts
    /// that the theory declares are drawn from `ranges`.
    fn made_up(&self, ranges: &Ranges, count: usize, seed: u64) -> Vec<View>;
}

impl<D: Domain> Notation for D {
    type Position = D::Position;

    fn reading_theory(&self) -> &Theory {
        self.theory()
    }

    fn position(&self, fields: &Map<String, Value>) -> Result<(D::Position, View), String> {
        let (theory, position) = (self.theory(), self.read_position(fields)?);
        let mut view = self.view(&position);
        if !theory.declarations.facts.is_empty() {
            let alias = |option: &Value| self.read_option(option).ok();
            let roster = |(at, size): (usize, usize)| {
                let sort = &theory.vocabulary.sorts[at];
                let roster = Roster::named(&sort.name, (0..size).map(sort.spell).collect());
                if at == 0 { roster.with_alias(&alias) } else { roster }
            };
            let rosters = self.sizes(&position).into_iter().enumerate().map(roster).collect();
            view = with_given_facts(theory, fields, view, rosters)?;
        }
        Ok((position, view))
    }

    fn option(&self, position: &D::Position, option: &Value) -> Result<usize, String> {
        match self.read_option(option)? {
            option if D::options(position).has(option) => Ok(option),
            option => Err(format!("illegal choice: {}", self.objection(position, option))),
        }
    }

    fn fingerprint(&self, position: &D::Position, choice: Items) -> Fingerprint {
        Fingerprint::of(&self.content(position, choice))
    }

    fn is_same_episode(earlier: &D::Position, later: &D::Position) -> bool {
        D::share_an_episode(earlier, later)
    }

    fn is_copy_if_repeated(&self, position: &D::Position, _: bool) -> bool {
        self.identifies_its_episode(position)
    }

    fn made_up(&self, ranges: &Ranges, count: usize, seed: u64) -> Vec<View> {
        within_memory(self.theory(), count, |count| {
            let mut rng = generator(!seed);
            random_positions(self, count, seed, |position| {
                ranges.invent(self.theory(), self.view(position), self.sizes(position), &mut rng)
            })
        })
    }
}
