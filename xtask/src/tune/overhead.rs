//! The tuner's own CPU time for each run, when a run costs next to nothing.

use std::{fs, sync::atomic::AtomicBool};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use palo_files::Source;
use palo_tune::{Configuration, Measured, Reading, Session, Settings, Space, Target, Tuner, Value};

use super::world::gauss;
use crate::{
    experiments::{Record, grouped},
    support::{self, Missing, least_cpu_seconds},
};

/// Parameters, runs, instances, and the standard deviation of a run's log cost.
const SIZES: [(usize, u64, usize, f64); 6] = [
    (20, 1000, 100, 0.2),
    (20, 10_000, 100_000, 0.2),
    (20, 10_000, 1, 0.0),
    (20, 10_000, 100, 0.0),
    (300, 2000, 100, 0.2),
    (3000, 1000, 100, 0.2),
];
const MOST_MILLISECONDS: f64 = 10.0;
const MOST_MEGABYTES: f64 = 200.0;

pub fn run(record: &mut Record) -> Result<()> {
    record.table("parameters | runs | instances | noise | ms a run | the result's cost, over the default's");
    let (mut slowest, mut is_usable) = (0f64, true);
    // This lowers the peak that Linux reports to what the process holds now.
    let _ = fs::write("/proc/self/clear_refs", "5");
    for (parameters, runs, instances, noise) in SIZES {
        let runs = record.size(runs / 20, runs);
        let (milliseconds, left) = time(reals(parameters)?, (runs, instances, noise), five_kinks)?;
        let sizes = [parameters as f64, runs as f64, instances as f64].map(grouped).join(" | ");
        record.row(format_args!("{sizes} | {:.0}% | {milliseconds:.2} | {left:.2}", 100.0 * noise));
        slowest = slowest.max(milliseconds);
        is_usable &= parameters > 300 || left < 0.5;
    }
    record
        .full_size_goal(slowest < MOST_MILLISECONDS, format_args!("under {MOST_MILLISECONDS} ms a run: {slowest:.2}"));
    record.full_size_goal(is_usable, "with up to 300 parameters, the cost is more than halved");
    if let Some(peak) = record.optional(peak_megabytes())? {
        record.goal(peak < MOST_MEGABYTES, format_args!("under {MOST_MEGABYTES} MB in all those searches: {peak:.0}"));
    }
    if let Some(folder) = record.optional(support::data("spaces"))? {
        let mut slowest = (0, 0f64);
        for entry in fs::read_dir(folder)? {
            let length = |space: &Space, of: &Configuration| space.switches(of).concat().len() as f64 / 100.0;
            let (milliseconds, _) = time(Space::read(Source::open(entry?.path())?)?, (300, 1, 0.2), length)?;
            slowest = (slowest.0 + 1, slowest.1.max(milliseconds));
        }
        record.note(format_args!("On {} public irace and PCS files it is at most {:.2} ms.", slowest.0, slowest.1));
    }
    journals(record)
}

fn peak_megabytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status").context(Missing("it needs Linux to measure memory".into()))?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kilobytes.context("the status has no peak")?.parse::<f64>()? / 1024.0)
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
fn time(
    space: Space,
    (runs, instances, noise): (u64, usize, f64),
    log_cost: fn(&Space, &Configuration) -> f64,
) -> Result<(f64, f64)> {
    let began = ProcessTime::now();
    let tuner = Tuner::new(space.clone(), Settings { runs: Some(runs), instances, ..Settings::default() })?;
    let verdict = tuner.run(|space, run| {
        let luck = 0.5 * gauss(("instance", run.instance)) + noise * gauss(run.id);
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
