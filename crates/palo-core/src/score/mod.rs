//! The shortest way in: a domain that is a scoring function.

mod elements;

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::elements::{Elements, Known};
use crate::{Cause, Error, Gain, Learner, MoveGains, Moves, Settings, Space, TryMeasure, Verdict, greedy};

/// A domain in which each element gets a score on each problem. Higher is better.
///
/// Here a shop chooses how many loaves to bake:
///
/// ```
/// use palo_core::{Cause, Outcome, Score, Settings};
///
/// /// A loaf costs 1 to bake and sells for 3, and the oven holds 12.
/// struct Bakery;
///
/// impl Score for Bakery {
///     type Element = i32;
///     type Problem = i32; // one day's demand
///     fn range(&self) -> std::ops::RangeInclusive<f64> { -12.0..=24.0 }
///     fn score(&self, loaves: &i32, demand: &i32) -> Result<f64, Cause> {
///         Ok(f64::from(3 * loaves.min(demand) - loaves))
///     }
///     fn neighbours(&self, loaves: &i32) -> Vec<i32> {
///         [loaves - 1, loaves + 1].into_iter().filter(|loaves| (0..=12).contains(loaves)).collect()
///     }
/// }
///
/// let demands = (0..2000).map(|day| 1 + day % 10);
/// let verdict = palo_core::climb(Bakery, 2, demands, Settings::new(0.05, 0.05)?, 1)?;
/// assert_eq!((verdict.outcome, verdict.result), (Outcome::Improved, 7));
/// assert!(verdict.certificate.gain.low > 2.0);
/// # Ok::<(), palo_core::Error>(())
/// ```
pub trait Score: Sized + Sync {
    /// What is being improved.
    type Element: Clone + PartialEq + Send + Sync;
    /// One thing that an element is asked to do. It carries any seed that the score depends on.
    type Problem: Send + Sync;

    /// The least and the most that any score can be. Never take them from the data.
    fn range(&self) -> RangeInclusive<f64>;

    /// How well `element` does on `problem`. It is asked once for each pair, and an error ends the climb.
    fn score(&self, element: &Self::Element, problem: &Self::Problem) -> Result<f64, Cause>;

    /// The elements that are one small change from `at`. Without any, no local optimum can be proven.
    fn neighbours(&self, _at: &Self::Element) -> Vec<Self::Element> {
        Vec::new()
    }

    /// Proposes any element that looks good so far. By default it is where the neighbours lead, greedily.
    ///
    /// It is tested only on later problems, so a poor proposal costs problems and never validity.
    fn propose(&self, seen: &Seen<Self>) -> Result<Option<Self::Element>, Error> {
        seen.climb_greedily(seen.current)
    }
}

/// Improves `start` on a sample of problems, which it shuffles with `seed`.
///
/// To stream, to suggest elements or to store the climb, give a [`Scored`] to a [`Learner`].
pub fn climb<S: Score>(
    score: S,
    start: S::Element,
    problems: impl IntoIterator<Item = S::Problem>,
    settings: Settings,
    seed: u64,
) -> Result<Verdict<S::Element>, Error> {
    let mut learner = Learner::new(Scored::new(score), start, settings)?;
    learner.sample(problems.into_iter().map(WithScores::from).collect(), seed)?;
    learner.try_verdict()
}

/// A [`Score`] as a domain for a [`Learner`], whose problems are [`WithScores`].
pub struct Scored<S: Score> {
    score: S,
    elements: Elements<S::Element>,
}

/// A problem, and the scores that elements have had on it. Only the problem is stored.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WithScores<P> {
    problem: P,
    #[serde(skip)]
    scores: Mutex<HashMap<u64, f64>>,
}

/// All that a proposer may know.
pub struct Seen<'a, S: Score> {
    /// The element to improve on.
    pub current: &'a S::Element,
    /// For any random choice. It is another for each proposal, and the same when a climb is run again.
    pub seed: u64,
    scored: &'a Scored<S>,
    problems: &'a [WithScores<S::Problem>],
}

impl<P> From<P> for WithScores<P> {
    fn from(problem: P) -> Self {
        Self { problem, scores: Mutex::default() }
    }
}

