//! An element with all of its running tests.

use palo_stats::Risk;
use serde::{Deserialize, Serialize};

use super::{
    draws::Answer,
    neighbourhood::{Leader, Neighbourhood},
    numbering::Numbering,
    pairing::Pairing,
};
use crate::{Attempt, Baseline, Error, Evidence, Halt, Point, Report, paired_test::PairedTest};

/// The current element, or a leap that may replace it.
///
/// Its test against the start and its halting test use the same share of δ. That is sound because it is called a local
/// optimum only after it has beaten the start. If it is not better than the start, any claim about it needs the first
/// test to be wrong. If it is better, only the second test can be.
#[derive(Clone, Debug)]
pub(super) struct Contender<E> {
    pub element: E,
    /// The start has none.
    pub over_start: Option<Pairing>,
    /// Only a leap has one, once the current element is no longer the start.
    pub over_current: Option<Pairing>,
    /// The fraction of what is left of δ that each duel with a new current element takes.
    pub rematch_stake: f64,
    pub halting: Halting,
    /// How its moves were numbered when their tests began.
    pub numbering: Numbering<E>,
    pub attempt: Attempt,
}

#[derive(Clone, Debug)]
pub(super) enum Halting {
    /// Its moves are not being tested. A first attempt has its risks set aside; a later one must take new ones.
    Idle(Option<MoveRisks>),
    Open(Box<Neighbourhood>),
    Proven(Halt),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct MoveRisks {
    pub halting: Risk,
    pub climbing: Risk,
}

impl MoveRisks {
    pub fn split(risk: Risk, for_climbing: f64) -> Self {
        Self { halting: risk.part(1.0 - for_climbing), climbing: risk.part(for_climbing) }
    }
}

impl<E> Contender<E> {
    /// A contender whose tests begin after so many `problems`.
    pub fn new(element: E, over_start: Option<Pairing>, risks: Option<MoveRisks>, problems: u64) -> Self {
        let (halting, attempt) = (Halting::Idle(risks), Attempt::after(problems));
        Self {
            element,
            over_start,
            over_current: None,
            rematch_stake: 0.0,
            halting,
            numbering: Numbering::default(),
            attempt,
        }
    }

    /// Its moves, if they are under test.
    pub fn neighbourhood(&self) -> Option<&Neighbourhood> {
        match &self.halting {
            Halting::Open(neighbourhood) => Some(neighbourhood),
            _ => None,
        }
    }

    pub fn leader(&self) -> Option<Leader> {
        self.neighbourhood()?.leader
    }

    pub fn halt(&self) -> Option<Halt> {
        match &self.halting {
            Halting::Proven(halt) => Some(*halt),
            Halting::Open(neighbourhood) => neighbourhood.passed,
            Halting::Idle(_) => None,
        }
    }

    /// Its test against the current element.
    pub fn duel(&self) -> Option<&PairedTest> {
        self.over_current.as_ref().or(self.over_start.as_ref()).map(|pairing| &pairing.test)
    }

    pub fn check(&self, report: &Report) -> Result<(), Error> {
        self.over_start.iter().chain(&self.over_current).try_for_each(|duel| duel.check(report))?;
        self.neighbourhood().map_or(Ok(()), |neighbourhood| neighbourhood.check(report))
    }

    /// Counts a draw, and returns how many gains that was.
    pub fn count(&mut self, answer: &Answer) -> usize {
        let duels = self.over_start.iter_mut().chain(&mut self.over_current);
        let moves = match &mut self.halting {
            Halting::Open(neighbourhood) => neighbourhood.count(answer),
            _ => 0,
        };
        moves + duels.map(|duel| usize::from(duel.count(answer))).sum::<usize>()
    }

    /// The duel that entitles this leap to replace the current element, if one does.
    fn winning_duel(&self) -> Option<(&PairedTest, Baseline)> {
        let (over_start, over_current) = (&self.over_start.as_ref()?.test, self.duel()?);
        if over_current.is_won() {
            return Some((over_current, Baseline::Previous));
        }
        // Theorem 1 asks no more of a last step, and proving it better than a nearly equal element could take for ever.
        let finishes = self.halt().is_some() && over_start.is_won() && over_current.keeps_up();
        finishes.then_some((over_start, Baseline::Start))
    }

    /// Where its tests stand, after so many `problems` in all.
    pub fn point(&self, problems: u64) -> Point {
        let duel = self.winning_duel().map(|(duel, _)| duel).or(self.duel());
        Point {
            evidence: duel.filter(|_| self.attempt.step.is_none()).map(PairedTest::share_won),
            open_moves: self.halt().map(|_| 0).or(self.neighbourhood().map(Neighbourhood::live)),
            ..self.over_start.as_ref().map_or(Point::after(problems), |pairing| pairing.test.point(problems))
        }
    }

    /// Whether it is shown to be worse than the start.
    pub fn is_refuted(&self) -> bool {
        self.over_start.as_ref().is_some_and(|duel| duel.test.gains.is_below(0.0))
    }

    pub fn has_won(&self) -> bool {
        self.winning_duel().is_some()
    }

    pub fn win(&self) -> Option<(Evidence, Baseline)> {
        self.winning_duel().and_then(|(duel, baseline)| Some((duel.win()?, baseline)))
    }
}
