//! How often the result is worse than the default, where nothing is better and some changes look it.

use anyhow::Result;

use super::{
    problems,
    simulated::{in_runs, space, tune, values},
};
use crate::support::Goals;

pub fn run(trials: u64, runs: u64) -> Result<()> {
    let mut goals = Goals::default();
    for world in problems::traps() {
        let (space, delta) = (space(&world.knobs)?, in_runs(runs, 0).delta);
        let (mut worse, mut worse_guesses) = (0, 0);
        for seed in 0..trials {
            let (result, verdict) = tune(&world, in_runs(runs, seed))?;
            worse += u64::from(world.is_worse_than_default(&result));
            worse_guesses += u64::from(world.is_worse_than_default(&values(&space, &verdict.best_guess)));
        }
        let found = format!(
            "{}: worse in {worse} of {trials} trials of {runs} runs; the best guess in {worse_guesses}",
            world.name
        );
        goals.check(worse as f64 <= delta * trials as f64, found);
    }
    goals.finish()
}
