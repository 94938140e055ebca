//! Proving the order that was fitted to a whole sample, on that same sample.
//!
//! A leap is tested on instances that it was not fitted to. So a proven leap has seen only a part of the sample, and
//! may be well behind the best guess. But an order's first few solvers, its prefix, decide most of its gain, and there
//! are few prefixes. Each has an equal share of δ, and is scored as if the other solvers followed in the worst order
//! for each instance. By the union bound all these tests hold at once, so the data may choose which one to look at.

use std::ops::RangeInclusive;

use infgraph::{ArcId, Context, Strategy};
use palo_core::{Certificate, Climber, Error, Gain, Leap, Learner, Measure, Settings, Space, Verdict};
use serde::{Deserialize, Serialize};

use super::{instance::Instance, measure::Portfolio, sequence::Sequences};
use crate::items::Item;

/// The part of δ that the prefixes have. The rest is the climb's.
pub(super) const SHARE: f64 = 0.25;
/// The lengths of the prefixes that are tested, beside the whole order.
const LENGTHS: [usize; 3] = [2, 3, 4];
/// A share of δ below this is not worth a test.
const LEAST_STAKE: f64 = 1e-30;
/// A local optimum says more than that an order is better, so it gives way only to one that saves this share of its time.
const WORTH_A_HALT: f64 = 0.02;

/// The first solvers of an order. The start has none.
type Prefix = Vec<Item>;

/// The best guess on a climb's first sample, and the tests of its prefixes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FittedToAll {
    order: Strategy,
    climber: Climber<Prefix>,
}

struct Prefixes<'a> {
    sequences: &'a Sequences,
    start: &'a Strategy,
    order: &'a Strategy,
}

impl FittedToAll {
    /// Tests `order` on the sample that `learner` has just had.
    pub fn test(learner: &Learner<Sequences>, order: Strategy, settings: Settings) -> Result<Self, Error> {
        let prefixes = Prefixes { sequences: learner.measure(), start: learner.climber().start(), order: &order };
        let solvers: Vec<Item> = order.arcs().map(ArcId::index).collect();
        let lengths = LENGTHS.into_iter().filter(|length| length + 1 < solvers.len()).chain([solvers.len()]);
        // There are n(n − 1)…(n − length + 1) prefixes of a length, and each has one over that many of the length's
        // share.
        let stakes = lengths.map(|length| (length, (0..length).map(|at| 1.0 / (solvers.len() - at) as f64).product()));
        let stakes: Vec<(usize, f64)> = stakes.filter(|(_, stake)| *stake > LEAST_STAKE).collect();

        let mut climber = Climber::new(&prefixes, Prefix::new(), settings)?;
        climber.hold();
        for &(length, stake) in stakes.iter().filter(|_| order != *prefixes.start) {
            climber.challenge(&prefixes, Leap::new(solvers[..length].to_vec(), stake / stakes.len() as f64))?;
        }
        climber.feed(&prefixes, learner.remembered(), |_| false)?;
        // Each prefix that is proven bounds the order's gain, and the longest does so most closely.
        if let Some((prefix, _)) = climber.proven_leaps().pop() {
            climber.settle_on(&prefixes, &prefix)?;
        }
        Ok(Self { order, climber })
    }

    /// Adds its risk to the climb's verdict. If it is proven and quicker it becomes the result, and this says so.
    pub fn join(&self, learner: &Learner<Sequences>, verdict: &mut Verdict<Strategy>) -> bool {
        let (sequences, own) = (learner.measure(), verdict.certificate.clone());
        let time = |order| learner.remembered().iter().map(|on| sequences.cost(order, on)).sum::<f64>();
        let margin = if own.halt.is_some() { 1.0 - WORTH_A_HALT } else { 1.0 };
        let is_taken = !self.climber.steps().is_empty() && time(&self.order) < margin * time(&verdict.result);

        let prefixes = Prefixes { sequences, start: &own.start, order: &self.order };
        let as_order = |prefix: Prefix| if prefix.is_empty() { prefixes.start } else { prefixes.order }.clone();
        let mut other = self.climber.certificate(&prefixes).map(as_order).about(own.population, own.seed);
        other.epsilon = own.epsilon;
        if is_taken {
            (verdict.result, verdict.trace) = (self.order.clone(), self.climber.trace());
            verdict.more_problems.take_if(|_| verdict.best_guess == self.order);
        } else {
            other.steps.clear();
        }
        verdict.certificate = Certificate::any_of(if is_taken { [other, own] } else { [own, other] });
        verdict.outcome = verdict.certificate.outcome();
        is_taken
    }
}

