//! How often the result is worse than the default, where nothing is better and some changes look it.

use anyhow::Result;

use super::{
    FIRST_SEED, problems,
    simulated::{in_runs, space, tune, values},
};
use crate::experiments::Record;

const RUNS: u64 = 300;

pub fn run(record: &mut Record) -> Result<()> {
    record.table("the default is optimal, and | trials | result worse | unproven best guess worse");
    let (trials, mut worst) = (record.size(10, 200), 0);
    for (world, trap) in problems::traps() {
        let (space, mut worse, mut worse_guesses) = (space(&world.knobs)?, 0, 0);
        for seed in FIRST_SEED..FIRST_SEED + trials {
            let (result, verdict) = tune(&world, in_runs(RUNS, seed))?;
            worse += u64::from(world.is_worse_than_default(&result));
            worse_guesses += u64::from(world.is_worse_than_default(&values(&space, &verdict.best_guess)));
        }
        record.row(format_args!("{trap} | {trials} | {worse} | {worse_guesses}"));
        worst = worst.max(worse);
    }
    record.figure("worst", format_args!("{worst} of {trials}"));
    let is_within = worst as f64 <= palo_core::DEFAULT_DELTA * trials as f64;
    record.full_size_goal(is_within, format_args!("worse in at most δ of each kind's trials: {worst} of {trials}"));
    Ok(())
}
