//! The learner: a climber, the problems that it remembers, and when to propose a leap from them.

mod memory;
mod proposing;
mod sample;
mod stream;
mod verdict;

use serde::{Deserialize, Serialize};
pub use verdict::Verdict;

use self::memory::Memory;
use crate::{Certificate, Climber, Error, Population, Settings, TryMeasure};

/// A fit is serious once it has seen this many problems for each ε in the largest gain.
const SERIOUS_FIT: f64 = 3.0;

/// Improves an element from problems: a [`sample`](Self::sample) that is all at hand, or a [`stream`](Self::stream).
///
/// It remembers the latest problems for [`Measure::propose`](crate::Measure::propose), and sees to it that no leap is tested on a problem that
/// it was fitted to. Calls can be mixed and repeated under the one δ, so long as no problem is given twice.
pub struct Learner<M: TryMeasure> {
    measure: M,
    state: LearnerState<M::Element, M::Problem>,
    /// The latest proposal, and how many problems had been remembered in all when it was made.
    guess: Option<(u64, Option<M::Element>)>,
}

/// All that a [`Learner`] knows but its measure: the part to store.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "E: Clone + Serialize, P: Serialize",
    deserialize = "E: Clone + Deserialize<'de>, P: Deserialize<'de>"
))]
pub struct LearnerState<E, P> {
    climber: Climber<E>,
    memory: Memory<P>,
    /// How many problems had been remembered at the last proposal.
    proposed_at: u64,
    /// The latest leap that was entered, and how many problems had been remembered then.
    latest_leap: Option<(u64, E)>,
    /// The latest elements that were suggested.
    #[serde(default)]
    suggested: Vec<E>,
    /// How many steps had been taken when a halt was last found to leave no large leap open.
    content_after: Option<usize>,
    next_look: u64,
    samples: u64,
    seed: Option<u64>,
    streamed: bool,
}

impl<M: TryMeasure> Learner<M> {
    /// A learner that stands at `start`.
    pub fn new(measure: M, start: M::Element, settings: Settings) -> Result<Self, Error> {
        let climber = Climber::new(&measure, start, settings)?;
        Ok(Self::resume(measure, LearnerState::new(climber, Memory::default())))
    }

    /// Goes on from a stored [`state`](Self::state). The measure must be the one that it was made with.
    ///
    /// If its moves are no longer numbered as they were, their tests begin again; see [`Space::numbering`](crate::Space::numbering).
    pub fn resume(measure: M, mut state: LearnerState<M::Element, M::Problem>) -> Self {
        // A fault of the domain comes up again, as an error, before anything is counted.
        let _ = state.climber.check_space(&measure);
        Self { measure, state, guess: None }
    }

    /// How many of the latest problems to keep for proposals; 65,536 by default. A sample is fitted whole.
    pub fn remembering(mut self, problems: usize) -> Self {
        self.state.memory.set_capacity(problems);
        self
    }

    /// Starts over from the current element with a new δ and no memory, for when the problems have changed.
    pub fn restart(&mut self) -> Result<(), Error> {
        let mut climber = self.state.climber.clone();
        climber.restart(&self.measure)?;
        self.state = LearnerState::new(climber, self.state.memory.emptied());
        self.guess = None;
        Ok(())
    }

    /// Changes ε; see [`Climber::set_epsilon`].
    pub fn set_epsilon(&mut self, epsilon: f64) -> Result<(), Error> {
        if epsilon < self.epsilon() {
            self.state.content_after = None;
        }
        self.state.climber.set_epsilon(&self.measure, epsilon)
    }

    /// What to store in order to [`resume`](Self::resume).
    pub fn state(&self) -> &LearnerState<M::Element, M::Problem> {
        &self.state
    }

    /// [`state`](Self::state), for when the learner is no longer needed.
    pub fn into_state(self) -> LearnerState<M::Element, M::Problem> {
        self.state
    }

    /// The domain.
    pub fn measure(&self) -> &M {
        &self.measure
    }

    /// The climber that this drives.
    pub fn climber(&self) -> &Climber<M::Element> {
        &self.state.climber
    }

    /// The element to use now.
    pub fn current(&self) -> &M::Element {
        self.climber().current()
    }

    /// The problems that are remembered: the latest ones, and all of a sample that has just been given.
    pub fn remembered(&self) -> &[M::Problem] {
        self.state.memory.problems()
    }

    /// Whether all that can be is proven: no move gains more than ε unless it is vetoed, and no leap seems to.
    pub fn is_done(&self) -> bool {
        self.climber().is_at_rest() && self.state.content_after == Some(self.climber().steps().len())
    }

    /// All that is proven so far. A halt is left out while a leap may still gain more than ε; to claim less costs no δ.
    pub fn certificate(&self) -> Certificate<M::Element> {
        let certificate = self.climber().certificate(&self.measure);
        Certificate {
            population: if self.state.streamed { Population::Stream } else { Population::Sample },
            seed: self.state.seed,
            halt: certificate.halt.filter(|_| self.is_done()),
            ..certificate
        }
    }

    fn epsilon(&self) -> f64 {
        self.climber().settings().epsilon()
    }

    /// The largest gain over the current element in units of ε. Halting takes about this many problems for each nat.
    fn scale(&self, leap: &M::Element) -> f64 {
        let range = self.measure.range(self.current(), leap);
        (range.end() - range.start()) / 2.0 / self.epsilon()
    }

    /// Whether enough problems have been seen for a fit to them to be near a local optimum.
    fn is_serious(&self, fit: &M::Element) -> bool {
        self.state.memory.seen() as f64 >= SERIOUS_FIT * self.scale(fit)
    }
}

impl<E: Clone + PartialEq, P> LearnerState<E, P> {
    /// The ε, δ and method that it was left with.
    pub fn settings(&self) -> Settings {
        self.climber.settings()
    }

    /// The element that the climb began with.
    pub fn start(&self) -> &E {
        self.climber.start()
    }

    fn new(climber: Climber<E>, memory: Memory<P>) -> Self {
        Self {
            climber,
            memory,
            proposed_at: 0,
            latest_leap: None,
            suggested: Vec::new(),
            content_after: None,
            next_look: 0,
            samples: 0,
            seed: None,
            streamed: false,
        }
    }
}
