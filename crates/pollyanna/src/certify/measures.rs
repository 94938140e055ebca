//! Sets of assumptions as a space that the climber can move through, scored by agreement with a teacher.

use std::{
    ops::RangeInclusive,
    sync::{Arc, RwLock},
};

use foldhash::HashMap;
use palo_core::{Gain, Measure, MoveGains, Moves, Space};
use serde::{Deserialize, Serialize};

use crate::{Assumption, Chooser, Example, Grain, Heuristic, Theory, learn::Stages, repair, vote};

/// Enough for the neighbours of several elements.
const MOST_COMPILED: usize = 4096;

/// A theory's heuristics. A move adopts, replaces or retracts one assumption.
pub(super) struct Heuristics<'a> {
    pub theory: &'a Theory,
    pub candidates: Vec<Assumption>,
    compiled: RwLock<HashMap<Heuristic, Arc<Chooser>>>,
}

impl<'a> Heuristics<'a> {
    pub fn new(theory: &'a Theory) -> Self {
        Self { theory, candidates: theory.candidates(Grain::Coarse), compiled: RwLock::default() }
    }

    pub fn neighbour(&self, at: &Heuristic, number: usize) -> Option<Heuristic> {
        let neighbour = Heuristic { assumptions: at.assumptions.toggled(&self.candidates[number]), ..at.clone() };
        self.try_chooser(&neighbour).map(|_| neighbour)
    }

    pub fn chooser(&self, heuristic: &Heuristic) -> Arc<Chooser> {
        self.try_chooser(heuristic).expect("only operational heuristics are proposed")
    }

    fn try_chooser(&self, heuristic: &Heuristic) -> Option<Arc<Chooser>> {
        if let Some(known) = self.compiled.read().expect("no holder panics").get(heuristic) {
            return Some(known.clone());
        }
        let chooser = Arc::new(Chooser::new(self.theory, heuristic).ok()?);
        let mut compiled = self.compiled.write().expect("no holder panics");
        if compiled.len() >= MOST_COMPILED {
            compiled.clear();
        }
        compiled.insert(heuristic.clone(), chooser.clone());
        Some(chooser)
    }
}

/// How leaps are proposed from examples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LearnerKind {
    /// Beam search through sets of assumptions.
    #[default]
    Search,
    /// The voting method.
    Voting,
    /// Failure-driven repair of these assumptions, or of those that search finds.
    Repair(Option<crate::Assumptions>),
}

impl LearnerKind {
    /// The heuristic that this learner draws from `examples`.
    ///
    /// # Panics
    /// If the assumptions to repair do not fit the theory.
    pub fn fit(&self, theory: &Theory, examples: &[Example]) -> Heuristic {
        self.fit_sharing(theory, examples, &Stages::default())
    }

    pub(super) fn fit_sharing(&self, theory: &Theory, examples: &[Example], stages: &Stages) -> Heuristic {
        match self {
            Self::Search => stages.search(theory, examples).into(),
            Self::Voting => vote(theory, examples).into(),
            Self::Repair(start) => {
                let assumptions = start.clone().unwrap_or_else(|| stages.search(theory, examples));
                let repairs = repair(theory, &assumptions, examples).expect("the assumptions fit the theory");
                Heuristic { assumptions, repairs }
            }
        }
    }
}

/// Scores heuristics by their agreement with a teacher. A problem is all the examples from one episode.
pub(super) struct Agreement<'a> {
    heuristics: Heuristics<'a>,
    kind: LearnerKind,
    stages: &'a Stages,
}

impl<'a> Agreement<'a> {
    /// With leaps that this `kind` of learner proposes.
    pub fn new(theory: &'a Theory, kind: LearnerKind, stages: &'a Stages) -> Self {
        Self { heuristics: Heuristics::new(theory), kind, stages }
    }

    fn score(&self, heuristic: &Heuristic, examples: &[Example]) -> f64 {
        let chooser = self.heuristics.chooser(heuristic);
        crate::agreement(examples, |view| chooser.choose(view))
    }
}

impl Space for Agreement<'_> {
    type Element = Heuristic;

    fn range(&self, _: &Heuristic, _: &Heuristic) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, _: &Heuristic) -> usize {
        self.heuristics.candidates.len()
    }

    fn neighbour(&self, at: &Heuristic, number: usize) -> Option<Heuristic> {
        self.heuristics.neighbour(at, number)
    }

    fn measure_name(&self) -> String {
        "the chance that the teacher accepts the choice".to_owned()
    }
}

impl Measure for Agreement<'_> {
    type Problem = Vec<Example>;

    fn gain(&self, from: &Heuristic, to: &Heuristic, on: &Vec<Example>) -> Gain {
        Gain::exact(self.score(to, on) - self.score(from, on))
    }

    fn move_gains(&self, moves: &Moves<Heuristic>, on: &Vec<Example>, gains: &mut MoveGains) {
        let (at, theory) = (moves.at(), self.heuristics.theory);
        let (score, chooser) = (self.score(at, on), self.heuristics.chooser(at));
        for number in moves.live() {
            let assumption = &self.heuristics.candidates[number];
            // An assumption about what the choice never consults changes nothing.
            if at.repairs.is_empty() && !chooser.heeds(theory, assumption) {
                continue;
            }
            if let Some(to) = self.neighbour(at, number) {
                gains.add(number..number + 1, self.score(&to, on) - score);
            }
        }
    }

    fn propose(&self, at: &Heuristic, seen: &[Vec<Example>]) -> Option<Heuristic> {
        let examples = Some(seen.concat()).filter(|it| !it.is_empty())?;
        let fit = self.kind.fit_sharing(self.heuristics.theory, &examples, self.stages);
        // A search can stall where an earlier one, on fewer examples, did not.
        Some(if self.score(at, &examples) > self.score(&fit, &examples) { at.clone() } else { fit })
    }
}
