//! The regret of our proven result, beside the peers' unproven ones on a larger budget.

use anyhow::Result;
use palo_stats::Moments;
use palo_tune::Settings;

use super::{
    peers::{Answer, Job, PEERS},
    problems::{self, HELD_BACK},
    simulated::{in_runs, tune},
    world::{INSTANCES, World},
};
use crate::support::{Goals, mean};

const PEER_RUNS: u64 = 2000;
const OURS: [&str; 3] = ["1,000 runs", "667 runs", "equal time"];

/// One problem's regrets.
struct Row {
    ours: [Moments; 3],
    peers: Vec<Moments>,
}

pub fn run(seeds: u64, peer_seeds: u64, smac_seeds: u64) -> Result<()> {
    let mut goals = Goals::default();
    println!("mean regret ± standard error (seeds)\n| problem | {} | {} |", OURS.join(" | "), PEERS.join(" | "));
    for (suite, worlds) in [("reference", problems::reference()), ("rough", problems::rough())] {
        let mut rows = Vec::new();
        for world in &worlds {
            let row = measure(world, seeds, peer_seeds, smac_seeds)?;
            let cells: Vec<String> = row.ours.iter().chain(&row.peers).map(|regrets| cell(&[regrets])).collect();
            println!(
                "| {}{} | {} |",
                world.name,
                if HELD_BACK.contains(&world.name) { "*" } else { "" },
                cells.join(" | ")
            );
            rows.push(row);
        }
        let column = |place: usize| {
            rows.iter().filter_map(|row| row.ours.iter().chain(&row.peers).nth(place)).collect::<Vec<_>>()
        };
        let cells: Vec<String> = (0..OURS.len() + PEERS.len()).map(|place| cell(&column(place))).collect();
        println!("| all {suite} | {} |", cells.join(" | "));

        let best_peer =
            (0..PEERS.len()).filter_map(|peer| overall(&column(OURS.len() + peer))).fold(f64::INFINITY, f64::min);
        for (place, budget) in OURS.iter().enumerate() {
            let ours = overall(&column(place)).unwrap_or(f64::NAN);
            goals.check(
                ours <= best_peer && best_peer.is_finite(),
                format_args!("{suite}: {ours:.3} at {budget}, against {best_peer:.3}"),
            );
        }
    }
    goals.finish()
}

fn measure(world: &World, seeds: u64, peer_seeds: u64, smac_seeds: u64) -> Result<Row> {
    let (mut peers, mut times) = (Vec::new(), Vec::new());
    for peer in PEERS {
        let answers = answers(world, peer, if peer == "smac" { smac_seeds } else { peer_seeds })?;
        peers.push(answers.iter().map(|answer| world.regret(&answer.best)).collect::<Moments>());
        times.push(mean(answers.iter().map(|answer| answer.total_cost)));
    }
    // Our budget in time is what the best peer on this problem spent on its runs.
    let tried = peers.iter().zip(times).filter(|(regrets, _)| regrets.count() > 0);
    let seconds = tried.min_by(|a, b| a.0.mean().total_cmp(&b.0.mean())).map(|(_, seconds)| seconds);
    let mut ours = [Moments::default(); 3];
    for seed in 0..seeds {
        ours[0].observe(world.regret(&tune(world, in_runs(PEER_RUNS / 2, seed))?.0));
        ours[1].observe(world.regret(&tune(world, in_runs(PEER_RUNS.div_ceil(3), seed))?.0));
        if seed < peer_seeds {
            ours[2].observe(world.regret(&tune(world, Settings { runs: None, seconds, ..in_runs(0, seed) })?.0));
        }
    }
    Ok(Row { ours, peers })
}

fn answers(world: &World, peer: &str, seeds: u64) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    for seed in 0.. {
        let job = Job { problem: world.name, knobs: &world.knobs, instances: INSTANCES, runs: PEER_RUNS, seed };
        if seed >= seeds && job.cached(peer)?.is_none() {
            break;
        }
        answers.push(job.run(peer, |values, instance, seed| Ok(world.cost(values, instance, seed)))?);
    }
    Ok(answers)
}

/// The mean over problems, if each was tried.
fn overall(problems: &[&Moments]) -> Option<f64> {
    problems.iter().all(|regrets| regrets.count() > 0).then(|| mean(problems.iter().map(|regrets| regrets.mean())))
}

fn cell(problems: &[&Moments]) -> String {
    let variance = |regrets: &&Moments| regrets.mean_square_about(regrets.mean()) / (regrets.count() as f64 - 1.0);
    let error = problems.iter().map(variance).sum::<f64>().sqrt() / problems.len() as f64;
    let seeds = problems.iter().map(|regrets| regrets.count()).min().unwrap_or(0);
    let error = if seeds > 1 { format!(" ± {error:.3}") } else { String::new() };
    overall(problems).map_or("-".into(), |regret| format!("{regret:.3}{error} ({seeds})"))
}
