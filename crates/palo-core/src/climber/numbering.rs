//! Telling whether a domain still numbers its moves as it did when their evidence was gathered.

use serde::{Deserialize, Serialize};

use crate::Space;

/// The most moves whose neighbours are all kept, for a domain that does not name its numbering.
const MOST_KEPT: usize = 1024;
/// The neighbours that are kept to check a domain that does.
const SPOT_CHECKS: usize = 3;

/// How the moves of one element were numbered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Numbering<E> {
    /// What [`Space::numbering`] said.
    version: Option<u32>,
    /// Where some move numbers led.
    neighbours: Vec<(usize, Option<E>)>,
}

impl<E> Default for Numbering<E> {
    fn default() -> Self {
        Self { version: None, neighbours: Vec::new() }
    }
}

impl<E> Numbering<E> {
    /// The numbering that every domain had when states were at version 1.
    pub fn first() -> Self {
        Self { version: Some(1), neighbours: Vec::new() }
    }
}

impl<E: PartialEq> Numbering<E> {
    pub fn of(space: &impl Space<Element = E>, at: &E, moves: usize) -> Self {
        let version = space.numbering();
        let numbers: Vec<usize> = match version {
            Some(_) => (1..=SPOT_CHECKS).map(|check| check * moves / (SPOT_CHECKS + 1)).collect(),
            None if moves <= MOST_KEPT => (0..moves).collect(),
            None => Vec::new(),
        };
        Self {
            version,
            neighbours: numbers.into_iter().map(|number| (number, destination(space, at, number))).collect(),
        }
    }

    /// Whether each of the `moves` numbers of `at` is known to lead where it did.
    pub fn holds(&self, space: &impl Space<Element = E>, at: &E, moves: usize) -> bool {
        let is_covered = match self.version {
            Some(_) => self.version == space.numbering(),
            None => self.neighbours.len() == moves,
        };
        is_covered
            && space.moves(at) == moves
            && self.neighbours.iter().all(|(number, then)| destination(space, at, *number) == *then)
    }
}

/// A domain need not expect to be asked for the neighbour of a move that it has forbidden.
fn destination<S: Space>(space: &S, at: &S::Element, number: usize) -> Option<S::Element> {
    space.move_range(at, number).and_then(|_| space.neighbour(at, number))
}
