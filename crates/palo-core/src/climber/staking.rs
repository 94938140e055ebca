//! Starting tests. Every share of δ is taken here, before the test that spends it has seen a problem.

use std::ops::RangeInclusive;

use palo_stats::Risk;

use super::{
    Climber,
    contender::{Contender, Halting, MoveRisks},
    neighbourhood::{MoveList, Neighbourhood},
    numbering::Numbering,
    pairing::Pairing,
    policy::Policy,
};
use crate::{Error, Method, Settings, Space, domain::UNCOUNTED, gain::checked_range, paired_test::PairedTest};

/// The most move numbers that are tested. Past it only leaps run, and the outcome is at most `Improved`.
pub const MOST_MOVES: usize = 100_000;

/// The most leaps under test at once. A further one replaces the oldest.
const MOST_LEAPS: usize = 6;
/// The stake of an element that was not proposed: the start, or one reached by a move.
const PLAIN_STAKE: f64 = 0.1;
/// The part of such a stake that goes to climbing. The moves divide it, so a larger part would hardly help.
const PLAIN_CLIMBING: f64 = 0.25;
/// The same for a leap, which was fitted and so should have no good move.
const LEAP_CLIMBING: f64 = 1.0 / 32.0;
/// A leap that can end the climb by halting needs little for beating the current element.
const HALTING_LEAP_REMATCH: f64 = 1.0 / 16.0;
/// The stake of a test against the start that only bounds the gain, and can bring about no step.
pub(super) const BOUND_STAKE: f64 = 0.01;

/// An element proposed to a [`Climber`].
#[derive(Clone, Debug)]
pub struct Leap<E> {
    element: E,
    stake: f64,
    tries_halting: bool,
}

impl<E> Leap<E> {
    /// Proposes `element`, staking on it the fraction `stake` of what is left of δ. A larger stake is proven sooner.
    pub fn new(element: E, stake: f64) -> Self {
        Self { element, stake, tries_halting: true }
    }

    /// Whether to test its moves from the outset, as by default, or only once it has been adopted.
    pub fn trying_to_halt(self, tries_halting: bool) -> Self {
        Self { tries_halting, ..self }
    }
}

impl<E: Clone + PartialEq> Climber<E> {
    /// Enters a leap. It is tested only on trials asked for from now on, so it may be fitted to any earlier problem.
    ///
    /// Returns `false`, and spends nothing, if it is the start, the current element or already under test.
    pub fn challenge(&mut self, space: &impl Space<Element = E>, leap: Leap<E>) -> Result<bool, Error> {
        if !self.takes_leaps() {
            return Err(Error::LeapInFigure1);
        }
        self.check_space(space)?;
        if leap.element == self.start || self.contenders().any(|contender| contender.element == leap.element) {
            return Ok(false);
        }
        let range = checked_range(space.range(&self.start, &leap.element))?;
        let has_moves = (1..=MOST_MOVES).contains(&space.moves(&leap.element));
        let halts = leap.tries_halting && has_moves;
        // Without a halt, beating the start counts for nothing once the climb has left it.
        let risks = (has_moves || self.steps.is_empty())
            .then(|| MoveRisks::split(self.budget.take(leap.stake), if has_moves { LEAP_CLIMBING } else { 0.0 }));
        let risk = risks.map_or_else(|| self.budget.take(BOUND_STAKE), |risks| risks.halting);
        let over_start = self.enter(range, risk);

        let mut contender = Contender::new(leap.element, Some(over_start), risks, self.problems_used);
        contender.rematch_stake = leap.stake * if halts && !self.held { HALTING_LEAP_REMATCH } else { 1.0 };
        if !self.steps.is_empty() {
            self.rematch(space, &mut contender)?;
        }
        if halts {
            (contender.halting, contender.numbering) = self.open(space, &contender.element, risks)?;
        }
        if self.leaps.len() == MOST_LEAPS {
            self.drop_leaps(1);
        }
        self.leaps.push(contender);
        self.demand_more();
        Ok(true)
    }

    /// Changes ε. The steps stand, and so does a halt that implies the new one; other halting tests begin again.
    pub fn set_epsilon(&mut self, space: &impl Space<Element = E>, epsilon: f64) -> Result<(), Error> {
        self.check_space(space)?;
        let old = self.settings;
        self.settings = Settings::new(epsilon, old.delta().get())?.with_method(old.method());
        if epsilon == old.epsilon() {
            return Ok(());
        }
        self.close_incumbent();
        for contender in std::iter::once(&mut self.incumbent).chain(&mut self.leaps) {
            let stands = match contender.halting {
                Halting::Idle(_) => true,
                Halting::Open(_) => false,
                Halting::Proven(_) => epsilon > old.epsilon(),
            };
            if !stands {
                contender.halting = Halting::Idle(None);
            }
        }
        self.open_incumbent(space)
    }

