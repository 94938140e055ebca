//! Fitting a heuristic's weights all together, by an evolution strategy on whole episodes.

use rand::{Rng, RngExt};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{
    race::decisions,
    weights::{Weights, dot},
};
use crate::{Arena, Assumptions, Domain, Program, View};

const GENERATIONS: usize = 60;
/// Each mutation is tried on so many episodes, which spreads the cost of compiling it.
const EPISODES_EACH: usize = 8;
/// The length of a mutation, in typical leads of the best option. A longer one finds what is best for a blurred heuristic.
const MUTATION: f64 = 0.45;
/// The length of the first generation's step, as a share of that. The last one's is a third as long.
const FIRST_STEP: f64 = 0.8;
/// The error of a fit grows with the square of its weights, so each of them needs about so many episodes from each.
const EPISODES_PER_PAIR_OF_WEIGHTS: usize = 100;
const MOST_WEIGHTS: usize = 48;
const MOST_VIEWS: usize = 1000;

/// `base` with the weights that seem to lose least after about so many `episodes`. Nothing here is proven.
pub(crate) fn evolve<A: Arena>(arena: &A, base: &Assumptions, episodes: usize, rng: &mut Pcg64) -> Option<Assumptions> {
    let (domain, pairs) = (arena.domain(), episodes / GENERATIONS / EPISODES_EACH / 2);
    let program = Program::new(domain.theory(), base).ok().filter(|_| pairs > 1)?;
    let met = decisions(arena, &program, MOST_VIEWS.min(episodes / 20), rng);
    let views: Vec<View> = met.iter().map(|(position, _)| domain.view(position)).collect();
    let most = (episodes / EPISODES_PER_PAIR_OF_WEIGHTS).isqrt().min(MOST_WEIGHTS);
    let weights = Weights::new(domain.theory(), base, &views, most)?;
    let loss = |point: &[f64], seeds: &[u64]| {
        let program = Program::new(domain.theory(), &weights.at(point)).ok()?;
        Some(seeds.iter().map(|seed| arena.loss(&|it, _| program.choose(&domain.view(it)), *seed)).sum::<f64>())
    };

    let (mut point, mut mean) = (vec![0.0; weights.dimensions()], vec![0.0; weights.dimensions()]);
    let each_way = MUTATION / (point.len() as f64).sqrt();
    for generation in 0..GENERATIONS {
        let trial = |_| {
            let mutation: Vec<f64> = point.iter().map(|_| if rng.random() { each_way } else { -each_way }).collect();
            (mutation, [(); EPISODES_EACH].map(|()| rng.next_u64()))
        };
        let trials: Vec<_> = (0..pairs).map(trial).collect();
        // A mutation and its opposite meet the same episodes, so that luck cancels.
        let gain = |(mutation, seeds): &(Vec<f64>, [u64; EPISODES_EACH])| {
            let moved = |sign: f64| point.iter().zip(mutation).map(|(at, by)| at + sign * by).collect::<Vec<_>>();
            loss(&moved(-1.0), seeds).zip(loss(&moved(1.0), seeds)).map_or(0.0, |(back, forth)| back - forth)
        };
        let gains: Vec<f64> = trials.par_iter().map(gain).collect();
        let step = FIRST_STEP * (1.0 - generation as f64 / (1.5 * GENERATIONS as f64));
        let scale = step / dot(&gains, &gains).sqrt().max(f64::MIN_POSITIVE);
        for ((mutation, _), gain) in trials.iter().zip(gains) {
            point.iter_mut().zip(mutation).for_each(|(at, by)| *at += gain * scale * by);
        }
        // The last points wander about the best one, and their mean is nearer to it.
        if generation >= GENERATIONS * 2 / 3 {
            mean.iter_mut().zip(&point).for_each(|(mean, at)| *mean += at / (GENERATIONS / 3) as f64);
        }
    }
    let seeds: Vec<u64> = (0..episodes / GENERATIONS).map(|_| rng.next_u64()).collect();
    let (fitted, unchanged) = rayon::join(|| loss(&mean, &seeds), || loss(&vec![0.0; mean.len()], &seeds));
    (fitted? < unchanged?).then(|| weights.at(&mean))
}
