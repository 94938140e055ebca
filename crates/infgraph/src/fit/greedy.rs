//! A good order of many leaves: next comes the one that ends the most open problems for its cost.

use super::{Progress, Sample};

pub(super) fn leaves(sample: &Sample) -> Vec<usize> {
    let mut open = Totals::new(sample);
    let mut is_open = vec![true; sample.seen.len()];
    let (mut progress, mut leaves) = (Progress::new(sample.graph), Vec::new());
    let (mut useful, mut spare) = (sample.leaves.clone(), sample.leaves.clone());
    spare.reverse();
    spare.sort_by(|&a, &b| open.rate(&progress, a).total_cmp(&open.rate(&progress, b)));
    loop {
        useful.retain(|&leaf| open.ends[leaf] > 0.0);
        let allowed = useful.iter().filter(|&&leaf| progress.may_go_for(leaf));
        let rated = allowed.map(|&leaf| (open.rate(&progress, leaf), leaf));
        let best = rated.reduce(|a, b| if b.0 > a.0 { b } else { a }).map(|(_, leaf)| leaf);
        // If no leaf ends an open problem, they go by how they did on all the problems.
        let Some(leaf) = best.or_else(|| next_spare(&mut spare, &progress)) else { return leaves };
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

/// The last of `spare` that may come next.
fn next_spare(spare: &mut Vec<usize>, progress: &Progress) -> Option<usize> {
    while spare.pop_if(|leaf| progress.is_placed(*leaf)).is_some() {}
    spare.iter().copied().rfind(|&leaf| progress.may_go_for(leaf))
}

/// What each arc cost on some problems, and how many of them it ended.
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
