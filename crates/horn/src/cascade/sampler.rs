//! When to make another model, and which literals to prefer in it.

use palo_sat::{Lit, Var};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{question::Question, reduction::FIRST};

/// The latest questions that were refuted count towards the share that the models caught.
const MEMORY: u64 = 512;
/// Of the work spent on misses, the least share that goes into new models.
const LEAST_SHARE: f64 = 0.02;
/// A model that replaces another adds little, unless the queries have changed.
const SHARE_WHEN_FULL: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Sampler {
    rng: Pcg64Mcg,
    /// The literals of the questions that no model had, since the last was made.
    missed: Vec<Lit>,
    shuffled: Vec<Lit>,
    hits: u64,
    misses: u64,
    /// The work that may go into models.
    credit: f64,
}

impl Sampler {
    pub fn new(variables: usize) -> Self {
        let shuffled = (FIRST..variables).map(|var| Var::new(var).positive()).collect();
        Self { rng: Pcg64Mcg::seed_from_u64(0), missed: Vec::new(), shuffled, hits: 1, misses: 0, credit: 0.0 }
    }

    #[inline]
    pub fn hit(&mut self, times: u64) {
        self.hits += times;
    }

    /// Notes a question that has a model, which took `work` to find. Returns whether a new model is due.
    ///
    /// Where models already catch most questions, a few more catch many of the others; elsewhere they are wasted.
    pub fn miss(&mut self, question: &Question, work: u64, is_full: bool) -> bool {
        if self.missed.len() < self.shuffled.len() {
            self.missed.extend(question.rest.iter().chain(question.context));
        }
        self.misses += 1;
        if self.misses == MEMORY {
            (self.hits, self.misses) = (self.hits / 2, self.misses / 2);
        }
        let caught = self.hits as f64 / (self.hits + self.misses) as f64;
        let share = (caught * caught).max(LEAST_SHARE) * if is_full { SHARE_WHEN_FULL } else { 1.0 };
        self.credit += share * work as f64;
        self.credit > 0.0
    }

    /// The literals that were missed, and then a random value for every variable in a random order.
    pub fn preferred(&mut self) -> &[Lit] {
        self.shuffled.shuffle(&mut self.rng);
        self.missed.extend(self.shuffled.iter().map(|lit| lit.var().lit(self.rng.random())));
        &self.missed
    }

    /// Pays for an attempt at a model.
    pub fn spend(&mut self, work: u64) {
        self.missed.clear();
        self.credit -= work as f64;
    }
}
