//! The traits that a domain implements.

use std::ops::RangeInclusive;

use crate::{Error, Gain, MoveGains, Moves, greedy};

/// What [`Space::moves`] says by default of a space that has neighbours.
pub(crate) const UNCOUNTED: usize = usize::MAX;

/// What may change: the elements, and the moves between them. It runs nothing.
///
/// Moves are numbered and never stored. A space without moves can only take leaps, and its best outcome is
/// [`Improved`](crate::Outcome::Improved).
pub trait Space {
    /// What is being improved: an order, a set of priorities, a configuration.
    type Element: Clone + PartialEq;

    /// Bounds on what `to` can gain over `from` on any one problem. The paper's Λ is their width.
    ///
    /// They must hold for problems not yet seen, so never take them from the data. Tighter bounds need fewer problems.
    fn range(&self, from: &Self::Element, to: &Self::Element) -> RangeInclusive<f64>;

    /// How many move numbers `at` has. A space that has a [`neighbour`](Self::neighbour) must say, or it is refused.
    fn moves(&self, at: &Self::Element) -> usize {
        if (0..2).any(|number| self.neighbour(at, number).is_some()) { UNCOUNTED } else { 0 }
    }

    /// Where move `number` leads from `at`, or `None` if it is forbidden.
    fn neighbour(&self, _at: &Self::Element, _number: usize) -> Option<Self::Element> {
        None
    }

    /// The range of a move, or `None` if it is forbidden. Override it where building a neighbour is costly.
    fn move_range(&self, at: &Self::Element, number: usize) -> Option<RangeInclusive<f64>> {
        self.neighbour(at, number).map(|to| self.range(at, &to))
    }

    /// The version of the way in which moves are numbered: 1 at first, and another whenever a number leads elsewhere.
    ///
    /// A stored climb keeps the evidence on its moves only while their numbers mean the same. Without a version, it
    /// stores up to 1,024 neighbours to tell, and with more than that it tests them afresh.
    fn numbering(&self) -> Option<u32> {
        None
    }

    /// What a gain measures, in words, for the certificate.
    fn measure_name(&self) -> String {
        "mean gain".to_owned()
    }
}

/// A space whose gains are measured in this process.
pub trait Measure: Space<Element: Send + Sync> + Sync {
    /// One thing that an element is asked to do. It carries any seed or history that its result depends on.
    type Problem: Send + Sync;

    /// How much better `to` does than `from` on one problem. A leap is proven only from its lower bounds.
    ///
    /// It must be the score of `to` less the score of `from`, or steps that each gain could add up to a loss. So to
    /// bound a gain, cap each element's score, and never their difference.
    fn gain(&self, from: &Self::Element, to: &Self::Element, on: &Self::Problem) -> Gain;

    /// Adds the gains of the live moves that are not zero.
    ///
    /// Override it to read them all from one run of `moves.at()`. They may be bounds unless `moves.need_exact()`.
    fn move_gains(&self, moves: &Moves<Self::Element>, on: &Self::Problem, gains: &mut MoveGains) {
        for number in moves.live() {
            if let Some(to) = self.neighbour(moves.at(), number) {
                gains.add(number..number + 1, self.gain(moves.at(), &to, on));
            }
        }
    }

    /// Proposes a leap: any element at all that looks good on the problems `seen`.
    ///
    /// It is tested only on later problems, so a poor proposal costs problems and never validity. By default it is
    /// where the moves lead on those problems, greedily.
    fn propose(&self, current: &Self::Element, seen: &[Self::Problem]) -> Option<Self::Element> {
        greedy::climb(self, current, seen).ok().flatten()
    }
}

/// A [`Measure`] that can fail. Its first error ends the climb, and what was proven before that stands.
///
/// Every `Measure` is one. Make an error with [`Error::failed`].
pub trait TryMeasure: Space<Element: Send + Sync> + Sync {
    /// See [`Measure::Problem`].
    type Problem: Send + Sync;

    /// Whether to make one proposal at a time, as is best where each can use the work of those before.
    const PROPOSES_IN_TURN: bool = false;

    /// See [`Measure::gain`].
    fn try_gain(&self, from: &Self::Element, to: &Self::Element, on: &Self::Problem) -> Result<Gain, Error>;

    /// See [`Measure::move_gains`].
    fn try_move_gains(
        &self,
        moves: &Moves<Self::Element>,
        on: &Self::Problem,
        gains: &mut MoveGains,
    ) -> Result<(), Error> {
        for number in moves.live() {
            if let Some(to) = self.neighbour(moves.at(), number) {
                gains.add(number..number + 1, self.try_gain(moves.at(), &to, on)?);
            }
        }
        Ok(())
    }

    /// See [`Measure::propose`]. `seed` is for any random choice.
    fn try_propose(
        &self,
        current: &Self::Element,
        seen: &[Self::Problem],
        _seed: u64,
    ) -> Result<Option<Self::Element>, Error> {
        greedy::climb(self, current, seen)
    }
}

impl<M: Measure + ?Sized> TryMeasure for M {
    type Problem = <M as Measure>::Problem;

    #[inline]
    fn try_gain(&self, from: &M::Element, to: &M::Element, on: &Self::Problem) -> Result<Gain, Error> {
        Ok(self.gain(from, to, on))
    }

    #[inline]
    fn try_move_gains(
        &self,
        moves: &Moves<M::Element>,
        on: &Self::Problem,
        gains: &mut MoveGains,
    ) -> Result<(), Error> {
        self.move_gains(moves, on, gains);
        Ok(())
    }

    fn try_propose(&self, current: &M::Element, seen: &[Self::Problem], _: u64) -> Result<Option<M::Element>, Error> {
        Ok(self.propose(current, seen))
    }
}
