//! Learning with no teacher, from what is lost in whole episodes.

use std::ops::RangeInclusive;

use palo_core::{Gain, Learner, Measure, Settings, Space, Verdict};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::measures::Heuristics;
use crate::{
    Arena, Assumptions, Domain, Error, Heuristic,
    learn::{evolve, race},
};

/// The episodes that weights are fitted on, for each that the result is tested on.
const FITTING_EPISODES: usize = 40;

/// Scores heuristics on the episodes that seeds stand for.
struct Outcomes<'a, A> {
    arena: &'a A,
    heuristics: Heuristics<'a>,
    /// The winner of the races with its weights, unless the climber is to go one move at a time.
    leap: Option<Heuristic>,
}

impl<A: Arena> Space for Outcomes<'_, A> {
    type Element = Heuristic;

    fn range(&self, _: &Heuristic, _: &Heuristic) -> RangeInclusive<f64> {
        -self.arena.worst()..=self.arena.worst()
    }

    /// To certify every move would take hundreds of times the episodes that a leap does.
    fn moves(&self, _: &Heuristic) -> usize {
        if self.leap.is_some() { 0 } else { self.heuristics.candidates.len() }
    }

    fn neighbour(&self, at: &Heuristic, number: usize) -> Option<Heuristic> {
        self.heuristics.neighbour(at, number)
    }

    fn measure_name(&self) -> String {
        self.arena.measure_name()
    }
}

impl<A: Arena> Measure for Outcomes<'_, A> {
    type Problem = u64;

    fn gain(&self, from: &Heuristic, to: &Heuristic, seed: &u64) -> Gain {
        let loss = |heuristic: &Heuristic| {
            let chooser = self.heuristics.chooser(heuristic);
            self.arena.loss(&|position, _| chooser.choose(&self.arena.domain().view(position)), *seed)
        };
        Gain::exact(loss(from) - loss(to))
    }

    fn propose(&self, _: &Heuristic, _: &[u64]) -> Option<Heuristic> {
        self.leap.clone()
    }
}

/// Races sets of assumptions, fits the winner's weights, and tests that leap from the root on `episodes` that are new.
///
/// Figure 1 has no leaps, so under it the climber spends the episodes on single moves instead.
pub fn improve<A: Arena>(
    arena: &A,
    settings: Settings,
    episodes: usize,
    seed: u64,
    mut progress: impl FnMut(&Assumptions),
) -> Result<Verdict<Heuristic>, Error> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let racing_seed = rng.next_u64();
    let leap = (settings.method() == palo_core::Method::Betting).then(|| {
        let winner = race(arena, episodes, racing_seed, &mut progress);
        let weighed = evolve(arena, &winner, FITTING_EPISODES * episodes, &mut Pcg64::seed_from_u64(!racing_seed));
        weighed.inspect(progress).unwrap_or(winner).into()
    });
    let outcomes = Outcomes { arena, heuristics: Heuristics::new(arena.domain().theory()), leap };
    let mut learner = Learner::new(outcomes, Heuristic::default(), settings)?;
    learner.sample((0..episodes).map(|_| rng.next_u64()).collect(), seed)?;
    Ok(learner.verdict())
}
