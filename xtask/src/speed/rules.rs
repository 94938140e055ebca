//! `palo rules`, as rows and rules grow.

use std::{fs, path::Path};

use anyhow::Result;
use palo_files::Source;
use theorist::rules::{self, Labeller, Options, OrderFile, Reading};

use super::{Input, Job, used};
use crate::engine::tables::write_table;

const LEARN: Job =
    Job { name: "rules", command: "rules votes.csv --ignore id --drop --jobs 1 --output new", library: learn };
const APPLY: Job = Job { name: "rules apply", command: "rules apply order votes.csv", library: apply };

pub const INPUTS: &[Input] = &[
    Input {
        unit: "rows of 45 rules",
        small: 300,
        usual: Some(70_000),
        write: |to, rows| write(to, rows, 45),
        jobs: &[LEARN, APPLY],
    },
    Input {
        unit: "rules on 8,000 rows",
        small: 5,
        usual: Some(30),
        write: |to, rules| write(to, 8000, rules),
        jobs: &[LEARN],
    },
];

/// About three rules fire on a row.
fn write(folder: &Path, rows: usize, rules: usize) -> Result<()> {
    fs::write(folder.join("order"), (0..rules).rev().map(|rule| format!("r{rule}\n")).collect::<String>())?;
    write_table(&folder.join("votes.csv"), rows as u64, rules, 1.0 / rules as f64..5.0 / rules as f64)
}

fn learn(_: usize) -> Result<()> {
    let reading = Reading { ignore: vec!["id".to_owned()], ..Reading::default() };
    used(rules::learn(
        Source::open("votes.csv")?,
        &Options { reading, drop: true, ..Options::default() },
        None,
        &mut (),
    )?)
}

fn apply(_: usize) -> Result<()> {
    let order = OrderFile::read(Source::open("order")?)?;
    let mut labeller = Labeller::open(&order, Source::open("votes.csv")?, &Reading::default())?;
    while let Some(decision) = labeller.next_decision()? {
        used(decision)?;
    }
    Ok(())
}
