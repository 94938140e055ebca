//! What has been proven, and the evidence for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Method, Settings};

/// What is proven of the result, with probability at least 1 − δ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It is no worse than the start, and no single move gains more than ε.
    LocalOptimum,
    /// It is better than the start.
    Improved,
    /// Nothing. The result is the start, unchanged.
    Undecided,
}

/// The problems that a certificate speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Population {
    /// The problems were shuffled: it speaks of whatever they are an independent sample of.
    Sample,
    /// The problems kept their order: it speaks of their source, if they are independent draws from one that does not
    /// change.
    Stream,
    /// The problems are a history in time: it speaks only of those that it tested, and δ does not cover the future.
    History,
}

/// The claim, and every step that leads to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certificate<E> {
    /// What a gain measures.
    pub measure: String,
    /// The problems that the claim is about.
    pub population: Population,
    /// The tests that were used.
    pub method: Method,
    /// A gain too small to care about.
    pub epsilon: f64,
    /// The chance that any step, or the halt, is false.
    pub delta: f64,
    /// The seed of the latest shuffle, if there was one.
    pub seed: Option<u64>,
    /// The element that the climb began with.
    pub start: E,
    /// Each change, first to last.
    pub steps: Vec<Step<E>>,
    /// The evidence that no move from the result gains more than ε.
    pub halt: Option<Halt>,
    /// What the result gains over the start.
    pub gain: GainInterval,
    /// How many problems had been used when the steps before these were last withdrawn, as later problems refuted them.
    ///
    /// It is a sign that the problems have changed, or were sorted.
    #[serde(default)]
    pub withdrawn_after: Option<u64>,
}

/// One proven change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step<E> {
    /// The new element.
    pub to: E,
    /// How it was reached.
    pub by: Route,
    /// What it was proven better than.
    pub better_than: Baseline,
    /// How many problems had been used in all when the step was taken.
    pub after_problems: u64,
    /// The test that it passed.
    pub evidence: Evidence,
}

/// How a step's element was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// It is a neighbour of the element before.
    Move,
    /// It was proposed.
    Leap,
}

/// What a step was proven better than.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Baseline {
    /// The element before it, and so the start too.
    Previous,
    /// The start. Such a step is taken only to a proven local optimum that also kept up with the element before.
    Start,
}

/// One test that passed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The problems that it was tested on, none of which it was fitted to.
    pub problems: u64,
    /// The mean gain on them. Having passed a test, it is likely to be too high.
    pub mean_gain: f64,
    /// The least that the step gains, by this same test.
    #[serde(default)]
    pub least_gain: f64,
    /// The share of δ that this test used.
    pub risk: f64,
    /// The logarithm of the wealth won by betting; a test passes at ln(1/risk). Figure 1 has none.
    pub log_wealth: Option<f64>,
}

/// The halting test that passed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    /// The moves that were each proven to gain at most ε.
    pub moves: usize,
    /// The problems that this took.
    pub problems: u64,
    /// The share of δ that it used.
    pub risk: f64,
}

/// The mean gain over the start, from problems that the result was not fitted to.
///
/// It allows for every challenger that was tried, and for looking at any time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GainInterval {
    /// The figure to quote. It is above the true gain with probability at most δ.
    pub low: f64,
    /// The observed mean, which may be too high. There is none until a problem has tested the result.
    pub estimate: Option<f64>,
    /// The most that the gain can be.
    pub high: f64,
    /// The chance that the interval holds the gain. Its upper end has a risk of its own, on top of δ.
    pub confidence: f64,
    /// The problems behind the estimate.
    pub problems: u64,
}

impl<E> Certificate<E> {
    /// The certificate of a climb that has proven nothing.
    pub(crate) fn at_start(start: E, settings: Settings, measure: String, population: Population) -> Self {
        Self {
            measure,
            population,
            method: settings.method(),
            epsilon: settings.epsilon(),
            delta: settings.delta().get(),
            seed: None,
            start,
            steps: Vec::new(),
            halt: None,
            gain: GainInterval::NONE,
            withdrawn_after: None,
        }
    }

    /// The same proofs, said of the problems that they were really drawn from, by `seed` if they were shuffled.
    pub fn about(self, population: Population, seed: Option<u64>) -> Self {
        Self { population, seed, ..self }
    }

    /// What is proven.
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.halt.is_some(), !self.steps.is_empty())
    }

    /// The element that it is proven of.
    pub fn result(&self) -> &E {
        self.steps.last().map_or(&self.start, |step| &step.to)
    }

    /// The same certificate with its elements in another form, such as names.
    pub fn map<F>(self, mut convert: impl FnMut(E) -> F) -> Certificate<F> {
        let Self { measure, population, method, epsilon, delta, seed, start, steps, halt, gain, withdrawn_after } =
            self;
        let start = convert(start);
        let steps = steps.into_iter().map(|step| step.map(&mut convert)).collect();
        Certificate { measure, population, method, epsilon, delta, seed, start, steps, halt, gain, withdrawn_after }
    }
}

impl<E> Step<E> {
    pub(crate) fn map<F>(self, convert: impl FnOnce(E) -> F) -> Step<F> {
        let Self { to, by, better_than, after_problems, evidence } = self;
        Step { to: convert(to), by, better_than, after_problems, evidence }
    }
}

impl GainInterval {
    /// What the start gains over itself.
    pub(crate) const NONE: Self = Self { low: 0.0, estimate: Some(0.0), high: 0.0, confidence: 1.0, problems: 0 };
}

impl Outcome {
    pub(crate) fn of(halted: bool, climbed: bool) -> Self {
        match (halted, climbed) {
            (true, _) => Self::LocalOptimum,
            (false, true) => Self::Improved,
            (false, false) => Self::Undecided,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::LocalOptimum => "local-optimum",
            Self::Improved => "improved",
            Self::Undecided => "undecided",
        })
    }
}
