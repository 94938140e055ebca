//! Tuning a real SAT solver's CPU time on random 3-SAT, with the gain measured on instances that no tuner saw.

use std::{fs, path::Path, process::Command, sync::atomic::AtomicBool};

use anyhow::{Context, Result};
use palo_stats::Moments;
use palo_tune::{Reading, Session, Settings, Target};
use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64;

use super::{
    FIRST_SEED,
    peers::{GP, Job, PEERS},
    simulated::{space, values},
    world::{Knob, Values, default_values},
};
use crate::{experiments::Record, support};

const VARIABLES: usize = 140;
const RUNS: u64 = 400;
const TRAINING: usize = 100;
const UNSEEN: usize = 200;
const SEEDS: u64 = 4;
const TIMEOUT: f64 = 5.0;

fn knobs() -> Vec<Knob> {
    let named = |name, knob: Knob| knob.named(name);
    let switch = |name, default| named(name, Knob::new("c", &["0", "1"], default));
    vec![
        named("restartint", Knob::new("i,log", &["1", "10000"], "2")),
        named("reduceint", Knob::new("i,log", &["10", "10000"], "300")),
        named("reducetarget", Knob::new("i", &["10", "100"], "75")),
        named("scorefactor", Knob::new("i", &["500", "1000"], "950")),
        named("shrink", Knob::new("c", &["0", "1", "2", "3"], "3")),
        named("chrono", Knob::new("c", &["0", "1", "2"], "1")),
        switch("stabilizeonly", "0"),
        switch("bumpreason", "1"),
        switch("elim", "1"),
        switch("walk", "1"),
        switch("phase", "1"),
        switch("eagersubsume", "1"),
    ]
}

fn generate(folder: &Path, number: usize) -> Result<String> {
    let (mut rng, clauses) = (Pcg64::seed_from_u64(number as u64), VARIABLES * 426 / 100);
    let mut text = format!("p cnf {VARIABLES} {clauses}\n");
    for _ in 0..clauses {
        for variable in index::sample(&mut rng, VARIABLES, 3) {
            text += &format!("{}{} ", if rng.random() { "-" } else { "" }, variable + 1);
        }
        text += "0\n";
    }
    let path = folder.join(format!("{number}.cnf"));
    fs::write(&path, text)?;
    Ok(path.display().to_string())
}

/// cadical, and the instances that are generated for it.
struct Solver {
    _folder: tempfile::TempDir,
    knobs: Vec<Knob>,
    session: Session,
    training: Vec<String>,
    unseen: Vec<String>,
}

impl Solver {
    fn new() -> Result<Self> {
        let (folder, knobs) = (tempfile::tempdir()?, knobs());
        let mut training =
            (0..TRAINING + UNSEEN).map(|number| generate(folder.path(), number)).collect::<Result<Vec<_>>>()?;
        let unseen = training.split_off(TRAINING);
        let target = Target {
            command: ["cadical", "-q", "-n", "--seed={seed}", "{params}", "{instance}"].map(String::from).to_vec(),
            instances: training.clone(),
            cost: Reading::Cpu,
            timeout: Some(TIMEOUT),
            ok_exits: vec![10, 20],
            ..Target::default()
        };
        let settings = Settings {
            runs: Some(RUNS),
            instances: TRAINING,
            worst_cost: Some(TIMEOUT),
            timing_slack: Some(1.0),
            ..Settings::default()
        };
        let session = Session { space: space(&knobs)?, target, settings, journal: None, slurm_worker: None };
        Ok(Self { _folder: folder, knobs, session, training, unseen })
    }

    /// One run's CPU time. Every tuner's configurations are run and timed by the same code.
    fn cost(&self, values: &Values, instance: &String, seed: u64) -> Result<f64> {
        let switches = values.iter().map(|(name, value)| format!("--{name}={value}"));
        let fixed =
            ["cadical", "-q", "-n", &format!("--seed={}", seed % 1_000_000_000), "{instance}"].map(String::from);
        let mut session = self.session.clone();
        session.target.command = fixed.into_iter().chain(switches).collect();
        let cost = session.mean_cost(session.space.default(), std::slice::from_ref(instance), &AtomicBool::new(false));
        cost?.context("there is a worst cost")
    }

    /// Our proven result.
    fn tune(&self, seed: u64) -> Result<Values> {
        let mut session = self.session.clone();
        session.settings.seed = seed;
        Ok(values(&session.space, &session.tune(&AtomicBool::new(false), |_, _| ())?.result))
    }
}

pub fn run(record: &mut Record) -> Result<()> {
    support::require("cadical", Command::new("cadical").arg("--version"))?;
    let (solver, peers) = (Solver::new()?, &[PEERS[0], PEERS[1], PEERS[2], GP]);
    let titles: Vec<&str> = ["ours, proven"].into_iter().chain(peers.iter().map(|peer| peer.title)).collect();
    record.table(format_args!("seed | {}", titles.join(" | ")));
    let mut shares = vec![Vec::new(); titles.len()];
    for seed in 0..SEEDS {
        let mut results = vec![default_values(&solver.knobs), solver.tune(FIRST_SEED + seed)?];
        let job = Job::new("cadical", &solver.knobs, TRAINING, RUNS, seed);
        for peer in peers {
            results.push(job.run(*peer, |values, at, seed| solver.cost(values, &solver.training[at], seed))?.best);
        }
        // The results take turns on each instance, so that a change of load falls on all alike.
        let mut totals = vec![0.0; results.len()];
        for instance in &solver.unseen {
            for (total, result) in totals.iter_mut().zip(&results) {
                *total += solver.cost(result, instance, seed)?;
            }
        }
        let row: Vec<f64> = totals[1..].iter().map(|total| total / totals[0]).collect();
        shares.iter_mut().zip(&row).for_each(|(shares, share)| shares.push(*share));
        record.row(format_args!(
            "{seed} | {}",
            row.iter().map(|share| format!("{share:.2}")).collect::<Vec<_>>().join(" | ")
        ));
    }
    let means: Vec<Moments> = shares.iter().map(|shares| shares.iter().copied().collect()).collect();
    let cells: Vec<String> = means.iter().map(|it| format!("{:.3} ± {:.3}", it.mean(), it.standard_error())).collect();
    record.row(format_args!("**mean** | {}", cells.join(" | ")));
    record.figure("ours", format_args!("{:.2}", means[0].mean()));
    let (ours, peer) = (means[0].mean(), support::least(means[1..].iter().map(Moments::mean)));
    record.figure("peer", format_args!("{peer:.2}"));
    record.goal(ours < peer, format_args!("ahead of every peer: {ours:.3} against {peer:.3}"));
    let worst = shares[0].iter().copied().fold(0.0, f64::max);
    record.goal(
        means[0].mean() < 0.9,
        format_args!(
            "the gain holds on unseen instances: {:.2} of the default's time, and {worst:.2} at worst",
            means[0].mean()
        ),
    );
    Ok(())
}
