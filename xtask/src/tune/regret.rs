//! The regret of our proven result on the simulated programs, beside that of the first release.

use anyhow::Result;
use palo_stats::Moments;

use super::{
    simulated::{in_runs, tune},
    suites::{overall, tabulate},
    world::World,
};
use crate::experiments::Record;

/// Earlier seeds were looked at, on these problems, while the search was being designed.
const FRESH_SEED: u64 = 2 * super::FIRST_SEED;
const BUDGETS: [(u64, &str); 2] = [(1000, "1,000 runs"), (667, "667 runs")];
/// What this experiment gave at 89d7fb3, for each suite and budget, and how many times that is allowed.
const RELEASED: [[f64; 2]; 2] = [[0.055, 0.117], [0.052, 0.081]];
const ALLOWED: f64 = 1.5;

pub fn run(record: &mut Record) -> Result<()> {
    let suites = tabulate(record, &BUDGETS.map(|(_, title)| title), measure)?;
    for ((suite, rows), released) in suites.into_iter().zip(RELEASED) {
        let ours = [0, 1].map(|budget| overall(&rows, budget).unwrap_or(f64::NAN));
        record.figure(suite, format_args!("{:.3}", ours[0]));
        for (((_, budget), ours), released) in BUDGETS.into_iter().zip(ours).zip(released) {
            let goal =
                format!("within {ALLOWED} times the first release's regret on the {suite} problems, at {budget}");
            record.full_size_goal(ours <= ALLOWED * released, format_args!("{goal}: {ours:.3} against {released:.3}"));
        }
    }
    Ok(())
}

fn measure(world: &World, _: usize, record: &mut Record) -> Result<Vec<Moments>> {
    let with_budget = |(runs, _)| {
        let regret = |seed| Ok(world.regret(&tune(world, in_runs(runs, seed))?.0));
        (FRESH_SEED..FRESH_SEED + record.size(2, 12)).map(regret).collect()
    };
    BUDGETS.into_iter().map(with_budget).collect()
}