    /// The evidence still needed to prove `element` better, if it is under test or were entered now with `stake`.
    pub(crate) fn nats_to_prove(&self, element: &E, stake: f64) -> f64 {
        // Not knowing the best bet costs about a nat.
        let afresh = self.budget.preview(stake).nats() + 1.0;
        self.duel_of(element).map(PairedTest::nats_to_go).map_or(afresh, |nats| nats.clamp(1.0, afresh.max(1.0)))
    }

    /// Roughly how many more problems would prove a leap that is under test, if it has gained so far.
    pub fn more_problems(&self, leap: &E) -> Option<u64> {
        self.duel_of(leap)?.problems_to_go()
    }

    /// The duel of a leap with the current element.
    fn duel_of(&self, element: &E) -> Option<&PairedTest> {
        self.leaps.iter().find(|leap| leap.element == *element)?.duel()
    }

    /// The contender for an element that a move has reached.
    ///
    /// Its test against the start only bounds the gain. The bounds must hold together with probability 1 − δ whether or
    /// not the halts do, so it can use the share that is set aside for halting: for Figure 1, half of δ.
    pub(super) fn arrive_at(&mut self, space: &impl Space<Element = E>, element: E) -> Result<Contender<E>, Error> {
        let range = checked_range(space.range(&self.start, &element))?;
        let for_climbing = if self.takes_leaps() { PLAIN_CLIMBING } else { 0.5 };
        let risks = MoveRisks::split(self.budget.take(PLAIN_STAKE), for_climbing);
        Ok(Contender::new(element, Some(self.enter(range, risks.halting)), Some(risks), self.problems_used))
    }

    fn enter(&mut self, range: RangeInclusive<f64>, risk: Risk) -> Pairing {
        Pairing { entry: self.draws.enter_test(), test: PairedTest::new(range, risk, self.settings.delta()) }
    }

    /// Starts a leap's duel with the current element.
    pub(super) fn rematch(&mut self, space: &impl Space<Element = E>, leap: &mut Contender<E>) -> Result<(), Error> {
        // Evidence against an earlier element says nothing about this one, so the test and its share are new.
        let range = checked_range(space.range(self.current(), &leap.element))?;
        let risk = self.budget.take(leap.rematch_stake);
        let Pairing { entry, test } = self.enter(range, risk);
        let test = test.testing_keeps_up(self.settings.epsilon(), self.settings.delta());
        leap.over_current = Some(Pairing { entry, test });
        Ok(())
    }

    /// Makes sure that the current element's moves are under test, unless they have all passed.
    pub(super) fn open_incumbent(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        if let Halting::Idle(risks) = self.incumbent.halting {
            (self.incumbent.halting, self.incumbent.numbering) = self.open(space, &self.current().clone(), risks)?;
        }
        self.demand_more();
        Ok(())
    }

    /// Stops testing the current element's moves.
    pub(super) fn close_incumbent(&mut self) {
        if let Some(neighbourhood) = self.incumbent.neighbourhood() {
            self.comparisons = neighbourhood.policy.comparisons();
            self.incumbent.halting = Halting::Idle(None);
            self.under_test_cache = None;
        }
    }

    fn open(
        &mut self,
        space: &impl Space<Element = E>,
        at: &E,
        risks: Option<MoveRisks>,
    ) -> Result<(Halting, Numbering<E>), Error> {
        let numbers = space.moves(at);
        match (numbers, self.settings.method()) {
            (1..=MOST_MOVES, _) => {}
            (UNCOUNTED, _) => return Err(Error::UncountedMoves),
            (0, _) | (_, Method::Betting) => return Ok((Halting::Idle(risks), Numbering::default())),
            (_, Method::Figure1) => return Err(Error::TooManyMoves(numbers)),
        }
        let moves = MoveList::of(space, at)?;
        let policy = match self.settings.method() {
            Method::Figure1 => {
                Policy::Figure1 { delta: self.settings.delta(), comparisons: self.comparisons, widest: moves.widest() }
            }
            Method::Betting => {
                let risks = risks.unwrap_or_else(|| MoveRisks::split(self.budget.take(PLAIN_STAKE), PLAIN_CLIMBING));
                Policy::Betting { halting: risks.halting, climbing_each: risks.climbing.part(1.0 / moves.len() as f64) }
            }
        };
        let mut open = Neighbourhood::new(self.draws.enter_test(), numbers, moves, policy, self.settings.epsilon());
        open.review();
        Ok((
            open.passed.map_or_else(|| Halting::Open(Box::new(open)), Halting::Proven),
            Numbering::of(space, at, numbers),
        ))
    }

    fn demand_more(&mut self) {
        self.under_test_cache = None;
        self.demands += 1;
    }
}
