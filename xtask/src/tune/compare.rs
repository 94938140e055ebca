//! `palo compare`'s false calls and stopping time.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use palo_tune::{Commands, Comparison, Finding};

use super::world::gauss;
use crate::experiments::{Plot, Record};

const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.02;

/// What multiplies the cost of the run at each step.
type Load = fn(u64) -> f64;

fn is_call(finding: Finding) -> bool {
    matches!(finding, Finding::FirstBetter | Finding::SecondBetter)
}

/// At most 200 pairs in random order. Each run has 5% noise.
fn simulate(trial: u64, ratio: f64, load: Load) -> Result<Comparison> {
    let mut comparison = Comparison::new(EPSILON, DELTA)?;
    for pair in 0..200 {
        let first = u64::from(gauss((trial, pair, "order")) > 0.0);
        let cost = |step: u64| load(step) * (0.05 * gauss((trial, step))).exp();
        comparison.observe(cost(2 * pair + first), ratio * cost(2 * pair + 1 - first))?;
        if pair >= 9 && comparison.finding() != Finding::Undecided {
            break;
        }
    }
    Ok(comparison)
}

pub fn run(record: &mut Record) -> Result<()> {
    let (trials, real_trials) = (record.size(200, 2000), record.size(5, 200));
    let loads: [(&str, Load); 3] = [
        ("steady", |_| 1.0),
        ("rising", |step| 1.03f64.powi(step as i32)),
        ("swinging", |step| 2.0 + (step as f64 / 7.0).sin()),
    ];
    record.table("identical commands | trials | called different");
    let mut worst = 0f64;
    let mut row = |record: &mut Record, case: &str, calls: u64, trials: u64| {
        worst = worst.max(calls as f64 / trials as f64);
        record.row(format_args!("{case} | {trials} | {:.1}%", 100.0 * calls as f64 / trials as f64));
    };
    for (name, load) in loads {
        let calls = (0..trials).map(|trial| Ok(u64::from(is_call(simulate(trial, 1.0, load)?.finding()))));
        row(record, &format!("simulated, under {name} load"), calls.sum::<Result<u64>>()?, trials);
    }
    row(record, "`true`, beside a thread that works and rests in turns", real_calls(real_trials)?, real_trials);
    record.figure("false-calls", format_args!("{:.1}%", 100.0 * worst));
    record
        .full_size_goal(worst <= DELTA, format_args!("called different at most δ of the time: {:.1}%", 100.0 * worst));

    record.table("true gain | pairs, as a median | at the ninth decile | the interval misses the truth");
    let mut plot = Plot::lines("Pairs to a verdict under 5% noise", "true gain, in %", "pairs, as a median");
    for gain in [3.0, 5.0, 10.0, 20.0] {
        let truth = 1.0 - gain / 100.0;
        let faster = (0..trials).map(|trial| simulate(trial, truth, |_| 1.0)).collect::<Result<Vec<_>>>()?;
        let mut pairs: Vec<u64> = faster.iter().map(Comparison::pairs).collect();
        pairs.sort_unstable();
        let (median, decile) = (pairs[pairs.len() / 2], pairs[pairs.len() * 9 / 10]);
        let misses = faster.iter().map(Comparison::ratio).filter(|it| !(it.low..=it.high).contains(&truth)).count();
        let missed = misses as f64 / trials as f64;
        record.row(format_args!("{gain}% | {median} | {decile} | {:.1}%", 100.0 * missed));
        plot.point("palo compare", gain, median as f64);
        if gain == 5.0 {
            record.figure("pairs", median);
            record.full_size_goal(median <= 30, format_args!("at most 30 pairs for a 5% gain: {median}"));
            record.full_size_goal(missed <= DELTA, "its interval misses at most δ of the time");
        }
    }
    record.plot(&plot)
}

/// Compares a real command with itself, while another thread works and rests in turns.
fn real_calls(trials: u64) -> Result<u64> {
    let (is_over, never) = (AtomicBool::new(false), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                let began = Instant::now();
                while began.elapsed() < Duration::from_millis(30) {}
                thread::sleep(Duration::from_millis(70));
            }
        });
        let trial = |seed| {
            let commands = ["true", "true"].map(String::from);
            let commands =
                Commands { commands, warmup: 1, fewest_pairs: 10, most_pairs: 40, seed, ..Commands::default() };
            Ok(u64::from(is_call(
                commands.compare(Comparison::new(EPSILON, DELTA)?, &never, |_| ())?.comparison.finding(),
            )))
        };
        let calls = (0..trials).map(trial).sum();
        is_over.store(true, Ordering::Relaxed);
        calls
    })
}
