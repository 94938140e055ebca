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
}

impl Trace {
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
    /// The mean gain over the start on the problems since its tests began. The start has none.
    pub fn estimate(&self) -> Option<f64> {
        self.gains.as_ref().filter(|gains| gains.count() > 0).map(ConfidenceSequence::estimate)
    }

    /// The interval on that gain. Those of every attempt and moment hold together, with probability at least 1 − δ.
    pub fn interval(&self) -> Option<RangeInclusive<f64>> {
        self.gains.as_ref().map(ConfidenceSequence::interval)
    }
}
