//! Tuning a real SAT solver's CPU time on random 3-SAT, with the gain measured on instances that no tuner saw.

use std::{fs, path::Path, sync::atomic::AtomicBool};

use anyhow::{Context, Result};
use palo_tune::{Reading, Session, Settings, Target};
use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64;

use super::{
    peers::{Job, PEERS},
    simulated::{space, values},
    world::{Knob, Values, default_values},
};
use crate::support::{Goals, mean};

const VARIABLES: usize = 140;
const RUNS: u64 = 400;
const TRAINING: usize = 100;
const UNSEEN: usize = 80;
const TIMEOUT: f64 = 5.0;

fn knobs() -> Vec<Knob> {
    let named = |name: &str, knob| Knob { name: name.into(), ..knob };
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

pub fn run(seeds: u64) -> Result<()> {
    let (folder, knobs, stop) = (tempfile::tempdir()?, knobs(), AtomicBool::new(false));
    let all = (0..TRAINING + UNSEEN).map(|number| generate(folder.path(), number)).collect::<Result<Vec<_>>>()?;
    let (training, unseen) = all.split_at(TRAINING);
    let target = Target {
        command: ["cadical", "-q", "-n", "--seed={seed}", "{params}", "{instance}"].map(String::from).to_vec(),
        instances: training.to_vec(),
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
    let mut session = Session { space: space(&knobs)?, target, settings, journal: None, slurm_worker: None };
    // Every tuner's configurations are run and timed by the same code.
    let plain = session.clone();
    let cost = |values: &Values, instance: &String, seed: u64| {
        let switches = values.iter().map(|(name, value)| format!("--{name}={value}"));
        let fixed =
            ["cadical", "-q", "-n", &format!("--seed={}", seed % 1_000_000_000), "{instance}"].map(String::from);
        let mut session = plain.clone();
        session.target.command = fixed.into_iter().chain(switches).collect();
        session
            .mean_cost(session.space.default(), std::slice::from_ref(instance), &stop)?
            .context("there is a worst cost")
    };

    let mut shares = vec![Vec::new(); 4];
    for seed in 0..seeds {
        session.settings.seed = seed;
        let verdict = session.tune(&stop, |_, _| ())?;
        let mut results = vec![default_values(&knobs), values(&session.space, &verdict.result)];
        for peer in &PEERS[..3] {
            let job = Job { problem: "cadical", knobs: &knobs, instances: TRAINING, runs: RUNS, seed };
            results.push(job.run(peer, |values, instance, seed| cost(values, &training[instance], seed))?.best);
        }
        // The results take turns on each instance, so that a change of load falls on all alike.
        let mut totals = vec![0.0; results.len()];
        for instance in unseen {
            for (total, result) in totals.iter_mut().zip(&results) {
                *total += cost(result, instance, seed)?;
            }
        }
        shares.iter_mut().zip(&totals[1..]).for_each(|(shares, total)| shares.push(total / totals[0]));
        println!(
            "seed {seed}: {}; the default takes {:.1} ms; {:?}",
            verdict.outcome,
            1000.0 * totals[0] / UNSEEN as f64,
            results[1]
        );
        for (name, shares) in ["palo"].iter().chain(&PEERS).zip(&shares) {
            println!("  {name}: {shares:.2?} of the default's time on unseen instances");
        }
    }
    let mut goals = Goals::default();
    goals.check(
        shares[0].iter().all(|share| *share < 1.0),
        format_args!("the gain holds: {:.2} of the default", mean(shares[0].clone())),
    );
    goals.finish()
}
