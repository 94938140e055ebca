//! Rule priorities as a domain for the climber.

use std::ops::RangeInclusive;

use palo_core::{
    Gain, Measure, MoveGains, Moves, Space,
    order::{Order, Orderings},
};
use serde::{Deserialize, Serialize};

use super::{
    Case,
    case::{Vote, decider, first_two},
    fit,
};

const MOST_WRONG_COST: f64 = 1e6;

/// Orders of rules in which the first rule to fire decides, scored +1 if it is right, 0 if none fires and −1 if it is
/// wrong (Equation 4). A group of rows scores the mean of its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Priorities {
    orderings: Orderings,
    wrong_cost: f64,
}

/// A cost of a wrong answer that is negative, huge or not a number.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the cost of a wrong answer must be between 0 and {MOST_WRONG_COST}, but it is {0}")]
pub struct InvalidWrongCost(pub f64);

impl Priorities {
    /// The orders that `orderings` allows.
    pub fn new(orderings: Orderings) -> Self {
        Self { orderings, wrong_cost: 1.0 }
    }

    /// Scores a wrong answer −`cost`.
    pub fn with_wrong_cost(self, cost: f64) -> Result<Self, InvalidWrongCost> {
        if (0.0..=MOST_WRONG_COST).contains(&cost) {
            Ok(Self { wrong_cost: cost, ..self })
        } else {
            Err(InvalidWrongCost(cost))
        }
    }

    /// The allowed orders.
    pub fn orderings(&self) -> &Orderings {
        &self.orderings
    }

    /// What a wrong answer costs.
    pub fn wrong_cost(&self) -> f64 {
        self.wrong_cost
    }

    /// The score of an order on one problem.
    #[inline]
    pub fn score(&self, order: &Order, case: &Case) -> f64 {
        case.voted_rows().map(|votes| self.value(decider(order, votes))).sum::<f64>() / f64::from(case.rows())
    }

    #[inline]
    pub(crate) fn value(&self, vote: Option<Vote>) -> f64 {
        vote.map_or(0.0, |vote| [-self.wrong_cost, 1.0][usize::from(vote.is_right())])
    }

    /// A score lies between −`wrong_cost` and 1, so a difference of two lies within this, whatever the rows.
    fn widest_range(&self) -> RangeInclusive<f64> {
        -(1.0 + self.wrong_cost)..=1.0 + self.wrong_cost
    }
}

impl Space for Priorities {
    type Element = Order;

    fn range(&self, _: &Order, _: &Order) -> RangeInclusive<f64> {
        self.widest_range()
    }

    fn numbering(&self) -> Option<u32> {
        Orderings::NUMBERING
    }

    fn moves(&self, at: &Order) -> usize {
        self.orderings.moves(at)
    }

    fn neighbour(&self, at: &Order, number: usize) -> Option<Order> {
        self.orderings.neighbour(at, number)
    }

    fn move_range(&self, at: &Order, number: usize) -> Option<RangeInclusive<f64>> {
        self.orderings.describe(at, number).map(|_| self.widest_range())
    }

    fn measure_name(&self) -> String {
        format!("mean score: +1 right, 0 no answer, -{} wrong", self.wrong_cost)
    }
}

impl Measure for Priorities {
    type Problem = Case;

    #[inline]
    fn gain(&self, from: &Order, to: &Order, on: &Case) -> Gain {
        Gain::exact(self.score(to, on) - self.score(from, on))
    }

    /// A move matters only if it puts a rule that fired before the decider, or takes the decider past the runner-up.
    fn move_gains(&self, moves: &Moves<Order>, on: &Case, gains: &mut MoveGains) {
        let (at, orderings, rows) = (moves.at(), &self.orderings, f64::from(on.rows()));
        let end = at.kept().len() + 1;
        let behind = |vote: Option<Vote>| vote.and_then(|vote| at.place(vote.rule())).map_or(end, |place| place + 1);
        for votes in on.voted_rows() {
            let [first, second] = first_two(at, votes);
            let change_to = |vote: Option<Vote>| (self.value(vote) - self.value(first)) / rows;
            for &vote in votes {
                if Some(vote) == first {
                    let past_second = orderings.placing(at, vote.rule(), behind(second)..end);
                    gains.add(past_second.start..orderings.dropping(at, vote.rule()).end, change_to(second));
                } else {
                    gains.add(orderings.placing(at, vote.rule(), 0..behind(first)), change_to(Some(vote)));
                }
            }
        }
    }

    fn propose(&self, _current: &Order, seen: &[Case]) -> Option<Order> {
        Some(fit::best_order(self, seen))
    }
}
