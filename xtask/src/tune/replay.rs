//! Regret on tables of real measurements, beside random search, Optuna and irace on the same budget.

use anyhow::Result;
use palo_stats::Moments;
use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64;

use super::{
    FIRST_SEED,
    peers::{GP, IRACE, Job, Peer, TPE, WILCOXON},
    simulated::values,
    suites::overall,
    table::Table,
};
use crate::{
    experiments::{Plot, Record},
    support::{self, least},
};

const BUDGETS: [u64; 3] = [50, 150, 500];
const SEEDS: u64 = 20;
const QUICK_SEEDS: u64 = 2;
/// The search was designed on these tables alone.
const DESIGNED_ON: [&str; 4] = ["7z-time", "conv-a100", "conv-6gpus", "svm-50sets"];
/// Each peer with its seeds. The slower have fewer.
const PEERS: [(Peer, u64); 4] = [(TPE, 5), (WILCOXON, 5), (GP, 3), (IRACE, 5)];
/// Optuna's Gaussian process takes minutes for more trials than this.
const MOST_GP_TRIALS: u64 = 150;
const OURS: [&str; 3] = ["ours, proven", "our best guess", "proven, no seed"];
/// For one workload and for many, then the first two of `OURS` and each budget: the share of the best peer's regret allowed.
const GOALS: [[[Option<f64>; 3]; 2]; 2] =
    [[[Some(1.0), Some(0.5), Some(0.5)], [None; 3]], [[None, Some(1.0), Some(0.5)], [Some(1.0), Some(0.5), Some(0.5)]]];

/// One table's regrets on one budget: ours, random search's, and then each peer's.
type Row = Vec<Moments>;

pub fn run(record: &mut Record) -> Result<()> {
    let mut tables = Vec::new();
    for entry in std::fs::read_dir(support::data("tuning")?)? {
        tables.push(Table::read(&entry?.path())?);
    }
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    let titles: Vec<&str> = OURS.into_iter().chain(["random"]).chain(PEERS.map(|(peer, _)| peer.title)).collect();
    let mut plot = Plot::dots("Mean regret on real tables", "mean regret");
    let mut worse = 0;
    for (kind, (title, key)) in [("one workload", "one"), ("many instances", "many")].into_iter().enumerate() {
        record.table(format_args!("{title} | runs | {}", titles.join(" | ")));
        for (budget, runs) in BUDGETS.into_iter().enumerate().take(record.size(1, BUDGETS.len())) {
            let mut rows = Vec::new();
            for table in tables.iter().filter(|table| usize::from(table.instances > 1) == kind) {
                let row = measure(table, runs, record, &mut worse)?;
                let mark = if DESIGNED_ON.contains(&&*table.name) { "" } else { " †" };
                record.row(format_args!("{}{mark} | {runs} | {}", table.name, cells(std::slice::from_ref(&row))));
                rows.push(row);
            }
            record.row(format_args!("**mean** | {runs} | {}", cells(&rows)));

            let best = least((OURS.len()..titles.len()).filter_map(|column| overall(&rows, column)));
            let ours = [0, 1].map(|column| overall(&rows, column).unwrap_or(f64::NAN));
            for (series, regret) in OURS.into_iter().zip(ours).chain([("the best peer", best)]) {
                plot.dot(series, &format!("{title}, {runs} runs"), regret);
            }
            record.figure(&format!("{key}-{runs}"), format_args!("{:.3}", ours[0]));
            record.figure(&format!("{key}-{runs}-peer"), format_args!("{best:.3}"));
            for (column, goals) in GOALS[kind].iter().enumerate() {
                let Some(share) = goals[budget] else { continue };
                let most = if share < 1.0 { "at most half of" } else { "no more than" };
                let goal = format!("{title}, {runs} runs: {} has {most} the best peer's regret", OURS[column]);
                let goal = format!("{goal}: {:.3} against {best:.3}", ours[column]);
                record.full_size_goal(ours[column] <= share * best, goal);
            }
        }
    }
    record.plot(&plot)?;
    let trials = 2 * tables.len() * record.size(QUICK_SEEDS, SEEDS * BUDGETS.len() as u64) as usize;
    record.goal(worse == 0, format_args!("no proven result is worse than the default: {worse} of {trials} are"));
    Ok(())
}

/// Adds to `worse` our results that are worse than the default.
fn measure(table: &Table, runs: u64, record: &mut Record, worse: &mut usize) -> Result<Row> {
    let mut ours = [Moments::default(); 3];
    for seed in FIRST_SEED..FIRST_SEED + record.size(QUICK_SEEDS, SEEDS) {
        let (seeded, unseeded) = (table.tune(runs, seed, true)?, table.tune(runs, seed, false)?);
        let regrets = [seeded.result, seeded.best_guess, unseeded.result]
            .map(|it| table.regret(table.row(&values(&table.space, &it))));
        ours.iter_mut().zip(regrets).for_each(|(all, regret)| all.observe(regret));
        *worse += usize::from(regrets[0] > 1.0) + usize::from(regrets[2] > 1.0);
    }
    let mut row = ours.to_vec();
    row.push((0..record.size(2, 100)).map(|seed| table.regret(random_search(table, runs, seed))).collect());
    for (peer, seeds) in PEERS {
        let is_left_out = table.instances == 1 && (peer == WILCOXON || peer == GP && runs > MOST_GP_TRIALS);
        let regret = |seed| {
            let job = Job::new(&table.name, &table.knobs, table.instances, runs, seed);
            let job = Job { forbidden: &table.forbidden, is_deterministic: table.instances > 1, ..job };
            let answer = job.run(peer, |values, instance, seed| Ok(table.cost(table.row(values), instance, seed)))?;
            Ok(table.regret(table.row(&answer.best)))
        };
        let seeds = if is_left_out { 0 } else { record.size(peer.quick_seeds, seeds) };
        row.push(record.optional((0..seeds).map(regret).collect())?.unwrap_or_default());
    }
    Ok(row)
}

/// The best of the default and of random rows, each run on the same few instances as Optuna would use.
fn random_search(table: &Table, runs: u64, seed: u64) -> usize {
    let mut rng = Pcg64::seed_from_u64(seed);
    let width = table.instances.min(match runs {
        ..=50 => 3,
        51..=150 => 5,
        _ => 10,
    });
    let (instances, seed) = (index::sample(&mut rng, table.instances, width), rng.random());
    let rows = index::sample(&mut rng, table.row_count(), table.row_count().min(runs as usize / width - 1));
    let total = |row: &usize| instances.iter().map(|instance| table.cost(*row, instance, seed)).sum::<f64>();
    rows.iter().chain([table.default_row]).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(table.default_row)
}

fn cells(rows: &[Row]) -> String {
    let cell = |column| overall(rows, column).map_or("-".into(), |regret| format!("{regret:.3}").replace("0.", "."));
    (0..OURS.len() + 1 + PEERS.len()).map(cell).collect::<Vec<_>>().join(" | ")
}
