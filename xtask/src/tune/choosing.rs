//! `palo compare` on many candidates: real tables of scores, beside successive halving.

use std::{collections::HashMap, fmt::Write};

use anyhow::Result;
use palo_files::{Source, Table};
use palo_tune::{Columns, Contest, Plan, Ranking, ScoreTable, Terms};
use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64;

use crate::{experiments::Record, support};

/// The first three were used to design the contest.
const TABLES: [&str; 6] =
    ["alpacaeval2", "prompts-gpt4o-binary", "swebench-verified", "gepa-arc", "livecodebench", "prompts-llama-binary"];
/// In scores for each candidate.
const BUDGETS: [usize; 4] = [12, 25, 50, 100];
const METHODS: [&str; 4] = [
    "`palo compare`, with its proof",
    "the same, with a quarter more",
    "successive halving",
    "everyone on the same examples, with three times as many",
];
const DELTA: f64 = 0.05;

type Matrix = Vec<Vec<f64>>;

fn source(name: &str) -> Result<Source> {
    Ok(Source::open(support::data("scores")?.join(format!("{name}.csv.gz")))?)
}

fn terms(seed: u64) -> Terms {
    Terms { maximise: true, seed, delta: DELTA, range: None }
}

/// At most 50 candidates and 1,000 examples, in random order.
fn sample(table: &Matrix, rng: &mut Pcg64) -> Matrix {
    let examples = index::sample(rng, table[0].len(), table[0].len().min(1000));
    let candidates = index::sample(rng, table.len(), table.len().min(50));
    candidates.iter().map(|candidate| examples.iter().map(|example| table[candidate][example]).collect()).collect()
}

/// The best first, by their totals on the first examples.
fn sort(candidates: &mut [usize], scores: &Matrix, examples: usize) {
    let totals: Vec<f64> = scores.iter().map(|own| own.iter().take(examples.max(1)).sum()).collect();
    candidates.sort_by(|a, b| totals[*b].total_cmp(&totals[*a]));
}

/// Karnin, Koren and Somekh (2013), with shared examples whose scores are kept.
fn halving(scores: &Matrix, mut budget: usize) -> usize {
    let (mut alive, mut seen): (Vec<usize>, _) = ((0..scores.len()).collect(), 0);
    for rounds_left in (1..=scores.len().next_power_of_two().ilog2() as usize).rev() {
        let more = (budget / rounds_left / alive.len()).min(scores[0].len() - seen);
        (seen, budget) = (seen + more, budget - more * alive.len());
        sort(&mut alive, scores, seen);
        alive.truncate(alive.len().div_ceil(2));
    }
    alive[0]
}

fn contest(scores: &Matrix, budget: usize, seed: u64) -> Result<Ranking> {
    let (candidates, instances, budget) = (scores.len(), scores[0].len(), budget as u64);
    let plan = Plan { candidates, instances, is_single_pass: true, budget, ..Plan::default() };
    let mut contest = Contest::new(plan, terms(seed))?;
    while let Some(trial) = contest.ask() {
        contest.tell(trial.id, scores[trial.candidate][trial.instance])?;
    }
    Ok(contest.ranking())
}

