//! A graph as a domain for the climber. A gain is a cost saved.

use std::ops::RangeInclusive;

use palo_core::{Gain, Measure, MoveGains, Moves, Space};

use crate::{Context, Graph, Strategy, moves::first_number};

impl Space for Graph {
    type Element = Strategy;

    fn range(&self, from: &Strategy, to: &Strategy) -> RangeInclusive<f64> {
        let gain = self.gain(from, to, &Context::default());
        gain.low..=gain.high
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, _: &Strategy) -> usize {
        first_number(self.len())
    }

    fn neighbour(&self, at: &Strategy, number: usize) -> Option<Strategy> {
        self.describe(at, number).and_then(|(a1, a2)| self.transform(at, a1, a2))
    }

    fn move_range(&self, at: &Strategy, number: usize) -> Option<RangeInclusive<f64>> {
        self.describe(at, number).map(|(a1, a2)| self.range_of_move(at, a1, a2))
    }

    fn measure_name(&self) -> String {
        "mean cost saved".to_owned()
    }
}

impl Measure for Graph {
    type Problem = Context;

    fn gain(&self, from: &Strategy, to: &Strategy, on: &Context) -> Gain {
        Gain::between(-self.most_loss(from, to, on), self.most_loss(to, from, on))
    }

    fn move_gains(&self, moves: &Moves<Strategy>, on: &Context, gains: &mut MoveGains) {
        self.gains_of_moves(moves, on, |numbers, gain| gains.add(numbers, gain));
    }

    fn propose(&self, _current: &Strategy, seen: &[Context]) -> Option<Strategy> {
        Some(self.best_strategy(seen))
    }
}
