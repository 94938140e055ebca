//! Where leaps come from: the domain's proposals, and the caller's suggestions.

use super::Learner;
use crate::{Error, Leap, TryMeasure};

/// A suggestion is somebody's belief and no passing fit, so it gets more of δ than a rough one. There may be others.
const SUGGESTION_STAKE: f64 = 0.25;
const MOST_SUGGESTED: usize = 6;

impl<M: TryMeasure> Learner<M> {
    /// Puts `element` under test on the problems that are given from now on, none of which it may have been fitted to.
    ///
    /// Later proposals set out from it if it does best. Returns `false`, and spends nothing, if it is the start, the
    /// current element or already under test.
    pub fn suggest(&mut self, element: M::Element) -> Result<bool, Error> {
        let is_new = self.state.climber.challenge(&self.measure, Leap::new(element.clone(), SUGGESTION_STAKE))?;
        if is_new {
            let state = &mut self.state;
            state.suggested.drain(..state.suggested.len().saturating_sub(MOST_SUGGESTED - 1));
            state.suggested.push(element.clone());
            state.latest_leap = Some((state.memory.seen(), element));
            (state.content_after, self.guess) = (None, None);
        }
        Ok(is_new)
    }

    /// The proposal from all that is remembered.
    pub(super) fn propose(&mut self) -> Result<Option<M::Element>, Error> {
        let seen = self.state.memory.seen();
        if self.guess.as_ref().is_none_or(|(made_at, _)| *made_at != seen) {
            self.guess = Some((seen, self.fit(self.remembered(), seen)?));
        }
        Ok(self.guess.as_ref().and_then(|(_, guess)| guess.clone()))
    }

    /// The proposal from `problems`, the last of so many `in_all`.
    ///
    /// A later leap is preferred to an earlier one, so it must do at least as well on them as every suggestion.
    pub(super) fn fit(&self, problems: &[M::Problem], in_all: u64) -> Result<Option<M::Element>, Error> {
        let mut suggested = None;
        for element in &self.state.suggested {
            if self.gains(suggested.unwrap_or(self.current()), element, problems)?.mean() > 0.0 {
                suggested = Some(element);
            }
        }
        let seed = self.state.seed.unwrap_or_default() ^ in_all.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match (self.measure.try_propose(suggested.unwrap_or(self.current()), problems, seed)?, suggested) {
            (Some(proposal), Some(rival)) if self.gains(rival, &proposal, problems)?.mean() <= 0.0 => {
                Ok(Some(rival.clone()))
            }
            (proposal, _) => Ok(proposal.or_else(|| suggested.cloned())),
        }
    }
}
