//! Solvers that run one after another, each to its end: a flat inference graph.

use std::ops::RangeInclusive;

use infgraph::{ArcId, Builder, Context, Cost, Graph, Strategy};
use palo_core::{Gain, Measure, MoveGains, Moves, Space};

use super::{Instance, Portfolio};
use crate::{Error, items::Item, read::MOST_COST};

/// With more solvers than this only leaps are tested, as no sample could settle all the moves.
pub(super) const MOST_MOVED: usize = 64;

/// Orders of solvers, scored by the time to a first solution.
///
/// What an order can lose grows with the number of solvers, and so would the instances that a proof needs. So a
/// saving counts for at most one cutoff either way, or with no cutoff as a share of the instance's recorded time.
pub(super) struct Sequences {
    graph: Graph,
    cutoff: Option<f64>,
}

impl Sequences {
    pub fn new(names: &[String], cutoff: Option<f64>) -> Result<Self, Error> {
        let cost = Cost::up_to(cutoff.unwrap_or(MOST_COST));
        Ok(Self { graph: Builder::list("solved", names.iter().map(|name| (name, cost))).build()?, cutoff })
    }

    /// Turns savings in time on one context into the stand-in.
    fn stand_in(&self, on: &Context) -> impl Fn(Gain) -> Gain + use<> {
        let unit = self.unit();
        let most = self.cutoff.unwrap_or_else(|| recorded_time(on).max(f64::MIN_POSITIVE));
        let (is_bounded, scaled) = (self.cutoff.is_some(), move |saved: f64| (saved / most).clamp(-1.0, 1.0) * unit);
        move |Gain { low, high, .. }| {
            Gain::between(scaled(low), scaled(high)).standing_for(if is_bounded || low > -MOST_COST / 2.0 {
                low
            } else {
                -most
            })
        }
    }

    fn capped(&self, range: RangeInclusive<f64>) -> RangeInclusive<f64> {
        range.start().max(-self.unit())..=range.end().min(self.unit())
    }
}

fn recorded_time(on: &Context) -> f64 {
    on.attempts().map(|(_, attempt)| attempt.cost).sum()
}

impl Space for Sequences {
    type Element = Strategy;

    fn range(&self, from: &Strategy, to: &Strategy) -> RangeInclusive<f64> {
        self.capped(self.graph.range(from, to))
    }

    fn moves(&self, at: &Strategy) -> usize {
        if self.graph.arcs().len() <= MOST_MOVED { self.graph.moves(at) } else { 0 }
    }

    fn neighbour(&self, at: &Strategy, number: usize) -> Option<Strategy> {
        self.graph.neighbour(at, number)
    }

    fn move_range(&self, at: &Strategy, number: usize) -> Option<RangeInclusive<f64>> {
        self.graph.move_range(at, number).map(|range| self.capped(range))
    }

    fn measure_name(&self) -> String {
        match self.cutoff {
            Some(cutoff) => format!("mean time saved before a first solution, counting at most {cutoff} either way"),
            None => "mean time saved before a first solution, as a share of the instance's recorded time".to_owned(),
        }
    }
}

impl Measure for Sequences {
    type Problem = Instance;

    fn gain(&self, from: &Strategy, to: &Strategy, on: &Instance) -> Gain {
        on.mean_gain(|context| self.stand_in(context)(self.graph.gain(from, to, context)))
    }

    fn move_gains(&self, moves: &Moves<Strategy>, on: &Instance, gains: &mut MoveGains) {
        for context in on.contexts() {
            let stand_in = self.stand_in(context);
            self.graph
                .gains_of_moves(moves, context, |numbers, saved| gains.add(numbers, on.weighted(stand_in(saved))));
        }
    }

    fn propose(&self, _current: &Strategy, seen: &[Instance]) -> Option<Strategy> {
        Some(self.graph.best_strategy(seen.iter().flat_map(Instance::contexts)))
    }
}

impl Portfolio for Sequences {
    fn unit(&self) -> f64 {
        self.cutoff.unwrap_or(1.0)
    }

    fn following(&self, order: &[Item]) -> Result<Strategy, Error> {
        Ok(self.graph.strategy(order.iter().copied().map(ArcId::new))?)
    }

    fn cost(&self, strategy: &Strategy, on: &Instance) -> f64 {
        on.mean(|context| {
            let Cost { least, most } = self.graph.cost(strategy, context);
            if least == most || self.cutoff.is_some() { most } else { most.min(recorded_time(context)) }
        })
    }
}