impl<P> WithScores<P> {
    fn scores(&self) -> MutexGuard<'_, HashMap<u64, f64>> {
        self.scores.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Score> Scored<S> {
    /// With no scores yet.
    pub fn new(score: S) -> Self {
        Self { score, elements: Elements::default() }
    }

    /// The domain.
    pub fn inner(&self) -> &S {
        &self.score
    }

    fn score_of(&self, known: &Known<S::Element>, on: &WithScores<S::Problem>) -> Result<f64, Error> {
        if let Some(score) = on.scores().get(&known.id) {
            return Ok(*score);
        }
        let (score, range) =
            (self.score.score(&known.element, &on.problem).map_err(Error::failed)?, self.score.range());
        if !range.contains(&score) {
            return Err(Error::ScoreOutOfRange { score, range });
        }
        Ok(*on.scores().entry(known.id).or_insert(score))
    }

    fn neighbours(&self, at: &Known<S::Element>) -> Arc<[Arc<Known<S::Element>>]> {
        self.elements.neighbours(at, |at| self.score.neighbours(at))
    }
}

impl<S: Score> Space for Scored<S> {
    type Element = S::Element;

    fn range(&self, _: &S::Element, _: &S::Element) -> RangeInclusive<f64> {
        let (least, most) = self.score.range().into_inner();
        least - most..=most - least
    }

    fn moves(&self, at: &S::Element) -> usize {
        self.neighbours(&self.elements.find(at)).len()
    }

    fn neighbour(&self, at: &S::Element, number: usize) -> Option<S::Element> {
        self.neighbours(&self.elements.find(at)).get(number).map(|known| known.element.clone())
    }

    fn measure_name(&self) -> String {
        "mean score".to_owned()
    }
}

impl<S: Score> TryMeasure for Scored<S> {
    type Problem = WithScores<S::Problem>;
    const PROPOSES_IN_TURN: bool = true;

    fn try_gain(&self, from: &S::Element, to: &S::Element, on: &Self::Problem) -> Result<Gain, Error> {
        let before = self.score_of(&self.elements.find(from), on)?;
        Ok(Gain::exact(self.score_of(&self.elements.find(to), on)? - before))
    }

    fn try_move_gains(
        &self,
        moves: &Moves<S::Element>,
        on: &Self::Problem,
        gains: &mut MoveGains,
    ) -> Result<(), Error> {
        let at = self.elements.find(moves.at());
        let (before, neighbours) = (self.score_of(&at, on)?, self.neighbours(&at));
        for number in moves.live() {
            gains.add(number..number + 1, self.score_of(&neighbours[number], on)? - before);
        }
        Ok(())
    }

    fn try_propose(
        &self,
        current: &S::Element,
        seen: &[Self::Problem],
        seed: u64,
    ) -> Result<Option<S::Element>, Error> {
        self.score.propose(&Seen { current, seed, scored: self, problems: seen })
    }
}

impl<S: Score> Seen<'_, S> {
    /// The problems so far.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = &S::Problem> {
        self.problems.iter().map(|seen| &seen.problem)
    }

    /// The scores of `element` on those problems, in their order. Only those that are not known yet are asked for.
    pub fn scores(&self, element: &S::Element) -> Result<Vec<f64>, Error> {
        let known = self.scored.elements.find(element);
        let scores: Vec<_> = self.problems.par_iter().map(|on| self.scored.score_of(&known, on)).collect();
        scores.into_iter().collect()
    }

    /// Each element that has been scored on any of those problems, with its mean score and how many they were.
    pub fn scores_so_far(&self) -> Vec<(S::Element, f64, usize)> {
        let summary = |known: Arc<Known<S::Element>>| {
            let scores: Vec<f64> = self.problems.iter().filter_map(|on| on.scores().get(&known.id).copied()).collect();
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            (!scores.is_empty()).then(|| (known.element.clone(), mean, scores.len()))
        };
        self.scored.elements.all().into_iter().filter_map(summary).collect()
    }

    /// The best element on those problems that the neighbours lead to from `from`, if any is better than that.
    pub fn climb_greedily(&self, from: &S::Element) -> Result<Option<S::Element>, Error> {
        greedy::climb(self.scored, from, self.problems)
    }
}
