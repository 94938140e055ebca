//! `palo rules --drop` on public rule sets: learned from the train file, scored on the test file.

use std::{path::Path, process::Command};

use anyhow::{Context, Result};
use palo_files::{Source, Table};
use serde_json::Value;

use crate::{
    experiments::{Record, grouped},
    support::{self, least, mean},
};

/// Each set, and whether it has a gain to keep. On the others the goal is to do no harm.
const SETS: [(&str, &str, bool); 5] = [
    ("trec", "csv.gz", true),
    ("chemprot", "csv.gz", true),
    ("semeval", "csv.gz", false),
    ("sms", "csv.gz", false),
    ("youtube", "csv", false),
];

/// Each rule's score on each row: +1, 0 or −1. It is read here apart from the product, to be a second opinion.
struct Marks {
    rules: Vec<String>,
    rows: Vec<Vec<i32>>,
}

pub fn run(record: &mut Record) -> Result<()> {
    let (folder, palo, seeds) = (support::data("rules")?, support::palo()?, record.size(3, 40));
    record.table(
        "set | rows | rules | start | plain greedy | proven, mean | proven, worst | seeds that changed it | best guess",
    );
    for (name, extension, has_gain) in SETS {
        let train_path = folder.join(format!("{name}-train.{extension}"));
        let (train, test) = (Marks::read(&train_path)?, Marks::read(&folder.join(format!("{name}-test.csv")))?);
        let (start, greedy) = (test.score(&train.rules)?, test.score(&train.greedy())?);
        let (mut proven, mut changed, mut guess) = (Vec::new(), 0, 0.0);
        for seed in 0..seeds {
            let options = ["--drop", "--json", "--seed", &seed.to_string()];
            let printed = support::output(Command::new(&palo).arg("rules").arg(&train_path).args(options))?;
            let verdict: Value = serde_json::from_str(&printed)?;
            let order = |field: &str| serde_json::from_value::<Vec<String>>(verdict[field].clone());
            proven.push(test.score(&order("result")?)?);
            changed += usize::from(order("result")? != train.rules);
            guess = test.score(&order("best_guess")?)?;
        }
        let (worst, proven) = (least(proven.iter().copied()), mean(proven));
        let (rows, rules) = (grouped(train.rows.len() as f64), train.rules.len());
        record.row(format_args!(
            "{name} | {rows} | {rules} | {start:.3} | {greedy:.3} | {proven:.3} | {worst:.3} | {changed} of {seeds} | {guess:.3}"
        ));
        let kept = 100.0 * (proven - start) / (greedy - start);
        if has_gain {
            record.figure(name, format_args!("{kept:.0}%"));
            record.full_size_goal(kept >= 90.0, format_args!("{name} keeps 90% of the greedy fit's gain: {kept:.0}%"));
        } else {
            record.goal(proven >= start, format_args!("{name} comes to no harm: {:+.4}", proven - start));
        }
    }
    Ok(())
}

impl Marks {
    /// The label is the last column.
    fn read(path: &Path) -> Result<Self> {
        let mut table = Table::open(Source::open(path)?, &["label"])?;
        let (label, mut rows) = (table.column("label")?, Vec::new());
        while let Some(row) = table.next_row()? {
            let mark = |vote: &[u8]| if vote.is_empty() { 0 } else { 2 * i32::from(vote == row.cell(label)) - 1 };
            rows.push((0..label).map(|rule| mark(row.cell(rule))).collect());
        }
        Ok(Self { rules: table.header()[..label].to_vec(), rows })
    }

    fn score(&self, order: &[String]) -> Result<f64> {
        let place = |name| self.rules.iter().position(|rule| rule == name).context("an unknown rule");
        let order = order.iter().map(place).collect::<Result<Vec<_>>>()?;
        let decided = |row: &Vec<i32>| order.iter().map(|&rule| row[rule]).find(|mark| *mark != 0).unwrap_or(0);
        Ok(f64::from(self.rows.iter().map(decided).sum::<i32>()) / self.rows.len() as f64)
    }

    /// The unproven baseline: take the rule with the best smoothed score on the open rows, until none is positive.
    fn greedy(&self) -> Vec<String> {
        let smoothed = |rows: &[&Vec<i32>], rule: usize, prior: f64| {
            let (sum, fired) = rows.iter().fold((0, 0), |(sum, fired), row| (sum + row[rule], fired + row[rule].abs()));
            (f64::from(sum) + 2.0 * prior) / f64::from(fired + 2)
        };
        let (mut open, mut left, mut order): (Vec<_>, Vec<_>, _) =
            (self.rows.iter().collect(), (0..self.rules.len()).collect(), Vec::new());
        let priors: Vec<f64> = left.iter().map(|&rule| smoothed(&open, rule, 0.0)).collect();
        loop {
            let merits = left.iter().rev().map(|&rule| (smoothed(&open, rule, priors[rule]), rule));
            let Some((0.0.., best)) = merits.max_by(|a, b| a.0.total_cmp(&b.0)) else { return order };
            order.push(self.rules[best].clone());
            left.retain(|&rule| rule != best);
            open.retain(|row| row[best] == 0);
        }
    }
}
