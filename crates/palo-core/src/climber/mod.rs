//! The climber: Figure 1's loop as a state machine that the caller drives.

mod contender;
mod draws;
mod move_sums;
mod neighbourhood;
mod numbering;
mod pairing;
mod parallel;
mod policy;
mod resuming;
mod staking;
mod stepping;
mod stored;
mod tracing;

use std::sync::Arc;

pub use draws::PATIENCE;
use palo_stats::Budget;
pub use staking::{Leap, MOST_MOVES};

use self::{
    contender::{Contender, Halting},
    draws::{Answer, Draws},
    pairing::Pairing,
};
use crate::{
    Certificate, Error, GainInterval, Method, Outcome, Population, Report, Settings, Space, Step, Trace, Trial,
    trial::UnderTest,
};

/// Changes an element only on proof, and owns the δ that the proofs spend.
///
/// It holds no problem, domain or thread: [`ask`](Self::ask) says what to measure on the next problem, and
/// [`tell`](Self::tell) takes the result. Any number of trials may be out at once. Most programs want a
/// [`Learner`](crate::Learner), which drives one of these and proposes its leaps.
///
/// ```
/// use palo_core::{Climber, Gain, Leap, Outcome, Settings, Space};
///
/// /// Configurations that are run somewhere else, and score between 0 and 1.
/// struct Remote;
/// impl Space for Remote {
///     type Element = &'static str;
///     fn range(&self, _: &&str, _: &&str) -> std::ops::RangeInclusive<f64> { -1.0..=1.0 }
/// }
/// let score = |name: &str, run: u64| f64::from(name == "tuned" || run % 2 == 0);
///
/// let mut climber = Climber::new(&Remote, "default", Settings::new(0.05, 0.05)?)?;
/// climber.challenge(&Remote, Leap::new("tuned", 0.9))?;
/// while climber.outcome() == Outcome::Undecided {
///     let trial = climber.ask();
///     let gain = |from: &&str, to: &&str| Gain::exact(score(to, trial.draw()) - score(from, trial.draw()));
///     climber.tell(&Remote, trial.report(gain, |_, _| ()))?;
/// }
/// assert_eq!(*climber.current(), "tuned");
/// assert!(climber.problems_used() < 20);
/// # Ok::<(), palo_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Climber<E> {
    settings: Settings,
    start: E,
    steps: Vec<Step<E>>,
    incumbent: Contender<E>,
    /// Oldest first.
    leaps: Vec<Contender<E>>,
    held: bool,
    budget: Budget,
    /// What earlier steps have shown the current element to gain, at least.
    inherited_gain: f64,
    /// Figure 1's i, as of the last review.
    comparisons: u64,
    draws: Draws,
    problems_used: u64,
    evaluations: u64,
    withdrawn_after: Option<u64>,
    /// The attempts whose tests have ended.
    ended: Trace,
    under_test_cache: Option<Arc<UnderTest<E>>>,
    /// Goes up whenever an earlier [`UnderTest`] would no longer measure all that is needed.
    demands: u64,
    /// A stored climber does not until it has checked the moves.
    knows_its_space: bool,
}

impl<E: Clone + PartialEq> Climber<E> {
    /// A climber that stands at `start`, with all of δ to spend.
    pub fn new(space: &impl Space<Element = E>, start: E, settings: Settings) -> Result<Self, Error> {
        Self::begin(space, start, settings, Draws::default())
    }

    fn begin(space: &impl Space<Element = E>, start: E, settings: Settings, draws: Draws) -> Result<Self, Error> {
        let mut climber = Self {
            settings,
            incumbent: Contender::new(start.clone(), None, None, 0),
            start,
            steps: Vec::new(),
            leaps: Vec::new(),
            held: false,
            budget: Budget::new(settings.delta()),
            inherited_gain: 0.0,
            comparisons: 0,
            draws,
            problems_used: 0,
            evaluations: 0,
            withdrawn_after: None,
            ended: Trace::default(),
            under_test_cache: None,
            demands: 0,
            knows_its_space: true,
        };
        climber.open_incumbent(space)?;
        Ok(climber)
    }

    /// Starts over from the current element with a new δ, for when the problems have changed.
    ///
    /// The old certificate says nothing of the new problems. Answers to trials that are still out are ignored.
    pub fn restart(&mut self, space: &impl Space<Element = E>) -> Result<(), Error> {
        *self = Self::begin(space, self.current().clone(), self.settings, self.draws.afresh())?;
        Ok(())
    }

    /// Issues the next draw.
    pub fn ask(&mut self) -> Trial<E> {
        Trial { under_test: self.under_test(), draw: self.draws.issue() }
    }

    /// Takes a report. Reports may come in any order, and are counted in the order of their draws.
    ///
    /// Returns `false`, and counts nothing, if the draw already has an answer or was given up. A gain that is NaN or
    /// out of range is an error, and leaves the climber as it was.
    pub fn tell(&mut self, space: &impl Space<Element = E>, report: Report) -> Result<bool, Error> {
        self.check_space(space)?;
        if !self.draws.awaits(report.draw)? {
            return Ok(false);
        }
        self.contenders().try_for_each(|contender| contender.check(&report))?;
        self.receive(space, Answer::Told(report))?;
        Ok(true)
    }

    /// Gives up on a draw. That happens by itself once more than [`PATIENCE`] later answers are waiting for it.
    ///
    /// The hard problems may be the ones that get lost, so it counts as the worst case for every test. Halting then
    /// needs the share of lost draws to stay well below ε divided by the largest gain.
    pub fn abandon(&mut self, space: &impl Space<Element = E>, draw: u64) -> Result<(), Error> {
        self.check_space(space)?;
        if self.draws.awaits(draw)? { self.receive(space, Answer::Lost(draw)) } else { Ok(()) }
    }

