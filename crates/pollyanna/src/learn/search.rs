//! Beam search for the assumptions that best explain some examples.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashSet, fast::FixedState};
use rayon::prelude::*;

use crate::{Assumption, Assumptions, Example, Grain, Program, Theory};

const WIDTH: usize = 4;
/// How many rounds may pass with no gain while some example is unexplained.
const PATIENCE: usize = 3;
const MOST_ROUNDS: usize = 14;
/// More examples than this change the result less than they slow it.
const MOST_EXAMPLES: usize = 3000;
/// With over twice so many examples, neighbours are first tried on so many, or on a tenth if that is more.
const SCREEN: usize = 100;
/// How many of those go on to all the examples.
const SHORTLIST: usize = 32;
/// What it is worth, in examples, to tie just the options that the teacher ties.
const SAME_TIES: f64 = 0.3;
/// What an assumption costs, in examples, when the teacher can be matched exactly and when not.
const CHARGES: [f64; 2] = [0.02, 1.5];
/// What it costs, in examples, to multiply the steps by e.
const SLOWNESS: f64 = 0.1;

#[derive(Clone)]
struct Scored {
    assumptions: Assumptions,
    /// The examples that it gets wrong, in part or in whole.
    missed: f64,
    /// Whether it also ties just what the teacher ties.
    is_exact: bool,
    /// `missed` with the lesser faults added, but not the charge for its assumptions.
    loss: f64,
    /// A hash of its choices.
    behaviour: u64,
}

impl Scored {
    fn charged(&self, charge: f64) -> f64 {
        self.loss + charge * self.assumptions.len() as f64
    }
}

struct Search<'a> {
    theory: &'a Theory,
    examples: &'a [Example],
    candidates: Vec<Assumption>,
    tried: HashSet<Assumptions>,
    kept: Vec<Scored>,
}

/// The assumptions, beyond the root, that agree best with `examples`; of those that agree alike, the simplest.
///
/// Where none agrees with every example the teacher is taken to be noisy, and each assumption must earn its place.
pub fn search(theory: &Theory, examples: &[Example]) -> Assumptions {
    let examples = &examples[examples.len().saturating_sub(MOST_EXAMPLES)..];
    let candidates = theory.candidates(Grain::Coarse);
    let mut search = Search { theory, examples, candidates, tried: HashSet::default(), kept: Vec::new() };
    search.try_all(vec![Assumptions::default()], f64::INFINITY);
    let (mut expanded, mut stale) = (HashSet::default(), 0);
    for _ in 0..MOST_ROUNDS {
        let best = search.best(CHARGES[0]).clone();
        let mut behaviours = HashSet::default();
        let fresh =
            search.kept.iter().filter(|it| !expanded.contains(&it.assumptions) && behaviours.insert(it.behaviour));
        let beam: Vec<Scored> = fresh.take(WIDTH).cloned().collect();
        expanded.extend(beam.iter().map(|it| it.assumptions.clone()));
        let bound = beam.last().map_or(0.0, |worst| worst.loss) + 1.0;
        let mut neighbours: Vec<_> = beam.iter().flat_map(|it| search.neighbours(&it.assumptions)).collect();
        if stale == 1 {
            neighbours.extend(super::pairs::pairs(theory, &best.assumptions, &search.candidates, examples));
        }
        let shortlist = search.screened(neighbours, &beam);
        search.try_all(shortlist, bound);
        stale =
            if search.best(CHARGES[0]).charged(CHARGES[0]) < best.charged(CHARGES[0]) - 1e-3 { 0 } else { stale + 1 };
        if stale >= if best.is_exact { 1 } else { PATIENCE } {
            break;
        }
    }
    let charge = CHARGES[usize::from(search.best(CHARGES[0]).missed > 0.0)];
    search.pruned(charge)
}

