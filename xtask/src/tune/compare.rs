//! `palo compare`'s false calls and stopping time.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use palo_tune::{Commands, Comparison, Finding, Reading};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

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
    record.plot(&plot)?;
    marks(record, trials)?;
    gates(record)
}

/// Right-or-wrong scores, judged by signs and by the plain mean.
fn marks(record: &mut Record, trials: u64) -> Result<()> {
    record.table("right-or-wrong scores | `--range` | first-better | second-better | equivalent");
    let mut worst = 0f64;
    for (accuracies, has_range) in
        [[0.8, 0.8], [0.9, 1.0], [0.975, 1.0], [0.79, 0.97]].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let trial = |seed| {
            let (mut rng, comparison) =
                (Pcg64::seed_from_u64(seed), Comparison::new(EPSILON, DELTA)?.judging(true, None));
            let mut comparison = if has_range { comparison.within(0.0, 1.0)? } else { comparison };
            while comparison.pairs() < 10 || comparison.pairs() < 200 && comparison.finding() == Finding::Undecided {
                let [first, second] = accuracies.map(|accuracy| f64::from(rng.random_bool(accuracy)));
                comparison.observe(first, second)?;
            }
            Ok(comparison.finding())
        };
        let findings = (0..trials).map(trial).collect::<Result<Vec<_>>>()?;
        let share = |finding| 100.0 * findings.iter().filter(|it| **it == finding).count() as f64 / trials as f64;
        let [first, second, alike] = [Finding::FirstBetter, Finding::SecondBetter, Finding::Equivalent].map(share);
        worst = worst.max(first + if accuracies[0] == accuracies[1] { second } else { alike });
        let ([a, b], range) = (accuracies.map(|it| 100.0 * it), if has_range { "0..1" } else { "none" });
        record.row(format_args!("{a}% against {b}% | {range} | {first:.1}% | {second:.1}% | {alike:.1}%"));
    }
    record.full_size_goal(worst <= 100.0 * DELTA, format_args!("false at most δ of the time: {worst:.1}%"));
    Ok(())
}

/// Real commands that print a cost with 3% noise on ten instances, under a gate of 5%.
fn gates(record: &mut Record) -> Result<()> {
    let trials = record.size(5, 100);
    record.table("B under a gate of 5% | trials | fails | names just the slow instances | pairs, as a mean");
    for (case, percent, slow) in [
        ("the same as A", "100", 0),
        ("5% slower on all ten instances", "105", 0),
        ("20% slower on one", "{instance} < 1 ? 120 : 100", 1),
        ("three times as slow on three", "{instance} < 3 ? 300 : 100", 3),
    ] {
        let (mut fails, mut named, mut pairs) = (0, 0, 0);
        for seed in 0..trials {
            let commands = Commands {
                commands: [
                    "echo {instance} $((100 * (950 + {seed} % 101)))".into(),
                    format!("echo $((({percent}) * (950 + {{seed}} / 101 % 101)))"),
                ],
                shell: Some("sh".into()),
                instances: (0..10).map(|instance| instance.to_string()).collect(),
                cost: Reading::LastNumber,
                fewest_pairs: 10,
                most_pairs: 220,
                seed,
                ..Commands::default()
            };
            let comparison = Comparison::new(EPSILON, DELTA)?.judging(false, Some(0.05));
            let ran = commands.compare(comparison, &AtomicBool::new(false), |_| ())?;
            let proven = ran.comparison.slower_instances().into_iter().filter(|it| it.is_proven);
            fails += u64::from(ran.comparison.exceeds_tolerance() == Some(true));
            named += u64::from(proven.map(|it| it.instance).collect::<BTreeSet<_>>().into_iter().eq(0..slow));
            pairs += ran.costs[0].len() as u64;
        }
        record.row(format_args!("{case} | {trials} | {fails} | {named} | {}", pairs / trials));
        let wrong = if slow == 0 { fails } else { trials - fails };
        record
            .full_size_goal(wrong as f64 <= DELTA * trials as f64, format_args!("the gate is right where B is {case}"));
    }
    Ok(())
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
