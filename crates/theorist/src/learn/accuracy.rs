//! Orders of defaults as a domain for the climber.

use std::{
    ops::RangeInclusive,
    sync::{Arc, OnceLock},
};

use palo_core::{Gain, Measure, MoveGains, Moves, Space, order::Order};
use serde::{Deserialize, Serialize};

use super::{
    fit,
    lesson::{Kind, Lesson, score},
};
use crate::{
    Limit,
    rules::{Priorities, Scores},
};

/// Equation 4's score of what `ask` would answer. The moves are those of [`Priorities`].
#[derive(Debug)]
pub(super) struct Accuracy {
    pub priorities: Priorities,
    /// Set if an example could not be marked. The climb is then void.
    pub failure: OnceLock<Limit>,
    /// Whether some examples were used by an earlier run, whose facts may have been others.
    pub spans_runs: bool,
}

/// One problem for the climber. Only its text is stored, and it is grounded again when a climb goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Example {
    pub text: Box<str>,
    #[serde(skip)]
    pub lesson: OnceLock<Arc<Lesson>>,
}

impl Example {
    pub fn lesson(&self) -> &Lesson {
        self.lesson.get().expect("examples are grounded before they are used")
    }
}

impl Accuracy {
    pub fn new(priorities: Priorities) -> Self {
        Self { priorities, failure: OnceLock::new(), spans_runs: false }
    }

    /// How some orders answer some examples.
    pub fn scores<const N: usize>(&self, orders: [&Order; N], examples: &[Example]) -> Result<[Scores; N], Limit> {
        let mut scores = [Scores::default(); N];
        for example in examples {
            example.lesson().marking(|marker| {
                scores
                    .iter_mut()
                    .zip(orders)
                    .try_for_each(|(scores, order)| marker.mark(order).map(|mark| scores.add(mark)))
            })?;
        }
        Ok(scores)
    }

    fn noting_failure<T>(&self, result: Result<T, Limit>) -> Option<T> {
        result.map_err(|limit| self.failure.set(limit)).ok()
    }
}

impl Space for Accuracy {
    type Element = Order;

    fn range(&self, from: &Order, to: &Order) -> RangeInclusive<f64> {
        self.priorities.range(from, to)
    }

    fn numbering(&self) -> Option<u32> {
        self.priorities.numbering()
    }

    fn moves(&self, at: &Order) -> usize {
        self.priorities.moves(at)
    }

    fn neighbour(&self, at: &Order, number: usize) -> Option<Order> {
        self.priorities.neighbour(at, number)
    }

    fn move_range(&self, at: &Order, number: usize) -> Option<RangeInclusive<f64>> {
        self.priorities.move_range(at, number)
    }

    fn measure_name(&self) -> String {
        let facts = if self.spans_runs { ", each example under the facts that it was first used with" } else { "" };
        format!("mean score: +1 right, 0 unknown, -1 wrong{facts}")
    }
}

impl Measure for Accuracy {
    type Problem = Example;

    fn gain(&self, from: &Order, to: &Order, on: &Example) -> Gain {
        let gain = on.lesson().marking(|marker| Ok(score(marker.mark(to)?) - score(marker.mark(from)?)));
        Gain::exact(self.noting_failure(gain).unwrap_or(0).into())
    }

    fn move_gains(&self, moves: &Moves<Order>, on: &Example, gains: &mut MoveGains) {
        let (lesson, at, orderings) = (on.lesson(), moves.at(), self.priorities.orderings());
        if matches!(lesson.kind, Kind::Tabular) {
            return self.priorities.move_gains(moves, &lesson.case, gains);
        }
        self.noting_failure(lesson.marking(|marker| {
            let mut now = marker.standing(at)?;
            lesson.involved.iter().try_for_each(|&item| {
                marker.changes(at, item, &mut now, |gaps, gain| {
                    gains.add(orderings.placing(at, item as usize, gaps), f64::from(gain))
                })
            })
        }));
    }

    fn propose(&self, current: &Order, seen: &[Example]) -> Option<Order> {
        self.noting_failure(fit::best_order(&self.priorities, current, seen))
    }
}