impl Search<'_> {
    fn best(&self, charge: f64) -> &Scored {
        self.kept.iter().min_by(|a, b| a.charged(charge).total_cmp(&b.charged(charge))).expect("the root is kept")
    }

    /// The best, once no assumption in it is idle.
    fn pruned(&mut self, charge: f64) -> Assumptions {
        loop {
            let best = self.best(charge).clone();
            self.try_all(best.assumptions.iter().map(|it| best.assumptions.toggled(it)).collect(), f64::INFINITY);
            if self.best(charge).assumptions == best.assumptions {
                return best.assumptions;
            }
        }
    }

    /// One assumption retracted, or one adopted about something that still plays a part.
    fn neighbours(&self, from: &Assumptions) -> Vec<Assumptions> {
        let program = self.program(from);
        let adoptable = self.candidates.iter().filter(|it| program.heeds(self.theory, it) && !from.contains(it));
        from.iter().chain(adoptable).map(|it| from.toggled(it)).collect()
    }

    /// The new sets that do best on a few examples, up to half of which the beam's leader gets wrong. No two of them
    /// choose alike there.
    fn screened(&self, mut sets: Vec<Assumptions>, beam: &[Scored]) -> Vec<Assumptions> {
        let Some(leader) = beam.first().filter(|_| self.examples.len() > 2 * SCREEN) else { return sets };
        let (program, size) = (self.program(&leader.assumptions), SCREEN.max(self.examples.len() / 10));
        let (right, wrong): (Vec<_>, Vec<_>) =
            self.examples.iter().partition(|it| it.accepts(program.choose(&it.view)));
        // They alternate, since a score gives up on a bad start.
        let (mut wrong, mut right) = (wrong.into_iter(), right.into_iter());
        let next = |place: usize| {
            if place % 2 == 1 { wrong.next().or_else(|| right.next()) } else { right.next().or_else(|| wrong.next()) }
        };
        let few: Vec<Example> = (0..size).filter_map(next).cloned().collect();
        let score = |set: Assumptions, bound: f64| score(self.theory, &few, set, bound);
        let losses = beam.iter().filter_map(|it| score(it.assumptions.clone(), f64::INFINITY)).map(|it| it.loss);
        let (bound, mut behaviours) = (losses.fold(0.0, f64::max) + 1.0, HashSet::default());
        sets.retain(|set| !self.tried.contains(set));
        let mut scored: Vec<Scored> = sets.into_par_iter().filter_map(|set| score(set, bound)).collect();
        scored.sort_by(|a, b| a.charged(CHARGES[0]).total_cmp(&b.charged(CHARGES[0])));
        scored
            .into_iter()
            .filter(|it| behaviours.insert(it.behaviour))
            .take(SHORTLIST)
            .map(|it| it.assumptions)
            .collect()
    }

    fn program(&self, kept: &Assumptions) -> Program {
        Program::new(self.theory, kept).expect("it was compiled before")
    }

    fn try_all(&mut self, mut sets: Vec<Assumptions>, bound: f64) {
        sets.retain(|set| self.tried.insert(set.clone()) || bound.is_infinite());
        let scored: Vec<Scored> =
            sets.into_par_iter().filter_map(|set| score(self.theory, self.examples, set, bound)).collect();
        self.kept.extend(scored);
        self.kept.sort_by(|a, b| a.charged(CHARGES[0]).total_cmp(&b.charged(CHARGES[0])));
    }
}

/// Gives up once the loss is sure, or all but sure, to pass `bound`.
fn score(theory: &Theory, examples: &[Example], assumptions: Assumptions, bound: f64) -> Option<Scored> {
    let program = Program::new(theory, &assumptions).ok()?;
    let (mut missed, mut loss, mut steps, mut behaviour) = (0.0, 0.0, 1, FixedState::default().build_hasher());
    let count = examples.len() as f64;
    for (done, example) in (1..).map(f64::from).zip(examples) {
        let decision = program.decide(&example.view);
        let wrong = 1.0 - example.agreement(decision.choice);
        let untied = (example.choice - decision.choice).len() as f64 / example.choice.len().max(1) as f64;
        (missed, loss, steps) = (missed + wrong, loss + wrong + SAME_TIES * untied, steps + decision.steps);
        behaviour.write_u64(decision.choice.0);
        let due = bound * done / count;
        if loss > bound.min(due + 3.0 * due.sqrt() + 3.0) {
            return None;
        }
    }
    let is_exact = loss == 0.0;
    loss += SLOWNESS * (steps as f64).ln();
    Some(Scored { assumptions, missed, is_exact, loss, behaviour: behaviour.finish() })
}
