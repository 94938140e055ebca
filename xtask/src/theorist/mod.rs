//! Experiments on `palo theorist`.

pub mod example;
mod planted;
mod speed;
pub mod worlds;

use std::{collections::BTreeMap, process::Command};

use anyhow::Result;

use crate::{
    experiments::{Experiment, Record, grouped},
    support,
};

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("theorist-clingo", "The answers on random first-order theories, against clingo", agree),
    Experiment::new("theorist-speed", "Queries a second beside clingo, loading included", speed::run),
    Experiment::new("theorist-planted", "Planted orders, from examples of which a tenth are wrong", planted::run),
];

/// A peer script, with the binary as its first argument.
fn peer(script: &str) -> Result<impl Fn() -> Command> {
    let (python, palo) = (support::python("clingo", &["clingo>=5.8,<6"])?, support::palo()?);
    let script = support::root().join("xtask/peers/theorist").join(script);
    Ok(move || {
        let mut command = Command::new(&python);
        command.arg(&script).arg(&palo).stderr(std::process::Stdio::inherit());
        command
    })
}

fn agree(record: &mut Record) -> Result<()> {
    let printed = support::output(peer("agree.py")?().arg(record.size("20", "300")))?;
    let families: BTreeMap<String, BTreeMap<String, f64>> = serde_json::from_str(&printed)?;
    let columns = ["yes", "no", "unknown", "inconsistent", "theories left out"];
    record.table(format!("theories with | {}", columns.join(" | ")));
    for (family, counts) in &families {
        let cells = columns.map(|column| grouped(counts.get(column).copied().unwrap_or(0.0)));
        record.row(format_args!("{family} | {}", cells.join(" | ")));
    }
    let agree = families.values().all(|counts| !counts.contains_key("disagreements"));
    record.goal(agree, "every answer is clingo's, under both semantics");
    Ok(())
}
