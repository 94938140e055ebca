//! Taking the steps that have been proven: at once, or at the end of a held stretch.

use super::{
    Climber,
    contender::{Contender, Halting},
};
use crate::{Baseline, Error, Evidence, Route, Space, Step};

/// An element that is proven better than the current one.
pub(super) struct Better<E> {
    to: Target<E>,
    by: Route,
    win: (Evidence, Baseline),
}

enum Target<E> {
    /// The leap at this place among those under test.
    Leap(usize),
    Neighbour(E),
}

impl<E: Clone + PartialEq> Climber<E> {
    /// Takes no step until [`settle`](Self::settle).
    ///
    /// Use it when the end is known. Climbing at the first chance locks in a fit to a few problems, which the rest
    /// are too few to unseat; while the climb is held, every leap is tested against the same element.
    pub fn hold(&mut self) {
        self.held = true;
    }

    /// The leaps that are proven and could be settled on, oldest first, each with whether it is a local optimum too.
    pub fn proven_leaps(&mut self) -> Vec<(E, bool)> {
        self.review_all();
        let proven = self.leaps.iter().filter(|leap| leap.has_won());
        proven.map(|leap| (leap.element.clone(), leap.halt().is_some())).collect()
    }

    /// Ends a hold by taking the latest proven leap, or else a proven move, if there is one.
    pub fn settle(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        self.check_space(space)?;
        self.held = false;
        self.review_all();
        if let Some(better) = self.surely_better(space) {
            self.climb(space, better)?;
        }
        self.open_incumbent(space)
    }

    /// Like [`settle`](Self::settle), but takes `preferred` if it is one of the [proven leaps](Self::proven_leaps).
    pub fn settle_on(&mut self, space: &impl Space<Element = E>, preferred: &E) -> Result<(), Error> {
        self.check_space(space)?;
        let place = self.leaps.iter().position(|leap| leap.element == *preferred);
        match place.and_then(|place| Some((place, self.leaps[place].win()?))) {
            Some((place, win)) => {
                self.held = false;
                self.climb(space, Better { to: Target::Leap(place), by: Route::Leap, win })
            }
            None => self.settle(space),
        }
    }

    /// Tests every move now, whether or not its turn has come, unless its numbering has yet to be checked.
    fn review_all(&mut self) {
        if self.knows_its_space {
            self.review_moves(true);
            self.halt_where_proven();
        }
    }

    /// Stops the tests that can no longer change what a held climb settles on.
    pub(super) fn drop_overtaken(&mut self) {
        if !self.held {
            return;
        }
        if self.incumbent.neighbourhood().is_some() && self.leaps.iter().any(Contender::has_won) {
            self.close_incumbent();
        }
        if let Some(finished @ 1..) = self.leaps.iter().rposition(|leap| leap.halt().is_some() && leap.has_won()) {
            self.drop_leaps(finished);
            self.under_test_cache = None;
        }
        let epsilon = self.settings.epsilon();
        for leap in &mut self.leaps {
            // A move that is proven, and looks larger than ε, will not pass the halting test.
            if leap.leader().is_some_and(|best| best.proof.is_some() && best.mean_gain > epsilon) {
                leap.halting = Halting::Idle(None);
                self.under_test_cache = None;
            }
        }
    }

    /// The climbing test: the latest proven leap, or else the best proven move. A held climb has neither.
    pub(super) fn surely_better(&self, space: &impl Space<Element = E>) -> Option<Better<E>> {
        if self.held || self.incumbent.is_refuted() {
            return None;
        }
        if let Some((place, win)) = self.leaps.iter().enumerate().rev().find_map(|(at, leap)| Some((at, leap.win()?))) {
            return Some(Better { to: Target::Leap(place), by: Route::Leap, win });
        }
        let best = self.incumbent.leader()?;
        let (proof, element) = (best.proof?, space.neighbour(self.current(), best.number)?);
        let place = self.leaps.iter().position(|leap| leap.element == element);
        let to = place.map_or(Target::Neighbour(element), Target::Leap);
        Some(Better { to, by: Route::Move, win: (proof, Baseline::Previous) })
    }

    pub(super) fn climb(&mut self, space: &impl Space<Element = E>, better: Better<E>) -> Result<(), Error> {
        let next = match better.to {
            Target::Neighbour(element) => self.arrive_at(space, element)?,
            Target::Leap(place) => {
                // Older leaps were fitted to fewer problems than this one.
                self.drop_leaps(place);
                self.leaps.remove(0)
            }
        };
        self.step(space, next, better.by, better.win)
    }

    /// The halting test: ends the tests of each contender whose moves have all passed it.
    pub(super) fn halt_where_proven(&mut self) {
        for contender in std::iter::once(&mut self.incumbent).chain(&mut self.leaps) {
            if let Some(halt) = contender.neighbourhood().and_then(|moves| moves.passed) {
                contender.halting = Halting::Proven(halt);
            }
        }
    }

    pub(super) fn withdraw_if_refuted(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        if self.incumbent.is_refuted() { self.withdraw(space) } else { Ok(()) }
    }

    /// Goes back to the start, as later problems contradict the steps. That only takes claims away, and frees no δ.
    ///
    /// The leaps go too, since their evidence came from the same earlier problems.
    fn withdraw(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        self.drop_leaps(self.leaps.len());
        self.trace_withdrawal();
        self.close_incumbent();
        self.steps.clear();
        self.incumbent = Contender::new(self.start.clone(), None, None, self.problems_used);
        (self.inherited_gain, self.withdrawn_after) = (0.0, Some(self.problems_used));
        self.open_incumbent(space)
    }

    fn step(
        &mut self,
        space: &impl Space<Element = E>,
        mut next: Contender<E>,
        by: Route,
        (evidence, better_than): (Evidence, Baseline),
    ) -> Result<(), Error> {
        if next.element == self.start {
            return self.withdraw(space);
        }
        // Gains add up, and δ covers the bounds of all the steps at once.
        let before = if better_than == Baseline::Previous { self.gain().low } else { 0.0 };
        self.inherited_gain = before + evidence.least_gain;
        self.trace_step(&mut next);
        self.steps.push(Step {
            to: next.element.clone(),
            by,
            better_than,
            after_problems: self.problems_used,
            evidence,
        });
        self.close_incumbent();
        next.over_current = None;
        self.incumbent = next;
        for mut leap in std::mem::take(&mut self.leaps) {
            self.rematch(space, &mut leap)?;
            self.leaps.push(leap);
        }
        self.open_incumbent(space)
    }
}
