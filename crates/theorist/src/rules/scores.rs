//! Accuracy and coverage, for people to read.

use palo_core::order::Order;
use rayon::prelude::*;
use serde::Serialize;

use super::{Case, Mark, case::decider};

/// How some rows were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Scores {
    /// All the rows.
    pub rows: u64,
    /// Those that were answered rightly.
    pub right: u64,
    /// Those that were answered wrongly.
    pub wrong: u64,
}

impl Scores {
    /// The scores of an order.
    pub fn of(order: &Order, cases: &[Case]) -> Self {
        let add_case = |mut scores: Self, case: &Case| {
            scores.rows += u64::from(case.rows());
            for vote in case.voted_rows().filter_map(|votes| decider(order, votes)) {
                scores.right += u64::from(vote.is_right());
                scores.wrong += u64::from(!vote.is_right());
            }
            scores
        };
        cases
            .par_chunks(1 << 14)
            .map(|part| part.iter().fold(Self::default(), add_case))
            .reduce(Self::default, Self::plus)
    }

    fn plus(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, right: self.right + other.right, wrong: self.wrong + other.wrong }
    }

    /// The scores of a majority vote among all the rules, which gives no answer on a tie.
    pub(crate) fn of_majority(cases: &[Case]) -> Self {
        cases.iter().fold(Self::default(), |sum, case| {
            let [right, wrong] = case.majority().map(u64::from);
            sum.plus(Self { rows: case.rows().into(), right, wrong })
        })
    }

    /// Counts one more row.
    pub fn add(&mut self, mark: Mark) {
        self.rows += 1;
        self.right += u64::from(mark == Mark::Right);
        self.wrong += u64::from(mark == Mark::Wrong);
    }

    /// The share of answers that are right, if there are any answers.
    pub fn accuracy(self) -> Option<f64> {
        let answered = self.right + self.wrong;
        (answered > 0).then(|| self.right as f64 / answered as f64)
    }

    /// The share of rows that get an answer.
    pub fn coverage(self) -> f64 {
        (self.right + self.wrong) as f64 / self.rows.max(1) as f64
    }

    /// The mean score of a row.
    pub fn mean(self, wrong_cost: f64) -> f64 {
        (self.right as f64 - wrong_cost * self.wrong as f64) / self.rows.max(1) as f64
    }
}