pub fn regret(record: &mut Record) -> Result<()> {
    let trials = record.size(10, 400);
    // For each table, method and budget.
    let mut regrets = [[[0.0; BUDGETS.len()]; METHODS.len()]; TABLES.len()];
    let (mut proven, mut wrong) = ([0; BUDGETS.len()], 0);
    for (name, regrets) in TABLES.iter().zip(&mut regrets) {
        let table = ScoreTable::read(source(name)?, &Columns::default(), None)?.columns;
        for seed in 0..trials {
            let scores = sample(&table, &mut Pcg64::seed_from_u64(super::FIRST_SEED + seed));
            let means: Vec<f64> = scores.iter().map(|own| support::mean(own.iter().copied())).collect();
            let best = means.iter().copied().fold(0.0, f64::max);
            for (column, each) in BUDGETS.into_iter().enumerate() {
                let (budget, mut everyone) = (each * scores.len(), (0..scores.len()).collect::<Vec<_>>());
                let (ours, more) = (contest(&scores, budget, seed)?, contest(&scores, budget * 5 / 4, seed)?);
                sort(&mut everyone, &scores, 3 * each);
                let leaders = [ours.best_guess, more.best_guess, halving(&scores, budget), everyone[0]];
                for (regrets, leader) in regrets.iter_mut().zip(leaders) {
                    regrets[column] += 100.0 * (best - means[leader]) / trials as f64;
                }
                proven[column] += u64::from(ours.result() != 0);
                wrong += u64::from(ours.result() != 0 && means[ours.result()] <= means[0]);
            }
        }
    }

    let mean = |tables: &[[[f64; 4]; 4]], method: usize| {
        [0, 1, 2, 3].map(|column| support::mean(tables.iter().map(|table| table[method][column])))
    };
    let cells = |values: [f64; 4]| values.map(|value| format!("{value:.2}")).join(" | ");
    record.table("regret in points, by scores for each candidate | 12 | 25 | 50 | 100");
    (0..4).for_each(|method| record.row(format_args!("{} | {}", METHODS[method], cells(mean(&regrets, method)))));
    let all = (trials * TABLES.len() as u64) as f64;
    let shares = proven.map(|proven| format!("{:.0}%", 100.0 * proven as f64 / all)).join(" | ");
    record.row(format_args!("trials in which ours proves a choice | {shares}"));

    let over_halving = |tables: &[[[f64; 4]; 4]], method| {
        support::geometric_mean(mean(tables, method).into_iter().zip(mean(tables, 2)).map(|(ours, its)| ours / its))
    };
    record.table("regret over halving's, as a geometric mean | at its budget | with a quarter more");
    for (name, tables) in [("all six tables", &regrets[..]), ("the three held back", &regrets[3..])] {
        record.row(format_args!("{name} | {:.2} | {:.2}", over_halving(tables, 0), over_halving(tables, 1)));
    }
    record.figure("ratio", format_args!("{:.2}", over_halving(&regrets, 0)));
    let is_level = |method, peer| mean(&regrets, method).into_iter().zip(mean(&regrets, peer)).all(|(a, b)| a <= b);
    record.full_size_goal(over_halving(&regrets, 0) <= 1.0, "no more regret than halving at its budget, as a mean");
    record.full_size_goal(is_level(1, 2), "no more at any budget, with a quarter more for the proof");
    record.full_size_goal(is_level(0, 3), "no more than running everyone, from a third of the scores");
    record.goal(
        wrong as f64 <= DELTA * 4.0 * all,
        format_args!("proven choices that are no better than the first: {wrong}"),
    );
    Ok(())
}

/// Makes the prompts equal, and keeps the likeness within a query, by dealing out their scores afresh for each query.
pub fn validity(record: &mut Record) -> Result<()> {
    let trials = record.size(10, 300);
    record.table("equal prompts | trials | any false claim, by rows | with `--group`");
    for name in ["prompts-gpt4o-binary", "prompts-llama-binary"] {
        let real = ScoreTable::read(source(name)?, &Columns::default(), None)?.columns;
        let (mut ids, mut queries, mut groups) = (Table::open(source(name)?, &[])?, HashMap::new(), Vec::new());
        while let Some(row) = ids.next_row()? {
            let (query, next) = (row.cell(0).split(|byte| *byte == b'-').nth(1).map(<[u8]>::to_vec), queries.len());
            groups.push(*queries.entry(query).or_insert(next));
        }
        let mut false_claims = [0; 2];
        for seed in 0..trials {
            let rng = &mut Pcg64::seed_from_u64(seed);
            let deals: Vec<Vec<usize>> = queries.iter().map(|_| index::sample(rng, real.len(), 8).into_vec()).collect();
            let dealt = |prompt: usize| {
                groups.iter().enumerate().map(|(row, query)| real[deals[*query][prompt]][row]).collect()
            };
            for (count, groups) in false_claims.iter_mut().zip([None, Some(groups.clone())]) {
                let table = ScoreTable { columns: (0..8).map(dealt).collect(), groups, ..ScoreTable::default() };
                let ranking = table.rank(terms(seed))?;
                *count += u64::from(ranking.result() != 0 || ranking.places.iter().any(|place| place.is_worse));
            }
        }
        let [by_rows, by_groups] = false_claims.map(|count| 100.0 * count as f64 / trials as f64);
        record.row(format_args!("eight from {name} | {trials} | {by_rows:.1}% | {by_groups:.1}%"));
        record.full_size_goal(by_groups <= 100.0 * DELTA, format_args!("grouped rows of {name} stay within δ"));
    }

    let (rows, mut rng) = (record.size(2000, 100_000), Pcg64::seed_from_u64(0));
    let mut text = (0..300).fold("id".to_owned(), |header, candidate| format!("{header},c{candidate}"));
    for row in 0..rows {
        write!(text, "\nq{row}")?;
        (0..300).for_each(|_| text += if rng.random_bool(0.7) { ",1" } else { ",0" });
    }
    let seconds = support::least_cpu_seconds(1, || {
        let table = ScoreTable::read(Source::from_bytes("scores", text.clone()), &Columns::default(), None)?;
        Ok(table.rank(terms(0)).map(drop)?)
    })?;
    record.goal(seconds < 10.0, format_args!("300 equal candidates on {rows} rows take seconds: {seconds:.1}"));
    Ok(())
}
