//! A batch of queries spread over threads.

use std::sync::Mutex;

use palo_sat::Cnf;
use rayon::prelude::*;

use super::Cascade;
use crate::{Answer, Fallback};

/// A thread takes so many queries in a row, so that those with one context mostly stay together.
const BLOCK: usize = 512;
/// The first cascade works alone for this long, and so many times the theory's size, so that its copies start warm.
const WARM_UP: u64 = 4_000_000;
const WARM_UP_PER_SIZE: u64 = 100;

/// A [`Cascade`] for each of rayon's threads. They begin as copies of one, and then each learns by itself.
///
/// The answers never depend on the number of threads. To keep it so, a cascade that may give up works alone.
#[derive(Clone, Debug)]
pub struct Team {
    cascades: Vec<Cascade>,
}

impl Team {
    /// The copies are made once the work is seen to be worth them.
    pub fn new(cascade: Cascade) -> Self {
        Self { cascades: vec![cascade] }
    }

    /// The cascade that the others were made from, for questions that come one at a time.
    pub fn first(&mut self) -> &mut Cascade {
        &mut self.cascades[0]
    }

    /// How many cascades are at work.
    pub fn size(&self) -> usize {
        self.cascades.len()
    }

    /// The answer to each query, in order.
    pub fn ask_all(&mut self, queries: &Cnf) -> Vec<Answer> {
        let mut answers = vec![Answer::Unknown; queries.len()];
        let answer_block = |cascade: &mut Cascade, (block, answers): (usize, &mut [Answer])| {
            (block * BLOCK..).zip(answers).for_each(|(index, answer)| *answer = cascade.ask(&queries[index]));
        };
        let mut blocks = answers.chunks_mut(BLOCK).enumerate();
        while blocks.len() < 2 || !self.is_ready() {
            let Some(block) = blocks.next() else { return answers };
            answer_block(&mut self.cascades[0], block);
        }
        self.share(blocks, answer_block);
        answers
    }

    /// Gives each job to the first cascade that is free. A single one is not worth waking a thread for.
    pub(crate) fn share<T>(
        &mut self,
        jobs: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(&mut Cascade, T) + Sync,
    ) {
        if jobs.len() == 1 {
            return jobs.for_each(|job| work(self.first(), job));
        }
        let jobs = Mutex::new(jobs);
        let next_job = || jobs.lock().expect("no thread has panicked").next();
        let do_jobs = |cascade: &mut Cascade| std::iter::from_fn(next_job).for_each(|job| work(cascade, job));
        self.cascades.par_iter_mut().with_max_len(1).for_each(do_jobs);
    }

    /// Whether there are several cascades, after making them if it is time.
    fn is_ready(&mut self) -> bool {
        if let [first] = &self.cascades[..]
            && first.fallback == Fallback::Solve
            && first.stages.work > WARM_UP + WARM_UP_PER_SIZE * first.stages.theory.size()
        {
            let copies: Vec<Cascade> = (1..rayon::current_num_threads()).map(|_| first.clone()).collect();
            self.cascades.extend(copies);
        }
        self.cascades.len() > 1
    }
}
