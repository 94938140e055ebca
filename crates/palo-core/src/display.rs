//! Verdicts and certificates in plain words.

use std::fmt::{self, Debug, Display, Formatter};

use crate::{Certificate, Outcome, Verdict};

impl<E: Debug> Display for Certificate<E> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { start, gain, epsilon, .. } = self;
        write!(f, "{}: ", self.outcome())?;
        match (self.steps.is_empty(), self.outcome()) {
            (_, Outcome::Undecided) => return write!(f, "nothing is proven, so keep {start:?}"),
            (true, _) => write!(f, "keep {start:?}")?,
            (false, _) => {
                // Three figures, rounded down.
                let decimals = (2.0 - gain.low.log10().floor()).clamp(0.0, 12.0);
                let low = (gain.low * 10f64.powf(decimals)).floor() / 10f64.powf(decimals);
                write!(f, "{:?} is better than {start:?}, by at least {low} ({})", self.result(), self.measure)?;
            }
        }
        if self.halt.is_some() {
            write!(f, "; no single move gains more than {epsilon}")?;
        }
        write!(f, ". The chance that this is false is at most {}", self.delta)
    }
}

impl<E: Debug + PartialEq> Display for Verdict<E> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.certificate)?;
        if self.best_guess != self.result {
            write!(f, " The best guess, which is not proven, is {:?}.", self.best_guess)?;
        }
        write!(f, " Problems used: {}.", self.problems_used)?;
        self.more_problems.map_or(Ok(()), |more| write!(f, " About {more} more may prove more."))
    }
}
