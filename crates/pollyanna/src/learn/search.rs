//! Beam search for the assumptions that best explain some examples.

use std::{
    hash::{BuildHasher, Hasher},
    sync::{Arc, Mutex},
};

use foldhash::{HashMap, HashSet, fast::FixedState};
use rayon::prelude::*;

use super::{heats::Heats, pairs::pairs};
use crate::{Assumption, Assumptions, Example, Grain, Program, Theory};

const WIDTH: usize = 4;
/// How many rounds may pass with no gain while some example is unexplained: from the root, and from a stage.
const PATIENCE: [usize; 2] = [3, 2];
/// The examples of the first stage, and how many times as many each later one has.
const FIRST_STAGE: usize = 24;
const GROWTH: usize = 3;
/// How many of its best sets one search hands to another.
const CARRIED: usize = 16;
/// A teacher that is missed on more than this share of the examples seems noisy.
const NOISY: f64 = 0.1;
const MOST_ROUNDS: usize = 14;
/// More examples than this change the result less than they slow it.
const MOST_EXAMPLES: usize = 3000;
/// What an assumption costs, in examples, when the teacher can be matched exactly and when not.
pub(super) const CHARGES: [f64; 2] = [0.02, 1.5];
/// What it costs, in examples, to multiply the steps by e.
pub(super) const SLOWNESS: f64 = 0.1;

#[derive(Clone)]
struct Scored {
    assumptions: Assumptions,
    /// The examples that it gets wrong, in part or in whole.
    missed: f64,
    /// Its loss on each example.
    losses: Vec<f32>,
    /// Their sum with its slowness added, but not the charge for its assumptions.
    loss: f64,
    /// A hash of its choices.
    behaviour: u64,
}

impl Scored {
    fn charged(&self, charge: f64) -> f64 {
        self.loss + charge * self.assumptions.len() as f64
    }

    /// Whether it ties just what the teacher ties, too.
    fn is_exact(&self) -> bool {
        self.losses.iter().all(|loss| *loss == 0.0)
    }
}

/// The assumptions, beyond the root, that agree best with `examples`; of those that agree alike, the simplest.
///
/// Where none agrees with every example the teacher is taken to be noisy, and each assumption must earn its place.
pub fn search(theory: &Theory, examples: &[Example]) -> Assumptions {
    Stages::default().search(theory, examples)
}

/// What searches on one theory found from the first few of their examples.
///
/// A search goes on from the best sets for the first third or more of its examples, which were found in the same way.
/// So searches whose examples begin alike share that work, and yet each result depends on its own examples alone.
#[derive(Default)]
pub(crate) struct Stages(Mutex<HashMap<u64, Arc<[Assumptions]>>>);

impl Stages {
    pub fn search(&self, theory: &Theory, examples: &[Example]) -> Assumptions {
        let mut search = self.run(theory, &examples[examples.len().saturating_sub(MOST_EXAMPLES)..], false);
        let charge = CHARGES[usize::from(search.best(CHARGES[0]).missed > 0.0)];
        search.pruned(charge)
    }

    fn run<'a>(&self, theory: &'a Theory, examples: &'a [Example], is_stage: bool) -> Search<'a> {
        let stages = std::iter::successors(Some(FIRST_STAGE), |count| Some(count * GROWTH));
        let Some(count) = stages.take_while(|count| *count < examples.len()).last() else {
            return Search::from_root(theory, examples);
        };
        let earlier = self.stage(theory, &examples[..count]);
        let mut search = Search::new(theory, examples, &earlier);
        if !(search.kept[0].is_exact() && search.kept[0].assumptions == earlier[0]) {
            search.climb(PATIENCE[1]);
        }
        // Few examples can lead into a blind alley. A noisy teacher is never matched, so only its stages start again.
        if !search.kept[0].is_exact() && (is_stage || search.kept[0].missed < NOISY * examples.len() as f64) {
            search.try_all(Search::from_root(theory, examples).leaders().collect());
        }
        search
    }

    fn stage(&self, theory: &Theory, examples: &[Example]) -> Arc<[Assumptions]> {
        let (key, found) = (FixedState::default().hash_one(examples), || self.0.lock().expect("no holder panics"));
        // The lock is not held during the search, whose threads may take up another search while they wait.
        let known = found().get(&key).cloned();
        known.unwrap_or_else(|| {
            let mut search = self.run(theory, examples, true);
            let sparing = search.pruned(CHARGES[1]);
            found().entry(key).or_insert(search.leaders().chain([sparing]).collect()).clone()
        })
    }
}

