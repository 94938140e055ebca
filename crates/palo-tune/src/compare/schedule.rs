//! Which instance the next pair of a comparison runs on, and when to stop.

use rand::seq::index;
use rand_pcg::Pcg64;

use super::comparison::{Comparison, Finding};

/// Room for the repeats that follow a pass over the whole list.
const REPEATS: usize = 12;
/// Once a gate has failed, more pairs are run only to name this many instances.
const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NextInstance {
    /// An instance drawn at random, for the tests of the whole list.
    Drawn,
    /// The next of a pass over the list. A short test could miss the one instance that rules the mean.
    Survey(usize),
    /// One that is run again because of what it showed.
    Recheck(usize),
}

pub(super) struct Schedule {
    /// The instances in the order of a pass, or as many as could be run.
    order: Vec<usize>,
    /// The pairs of the survey that is made in any case.
    survey: usize,
    most_pairs: usize,
}

impl Schedule {
    pub fn new(comparison: &Comparison, most_pairs: u64, rng: &mut Pcg64) -> Self {
        let (instances, most_pairs) = (comparison.instances, most_pairs as usize);
        let survey = match (instances, comparison.has_gate()) {
            (1, _) => 0,
            (_, false) => instances.min(most_pairs / 4),
            // One lucky pair should not clear a slow instance.
            (_, true) if 2 * instances <= most_pairs / 4 => 2 * instances,
            (_, true) => instances.min(most_pairs / 2),
        };
        let length = if instances > 1 { instances.min(most_pairs) } else { 0 };
        Self { order: index::sample(rng, instances, length).into_vec(), survey, most_pairs }
    }

    /// The turn after `pairs` of them. There is none once all is settled, if `may_stop`.
    pub fn next(&self, comparison: &Comparison, pairs: usize, may_stop: bool) -> Option<NextInstance> {
        if pairs >= self.most_pairs {
            return None;
        } else if pairs < self.survey && (pairs < self.order.len() || !comparison.seems_exact()) {
            return Some(NextInstance::Survey(self.order[pairs % self.order.len()]));
        }
        let turn = match comparison.exceeds_tolerance() {
            _ if comparison.is_exact() => None,
            None if comparison.has_gate() => self.towards_exact(comparison).or(Some(towards_gate(comparison, pairs))),
            Some(true) if comparison.benchmarks.proven() >= MOST_NAMED => None,
            Some(true) => comparison.benchmarks.worst_suspect(true).map(NextInstance::Recheck),
            _ if comparison.finding() != Finding::Undecided => None,
            _ => self.towards_exact(comparison).or(Some(NextInstance::Drawn)),
        };
        turn.or((!may_stop).then_some(NextInstance::Drawn))
    }

    /// If the costs may repeat exactly and the list fits: a repeat to see, the rest of the list, and more repeats.
    fn towards_exact(&self, comparison: &Comparison) -> Option<NextInstance> {
        let (benchmarks, fits) = (&comparison.benchmarks, comparison.instances + REPEATS <= self.most_pairs);
        if self.order.is_empty() || !fits || !comparison.seems_exact() {
            return None;
        }
        let unseen = self.order.iter().find(|instance| !benchmarks.records.contains_key(instance));
        match unseen.filter(|_| comparison.exact_repeats().is_some()) {
            Some(instance) => Some(NextInstance::Survey(*instance)),
            None => benchmarks.most_telling().map(NextInstance::Recheck),
        }
    }
}

/// Where most instances seem slow, the whole list gives the quicker proof. Otherwise two pairs in three go to the worst.
fn towards_gate(comparison: &Comparison, pairs: usize) -> NextInstance {
    let benchmarks = &comparison.benchmarks;
    let is_widespread = 5 * benchmarks.suspects() > 4 * benchmarks.records.len();
    let suspect = benchmarks.worst_suspect(false).filter(|_| !is_widespread && !pairs.is_multiple_of(3));
    suspect.map_or(NextInstance::Drawn, NextInstance::Recheck)
}
