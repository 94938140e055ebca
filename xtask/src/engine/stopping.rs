//! One test's mean stopping time, against the limit ln(1/α)/KL_inf and beside the Python package `ville`.

use std::process::Command;

use anyhow::Result;
use palo_stats::{BettingTest, Risk};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde_json::json;

use crate::{
    experiments::{Record, grouped},
    support::{self, geometric_mean, mean},
};

/// Gains within [−1, 1], as values with their chances. Each shape comes with a larger and a smaller mean.
const GAINS: [(&str, &[(f64, f64)]); 8] = [
    ("even, mean .3", &[(1.0, 0.65), (-1.0, 0.35)]),
    ("even, mean .1", &[(1.0, 0.55), (-1.0, 0.45)]),
    ("sparse, mean .06", &[(1.0, 0.08), (-1.0, 0.02), (0.0, 0.9)]),
    ("sparse, mean .01", &[(1.0, 0.03), (-1.0, 0.02), (0.0, 0.95)]),
    ("narrow, mean .05", &[(0.15, 0.5), (-0.05, 0.5)]),
    ("narrow, mean .01", &[(0.06, 0.5), (-0.04, 0.5)]),
    ("rare loss, mean .08", &[(0.1, 0.98), (-1.0, 0.02)]),
    ("rare loss, mean .02", &[(0.05, 0.97), (-1.0, 0.03)]),
];
/// Each α, with the most that the ratio to the limit may be.
const RISKS: [(f64, f64); 2] = [(0.05, 1.5), (0.0005, 1.3)];
/// The peer's runs are cut at this many times the limit, which flatters it.
const PEER_CUT: f64 = 40.0;

pub fn run(record: &mut Record) -> Result<()> {
    let (runs, peer_runs) = record.size((400, 10), (4000, 400));
    for (alpha, most) in RISKS {
        let limits = GAINS.map(|(_, gains)| -alpha.ln() / kl_inf(gains));
        let risk = Risk::new(alpha)?;
        let ours = GAINS.map(|(_, gains)| mean_stopping_time(gains, risk, runs));
        let peer = record.optional(ville(alpha, &limits, peer_runs))?.unwrap_or(vec![[f64::NAN; 2]; GAINS.len()]);
        let ratios = |row: usize| [ours[row], peer[row][0], peer[row][1]].map(|time| time / limits[row]);
        record.table(format_args!(
            "gains at α = {alpha} | limit | ours | `ville` | `ville` at its best cap for the case"
        ));
        for (row, (name, _)) in GAINS.iter().enumerate() {
            let (limit, [ours, default, best]) = (grouped(limits[row]), ratios(row));
            record.row(format_args!("{name} | {limit} | {ours:.2} | {default:.2} | {best:.2}"));
        }
        let [ours, default, best] = [0, 1, 2].map(|test| geometric_mean((0..GAINS.len()).map(|row| ratios(row)[test])));
        record.row(format_args!("geometric mean | | {ours:.2} | {default:.2} | {best:.2}"));
        record.goal(ours <= most, format_args!("within {most} times the limit at α = {alpha}"));
    }
    Ok(())
}

/// The best growth rate of any fixed bet, which is KL_inf by duality (Honda and Takemura 2010).
fn kl_inf(gains: &[(f64, f64)]) -> f64 {
    let growth = |bet: f64| gains.iter().map(|(gain, chance)| chance * (bet * gain).ln_1p()).sum::<f64>();
    (1..=100_000).map(|step| growth(f64::from(step) / 100_000.0)).fold(0.0, f64::max)
}

fn mean_stopping_time(gains: &[(f64, f64)], risk: Risk, runs: u64) -> f64 {
    let stop = |seed: u64| {
        let (mut rng, mut test) = (Pcg64::seed_from_u64(seed), BettingTest::new(0.0, -1.0, risk));
        let draw = |mut left: f64| {
            let is_drawn = |(_, chance): &&(f64, f64)| {
                left -= chance;
                left < 0.0
            };
            gains.iter().find(is_drawn).map_or(0.0, |(gain, _)| *gain)
        };
        1.0 + std::iter::repeat_with(|| draw(rng.random())).take_while(|&gain| !test.observe(gain)).count() as f64
    };
    mean((0..runs).into_par_iter().map(stop).collect::<Vec<_>>())
}

fn ville(alpha: f64, limits: &[f64], runs: u64) -> Result<Vec<[f64; 2]>> {
    let case = |row: usize| json!({ "gains": GAINS[row].1, "cut": (limits[row] * PEER_CUT) as u64 });
    let job = json!({ "alpha": alpha, "runs": runs, "cases": (0..GAINS.len()).map(case).collect::<Vec<_>>() });
    let script = support::root().join("xtask/peers/ville_stopping.py");
    let python = support::python("ville", &["ville==0.1.0"])?;
    Ok(serde_json::from_str(&support::output(Command::new(python).arg(script).arg(job.to_string()))?)?)
}
