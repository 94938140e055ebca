//! A table of regrets over the two suites of simulated programs.

use anyhow::Result;
use palo_stats::Moments;

use super::{
    problems::{self, HELD_BACK},
    world::World,
};
use crate::{experiments::Record, support::mean};

/// One problem's regrets, in a column for each tuner or budget.
type Row = Vec<Moments>;

/// Writes the table, and returns each suite's name and rows. `measure` gets a problem and its number.
pub fn tabulate(
    record: &mut Record,
    columns: &[&str],
    measure: impl Fn(&World, usize, &mut Record) -> Result<Row>,
) -> Result<Vec<(&'static str, Vec<Row>)>> {
    record.table(format_args!("problem | {}", columns.join(" | ")));
    let (mut suites, mut numbers) = (Vec::new(), 0..);
    for (suite, worlds) in [("reference", problems::reference()), ("rough", problems::rough())] {
        let mut rows = Vec::new();
        for (world, number) in worlds[..record.size(1, worlds.len())].iter().zip(&mut numbers) {
            let row = measure(world, number, record)?;
            let mark = if HELD_BACK.contains(&world.name) { " †" } else { "" };
            record.row(format_args!("{}{mark} | {}", world.name, cells(std::slice::from_ref(&row))));
            rows.push(row);
        }
        record.row(format_args!("**all {suite}** | {}", cells(&rows)));
        suites.push((suite, rows));
    }
    let seeds: Vec<String> = suites[0].1[0].iter().map(|regrets| regrets.count().to_string()).collect();
    record.row(format_args!("seeds | {}", seeds.join(" | ")));
    Ok(suites)
}

/// A column's mean over problems, if each was tried.
pub fn overall(rows: &[Row], column: usize) -> Option<f64> {
    rows.iter().all(|row| row[column].count() > 0).then(|| mean(rows.iter().map(|row| row[column].mean())))
}

/// Each column's mean, with its standard error if there were several seeds.
fn cells(rows: &[Row]) -> String {
    let cell = |column: usize| {
        let variance = |regrets: Moments| regrets.mean_square_about(regrets.mean()) / (regrets.count() as f64 - 1.0);
        let error = rows.iter().map(|row| variance(row[column])).sum::<f64>().sqrt() / rows.len() as f64;
        let error = if error.is_finite() { format!(" ± {error:.2}") } else { String::new() };
        overall(rows, column).map_or("-".into(), |regret| format!("{regret:.2}{error}").replace("0.", "."))
    };
    (0..rows[0].len()).map(cell).collect::<Vec<_>>().join(" | ")
}
