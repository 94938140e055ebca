//! The tuner's own CPU time for each run, when a run costs next to nothing.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use cpu_time::ProcessTime;
use palo_files::Source;
use palo_tune::{Configuration, Measured, Reading, Session, Settings, Space, Target, Tuner, Value};

use super::world::gauss;
use crate::{
    experiments::{Record, grouped},
    support::{self, least_cpu_seconds},
};

/// Parameters, runs and instances.
const SIZES: [(usize, u64, usize); 4] = [(20, 1000, 100), (20, 10_000, 100_000), (300, 2000, 100), (3000, 1000, 100)];

pub fn run(record: &mut Record) -> Result<()> {
    record.table("parameters | runs | instances | ms a run | the result's cost, over the default's");
    let (mut at_20, mut is_usable) = (0f64, true);
    for (parameters, runs, instances) in SIZES {
        let runs = record.size(runs / 5, runs);
        let (milliseconds, left) = time(reals(parameters)?, runs, instances, five_kinks)?;
        let sizes = [parameters as f64, runs as f64, instances as f64].map(grouped).join(" | ");
        record.row(format_args!("{sizes} | {milliseconds:.2} | {left:.2}"));
        at_20 = if parameters == 20 { at_20.max(milliseconds) } else { at_20 };
        is_usable &= parameters != 300 || milliseconds < 10.0 && left < 0.5;
    }
    record.figure("at-20", format_args!("{at_20:.2}"));
    record.full_size_goal(at_20 < 1.0, format_args!("under 1 ms a run at 20 parameters: {at_20:.2}"));
    record.full_size_goal(is_usable, "at 300 parameters, under 10 ms a run, and the cost is more than halved");
    if let Some(folder) = record.optional(support::data("spaces"))? {
        let mut slowest = (0, 0f64);
        for entry in std::fs::read_dir(folder)? {
            let length = |space: &Space, of: &Configuration| space.switches(of).concat().len() as f64 / 100.0;
            let (milliseconds, _) = time(Space::read(Source::open(entry?.path())?)?, 300, 1, length)?;
            slowest = (slowest.0 + 1, slowest.1.max(milliseconds));
        }
        record.note(format_args!("On {} public irace and PCS files it is at most {:.2} ms.", slowest.0, slowest.1));
    }
    journals(record)
}

fn reals(count: usize) -> Result<Space> {
    let declared: Vec<String> = (0..count).map(|number| format!("p{number}=0.0..1.0@0.5")).collect();
    Ok(Space::of(&declared.iter().map(String::as_str).collect::<Vec<_>>())?)
}

/// Five parameters matter, and the default costs e times the optimum.
fn five_kinks(space: &Space, configuration: &Configuration) -> f64 {
    let value = |number| space.value(configuration, &format!("p{}", 4 * number));
    (0..5).map(|number| if let Some(Value::Real(x)) = value(number) { (x - 0.8).abs() / 1.5 } else { 0.0 }).sum()
}

/// Milliseconds a run, and the result's cost as a share of the default's.
fn time(space: Space, runs: u64, instances: usize, log_cost: fn(&Space, &Configuration) -> f64) -> Result<(f64, f64)> {
    let began = ProcessTime::now();
    let tuner = Tuner::new(space.clone(), Settings { runs: Some(runs), instances, ..Settings::default() })?;
    let verdict = tuner.run(|space, run| {
        let luck = 0.5 * gauss(("instance", run.instance)) + 0.2 * gauss(run.id);
        Measured::cost((log_cost(space, &run.configuration) + luck).exp())
    })?;
    let milliseconds = 1000.0 * began.elapsed().as_secs_f64() / verdict.runs as f64;
    Ok((milliseconds, (log_cost(&space, &verdict.result) - log_cost(&space, space.default())).exp()))
}

/// Real processes, with a journal, and then the same search again from that journal alone.
fn journals(record: &mut Record) -> Result<()> {
    record.table("runs of `echo`, with a journal | our ms a run | ms a run to resume | bytes a run");
    for runs in record.size([50, 500], [500, 5000]) {
        let folder = tempfile::tempdir()?;
        let (journal, command) = (folder.path().join("journal"), vec!["echo".into(), "{params}".into()]);
        let session = Session {
            space: reals(20)?,
            target: Target { command, cost: Reading::LastNumber, ..Target::default() },
            settings: Settings { runs: Some(runs), ..Settings::default() },
            journal: Some(journal.clone()),
            slurm_worker: None,
        };
        let mut made = 0;
        let mut seconds =
            || least_cpu_seconds(1, || Ok(session.tune(&AtomicBool::new(false), |runs, _| made = runs).map(drop)?));
        let (first, again) = (seconds()?, seconds()?);
        let [first, again, bytes] =
            [1000.0 * first, 1000.0 * again, journal.metadata()?.len() as f64].map(|all| all / made as f64);
        record.row(format_args!("{} | {first:.2} | {again:.2} | {bytes:.0}", grouped(made as f64)));
    }
    Ok(())
}
