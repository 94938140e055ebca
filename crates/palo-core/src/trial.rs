//! The messages of ask and tell: what to measure on one problem, and what was measured.

use std::{convert::Infallible, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Error, Gain, Measure, MoveGains, TryMeasure};

/// Names one running test, so that a report still finds it after others have come and gone.
pub(crate) type TestId = u64;

/// What to measure on the next problem.
///
/// Ask for it *before* looking at the problem, and answer it on that one problem only.
#[derive(Clone, Debug)]
pub struct Trial<E> {
    pub(crate) draw: u64,
    pub(crate) under_test: Arc<UnderTest<E>>,
}

/// Everything that is under test.
#[derive(Debug)]
pub(crate) struct UnderTest<E> {
    pub current: E,
    pub pairs: Vec<(TestId, E, E)>,
    pub neighbourhoods: Vec<(TestId, Moves<E>)>,
}

/// The moves of one element whose gains are still wanted.
#[derive(Debug)]
pub struct Moves<E> {
    pub(crate) at: E,
    pub(crate) live: Vec<Range<usize>>,
    pub(crate) need_exact: bool,
}

/// The answer to one [`Trial`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub(crate) draw: u64,
    pub(crate) pairs: SmallVec<[(TestId, Gain); 4]>,
    pub(crate) neighbourhoods: Vec<(TestId, MoveGains)>,
}

impl<E> Trial<E> {
    /// This trial's place in the order of problems, from 0.
    pub fn draw(&self) -> u64 {
        self.draw
    }

    /// The element to serve users with.
    pub fn current(&self) -> &E {
        &self.under_test.current
    }

    /// Each `(from, to)` whose gain is wanted, for a caller that must run elements before it can report.
    pub fn pairs(&self) -> impl Iterator<Item = (&E, &E)> {
        self.under_test.pairs.iter().map(|(_, from, to)| (from, to))
    }

    /// Each set of moves whose gains are wanted.
    pub fn moves(&self) -> impl Iterator<Item = &Moves<E>> {
        self.under_test.neighbourhoods.iter().map(|(_, moves)| moves)
    }

    /// Answers the trial by measuring in this process.
    pub fn measure<M: Measure<Element = E>>(&self, measure: &M, on: &M::Problem) -> Report {
        self.report(|from, to| measure.gain(from, to, on), |moves, gains| measure.move_gains(moves, on, gains))
    }

    /// [`measure`](Self::measure), where that can fail.
    pub fn try_measure<M: TryMeasure<Element = E>>(&self, measure: &M, on: &M::Problem) -> Result<Report, Error> {
        self.under_test.measure(self.draw, measure, on)
    }

    /// Answers the trial from results got elsewhere: `gain(from, to)` for each pair, `move_gains` for each set of moves.
    pub fn report(
        &self,
        mut gain: impl FnMut(&E, &E) -> Gain,
        mut move_gains: impl FnMut(&Moves<E>, &mut MoveGains),
    ) -> Report {
        let all_moves = |moves: &Moves<E>, gains: &mut MoveGains| {
            move_gains(moves, gains);
            Ok::<_, Infallible>(())
        };
        let Ok(report) = self.under_test.report(self.draw, |from, to| Ok(gain(from, to)), all_moves);
        report
    }
}

impl<E> UnderTest<E> {
    pub fn measure<M: TryMeasure<Element = E>>(
        &self,
        draw: u64,
        measure: &M,
        on: &M::Problem,
    ) -> Result<Report, Error> {
        self.report(
            draw,
            |from, to| measure.try_gain(from, to, on),
            |moves, gains| measure.try_move_gains(moves, on, gains),
        )
    }

    fn report<Failure>(
        &self,
        draw: u64,
        mut gain: impl FnMut(&E, &E) -> Result<Gain, Failure>,
        mut move_gains: impl FnMut(&Moves<E>, &mut MoveGains) -> Result<(), Failure>,
    ) -> Result<Report, Failure> {
        let mut report = Report { draw, pairs: SmallVec::new(), neighbourhoods: Vec::new() };
        for (id, from, to) in &self.pairs {
            report.pairs.push((*id, gain(from, to)?));
        }
        for (id, moves) in &self.neighbourhoods {
            let mut gains = MoveGains::default();
            move_gains(moves, &mut gains)?;
            gains.disentangle();
            report.neighbourhoods.push((*id, gains));
        }
        Ok(report)
    }
}

impl<E> Moves<E> {
    /// The first `count` moves of `at`, for testing a domain's [`move_gains`](Measure::move_gains).
    pub fn all(at: E, count: usize, need_exact: bool) -> Self {
        Self { at, live: std::iter::once(0..count).collect(), need_exact }
    }

    /// The element that the moves leave.
    pub fn at(&self) -> &E {
        &self.at
    }

    /// The numbers of the moves still under test. Gains reported for other moves are ignored.
    pub fn live(&self) -> impl Iterator<Item = usize> {
        self.live.iter().cloned().flatten()
    }

    /// Whether bounds have turned out too loose either to climb or to halt, so that exact gains are needed.
    pub fn need_exact(&self) -> bool {
        self.need_exact
    }
}

impl Report {
    /// The draw that this answers.
    pub fn draw(&self) -> u64 {
        self.draw
    }

    pub(crate) fn pair(&self, id: TestId) -> Option<Gain> {
        self.pairs.iter().find(|(test, _)| *test == id).map(|(_, gain)| *gain)
    }

    pub(crate) fn neighbourhood(&self, id: TestId) -> Option<&MoveGains> {
        self.neighbourhoods.iter().find(|(test, _)| *test == id).map(|(_, gains)| gains)
    }
}
