//! The paper's rule: the facts, or else the first single hypothesis that is consistent and settles the query.

use super::{Decider, Finding, Truth};
use crate::{Limit, ground::Problem};

impl Decider {
    /// Where two instances of the first default to settle it disagree, the answer is unknown.
    pub(super) fn single(&mut self, problem: &Problem) -> Result<Finding, Limit> {
        if let Some(truth @ (Truth::Yes | Truth::No)) = self.outcome(problem, &[])? {
            return Ok(Finding { truth, rank: 0 });
        }
        let mut settled: Option<Finding> = None;
        for place in 0..self.ranked.len() {
            let (lit, rank) = (self.ranked[place].lit, self.ranked[place].level + 1);
            if settled.is_some_and(|finding| finding.rank < rank) {
                break;
            }
            match (self.outcome(problem, &[lit])?, settled) {
                (None | Some(Truth::Unknown), _) => {}
                (Some(truth), Some(other)) if other.truth != truth => {
                    return Ok(Finding { truth: Truth::Unknown, rank });
                }
                (Some(truth), _) => settled = Some(Finding { truth, rank }),
            }
        }
        Ok(settled.unwrap_or_default())
    }
}
