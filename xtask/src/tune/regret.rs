//! The regret of our proven result, beside the peers' unproven ones on a larger budget.

use anyhow::Result;
use palo_stats::Moments;
use palo_tune::Settings;

use super::{
    peers::{Job, PEERS, Peer, SMAC_AS_SHIPPED},
    problems::{self, HELD_BACK},
    simulated::{in_runs, tune},
    world::{INSTANCES, World},
};
use crate::{
    experiments::{Plot, Record},
    support::{least, mean},
};

/// Earlier seeds were looked at, on these problems, while the search was being designed.
const FRESH_SEED: u64 = 2 * super::FIRST_SEED;
const PEER_RUNS: u64 = 2000;
const OURS: [&str; 3] = ["1,000 runs", "667 runs", "equal time"];

/// One problem's regrets: ours on each budget, and then each peer's.
type Row = Vec<Moments>;

pub fn run(record: &mut Record) -> Result<()> {
    let names: Vec<&str> = OURS.into_iter().chain(PEERS.map(|peer| peer.title)).collect();
    record.table(format_args!("problem | {}", names.join(" | ")));
    let mut plot = Plot::dots("Regret of our proven result, and of the best peer on twice the runs", "mean regret");
    let (mut suites, mut behind) = (Vec::new(), [Vec::new(), Vec::new()]);
    let mut numbers = 0..;
    for (suite, worlds) in [("reference", problems::reference()), ("rough", problems::rough())] {
        let mut rows = Vec::new();
        for world in &worlds[..record.size(1, worlds.len())] {
            let row = measure(world, numbers.next().unwrap_or_default(), record)?;
            let mark = if HELD_BACK.contains(&world.name) { " †" } else { "" };
            record.row(format_args!("{}{mark} | {}", world.name, cells(std::slice::from_ref(&row)).join(" | ")));
            let best = best_peer(std::slice::from_ref(&row));
            for (place, behind) in behind.iter_mut().enumerate() {
                plot.dot(&format!("ours, {}", OURS[place]), world.name, row[place].mean());
                behind.extend(best.filter(|best| row[place].mean() > *best).map(|_| format!("`{}`", world.name)));
            }
            best.into_iter().for_each(|best| plot.dot("the best peer, 2,000 runs", world.name, best));
            rows.push(row);
        }
        record.row(format_args!("**all {suite}** | {}", cells(&rows).join(" | ")));
        suites.push((suite, rows));
    }
    let seeds: Vec<String> = suites[0].1[0].iter().map(|regrets| regrets.count().to_string()).collect();
    record.row(format_args!("seeds | {}", seeds.join(" | ")));
    record.plot(&plot)?;

    for (key, problems) in ["behind-at-half", "behind-at-a-third"].into_iter().zip(behind) {
        record.figure(key, if problems.is_empty() { "none".into() } else { problems.join(", ") });
    }
    for (suite, rows) in &suites {
        let Some(best) = best_peer(rows) else { continue };
        record.figure(&format!("{suite}-peer"), format_args!("{best:.3}"));
        record.figure(suite, format_args!("{:.3}", overall(rows, 0).unwrap_or(f64::NAN)));
        for (place, budget) in OURS.iter().enumerate() {
            let ours = overall(rows, place).unwrap_or(f64::NAN);
            let goal = format!("no more regret than the best peer on the {suite} problems, at {budget}");
            record.full_size_goal(ours <= best, format_args!("{goal}: {ours:.3} against {best:.3}"));
        }
    }
    if record.size(false, true) { check_shortcuts(record) } else { Ok(()) }
}

fn measure(world: &World, number: usize, record: &mut Record) -> Result<Row> {
    let (mut peers, mut times) = (Vec::new(), Vec::new());
    for peer in PEERS {
        let answer = |seed| {
            let job = Job::new(world.name, &world.knobs, INSTANCES, PEER_RUNS, seed);
            job.run(peer, |values, instance, seed| Ok(world.cost(values, instance, seed)))
        };
        let seeds = if number < peer.problems { record.size(peer.quick_seeds, peer.seeds) } else { 0 };
        let answers = (0..seeds).map(answer).collect::<Result<Vec<_>>>();
        let answers = record.optional(answers)?.unwrap_or_default();
        peers.push(answers.iter().map(|answer| world.regret(&answer.best)).collect::<Moments>());
        times.push(mean(answers.iter().map(|answer| answer.total_cost)));
    }
    // Our budget in time is what the best peer on this problem spent on its runs.
    let tried = peers.iter().zip(times).filter(|(regrets, _)| regrets.count() > 0);
    let seconds = tried.min_by(|a, b| a.0.mean().total_cmp(&b.0.mean())).map(|(_, seconds)| seconds);
    let ours = |seeds: u64, runs, seconds| {
        let regret = |seed| Ok(world.regret(&tune(world, Settings { runs, seconds, ..in_runs(0, seed) })?.0));
        (FRESH_SEED..FRESH_SEED + seeds).map(regret).collect::<Result<Moments>>()
    };
    let ours = [
        ours(record.size(2, 20), Some(PEER_RUNS / 2), None)?,
        ours(record.size(2, 20), Some(PEER_RUNS.div_ceil(3)), None)?,
        ours(seconds.map_or(0, |_| record.size(1, 4)), None, seconds)?,
    ];
    Ok(ours.into_iter().chain(peers).collect())
}

/// SMAC's faster bookkeeping must change nothing that it does.
fn check_shortcuts(record: &mut Record) -> Result<()> {
    let world = &problems::reference()[2];
    let job = Job::new("few-instances", &world.knobs, 10, 100, 0);
    let answer = |peer: Peer| job.run(peer, |values, instance, seed| Ok(world.cost(values, instance, seed)));
    if let Some(shipped) = record.optional(answer(SMAC_AS_SHIPPED))? {
        let is_same = shipped == answer(PEERS[3])?;
        record.goal(is_same, "SMAC as shipped has the same result and total cost as with our shortcuts, on 100 runs");
    }
    Ok(())
}

/// A column's mean over problems, if each was tried.
fn overall(rows: &[Row], column: usize) -> Option<f64> {
    rows.iter().all(|row| row[column].count() > 0).then(|| mean(rows.iter().map(|row| row[column].mean())))
}

fn best_peer(rows: &[Row]) -> Option<f64> {
    let means: Vec<f64> = (0..PEERS.len()).filter_map(|peer| overall(rows, OURS.len() + peer)).collect();
    (!means.is_empty()).then(|| least(means))
}

/// Each column's mean, with its standard error if there were several seeds.
fn cells(rows: &[Row]) -> Vec<String> {
    let cell = |column: usize| {
        let variance = |regrets: Moments| regrets.mean_square_about(regrets.mean()) / (regrets.count() as f64 - 1.0);
        let error = rows.iter().map(|row| variance(row[column])).sum::<f64>().sqrt() / rows.len() as f64;
        let error = if error.is_finite() { format!(" ± {error:.2}") } else { String::new() };
        overall(rows, column).map_or("-".into(), |regret| format!("{regret:.2}{error}").replace("0.", "."))
    };
    (0..OURS.len() + PEERS.len()).map(cell).collect()
}
