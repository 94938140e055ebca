//! Going on from a stored climb, whose domain may have changed its moves since.

use super::{Climber, contender::Halting, neighbourhood::MoveList};
use crate::{Error, Space};

impl<E: Clone + PartialEq> Climber<E> {
    /// Opens again, from the unspent δ, each test of moves that `space` no longer numbers as it did.
    ///
    /// A stored climber does this before it counts a problem or takes a step.
    pub(crate) fn check_space(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        if self.knows_its_space {
            return Ok(());
        }
        for contender in std::iter::once(&mut self.incumbent).chain(&mut self.leaps) {
            let holds = match &contender.halting {
                Halting::Idle(_) => true,
                Halting::Open(moves) => contender.numbering.holds(space, &contender.element, moves.numbers()),
                // A halt speaks of all the moves, in whatever order, but not of new ones.
                Halting::Proven(halt) => MoveList::of(space, &contender.element)?.len() <= halt.moves,
            };
            if !holds {
                if let Some(moves) = contender.neighbourhood() {
                    self.comparisons = self.comparisons.max(moves.policy.comparisons());
                }
                contender.halting = Halting::Idle(None);
            }
        }
        // A held climb that has a proven leap has stopped testing the current element's moves on purpose.
        if !(self.held && self.leaps.iter().any(|leap| leap.has_won())) {
            self.open_incumbent(space)?;
        }
        self.under_test_cache = None;
        self.knows_its_space = true;
        Ok(())
    }
}
