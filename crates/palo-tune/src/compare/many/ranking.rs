//! The verdict on many candidates: their order, the proven choice, and which cannot be told from the leader.

use palo_core::{Certificate, Population, Trace};
use serde::Serialize;

use super::{
    pairwise::PairwiseTests,
    scores::{Scores, Terms},
};

/// What is proven of the first candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// Another is better.
    Improved,
    /// It is better than every other.
    FirstBetter,
    /// Neither.
    Undecided,
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// One candidate's standing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Place {
    /// Its number, from 0.
    pub index: usize,
    /// Its mean over its own runs, if it had any.
    pub mean: Option<f64>,
    /// How many those were.
    pub runs: usize,
    /// Its mean less the leader's, on the problems that both have run.
    pub difference: Option<f64>,
    /// Whether it is proven worse than the leader. If not, it cannot be told from it.
    pub is_worse: bool,
}

/// All these claims hold together, except with probability δ.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// What is proven of the first.
    pub outcome: Choice,
    /// The leader, which is not proven best unless every other [`is_worse`](Place::is_worse).
    pub best_guess: usize,
    /// Every candidate, the leader first.
    pub places: Vec<Place>,
    /// The proof of the highest candidate that is proven to beat the first.
    pub certificate: Certificate<usize>,
    /// How the evidence for that candidate grew, or else that for the leader.
    pub trace: Trace,
    /// Roughly how many more problems would prove the leader, where nothing is proven.
    pub more_problems: Option<u64>,
    /// The problems that were used. A group is one.
    pub problems: usize,
    /// Whether the choice rests on costs that repeat exactly, and on no test. It then speaks of the listed problems alone.
    pub is_exact: bool,
}

/// The candidates whose costs repeat exactly, and were all run on the first so many problems, which are all there are.
#[derive(Default)]
pub(super) struct Exact {
    pub candidates: Vec<usize>,
    pub problems: usize,
}

impl Ranking {
    /// The proven choice, or 0.
    pub fn result(&self) -> usize {
        *self.certificate.result()
    }

    /// The scores that were used.
    pub fn evaluations(&self) -> usize {
        self.places.iter().map(|place| place.runs).sum()
    }

    /// `order` has every candidate, the best first.
    pub(super) fn new(
        order: &[usize],
        scores: &Scores,
        exact: &Exact,
        tests: &mut PairwiseTests,
        terms: &Terms,
    ) -> Self {
        let (leader, all) = (order[0], scores.sizes.len());
        let is_exact = |candidate: usize| exact.candidates.contains(&candidate);
        let difference = |a: usize, b: usize| {
            let problems = if is_exact(a) && is_exact(b) { exact.problems } else { all };
            scores.mean(problems, |problem| Some(scores.get(a, problem)? - scores.get(b, problem)?)).0
        };
        let gain = |a: usize, b: usize| terms.sign() * difference(a, b).unwrap_or(0.0);
        let mut beats = |a: usize, b: usize| {
            gain(a, b) > 0.0 && (is_exact(a) && is_exact(b) || tests.between(a, b, scores).is_won())
        };
        let chosen = order.iter().copied().find(|candidate| beats(*candidate, 0));
        let place = |&index: &usize| {
            let mean = |problems| scores.mean(problems, |problem| scores.get(index, problem));
            Place {
                index,
                mean: mean(if is_exact(index) { exact.problems } else { all }).0,
                runs: mean(all).1,
                difference: difference(index, leader),
                is_worse: beats(leader, index),
            }
        };
        let places: Vec<Place> = order.iter().map(place).collect();
        let outcome = match chosen {
            Some(_) => Choice::Improved,
            None if leader == 0 && places[1..].iter().all(|place| place.is_worse) => Choice::FirstBetter,
            None => Choice::Undecided,
        };

        let (shown, saved) = (chosen.unwrap_or(leader), if terms.maximise { "score gained" } else { "cost saved" });
        let is_exact = is_exact(shown) && is_exact(0);
        let duel = (shown != 0 && !is_exact).then(|| tests.between(shown, 0, scores).duel.clone());
        let certificate = if is_exact {
            let measure = format!("mean {saved} on the inputs that were run, whose costs repeat exactly");
            let certificate = tests.duels.exact_certificate(shown, gain(shown, 0), exact.problems as u64, measure);
            certificate.about(Population::History, Some(terms.seed))
        } else {
            let by_count = || "the share of problems won, less the share lost".to_owned();
            let measure = terms.range.map_or_else(by_count, |_| format!("mean {saved} on a problem"));
            tests.duels.certificate(chosen.and(duel.as_ref()), measure).about(Population::Sample, Some(terms.seed))
        };
        Self {
            outcome,
            best_guess: leader,
            places,
            certificate,
            trace: duel.as_ref().map(|duel| duel.trace(chosen.is_some())).unwrap_or_default(),
            more_problems: duel.filter(|duel| !duel.is_won()).and_then(|duel| duel.more_problems()),
            problems: all,
            is_exact,
        }
    }
}
