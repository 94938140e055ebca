//! Climbing on tables of real measurements, with a proposer that changes one parameter.

use std::{cell::RefCell, collections::HashMap};

use anyhow::Result;
use palo_stats::Moments;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::{
    FIRST_SEED,
    rules::{self, TITLES, TRY_COSTS, World},
};
use crate::{
    experiments::Record,
    support::{self, geometric_mean},
    tune::{table::Table, world::keyed},
};

struct Replay<'a> {
    table: &'a Table,
    neighbours: &'a RefCell<HashMap<usize, Vec<usize>>>,
    noise: f64,
    random: Pcg64,
    /// The seed of the latest run.
    seed: u64,
}

impl World for Replay<'_> {
    fn start(&self) -> usize {
        self.table.default_row
    }

    fn instances(&self) -> usize {
        self.table.instances
    }

    fn noise(&self) -> f64 {
        self.noise
    }

    fn change(&mut self, kept: usize) -> usize {
        let mut known = self.neighbours.borrow_mut();
        *known.entry(kept).or_insert_with(|| self.table.neighbours(kept)).choose(&mut self.random).unwrap_or(&kept)
    }

    fn run(&mut self, row: usize, instance: usize) -> f64 {
        self.seed += 1;
        -self.table.cost(row, instance, self.seed)
    }

    fn true_gain(&self, row: usize) -> f64 {
        1.0 - self.table.regret(row)
    }
}

pub fn run(record: &mut Record) -> Result<()> {
    let mut folders: Vec<_> = std::fs::read_dir(support::data("tuning")?)?.flatten().map(|it| it.path()).collect();
    folders.sort();
    record.table(format_args!("table | instances | a change costs | {} | a perfect judge", TITLES.join(" | ")));
    let (seeds, mut ratios) = (FIRST_SEED..FIRST_SEED + record.size(3, 100), [Vec::new(), Vec::new()]);
    for folder in folders {
        let (table, neighbours) = (Table::read(&folder)?, RefCell::default());
        let repeats: Moments = (0..200).map(|seed| table.cost(table.default_row, 0, seed)).collect();
        let noise = repeats.mean_square_about(repeats.mean()).sqrt();
        for try_cost in TRY_COSTS {
            let replay = |seed: u64| Replay {
                table: &table,
                neighbours: &neighbours,
                noise,
                random: keyed(seed),
                seed: seed << 20,
            };
            let gains = rules::compare(try_cost, seeds.clone(), replay)?;
            let truths = gains.iter().map(|[truth, _]| *truth).chain([rules::ceiling(try_cost, seeds.clone(), replay)]);
            let cells: Vec<String> = truths.map(|truth| format!("{truth:.2}")).collect();
            record.row(format_args!("{} | {} | {try_cost} | {}", table.name, table.instances, cells.join(" | ")));
            ratios[usize::from(table.instances > 1)].push(rules::ratios(&gains));
        }
    }
    for (kind, ratios) in ["one workload", "instances"].into_iter().zip(ratios) {
        let [best, seeds] = [0, 1].map(|peer| geometric_mean(ratios.iter().map(|ratios| ratios[peer])));
        let goal = format!(
            "with {kind}, 1.4 times the best rule's gain and twice that of three seeds: {best:.2} and {seeds:.2}"
        );
        record.full_size_goal(best >= 1.4 && seeds >= 2.0, goal);
    }
    Ok(())
}
