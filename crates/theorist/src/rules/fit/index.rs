//! Rows arranged for fitting: for each rule, the rows that it shares with others.

use std::ops::{AddAssign, SubAssign};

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

/// A row on which several rules fired.
#[derive(Clone, Copy)]
pub(super) struct SharedRow<'a> {
    pub votes: &'a [Vote],
    pub weight: f64,
}

pub(super) struct Index<'a> {
    pub priorities: &'a Priorities,
    /// Each rule's record on all the rows.
    pub overall: Vec<Record>,
    /// Its record on the rows where it alone fired.
    pub alone: Vec<Record>,
    pub shared: Vec<SharedRow<'a>>,
    /// For each rule, its places in `shared` with its vote there.
    pub shared_by: Vec<Vec<(u32, Vote)>>,
}

impl<'a> Index<'a> {
    pub fn new(priorities: &'a Priorities, cases: &'a [Case]) -> Self {
        let rules = priorities.orderings().items();
        let nothing = vec![Record::default(); rules];
        let (shared, shared_by) = (Vec::new(), vec![Vec::new(); rules]);
        let mut index = Self { priorities, overall: nothing.clone(), alone: nothing, shared, shared_by };
        for case in cases {
            let weight = 1.0 / f64::from(case.rows());
            case.voted_rows().for_each(|votes| index.add(votes, weight));
        }
        index
    }

    fn add(&mut self, votes: &'a [Vote], weight: f64) {
        for &vote in votes {
            self.overall[vote.rule()] += Record::of(vote, weight);
            if votes.len() == 1 {
                self.alone[vote.rule()] += Record::of(vote, weight);
            } else {
                self.shared_by[vote.rule()].push((self.shared.len() as u32, vote));
            }
        }
        if votes.len() > 1 {
            self.shared.push(SharedRow { votes, weight });
        }
    }

    pub fn rules(&self) -> usize {
        self.overall.len()
    }
}
