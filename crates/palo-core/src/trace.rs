//! The course of a climb, thinned for drawing. No proof rests on it.

use std::ops::RangeInclusive;

use palo_stats::ConfidenceSequence;
use serde::{Deserialize, Serialize};

/// The most attempts that are kept once their tests have ended.
const MOST_ENDED: usize = 24;
/// A point is kept when its count of problems has at most so many significant bits: four to each doubling.
const SIGNIFICANT_BITS: u32 = 3;

/// The elements that were tested, and how their evidence grew. Its size grows with the logarithm of the problems.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// In the order in which they began. Of a long climb, the earliest that were passed over are left out.
    pub attempts: Vec<Attempt>,
}

/// One element under test: the start, a leap, or a neighbour that a move reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// How many problems had been used when its tests began.
    pub began_after: u64,
    /// Which of the certificate's steps led to it, from 0, if one did.
    pub step: Option<usize>,
    /// Where it stood now and then, and at the end.
    pub points: Vec<Point>,
}

/// Where one element's tests stood at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// How many problems had been used in all.
    pub problems: u64,
    /// The share of the evidence for taking it that it had, in nats: it is proven at 1. Only a challenger has any.
    pub evidence: Option<f64>,
    /// How many of its moves might still gain more than ε, if they were being tested.
    pub open_moves: Option<usize>,
    pub(crate) gains: Option<ConfidenceSequence>,
    #[serde(default)]
    pub(crate) least_gain: Option<f64>,
}

impl Trace {
    /// One trace of tests that were made one after another, each on problems of its own.
    pub fn in_sequence(traces: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for trace in traces {
            let ends = all.attempts.iter().filter_map(|attempt| attempt.points.last());
            let before = ends.map(|last| last.problems).max().unwrap_or(0);
            for mut attempt in trace.attempts {
                attempt.began_after += before;
                attempt.points.iter_mut().for_each(|point| point.problems += before);
                all.attempts.push(attempt);
            }
        }
        all
    }

    /// Keeps an attempt whose tests have ended.
    pub(crate) fn keep(&mut self, attempt: Attempt) {
        self.attempts.push(attempt);
        if self.attempts.len() > MOST_ENDED {
            self.attempts.remove(self.attempts.iter().position(|attempt| attempt.step.is_none()).unwrap_or(0));
        }
    }
}

impl Attempt {
    pub(crate) fn after(problems: u64) -> Self {
        Self { began_after: problems, ..Self::default() }
    }

    /// Whether to keep a point now that `problems` have been used in all.
    pub(crate) fn wants_point(&self, problems: u64) -> bool {
        let own = problems - self.began_after;
        own.leading_zeros() + own.trailing_zeros() + SIGNIFICANT_BITS >= u64::BITS
    }

    /// Whether the latest point was short of a proof.
    pub(crate) fn was_short_of_proof(&self) -> bool {
        self.step.is_none() && self.points.last().and_then(|last| last.evidence).is_some_and(|share| share < 1.0)
    }

    /// Adds a point, in place of any from the same moment. An element that was taken then keeps the evidence for it.
    pub(crate) fn add(&mut self, mut point: Point) {
        let replaced = self.points.pop_if(|last| last.problems == point.problems);
        point.evidence = point.evidence.or(replaced.and_then(|last| last.evidence));
        if point.problems > self.began_after {
            self.points.push(point);
        }
    }
}

impl Point {
    pub(crate) fn after(problems: u64) -> Self {
        Self { problems, evidence: None, open_moves: None, gains: None, least_gain: None }
    }

    /// The mean gain over the start on the problems since its tests began. The start has none.
    pub fn estimate(&self) -> Option<f64> {
        self.gains.as_ref().filter(|gains| gains.count() > 0).map(ConfidenceSequence::estimate)
    }

    /// The interval on that gain. The lower ends of every attempt and moment hold together with probability at least
    /// 1 − δ, and so do the upper ends.
    pub fn interval(&self) -> Option<RangeInclusive<f64>> {
        let gains = self.gains.as_ref()?;
        Some(self.least_gain.map_or_else(|| gains.interval(), |least| least..=gains.greatest_mean().max(least)))
    }
}
