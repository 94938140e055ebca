//! A simulated stream of changes, most of them useless, judged by noisy runs.

use anyhow::Result;
use rand::RngExt;

use super::{
    FIRST_SEED,
    rules::{self, TITLES, TRY_COSTS, World},
};
use crate::{
    experiments::Record,
    support::geometric_mean,
    tune::world::{gauss, keyed},
};

struct Stream {
    noise: f64,
    /// The standard deviation of the machine's step at each change.
    drift: f64,
    seed: u64,
    truths: Vec<f64>,
    machine: f64,
    runs: u64,
}

impl World for Stream {
    fn start(&self) -> usize {
        0
    }

    fn instances(&self) -> usize {
        1
    }

    fn noise(&self) -> f64 {
        self.noise
    }

    fn change(&mut self, kept: usize) -> usize {
        let (number, mut random) = (self.truths.len(), keyed(("change", self.seed, self.truths.len())));
        let (kind, size) = (random.random::<f64>(), -(1.0 - random.random::<f64>()).ln());
        self.truths.push(
            self.truths[kept]
                + size
                    * if kind < 0.25 {
                        0.0
                    } else if kind < 0.8 {
                        -1.5
                    } else {
                        1.0
                    },
        );
        self.machine += self.drift * gauss(("drift", self.seed, number));
        number
    }

    fn run(&mut self, candidate: usize, _: usize) -> f64 {
        self.runs += 1;
        self.truths[candidate] + self.machine + self.noise * gauss((self.seed, self.runs))
    }

    fn true_gain(&self, candidate: usize) -> f64 {
        self.truths[candidate]
    }
}

pub fn run(record: &mut Record) -> Result<()> {
    record.table(format_args!("a change costs | noise | drift a try | {}", TITLES.join(" | ")));
    let (seeds, mut ratios) = (FIRST_SEED..FIRST_SEED + record.size(10, 500), Vec::new());
    let steady = TRY_COSTS.into_iter().flat_map(|try_cost| [0.5, 1.0, 2.0, 4.0].map(|noise| (try_cost, noise, 0.0)));
    for (try_cost, noise, drift) in steady.chain([(1.0, 1.0, 0.5), (1.0, 1.0, 3.0)]) {
        let stream = |seed| Stream { noise, drift, seed, truths: vec![0.0], machine: 0.0, runs: 0 };
        let gains = rules::compare(try_cost, seeds.clone(), stream)?;
        let cells: Vec<String> = gains.iter().map(|[truth, believed]| format!("{truth:.1} ({believed:.1})")).collect();
        record.row(format_args!("{try_cost} | {noise} | {drift} | {}", cells.join(" | ")));
        ratios.extend((drift == 0.0).then(|| rules::ratios(&gains)));
    }
    let [best, seeds] = [0, 1].map(|peer| geometric_mean(ratios.iter().map(|ratios| ratios[peer])));
    record.full_size_goal(
        best >= 1.4,
        format_args!("without drift, 1.4 times the gain of each case's best rule, as a geometric mean: {best:.2}"),
    );
    record.full_size_goal(seeds >= 2.0, format_args!("twice that of three seeds: {seeds:.2}"));
    Ok(())
}
