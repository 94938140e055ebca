//! Public CI histories and ASlib scenarios. The scripts do their own reading and scoring, as a second opinion.

use std::{path::Path, process::Command};

use anyhow::Result;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    experiments::{Plot, Record},
    support,
};

#[derive(Deserialize)]
struct History {
    palo: f64,
    smith: f64,
    failed_last: f64,
    pytest_ranking: f64,
    setting: String,
    cycles: u64,
    proven_at: Option<u64>,
}

/// One seed's figures, as shares of the baseline's.
#[derive(Deserialize)]
struct Portfolio {
    is_unchanged: bool,
    order_outcome: String,
    order_start: f64,
    order_result: f64,
    order_best_guess: f64,
    schedule_outcome: String,
    schedule_start: f64,
    schedule_result: f64,
    schedule_best_guess: f64,
}

fn script<T: DeserializeOwned>(python: &Path, name: &str, input: &Path, more: &[&str]) -> Result<T> {
    let (mut command, script) = (Command::new(python), support::root().join("xtask/peers/order").join(name));
    Ok(serde_json::from_str(&support::output(command.arg(script).arg(support::palo()?).arg(input).args(more))?)?)
}

pub fn histories(record: &mut Record) -> Result<()> {
    let (folder, python) = (support::data("ci")?, support::python("order", &["pytest-ranking==0.3.4"])?);
    let mut plot = Plot::dots("Time to a first failure", "share of the file order's time");
    record.table(
        "history | cycles | proven at | `palo order` | failed last, then Smith | Smith, fitted once | pytest-ranking | its best setting",
    );
    let histories =
        [("dune-common", "dune-debian11-gcc10"), ("IOF/ROL", "iofrol"), ("Commons Compress", "commons-compress")];
    for (name, file) in histories.into_iter().take(record.size(1, histories.len())) {
        let input = folder.join(format!("{file}.csv.gz"));
        let History { palo, smith, failed_last, pytest_ranking, setting, cycles, proven_at } =
            script(&python, "histories.py", &input, &[])?;
        let proven_at = proven_at.map_or("never".to_owned(), |cycle| cycle.to_string());
        record.row(format_args!(
            "{name} | {cycles} | {proven_at} | {palo:.3} | {failed_last:.3} | {smith:.3} | {pytest_ranking:.3} | {setting}"
        ));
        let peers = [("failed last, then Smith", failed_last), ("Smith", smith), ("pytest-ranking", pytest_ranking)];
        [("palo order", palo)].into_iter().chain(peers).for_each(|(method, share)| plot.dot(method, name, share));
        if file == "iofrol" {
            record.figure("ours", format_args!("{palo:.2}"));
            record.figure("peer", format_args!("{pytest_ranking:.2}"));
            record.goal(palo <= 0.25, "IOF/ROL in at most 0.25 of the file order's time");
            record.goal(palo < failed_last, "IOF/ROL ahead of failed-last-then-Smith");
            record.goal(palo <= pytest_ranking / 2.0, "IOF/ROL in at most half of pytest-ranking's time");
        }
    }
    record.plot(&plot)
}

pub fn portfolios(record: &mut Record) -> Result<()> {
    let (folder, count, mut is_no_worse) = (support::data("aslib")?, record.size("1", "20"), true);
    record.table("scenario | order | start | result | best guess | schedule | start | result | best guess");
    for name in ["CSP-2010", "GRAPHS-2015", "MAXSAT12-PMS", "QBF-2016", "SAT11-HAND", "SAT11-INDU"] {
        if !folder.join(name).exists() {
            record.note(format_args!("{name} is not among the data sets."));
            continue;
        }
        let seeds: Vec<Portfolio> = script(Path::new("python3"), "portfolios.py", &folder.join(name), &[count])?;
        let worst = |figure: fn(&Portfolio) -> f64| seeds.iter().map(figure).fold(0.0, f64::max);
        let cell = |figure: fn(&Portfolio) -> f64| format!("{:.3} ({:.3})", figure(&seeds[0]), worst(figure));
        let Portfolio { order_outcome, order_start, schedule_outcome, schedule_start, .. } = &seeds[0];
        let order = [cell(|of| of.order_result), cell(|of| of.order_best_guess)].join(" | ");
        let schedule = [cell(|of| of.schedule_result), cell(|of| of.schedule_best_guess)].join(" | ");
        record.row(format_args!(
            "{name} | {order_outcome} | {order_start:.3} | {order} | {schedule_outcome} | {schedule_start:.3} | {schedule}"
        ));
        is_no_worse &= worst(|of| of.schedule_result) <= *schedule_start;
        let mut goal = |is_met, goal: &str| record.goal(is_met, format_args!("on {name}, {goal}"));
        if name == "SAT11-INDU" {
            goal(worst(|of| of.schedule_result) <= 1.0, "the schedule is no worse than the single best");
            continue;
        }
        if name == "SAT11-HAND" {
            goal(worst(|of| of.order_best_guess) <= 1.05, "the best guess is within 5% of the greedy order");
            goal(worst(|of| of.schedule_best_guess) <= 0.75, "its PAR10 is at most 0.75 of the single best's");
            continue;
        }
        goal(worst(|of| of.order_result) <= 1.05, "the proven order is within 5% of the greedy one");
        match name {
            "CSP-2010" => goal(seeds.iter().all(|of| of.is_unchanged), "the order stays as it is"),
            "MAXSAT12-PMS" => {
                goal(worst(|of| of.schedule_result) <= 0.68, "PAR10 is at most 0.68 of the single best's")
            }
            _ => {}
        }
    }
    record.goal(is_no_worse, "no schedule is worse than its start");
    Ok(())
}
