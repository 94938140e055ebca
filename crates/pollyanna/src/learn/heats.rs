//! Thinning the neighbours of a beam on a few examples, so that only the likeliest are compiled and scored on all.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::FixedState};
use rayon::prelude::*;

use super::search::{CHARGES, SLOWNESS};
use crate::{Assumptions, Example, Program, Theory, perform::Linker};

/// More linkers would each share too little.
pub(super) const MOST_LINKERS: usize = 4;
const LEAST_HEAT: usize = 8;
/// How many go on from the first heat. Each later heat doubles the examples so far, and halves the field.
const FIELD: usize = 128;
const FINALISTS: usize = 16;
/// How many go on that have chosen alike, and no better than the leader.
const MOST_ALIKE: usize = 8;

pub(super) struct Heats<'a> {
    theory: &'a Theory,
    examples: &'a [Example],
    linkers: Vec<Linker<'a>>,
}

struct Runner {
    assumptions: Assumptions,
    loss: f64,
    /// A hash of its choices so far.
    behaviour: u64,
    /// Its steps or, until those are counted, the terms that it still uses.
    size: u64,
}

impl Runner {
    fn charged(&self) -> f64 {
        self.loss + CHARGES[0] * self.assumptions.len() as f64 + SLOWNESS * (self.size as f64).ln_1p()
    }
}

impl<'a> Heats<'a> {
    pub fn new(theory: &'a Theory, examples: &'a [Example]) -> Self {
        let linkers = (0..rayon::current_num_threads().min(MOST_LINKERS)).map(|_| Linker::new(theory)).collect();
        Self { theory, examples, linkers }
    }

    /// The likeliest of `sets` to beat the beam, which is given as each member's loss on each example, leader first.
    pub fn finalists(&mut self, sets: Vec<Assumptions>, beam: &[&[f32]]) -> Vec<Assumptions> {
        // Only the leader's faults can show a gain, and only the rest can show a loss, so the two alternate.
        let (wrong, right): (Vec<usize>, Vec<usize>) = (0..self.examples.len()).partition(|at| beam[0][*at] > 0.0);
        let places = (0..self.examples.len()).flat_map(|place| [wrong.get(place), right.get(place)]);
        let order: Vec<usize> = places.flatten().copied().collect();

        let runner = |assumptions| Runner { assumptions, loss: 0.0, behaviour: 0, size: 0 };
        let (mut field, mut run): (Vec<Runner>, _) = (sets.into_iter().map(runner).collect(), 0);
        // Most of the faults with a noisy teacher are noise, so it takes more of them to see a gain.
        let first = LEAST_HEAT.max(wrong.len() / 2);
        while run < order.len() && field.len() > FINALISTS {
            let until = (2 * run).max(first).min(order.len());
            let loss = |losses: &[f32]| order[..until].iter().map(|at| f64::from(losses[*at])).sum::<f64>();
            let (leading, bound) = (loss(beam[0]), beam.iter().map(|it| loss(it)).fold(0.0, f64::max) + 1.0);
            self.run(&mut field, &order[run..until], bound);
            field.retain(|it| it.loss <= bound);
            if run == 0 && wrong.is_empty() {
                self.count_steps(&mut field);
            }
            field.sort_by(|a, b| a.charged().total_cmp(&b.charged()));
            // Most neighbours change no choice. A few of those are enough to cross a plateau.
            let (mut alike, is_last) = (HashMap::<u64, usize>::default(), until == order.len());
            field.retain(|it| {
                let count = alike.entry(it.behaviour).or_default();
                *count += 1;
                if is_last { *count <= MOST_ALIKE / 2 } else { *count <= MOST_ALIKE || it.loss < leading - 1e-6 }
            });
            field.truncate((FIELD * first / until).max(FINALISTS));
            run = until;
        }
        field.into_iter().take(FINALISTS).map(|it| it.assumptions).collect()
    }

    /// Once the teacher is matched only simplicity can gain, and then it is worth compiling to measure it.
    fn count_steps(&self, field: &mut Vec<Runner>) {
        field.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        field.truncate(field.partition_point(|it| it.loss == 0.0).max(3 * FINALISTS));
        field.par_iter_mut().for_each(|runner| match Program::new(self.theory, &runner.assumptions) {
            Ok(program) => runner.size = self.examples.iter().take(3).map(|it| program.decide(&it.view).steps).sum(),
            Err(_) => runner.loss = f64::INFINITY,
        });
    }

    /// Each runner stops once its loss is over `bound`.
    fn run(&mut self, field: &mut [Runner], heat: &[usize], bound: f64) {
        let share = field.len().div_ceil(self.linkers.len());
        self.linkers.par_iter_mut().zip(field.par_chunks_mut(share)).for_each(|(linker, field)| {
            // What a linker remembers of a few examples fits in its memory.
            for few in heat.chunks(LEAST_HEAT) {
                for runner in field.iter_mut().filter(|it| it.loss <= bound) {
                    if linker.link(&runner.assumptions).is_err() {
                        runner.loss = f64::INFINITY;
                    } else if runner.size == 0 {
                        runner.size = linker.size();
                    }
                    for &at in few {
                        if runner.loss > bound {
                            break;
                        }
                        let choice = linker.choose(at, &self.examples[at].view);
                        runner.loss += self.examples[at].loss(choice);
                        runner.behaviour = FixedState::default().hash_one((runner.behaviour, choice.0));
                    }
                }
            }
        });
    }
}
