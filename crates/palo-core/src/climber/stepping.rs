//! Taking the steps that have been proven: at once, or at the end of a held stretch.

use super::{
    Climber,
    contender::{Contender, Halting},
};
use crate::{Baseline, Error, Evidence, Route, Space, Step};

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
        self.review_moves(true);
        let proven = self.leaps.iter().filter(|leap| leap.has_won());
        proven.map(|leap| (leap.element.clone(), leap.halt().is_some())).collect()
    }

    /// Ends a hold by taking the latest proven leap, or else a proven move, if there is one.
    pub fn settle(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        self.held = false;
        self.review_moves(true);
        if !self.take_leap(space)? {
            self.take_move(space)?;
        }
        self.open_incumbent(space)
    }

    /// Like [`settle`](Self::settle), but takes `preferred` if it is one of the [proven leaps](Self::proven_leaps).
    pub fn settle_on(&mut self, space: &impl Space<Element = E>, preferred: &E) -> Result<(), Error> {
        let place = self.leaps.iter().position(|leap| leap.element == *preferred);
        match place.and_then(|place| Some((place, self.leaps[place].win()?))) {
            Some((place, win)) => {
                self.held = false;
                self.adopt_leap(space, place, Route::Leap, win)
            }
            None => self.settle(space),
        }
    }

    /// Stops the tests that can no longer change what a held climb settles on.
    pub(super) fn drop_overtaken(&mut self) {
        if self.incumbent.neighbourhood().is_some() && self.leaps.iter().any(Contender::has_won) {
            self.close_incumbent();
        }
        if let Some(finished @ 1..) = self.leaps.iter().rposition(|leap| leap.halt().is_some() && leap.has_won()) {
            self.drop_leaps(finished);
            self.line_up = None;
        }
        let epsilon = self.settings.epsilon();
        for leap in &mut self.leaps {
            // A move that is proven, and looks larger than ε, will not pass the halting test.
            if leap.leader().is_some_and(|best| best.proof.is_some() && best.mean_gain > epsilon) {
                leap.halting = Halting::Idle(None);
                self.line_up = None;
            }
        }
    }

    /// Takes the latest proven leap, and says whether there was one.
    pub(super) fn take_leap(&mut self, space: &impl Space<Element = E>) -> Result<bool, Error> {
        let latest = self.leaps.iter().enumerate().rev().find_map(|(place, leap)| Some((place, leap.win()?)));
        let Some((place, win)) = latest else { return Ok(false) };
        self.adopt_leap(space, place, Route::Leap, win)?;
        Ok(true)
    }

    /// Takes the best proven move, and says whether there was one.
    pub(super) fn take_move(&mut self, space: &impl Space<Element = E>) -> Result<bool, Error> {
        let Some((number, proof)) = self.incumbent.leader().and_then(|best| Some((best.number, best.proof?))) else {
            return Ok(false);
        };
        let Some(element) = space.neighbour(self.current(), number) else { return Ok(false) };
        let win = (proof, Baseline::Previous);
        match self.leaps.iter().position(|leap| leap.element == element) {
            Some(place) => self.adopt_leap(space, place, Route::Move, win)?,
            None => {
                let next = self.arrive_at(space, element)?;
                self.step(space, next, Route::Move, win)?;
            }
        }
        Ok(true)
    }

    /// Goes back to the start, as later problems contradict the steps. That only takes claims away, and frees no δ.
    ///
    /// The leaps go too, since their evidence came from the same earlier problems.
    pub(super) fn withdraw(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        self.drop_leaps(self.leaps.len());
        self.trace_withdrawal();
        self.close_incumbent();
        self.steps.clear();
        self.incumbent = Contender::new(self.start.clone(), None, None, self.problems_used);
        (self.inherited_gain, self.withdrawn_after) = (0.0, Some(self.problems_used));
        self.open_incumbent(space)
    }

    /// Older leaps were fitted to fewer problems than this one, and are dropped.
    fn adopt_leap(
        &mut self,
        space: &impl Space<Element = E>,
        place: usize,
        by: Route,
        win: (Evidence, Baseline),
    ) -> Result<(), Error> {
        let next = self.leaps.remove(place);
        self.drop_leaps(place);
        self.step(space, next, by, win)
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
        self.inherited_gain = if better_than == Baseline::Previous { self.gain().low } else { 0.0 };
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
