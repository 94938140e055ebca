//! Public CI histories and ASlib scenarios. The scripts do their own reading and scoring, as a second opinion.

use std::{path::Path, process::Command};

use anyhow::Result;
use serde::{Deserialize, de::DeserializeOwned};

use crate::support::{self, Goals};

const SEEDS: &str = "20";

#[derive(Deserialize)]
struct History {
    palo: f64,
    smith: f64,
    failed_last: f64,
    pytest_ranking: f64,
    cycles: u64,
    proven_at: Option<u64>,
}

/// One seed's figures, as shares of the baseline's.
#[derive(Deserialize)]
struct Portfolio {
    is_unchanged: bool,
    order_outcome: String,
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

pub fn histories() -> Result<()> {
    let (python, mut goals) = (support::python("order", &["pytest-ranking==0.3.4"])?, Goals::default());
    println!("| history | cycles | proven at | palo | failed last, then Smith | Smith, fitted once | pytest-ranking |");
    for name in ["commons-compress", "dune-debian11-gcc10", "iofrol"] {
        let input = support::data("ci")?.join(format!("{name}.csv.gz"));
        let History { palo, smith, failed_last, pytest_ranking, cycles, proven_at } =
            script(&python, "histories.py", &input, &[])?;
        let proven_at = proven_at.map_or("never".to_owned(), |cycle| cycle.to_string());
        println!(
            "| {name} | {cycles} | {proven_at} | {palo:.3} | {failed_last:.3} | {smith:.3} | {pytest_ranking:.3} |"
        );
        if name == "iofrol" {
            goals.check(palo <= 0.25, "IOF/ROL in at most 0.25 of the file order's time");
            goals.check(palo < failed_last, "IOF/ROL ahead of failed-last-then-Smith");
            goals.check(palo <= pytest_ranking / 2.0, "IOF/ROL in at most half of pytest-ranking's time");
        }
    }
    goals.finish()
}

pub fn portfolios() -> Result<()> {
    let mut goals = Goals::default();
    println!("Each cell has the default seed's figure, and the worst of {SEEDS} seeds.");
    println!("| scenario | order | result | best guess | schedule | result | best guess |");
    for name in ["CSP-2010", "GRAPHS-2015", "MAXSAT12-PMS", "SAT11-HAND"] {
        let input = support::data("aslib")?.join(name);
        let seeds: Vec<Portfolio> = script(Path::new("python3"), "portfolios.py", &input, &[SEEDS])?;
        let worst = |figure: fn(&Portfolio) -> f64| seeds.iter().map(figure).fold(0.0, f64::max);
        let cell = |figure: fn(&Portfolio) -> f64| format!("{:.3} ({:.3})", figure(&seeds[0]), worst(figure));
        let order = [seeds[0].order_outcome.clone(), cell(|of| of.order_result), cell(|of| of.order_best_guess)];
        let schedule =
            [seeds[0].schedule_outcome.clone(), cell(|of| of.schedule_result), cell(|of| of.schedule_best_guess)];
        println!("| {name} | {} | {} |", order.join(" | "), schedule.join(" | "));
        let start = seeds[0].schedule_start;
        let is_no_worse = worst(|of| of.schedule_result) <= start;
        goals.check(is_no_worse, format_args!("no schedule is worse than its start, which has {start:.3}"));
        if name == "SAT11-HAND" {
            goals.check(worst(|of| of.order_best_guess) <= 1.05, "the best guess is within 5% of the greedy order");
            goals.check(worst(|of| of.schedule_best_guess) <= 0.75, "its PAR10 is at most 0.75 of the single best's");
            continue;
        }
        goals.check(worst(|of| of.order_result) <= 1.05, "the proven order is within 5% of the greedy one");
        match name {
            "CSP-2010" => goals.check(seeds.iter().all(|of| of.is_unchanged), "the order stays as it is"),
            "MAXSAT12-PMS" => {
                goals.check(worst(|of| of.schedule_result) <= 0.68, "PAR10 is at most 0.68 of the single best's")
            }
            _ => {}
        }
    }
    goals.finish()
}