    /// Counts an answer, and any later ones that were waiting for it.
    fn receive(&mut self, space: &impl Space<Element = E>, answer: Answer) -> Result<(), Error> {
        let mut next = self.draws.receive(answer);
        while let Some(answer) = next {
            self.turn_of_figure_1(space, &answer)?;
            self.withdraw_if_refuted(space)?;
            self.drop_overtaken();
            next = self.draws.next();
        }
        Ok(())
    }

    /// One turn of the loop in the paper's Figure 1. Betting replaces its two equations, and adds leaps to the moves.
    fn turn_of_figure_1(&mut self, space: &impl Space<Element = E>, answer: &Answer) -> Result<(), Error> {
        // L2: take one more problem, and score the neighbours on it.
        self.record(answer);
        self.review_moves(false);
        self.trace_points();
        // Equation 2: if some neighbour is surely better, climb to it and go back to L1.
        while let Some(better) = self.surely_better(space) {
            self.climb(space, better)?;
        }
        // Equation 3: if surely no neighbour is better by ε, halt.
        self.halt_where_proven();
        Ok(())
    }

    fn record(&mut self, answer: &Answer) {
        let contenders = std::iter::once(&mut self.incumbent).chain(&mut self.leaps);
        let gains: usize = contenders.map(|contender| contender.count(answer)).sum();
        self.problems_used += 1;
        self.evaluations += if answer.report().is_some() { gains as u64 } else { 0 };
    }

    /// Tests the moves whose turn has come, or all of them if `now`.
    fn review_moves(&mut self, now: bool) {
        for contender in std::iter::once(&mut self.incumbent).chain(&mut self.leaps) {
            let Halting::Open(neighbourhood) = &mut contender.halting else { continue };
            if !(now || neighbourhood.review_is_due()) {
                continue;
            }
            let before = (neighbourhood.live(), neighbourhood.need_exact);
            neighbourhood.review();
            if neighbourhood.passed.is_some() || before != (neighbourhood.live(), neighbourhood.need_exact) {
                self.under_test_cache = None;
                self.demands += u64::from(before.1 != neighbourhood.need_exact);
            }
            self.comparisons = neighbourhood.policy.comparisons();
        }
    }

    fn contenders(&self) -> impl Iterator<Item = &Contender<E>> {
        std::iter::once(&self.incumbent).chain(&self.leaps)
    }

    fn under_test(&mut self) -> Arc<UnderTest<E>> {
        if let Some(under_test) = &self.under_test_cache {
            return Arc::clone(under_test);
        }
        let mut under_test =
            UnderTest { current: self.current().clone(), pairs: Vec::new(), neighbourhoods: Vec::new() };
        for contender in self.contenders() {
            for (duel, from) in [(&contender.over_start, &self.start), (&contender.over_current, self.current())] {
                under_test
                    .pairs
                    .extend(duel.iter().map(|duel| (duel.entry.id, from.clone(), contender.element.clone())));
            }
            let moves = contender.neighbourhood().map(|open| (open.entry.id, open.moves(contender.element.clone())));
            under_test.neighbourhoods.extend(moves);
        }
        Arc::clone(self.under_test_cache.insert(Arc::new(under_test)))
    }

    /// The element to use now. It is never worse than the start, with probability at least 1 − δ.
    pub fn current(&self) -> &E {
        &self.incumbent.element
    }

    /// The element that the climb began with.
    pub fn start(&self) -> &E {
        &self.start
    }

    /// The steps taken so far.
    pub fn steps(&self) -> &[Step<E>] {
        &self.steps
    }

    /// ε, δ and the method.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// What is proven of the current element. The climber can always go on, though after a halt only by a leap.
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.incumbent.halt().is_some(), !self.steps.is_empty())
    }

    /// Whether no move is left to take: the climb has halted, or each move that stands in the way of that is vetoed.
    pub fn is_at_rest(&self) -> bool {
        self.incumbent.halt().is_some() || self.incumbent.neighbourhood().is_some_and(|moves| moves.is_blocked)
    }

    /// How many draws have been counted.
    pub fn problems_used(&self) -> u64 {
        self.problems_used
    }

    /// How many gains have been counted, the zeros that cost nothing included.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The neighbour that looks best, if any looks better than the current element. It is not proven.
    pub fn likeliest_neighbour(&self, space: &impl Space<Element = E>) -> Option<E> {
        space.neighbour(self.current(), self.incumbent.leader()?.number)
    }

    /// All that is proven so far.
    pub fn certificate(&self, space: &impl Space<Element = E>) -> Certificate<E> {
        let unproven =
            Certificate::at_start(self.start.clone(), self.settings, space.measure_name(), Population::Stream);
        Certificate {
            steps: self.steps.clone(),
            halt: self.incumbent.halt(),
            gain: self.gain(),
            withdrawn_after: self.withdrawn_after,
            ..unproven
        }
    }

    fn gain(&self) -> GainInterval {
        let interval = |pairing: &Pairing| pairing.test.interval(self.inherited_gain, self.settings.delta());
        self.incumbent.over_start.as_ref().map_or(GainInterval::NONE, interval)
    }

    /// Roughly how many more problems would prove the current element a local optimum, if it is one.
    pub(crate) fn problems_to_halt(&self) -> Option<u64> {
        self.incumbent.neighbourhood()?.problems_to_halt()
    }

    pub(crate) fn takes_leaps(&self) -> bool {
        self.settings.method() == Method::Betting
    }
}
