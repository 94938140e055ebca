//! Our tuner on a simulated program, through the ask/tell library.

use anyhow::Result;
use palo_files::Source;
use palo_tune::{Configuration, Draft, Ending, Measured, Settings, Space, Tuner, Verdict};

use super::world::{INSTANCES, Knob, TIMEOUT, Values, World, parameter_file, start_file};

pub fn space(knobs: &[Knob]) -> Result<Space> {
    space_without(knobs, &[])
}

/// A space with forbidden combinations, which are written in R.
pub fn space_without(knobs: &[Knob], forbidden: &[String]) -> Result<Space> {
    let file = format!("{}[forbidden]\n{}", parameter_file(knobs), forbidden.join("\n"));
    let draft = Draft::default().with_file(Source::from_bytes("parameters", file))?;
    Ok(draft.starting_from(Source::from_bytes("start", start_file(knobs)))?.finish()?)
}

pub fn values(space: &Space, configuration: &Configuration) -> Values {
    space.named(configuration).0.into_iter().map(|(name, value)| (name, value.to_string())).collect()
}

pub fn in_runs(runs: u64, seed: u64) -> Settings {
    let (worst_cost, timing_slack) = (Some(TIMEOUT), Some(0.0));
    Settings { runs: Some(runs), instances: INSTANCES, worst_cost, timing_slack, seed, ..Settings::default() }
}

/// The proven result, and the verdict that it comes from.
pub fn tune(world: &World, settings: Settings) -> Result<(Values, Verdict)> {
    let space = space(&world.knobs)?;
    let verdict = Tuner::new(space.clone(), settings)?.run(|space, run| {
        let cost = world.cost(&values(space, &run.configuration), run.instance, run.seed);
        match run.cutoff.filter(|cutoff| cost > *cutoff) {
            Some(cutoff) => Measured::new(Ending::TimedOut, cutoff),
            None => Measured::took(cost),
        }
    })?;
    Ok((values(&space, &verdict.result), verdict))
}