struct Search<'a> {
    theory: &'a Theory,
    examples: &'a [Example],
    tried: HashSet<Assumptions>,
    /// The best first.
    kept: Vec<Scored>,
}

impl<'a> Search<'a> {
    fn new(theory: &'a Theory, examples: &'a [Example], starts: &[Assumptions]) -> Self {
        let mut search = Self { theory, examples, tried: HashSet::default(), kept: Vec::new() };
        search.try_all([&[Assumptions::default()], starts].concat());
        search
    }

    fn from_root(theory: &'a Theory, examples: &'a [Example]) -> Self {
        let mut search = Self::new(theory, examples, &[]);
        search.climb(PATIENCE[0]);
        search
    }

    fn leaders(self) -> impl Iterator<Item = Assumptions> {
        self.kept.into_iter().take(CARRIED).map(|it| it.assumptions)
    }

    /// Ends after `patience` rounds with no gain, or after one once every example is explained.
    fn climb(&mut self, patience: usize) {
        let (candidates, mut heats) = (self.theory.candidates(Grain::Coarse), Heats::new(self.theory, self.examples));
        let (mut expanded, mut stale) = (HashSet::default(), 0);
        for _ in 0..MOST_ROUNDS {
            let (best, mut behaviours) = (self.kept[0].clone(), HashSet::default());
            let fresh =
                self.kept.iter().filter(|it| !expanded.contains(&it.assumptions) && behaviours.insert(it.behaviour));
            let beam: Vec<&Scored> = fresh.take(WIDTH).collect();
            if beam.is_empty() {
                break;
            }
            expanded.extend(beam.iter().map(|it| it.assumptions.clone()));
            let mut neighbours: Vec<_> =
                beam.iter().flat_map(|it| self.neighbours(&it.assumptions, &candidates)).collect();
            if stale == 1 {
                neighbours.extend(pairs(self.theory, &best.assumptions, &candidates, self.examples));
            }
            let mut seen = HashSet::default();
            neighbours.retain(|set| !self.tried.contains(set) && seen.insert(FixedState::default().hash_one(set)));
            let finalists = heats.finalists(neighbours, &beam.iter().map(|it| &it.losses[..]).collect::<Vec<_>>());
            self.try_all(finalists);
            stale = if self.kept[0].charged(CHARGES[0]) < best.charged(CHARGES[0]) - 1e-3 { 0 } else { stale + 1 };
            if stale >= if best.is_exact() { 1 } else { patience } {
                break;
            }
        }
    }

    fn best(&self, charge: f64) -> &Scored {
        self.kept.iter().min_by(|a, b| a.charged(charge).total_cmp(&b.charged(charge))).expect("the root is kept")
    }

    /// The best, once no assumption in it is idle.
    fn pruned(&mut self, charge: f64) -> Assumptions {
        loop {
            let best = self.best(charge).assumptions.clone();
            self.try_all(best.iter().map(|it| best.toggled(it)).collect());
            if self.best(charge).assumptions == best {
                return best;
            }
        }
    }

    /// One assumption retracted, or one adopted about something that still plays a part.
    fn neighbours(&self, from: &Assumptions, candidates: &[Assumption]) -> Vec<Assumptions> {
        let program = Program::new(self.theory, from).expect("it was compiled before");
        let adoptable = candidates.iter().filter(|it| program.heeds(self.theory, it) && !from.contains(it));
        from.iter().chain(adoptable).map(|it| from.toggled(it)).collect()
    }

    fn try_all(&mut self, mut sets: Vec<Assumptions>) {
        sets.retain(|set| self.tried.insert(set.clone()));
        self.kept.par_extend(sets.into_par_iter().filter_map(|set| score(self.theory, self.examples, set)));
        self.kept.sort_by(|a, b| a.charged(CHARGES[0]).total_cmp(&b.charged(CHARGES[0])));
    }
}

fn score(theory: &Theory, examples: &[Example], assumptions: Assumptions) -> Option<Scored> {
    let (program, mut losses) = (Program::new(theory, &assumptions).ok()?, Vec::with_capacity(examples.len()));
    let (mut missed, mut steps, mut behaviour) = (0.0, 1, FixedState::default().build_hasher());
    for example in examples {
        let decision = program.decide(&example.view);
        (missed, steps) = (missed + 1.0 - example.agreement(decision.choice), steps + decision.steps);
        losses.push(example.loss(decision.choice) as f32);
        behaviour.write_u64(decision.choice.0);
    }
    let loss = losses.iter().copied().map(f64::from).sum::<f64>() + SLOWNESS * (steps as f64).ln();
    Some(Scored { assumptions, missed, losses, loss, behaviour: behaviour.finish() })
}
