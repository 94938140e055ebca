//! Solvers that run one after another, each to its end: a flat inference graph.

use std::ops::RangeInclusive;

use infgraph::{ArcId, Builder, Context, Cost, Graph, Strategy};
use palo_core::{Gain, Measure, MoveGains, Moves, Space};

use super::{
    instance::Instance,
    measure::{MOST_MOVED, Portfolio},
};
use crate::{Error, items::Item, read::MOST_COST};

/// Orders of solvers, scored by the time to a first solution.
///
/// What an order can lose grows with the number of solvers, and so would the instances that a proof needs. So what it
/// saves over the start counts for at most one cutoff either way, or with no cutoff as a share of the instance's recorded
/// time. To cap each step's saving instead would let steps that all gain add up to a loss.
pub(super) struct Sequences {
    graph: Graph,
    cutoff: Option<f64>,
    start: Strategy,
}

impl Sequences {
    pub fn new(names: &[String], cutoff: Option<f64>) -> Result<Self, Error> {
        let cost = Cost::up_to(cutoff.unwrap_or(MOST_COST));
        let graph = Builder::list("solved", names.iter().map(|name| (name, cost))).build()?;
        Ok(Self { start: graph.start(), graph, cutoff })
    }

    pub fn time(&self, order: &Strategy, on: &Context) -> Cost {
        self.graph.cost(order, on)
    }

    /// The most that an order gains over the start.
    pub fn most_gain(&self) -> f64 {
        Self::unit(self.cutoff)
    }

    /// The saving on a context beyond which no more counts.
    fn cap(&self, on: &Context) -> f64 {
        self.cutoff.unwrap_or_else(|| recorded_time(on).max(f64::MIN_POSITIVE))
    }

    /// Turns the time that is saved over the start on a context into a gain.
    pub fn capping(&self, on: &Context) -> impl Fn(f64) -> f64 + Copy + use<> {
        let (most, unit) = (self.cap(on), self.most_gain());
        move |saved| (saved / most).clamp(-1.0, 1.0) * unit
    }

    /// Turns what is saved over `from` on one context into the change in the capped saving over the start.
    fn stand_in(&self, from: &Strategy, on: &Context) -> impl Fn(Gain) -> Gain + use<> {
        let (is_bounded, lead) = (self.cutoff.is_some(), self.graph.gain(&self.start, from, on));
        let (most, capped) = (self.cap(on), self.capping(on));
        // The lead may be known only within bounds. The change is least at either of them, and greatest where centred.
        let changes = move |saved: f64| {
            [lead.low, lead.high, (-saved / 2.0).max(lead.low).min(lead.high)]
                .map(|lead| capped(lead + saved) - capped(lead))
        };
        move |Gain { low, high, .. }| {
            let [least, greatest] =
                [changes(low).into_iter().fold(f64::MAX, f64::min), changes(high).into_iter().fold(f64::MIN, f64::max)];
            Gain::between(least, greatest.max(least)).standing_for(if is_bounded || low > -MOST_COST / 2.0 {
                low
            } else {
                -most
            })
        }
    }

    /// A capped saving over the start is within one unit of 0. So two orders differ by at most two, or one if `from` is
    /// the start.
    fn capped(&self, from: &Strategy, range: RangeInclusive<f64>) -> RangeInclusive<f64> {
        let most = if *from == self.start { Self::unit(self.cutoff) } else { 2.0 * Self::unit(self.cutoff) };
        range.start().max(-most)..=range.end().min(most)
    }
}

fn recorded_time(on: &Context) -> f64 {
    on.attempts().map(|(_, attempt)| attempt.cost).sum()
}

impl Space for Sequences {
    type Element = Strategy;

    fn range(&self, from: &Strategy, to: &Strategy) -> RangeInclusive<f64> {
        self.capped(from, self.graph.range(from, to))
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, at: &Strategy) -> usize {
        if self.graph.arcs().len() <= MOST_MOVED { self.graph.moves(at) } else { 0 }
    }

    fn neighbour(&self, at: &Strategy, number: usize) -> Option<Strategy> {
        self.graph.neighbour(at, number)
    }

    fn move_range(&self, at: &Strategy, number: usize) -> Option<RangeInclusive<f64>> {
        self.graph.move_range(at, number).map(|range| self.capped(at, range))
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
        on.mean_gain(|context| self.stand_in(from, context)(self.graph.gain(from, to, context)))
    }

    fn move_gains(&self, moves: &Moves<Strategy>, on: &Instance, gains: &mut MoveGains) {
        for context in on.contexts() {
            let stand_in = self.stand_in(moves.at(), context);
            self.graph
                .gains_of_moves(moves, context, |numbers, saved| gains.add(numbers, on.weighted(stand_in(saved))));
        }
    }

    fn propose(&self, _current: &Strategy, seen: &[Instance]) -> Option<Strategy> {
        Some(self.graph.best_strategy(seen.iter().flat_map(Instance::contexts)))
    }
}

impl Portfolio for Sequences {
    fn of(names: &[String], cutoff: Option<f64>) -> Result<Self, Error> {
        Self::new(names, cutoff)
    }

    fn unit(cutoff: Option<f64>) -> f64 {
        cutoff.unwrap_or(1.0)
    }

    fn starting_at(self, start: &Strategy) -> Self {
        Self { start: start.clone(), ..self }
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

#[cfg(test)]
mod tests {
    use infgraph::Attempt;
    use rand::{RngExt, SeedableRng, seq::SliceRandom};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn a_gain_is_a_difference_of_capped_savings_and_its_bounds_hold_it() {
        let (mut rng, names) = (Pcg64::seed_from_u64(0), ["a", "b", "c", "d", "e"].map(String::from));
        for _ in 0..2000 {
            let runs =
                [(); 5].map(|()| Attempt { cost: f64::from(rng.random_range(0..=10)), ends: rng.random_bool(0.3) });
            let [start, from, to] = [(); 3].map(|()| {
                let mut order = [0, 1, 2, 3, 4];
                order.shuffle(&mut rng);
                order
            });
            let cost = |order: [usize; 5]| {
                let last = order.iter().position(|&solver| runs[solver].ends).unwrap_or(4);
                order[..=last].iter().map(|&solver| runs[solver].cost).sum::<f64>()
            };
            let score = |order| (cost(start) - cost(order)).clamp(-10.0, 10.0);
            let truth = score(to) - score(from);

            let space = Sequences::new(&names, Some(10.0)).unwrap();
            let [start, from, to] = [start, from, to].map(|order| space.following(&order).unwrap());
            let space = space.starting_at(&start);
            for known in [1.0, 0.6] {
                let mut context = Context::default();
                (0..5)
                    .filter(|_| rng.random_bool(known))
                    .for_each(|solver| context.record(ArcId::new(solver), runs[solver]));
                let Gain { low, high, .. } = space.stand_in(&from, &context)(space.graph.gain(&from, &to, &context));
                let range = space.range(&from, &to);
                let in_order =
                    [*range.start(), low, truth, high, *range.end()].windows(2).all(|pair| pair[0] <= pair[1] + 1e-12);
                assert!(in_order && (known < 1.0 || high - low < 1e-12), "{truth} in {low}..{high} in {range:?}");
            }
        }
    }
}
