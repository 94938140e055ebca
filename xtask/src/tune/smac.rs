//! SMAC on a budget that it can finish: its own cost grows to minutes for one search of 2,000 runs.

use anyhow::Result;

use super::{
    peers::Job,
    problems,
    simulated::{in_runs, tune},
    world::INSTANCES,
};
use crate::support::{Goals, mean};

pub fn run(runs: u64, seeds: u64) -> Result<()> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for seed in 0..seeds {
        for world in problems::reference() {
            let job = Job { problem: world.name, knobs: &world.knobs, instances: INSTANCES, runs, seed };
            let answer = job.run("smac", |values, instance, seed| Ok(world.cost(values, instance, seed)))?;
            let (our, their) = (world.regret(&tune(&world, in_runs(runs, seed))?.0), world.regret(&answer.best));
            println!("{}, seed {seed}, {runs} runs each: regret {our:.3}, against SMAC's {their:.3}", world.name);
            ours.push(our);
            theirs.push(their);
        }
    }
    let (ours, theirs, mut goals) = (mean(ours), mean(theirs), Goals::default());
    goals.check(ours <= theirs, format_args!("{ours:.3} against {theirs:.3}"));
    goals.finish()
}
