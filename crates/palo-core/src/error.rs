//! What can go wrong.

use std::{ops::RangeInclusive, sync::Arc};

use crate::{Gain, MOST_MOVES};

/// Why a domain could not score something. Any error, or a text, becomes one with `?` or `into`.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A domain's own error. Two are equal if they say the same.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failure(Arc<dyn std::error::Error + Send + Sync>);

/// A mistake in the settings, in what a domain declared, or in what a climber was told.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// δ is not strictly between 0 and 1.
    #[error("δ must be above 0 and below 1, but it is {0}")]
    InvalidDelta(f64),
    /// ε is not a positive number.
    #[error("ε must be a number above 0 and at most 1e80, but it is {0:?}")]
    InvalidEpsilon(f64),
    /// A stored climb was asked to go on under another δ or method.
    #[error("it was made with {option} {then}, and cannot go on with {option} {now}")]
    Changed {
        /// The setting: `delta` or `method`.
        option: &'static str,
        /// Its stored value.
        then: String,
        /// The value that was asked for.
        now: String,
    },
    /// A test was to be opened again with more of δ than is left.
    #[error("a test that risks {0} would spend more than is left of δ")]
    Overspent(f64),
    /// A domain declared a range that is empty or not finite.
    #[error("the range of a gain must be finite and not empty, but it is {0:?}")]
    InvalidRange(RangeInclusive<f64>),
    /// A gain is NaN, or outside the range declared for it. No test could be trusted after counting it.
    #[error("a gain of {}..={} is outside its declared range {range:?}, or is not a number", gain.low, gain.high)]
    GainOutOfRange {
        /// What was reported.
        gain: Gain,
        /// What was declared.
        range: RangeInclusive<f64>,
    },
    /// A score is NaN, or outside the range declared for it.
    #[error("a score of {score} is outside its declared range {range:?}")]
    ScoreOutOfRange {
        /// What was reported.
        score: f64,
        /// What was declared.
        range: RangeInclusive<f64>,
    },
    /// The domain could not score an element, or propose one.
    #[error(transparent)]
    Failed(Failure),
    /// A gain was reported for a move number that the element does not have.
    #[error("a gain was reported for move {number}, but there are only {moves}")]
    NoSuchMove {
        /// The highest number reported.
        number: usize,
        /// How many there are.
        moves: usize,
    },
    /// A space has neighbours, but does not say how many.
    #[error("the space has `neighbour` but not `moves`, so no move could be tested; say how many there are")]
    UncountedMoves,
    /// A report does not answer any trial that this climber issued.
    #[error("draw {0} was not issued by this climber")]
    UnknownDraw(u64),
    /// Figure 1 was asked to test more than [`MOST_MOVES`] moves.
    #[error("Figure 1 tests every move and takes at most {MOST_MOVES}, but there are {0}; use the default method")]
    TooManyMoves(usize),
    /// Figure 1 was offered a leap.
    #[error("Figure 1 takes no leaps; use the default method")]
    LeapInFigure1,
}

impl Error {
    /// The error with which a domain ends a climb.
    pub fn failed(cause: impl Into<Cause>) -> Self {
        Self::Failed(Failure(cause.into().into()))
    }
}

impl Failure {
    /// The error as the domain gave it, which `downcast_ref` turns back into its own type.
    pub fn cause(&self) -> &(dyn std::error::Error + Send + Sync + 'static) {
        &*self.0
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}