impl Prefixes<'_> {
    /// The least and the most that any order with this prefix saves over the start.
    fn saving(&self, prefix: &Prefix, on: &Context) -> Gain {
        if prefix.is_empty() {
            return Gain::default();
        }
        // A run that is not known may fail late or succeed at once, so it comes first in both.
        let followed_by = |lateness: fn(bool, f64) -> f64| {
            let key = |solver: &Item| on.attempt(ArcId::new(*solver)).map_or(f64::MIN, |it| lateness(it.ends, it.cost));
            let mut order: Vec<Item> = self.order.arcs().map(ArcId::index).collect();
            order[prefix.len()..].sort_by(|a, b| key(a).total_cmp(&key(b)));
            self.sequences.time(&self.sequences.following(&order).expect("it has every solver once"), on)
        };
        let worst = followed_by(|ends, cost| if ends { -cost } else { f64::MIN });
        let best = followed_by(|ends, cost| if ends { cost } else { f64::MAX });
        let (start, capped) = (self.sequences.time(self.start, on), self.sequences.capping(on));
        Gain::between(capped(start.least - worst.most), capped(start.most - best.least))
    }
}

impl Space for Prefixes<'_> {
    type Element = Prefix;

    fn range(&self, _: &Prefix, _: &Prefix) -> RangeInclusive<f64> {
        -self.sequences.most_gain()..=self.sequences.most_gain()
    }

    fn moves(&self, _: &Prefix) -> usize {
        0
    }

    fn measure_name(&self) -> String {
        self.sequences.measure_name()
    }
}

impl Measure for Prefixes<'_> {
    type Problem = Instance;

    /// The climb is held, so `from` is the start.
    fn gain(&self, _from: &Prefix, to: &Prefix, on: &Instance) -> Gain {
        let real = self.sequences.cost(self.start, on) - self.sequences.cost(self.order, on);
        on.mean_gain(|context| self.saving(to, context)).standing_for(real)
    }
}

#[cfg(test)]
mod tests {
    use infgraph::Attempt;
    use rand::{RngExt, SeedableRng, seq::SliceRandom};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn an_openings_bounds_hold_every_order_that_has_it() {
        let (mut rng, names) = (Pcg64::seed_from_u64(0), ["a", "b", "c", "d", "e"].map(String::from));
        let sequences = Sequences::new(&names, Some(10.0)).unwrap();
        for known in [1.0, 0.7].repeat(2000) {
            let runs =
                [(); 5].map(|()| Attempt { cost: f64::from(rng.random_range(0..=10)), ends: rng.random_bool(0.3) });
            let mut context = Context::default();
            (0..5)
                .filter(|_| rng.random_bool(known))
                .for_each(|solver| context.record(ArcId::new(solver), runs[solver]));
            let cost = |order: [usize; 5]| {
                let last = order.iter().position(|&solver| runs[solver].ends).unwrap_or(4);
                order[..=last].iter().map(|&solver| runs[solver].cost).sum::<f64>()
            };
            let mut order = [0, 1, 2, 3, 4];
            order.shuffle(&mut rng);
            let [start, fitted] = [[0, 1, 2, 3, 4], order].map(|order| sequences.following(&order).unwrap());
            let prefixes = Prefixes { sequences: &sequences, start: &start, order: &fitted };
            let Gain { low, high, .. } = prefixes.saving(&order[..2].to_vec(), &context);
            order[2..].shuffle(&mut rng);
            let truth = (cost([0, 1, 2, 3, 4]) - cost(order)).clamp(-10.0, 10.0);
            assert!(low <= truth + 1e-9 && truth <= high + 1e-9, "{truth} in {low}..{high}");
        }
    }
}
