//! What a challenger gained on one problem.

use std::ops::{Add, Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Error;

/// Sums of cubes of gains must stay finite.
pub(crate) const LARGEST_GAIN: f64 = 1e80;

/// A challenger's score less the incumbent's on one problem, exactly or within bounds. Higher is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    /// The least that it can be. Climbing reads this.
    pub low: f64,
    /// The most that it can be. Halting reads this.
    pub high: f64,
    /// The gain in what users really pay, which has no bounds. A challenger whose total is negative is vetoed.
    pub raw: f64,
}

impl Gain {
    /// A gain that is known exactly.
    pub fn exact(gain: f64) -> Self {
        Self { low: gain, high: gain, raw: gain }
    }

    /// A gain of which a run revealed only bounds.
    pub fn between(low: f64, high: f64) -> Self {
        Self { low, high, raw: low.midpoint(high) }
    }

    /// Marks this gain as a bounded stand-in, such as a capped cost, for the real gain `raw`.
    pub fn standing_for(self, raw: f64) -> Self {
        Self { raw, ..self }
    }

    /// The middle of the bounds.
    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    /// Whether this lies within `range`, give or take rounding. NaN does not.
    pub(crate) fn fits(self, range: &RangeInclusive<f64>) -> bool {
        let slack = (range.end() - range.start()) * 1e-12;
        range.start() - slack <= self.low
            && self.low <= self.high
            && self.high <= range.end() + slack
            && self.raw.is_finite()
    }

    pub(crate) fn check(self, range: &RangeInclusive<f64>) -> Result<(), Error> {
        if self.fits(range) { Ok(()) } else { Err(Error::GainOutOfRange { gain: self, range: range.clone() }) }
    }
}

impl From<f64> for Gain {
    fn from(gain: f64) -> Self {
        Self::exact(gain)
    }
}

impl Add for Gain {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high, raw: self.raw + other.raw }
    }
}

/// Checks a range that a domain declared, and widens it to hold zero, which an unreported move gains.
pub(crate) fn checked_range(range: RangeInclusive<f64>) -> Result<RangeInclusive<f64>, Error> {
    let (low, high) = (*range.start(), *range.end());
    if -LARGEST_GAIN <= low && low <= high && high <= LARGEST_GAIN {
        Ok(low.min(0.0)..=high.max(0.0))
    } else {
        Err(Error::InvalidRange(range))
    }
}

/// The gains of an element's moves on one problem, as runs of move numbers that gain alike.
///
/// A move that is not mentioned gains zero, and costs nothing. Where runs overlap, their gains add up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MoveGains(SmallVec<[(Range<usize>, Gain); 1]>);

impl MoveGains {
    /// Adds `gain` to each of `moves`.
    pub fn add(&mut self, moves: Range<usize>, gain: impl Into<Gain>) {
        let gain = gain.into();
        if !moves.is_empty() && gain != Gain::default() {
            self.0.push((moves, gain));
        }
    }

    /// The gain of one move.
    pub fn of(&self, number: usize) -> Gain {
        self.0.iter().filter(|(moves, _)| moves.contains(&number)).fold(Gain::default(), |sum, (_, gain)| sum + *gain)
    }

    pub(crate) fn runs(&self) -> &[(Range<usize>, Gain)] {
        &self.0
    }

    /// Rewrites the runs so that none overlap: a test needs each move's whole gain at once.
    pub(crate) fn disentangle(&mut self) {
        self.0.sort_by_key(|(moves, _)| moves.start);
        if self.0.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start) {
            return;
        }
        let tangled = std::mem::take(&mut self.0);
        let mut edges: Vec<usize> = tangled.iter().flat_map(|(moves, _)| [moves.start, moves.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut waiting = tangled.iter().peekable();
        let mut covering: Vec<&(Range<usize>, Gain)> = Vec::new();
        for piece in edges.windows(2) {
            covering.retain(|(moves, _)| moves.end > piece[0]);
            covering.extend(std::iter::from_fn(|| waiting.next_if(|(moves, _)| moves.start <= piece[0])));
            self.add(piece[0]..piece[1], covering.iter().fold(Gain::default(), |sum, (_, gain)| sum + *gain));
        }
    }
}
