//! Orders of defaults as a domain for the climber.

use std::ops::RangeInclusive;

use palo_core::{Error, Gain, Measure, MoveGains, Moves, Space, TryMeasure, order::Order};

use super::{
    compiled::{Example, Kind, score},
    fit,
};
use crate::{
    Limit,
    rules::{Priorities, Scores},
};

/// Equation 4's score of what `ask` would answer. The moves are those of [`Priorities`].
#[derive(Debug)]
pub(super) struct Accuracy {
    pub priorities: Priorities,
    /// The file of examples, which is at fault if one is too hard to mark.
    pub file: String,
    /// Whether some examples were used by an earlier run, whose facts may have been others.
    pub spans_runs: bool,
}

impl Accuracy {
    /// How some orders answer some examples.
    pub fn scores<const N: usize>(&self, orders: [&Order; N], examples: &[Example]) -> Result<[Scores; N], Limit> {
        let mut scores = [Scores::default(); N];
        for example in examples {
            example.compiled().marking(|marker| {
                scores
                    .iter_mut()
                    .zip(orders)
                    .try_for_each(|(scores, order)| marker.mark(order).map(|mark| scores.add(mark)))
            })?;
        }
        Ok(scores)
    }

    pub fn too_hard(&self, limit: Limit) -> Error {
        Error::failed(palo_files::Error::new(&self.file, format_args!("on one example, {limit}")))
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

impl TryMeasure for Accuracy {
    type Problem = Example;

    fn try_gain(&self, from: &Order, to: &Order, on: &Example) -> Result<Gain, Error> {
        let gain = on.compiled().marking(|marker| Ok(score(marker.mark(to)?) - score(marker.mark(from)?)));
        gain.map(|gain| Gain::exact(gain.into())).map_err(|limit| self.too_hard(limit))
    }

    fn try_move_gains(&self, moves: &Moves<Order>, on: &Example, gains: &mut MoveGains) -> Result<(), Error> {
        let (compiled, at, orderings) = (on.compiled(), moves.at(), self.priorities.orderings());
        if matches!(compiled.kind, Kind::Tabular) {
            self.priorities.move_gains(moves, &compiled.case, gains);
            return Ok(());
        }
        let marked = compiled.marking(|marker| {
            let mut now = marker.sensitivity(at)?;
            compiled.involved.iter().try_for_each(|&item| {
                marker.changes(at, item, &mut now, |gaps, gain| {
                    gains.add(orderings.placing(at, item as usize, gaps), f64::from(gain))
                })
            })
        });
        marked.map_err(|limit| self.too_hard(limit))
    }

    fn try_propose(&self, current: &Order, seen: &[Example], _: u64) -> Result<Option<Order>, Error> {
        fit::best_order(&self.priorities, current, seen).map(Some).map_err(|limit| self.too_hard(limit))
    }
}
