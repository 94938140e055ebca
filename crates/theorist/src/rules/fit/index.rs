//! Rows arranged for fitting: for each rule, the rows that it shares with others.

use std::ops::{AddAssign, Range, SubAssign};

use crate::rules::{Case, Priorities, case::Vote};

/// The weight of some rows, and how much of it a rule got right.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    pub fired: f64,
    pub right: f64,
}

impl Record {
    pub fn of(vote: Vote, weight: f64) -> Self {
        Self { fired: weight, right: f64::from(u8::from(vote.is_right())) * weight }
    }

    /// The accuracy after adding `strength` imagined rows with the accuracy `prior`.
    pub fn accuracy_towards(self, prior: f64, strength: f64) -> f64 {
        (self.right + strength * prior) / (self.fired + strength)
    }
}

impl AddAssign for Record {
    fn add_assign(&mut self, other: Self) {
        self.fired += other.fired;
        self.right += other.right;
    }
}

impl SubAssign for Record {
    fn sub_assign(&mut self, other: Self) {
        self.fired -= other.fired;
        self.right -= other.right;
    }
}

/// One rule's vote on a row that it shares.
#[derive(Clone, Copy)]
pub(super) struct Appearance {
    pub row: u32,
    /// The row's weight, negated if the vote is wrong.
    pub signed_weight: f32,
}

/// Fitting jumps from row to row, so they are packed to stay in the cache.
pub(super) struct RowIndex<'a> {
    pub priorities: &'a Priorities,
    /// Each rule's record on all the rows.
    pub overall: Vec<Record>,
    /// Its record on the rows where it alone fired.
    pub alone: Vec<Record>,
    /// Its votes on the other rows.
    pub appearances: Vec<Vec<Appearance>>,
    shared_votes: Vec<Vote>,
    starts: Vec<usize>,
    weights: Vec<f32>,
}

impl<'a> RowIndex<'a> {
    pub fn new(priorities: &'a Priorities, cases: &[Case]) -> Self {
        let rules = priorities.orderings().items();
        let mut index = Self {
            priorities,
            overall: vec![Record::default(); rules],
            alone: vec![Record::default(); rules],
            appearances: vec![Vec::new(); rules],
            shared_votes: Vec::new(),
            starts: vec![0],
            weights: Vec::new(),
        };
        for case in cases {
            case.voted_rows().for_each(|votes| index.add(votes, 1.0 / case.rows() as f32));
        }
        for ((overall, alone), appearances) in index.overall.iter_mut().zip(&index.alone).zip(&index.appearances) {
            *overall = *alone;
            for weight in appearances.iter().map(|appearance| f64::from(appearance.signed_weight)) {
                *overall += Record { fired: weight.abs(), right: weight.max(0.0) };
            }
        }
        index
    }

    fn add(&mut self, votes: &[Vote], weight: f32) {
        if let [vote] = *votes {
            return self.alone[vote.rule()] += Record::of(vote, weight.into());
        }
        let row = self.weights.len() as u32;
        for vote in votes {
            let signed_weight = [-weight, weight][usize::from(vote.is_right())];
            self.appearances[vote.rule()].push(Appearance { row, signed_weight });
        }
        self.shared_votes.extend(votes);
        self.starts.push(self.shared_votes.len());
        self.weights.push(weight);
    }

    pub fn rules(&self) -> usize {
        self.overall.len()
    }

    /// The numbers of the rows on which several rules fired.
    pub fn shared_rows(&self) -> Range<u32> {
        0..self.weights.len() as u32
    }

    pub fn votes(&self, row: u32) -> &[Vote] {
        &self.shared_votes[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    pub fn weight(&self, row: u32) -> f64 {
        self.weights[row as usize].into()
    }
}
