//! One problem for a rule set: which rules fired, and which of them were right.

use palo_core::order::Order;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// How an answer turned out: the three cases of the paper's Equation 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It is the label.
    Right,
    /// There was none.
    Silent,
    /// It is not the label.
    Wrong,
}

impl Mark {
    /// The mark of an answer that was right, wrong, or not given.
    pub fn of(is_right: Option<bool>) -> Self {
        is_right.map_or(Self::Silent, |is_right| if is_right { Self::Right } else { Self::Wrong })
    }
}

/// A rule's number, whether it was right, and whether it is the first vote of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vote(u32);

impl Vote {
    const OPENS_ROW: u32 = 1;
    const RIGHT: u32 = 2;

    #[inline]
    pub fn rule(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub fn is_right(self) -> bool {
        self.0 & Self::RIGHT != 0
    }
}

/// One row of votes, or a group of rows that belong together and so count as one problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Case {
    /// Rows on which no rule fires leave no trace here.
    votes: SmallVec<[Vote; 6]>,
    rows: u32,
    /// On how many rows a majority vote is right, and on how many wrong.
    majority: [u32; 2],
}

impl Case {
    /// One row: each rule that fired, once, with whether it was right.
    pub fn new(votes: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let pack = |(place, (rule, right)): (usize, (usize, bool))| {
            Vote((rule as u32) << 2 | (u32::from(right) * Vote::RIGHT) | (u32::from(place == 0) * Vote::OPENS_ROW))
        };
        Self { votes: votes.into_iter().enumerate().map(pack).collect(), rows: 1, majority: [0; 2] }
    }

    /// The same row with the mark of a majority vote, which is only reported for comparison.
    pub(crate) fn with_majority(self, mark: Mark) -> Self {
        Self { majority: [mark == Mark::Right, mark == Mark::Wrong].map(u32::from), ..self }
    }

    /// Adds the rows of `other` to this problem.
    pub fn absorb(&mut self, other: Self) {
        self.votes.extend(other.votes);
        self.rows += other.rows;
        self.majority = [0, 1].map(|mark| self.majority[mark] + other.majority[mark]);
    }

    /// How many rows it has.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    pub(crate) fn majority(&self) -> [u32; 2] {
        self.majority
    }

    /// The votes of each row that has any.
    #[inline]
    pub(crate) fn voted_rows(&self) -> impl Iterator<Item = &[Vote]> {
        let mut rest = &self.votes[..];
        std::iter::from_fn(move || {
            let others = rest.get(1..)?;
            let later = if self.rows > 1 { others.iter().position(|vote| vote.0 & Vote::OPENS_ROW != 0) } else { None };
            rest.split_off(..later.map_or(rest.len(), |place| place + 1))
        })
    }
}

/// The vote that decides a row: that of the first rule in `order` to have fired.
#[inline]
pub(crate) fn decider(order: &Order, votes: &[Vote]) -> Option<Vote> {
    first_two(order, votes)[0]
}

/// The deciding vote, and the one that would decide without it.
#[inline]
pub(crate) fn first_two(order: &Order, votes: &[Vote]) -> [Option<Vote>; 2] {
    let (mut first, mut second) = (u64::MAX, u64::MAX);
    for vote in votes {
        let key = u64::from(order.rank(vote.rule())) << 32 | u64::from(vote.0);
        (first, second) = (first.min(key), second.min(first.max(key)));
    }
    // A dropped rule has the last rank.
    [first, second].map(|key| ((key >> 32) as u32 != u32::MAX).then_some(Vote(key as u32)))
}

#[derive(Serialize, Deserialize)]
struct Stored(SmallVec<[Vote; 6]>, u32, [u32; 2]);

impl From<Case> for Stored {
    fn from(case: Case) -> Self {
        Self(case.votes, case.rows, case.majority)
    }
}

impl From<Stored> for Case {
    fn from(Stored(votes, rows, majority): Stored) -> Self {
        Self { votes, rows, majority }
    }
}
