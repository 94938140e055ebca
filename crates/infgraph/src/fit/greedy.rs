//! A good order of many leaves: next comes the one that ends the most open problems for its cost.
//!
//! On a flat list that is within a factor of 4 of the best order (Feige, Lovász and Tetali 2004, for equal costs).

use super::{Progress, Sample};

pub(super) fn leaves(sample: &Sample) -> Vec<usize> {
    let mut open = Totals::new(sample);
    let (all, mut is_open) = (open.clone(), vec![true; sample.seen.len()]);
    let (mut progress, mut leaves) = (Progress::new(sample.graph), Vec::new());
    loop {
        // Once no leaf ends an open problem, the rest go by how they did on all the problems.
        let merit = |leaf: usize| (open.rate(&progress, leaf), all.rate(&progress, leaf));
        let candidates = sample.leaves.iter().filter(|&&leaf| progress.may_go_for(leaf));
        let best = candidates.map(|&leaf| (merit(leaf), leaf)).reduce(|a, b| if b.0 > a.0 { b } else { a });
        let Some((_, leaf)) = best else { return leaves };
        progress.go_for(leaf);
        leaves.push(leaf);
        if open.ends[leaf] > 0.0 {
            for (context, is_open) in sample.seen.iter().zip(&mut is_open) {
                if *is_open && sample.attempt(leaf, context).ends {
                    *is_open = false;
                    open.add(sample, context, -1.0);
                }
            }
        }
    }
}

/// What each arc cost on some problems, and how many of them it ended.
#[derive(Clone)]
struct Totals {
    costs: Vec<f64>,
    ends: Vec<f64>,
}

impl Totals {
    fn new(sample: &Sample) -> Self {
        let zeros = vec![0.0; sample.graph.len()];
        let mut totals = Self { costs: zeros.clone(), ends: zeros };
        sample.seen.iter().for_each(|context| totals.add(sample, context, 1.0));
        totals
    }

    fn add(&mut self, sample: &Sample, context: &crate::Context, times: f64) {
        for (arc, (cost, ends)) in self.costs.iter_mut().zip(&mut self.ends).enumerate() {
            let attempt = sample.attempt(arc, context);
            *cost += times * attempt.cost;
            *ends += times * f64::from(attempt.ends);
        }
    }

    fn rate(&self, progress: &Progress, leaf: usize) -> f64 {
        self.ends[leaf] / progress.path(leaf).map(|arc| self.costs[arc]).sum::<f64>().max(f64::MIN_POSITIVE)
    }
}
