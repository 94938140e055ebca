//! `palo compare`'s false calls and stopping time.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use palo_tune::{Commands, Comparison, Finding};

use super::world::gauss;
use crate::support::Goals;

const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.02;
const TRIALS: u64 = 2000;
const REAL_TRIALS: u64 = 100;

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

pub fn run() -> Result<()> {
    let mut goals = Goals::default();
    let loads: [(&str, Load); 3] = [
        ("steady", |_| 1.0),
        ("rising", |step| 1.03f64.powi(step as i32)),
        ("swinging", |step| 2.0 + (step as f64 / 7.0).sin()),
    ];
    for (name, load) in loads {
        let calls = (0..TRIALS)
            .map(|trial| Ok(u64::from(is_call(simulate(trial, 1.0, load)?.finding()))))
            .sum::<Result<u64>>()?;
        goals.check(
            calls as f64 <= DELTA * TRIALS as f64,
            format_args!("identical under {name} load: {calls} calls in {TRIALS}"),
        );
    }
    let faster = (0..TRIALS).map(|trial| simulate(trial, 0.95, |_| 1.0)).collect::<Result<Vec<_>>>()?;
    let mut pairs: Vec<u64> = faster.iter().map(Comparison::pairs).collect();
    pairs.sort_unstable();
    let median = pairs[pairs.len() / 2];
    goals.check(median <= 30, format_args!("a 5% gain under 5% noise: {median} pairs as a median"));
    let misses = faster.iter().map(Comparison::ratio).filter(|ratio| !(ratio.low..=ratio.high).contains(&0.95)).count();
    goals.check(misses as f64 <= DELTA * TRIALS as f64, format_args!("its interval misses in {misses} of {TRIALS}"));

    let calls = real_calls()?;
    goals.check(
        calls as f64 <= DELTA * REAL_TRIALS as f64,
        format_args!("`true` against itself: {calls} calls in {REAL_TRIALS}"),
    );
    goals.finish()
}

/// Compares a real command with itself, while another thread works and rests in turns.
fn real_calls() -> Result<u64> {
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
            let commands = Commands {
                commands,
                ok_exits: vec![0],
                warmup: 1,
                fewest_pairs: 10,
                most_pairs: 40,
                seed,
                ..Commands::default()
            };
            Ok(u64::from(is_call(
                commands.compare(Comparison::new(EPSILON, DELTA)?, &never, |_| ())?.comparison.finding(),
            )))
        };
        let calls = (0..REAL_TRIALS).map(trial).sum();
        is_over.store(true, Ordering::Relaxed);
        calls
    })
}
