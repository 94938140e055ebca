//! Tuning real scikit-learn models with a few dozen runs, beside Optuna.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use palo_core::Outcome;
use palo_stats::Moments;
use palo_tune::{Measured, Settings, Tuner};

use super::{
    FIRST_SEED,
    peers::{self, GP, Job, TPE},
    simulated::{space, values},
    world::{Knob, Values, default_values},
};
use crate::{experiments::Record, support};

const SEEDS: u64 = 4;

/// Each model with its usual ranges, and scikit-learn's defaults. That of `gamma` is what `scale` comes to here.
fn models() -> [(&'static str, Vec<Knob>); 2] {
    let knob = |name, kind, domain: [&str; 2], default| Knob::new(kind, &domain, default).named(name);
    let boosting = vec![
        knob("learning_rate", "r,log", ["0.01", "1.0"], "0.1"),
        knob("max_leaf_nodes", "i,log", ["2", "64"], "31"),
        knob("min_samples_leaf", "i,log", ["5", "100"], "20"),
        knob("l2_regularization", "r", ["0.0", "10.0"], "0.0"),
        knob("max_features", "r", ["0.1", "1.0"], "1.0"),
    ];
    let svm = vec![
        knob("C", "r,log", ["0.01", "1000000.0"], "1.0"),
        knob("gamma", "r,log", ["0.00000001", "1.0"], "0.00000165"),
    ];
    [("boosting", boosting), ("svm", svm)]
}

pub fn run(record: &mut Record) -> Result<()> {
    let mut command = Command::new(peers::optuna()?);
    command.arg(support::root().join("xtask/peers/tune/learner.py")).env("OMP_NUM_THREADS", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut asks, answers) = child.stdin.take().zip(child.stdout.take()).context("both are piped")?;
    let mut answers = BufReader::new(answers).lines();
    record.table(format_args!("model | runs | proven | ours | {} | {}", TPE.title, GP.title));
    for (model, knobs) in models() {
        let mut error = |values: &Values| -> Result<f64> {
            let words: String = values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            asks.write_all(format!("{model}{words}\n").as_bytes())?;
            Ok(answers.next().context("scikit-learn has stopped")??.parse()?)
        };
        let default = error(&default_values(&knobs))?;
        for runs in [30, 60] {
            let (mut shares, mut proven) = ([Moments::default(); 3], 0);
            for seed in 0..SEEDS {
                let (result, outcome) = tune(&knobs, runs, FIRST_SEED + seed, &mut error)?;
                proven += u64::from(outcome == Outcome::Improved);
                shares[0].observe(error(&result)? / default);
                for (peer, shares) in [TPE, GP].into_iter().zip(&mut shares[1..]) {
                    let answer = Job::new(model, &knobs, 1, runs, seed).run(peer, |values, _, _| error(values))?;
                    shares.observe(error(&answer.best)? / default);
                }
            }
            let cells = shares.map(|it| format!("{:.3} ± {:.3}", it.mean(), it.standard_error())).join(" | ");
            record.row(format_args!("{model} | {runs} | {proven} of {SEEDS} | {cells}"));
            let [ours, tpe, gp] = shares;
            let peer = if tpe.mean() < gp.mean() { tpe } else { gp };
            let is_level = ours.mean() <= peer.mean() + ours.standard_error().hypot(peer.standard_error());
            let goal =
                format!("{model}, {runs} runs: proven, and at most a standard error behind Optuna's better sampler");
            record.goal(
                is_level && proven == SEEDS,
                format_args!("{goal}: {:.3} against {:.3}", ours.mean(), peer.mean()),
            );
        }
    }
    drop(asks);
    child.wait()?;
    Ok(())
}

fn tune(
    knobs: &[Knob],
    runs: u64,
    seed: u64,
    mut error: impl FnMut(&Values) -> Result<f64>,
) -> Result<(Values, Outcome)> {
    let space = space(knobs)?;
    let settings = Settings { runs: Some(runs), is_seeded: false, seed, ..Settings::default() };
    let mut tuner = Tuner::new(space.clone(), settings)?;
    while let Some(run) = tuner.ask() {
        tuner.tell(run.id, Measured::cost(error(&values(&space, &run.configuration))?))?;
    }
    let verdict = tuner.verdict()?;
    Ok((values(&space, &verdict.result), verdict.outcome))
}
