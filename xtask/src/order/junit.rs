//! Real JUnit reports, against counts that were made by another program.

use anyhow::{Context, Result};
use palo_files::{Source, Table};

use super::ask;
use crate::{experiments::Record, support};

pub fn run(record: &mut Record) -> Result<()> {
    let (folder, palo, mut reports, mut differing) = (support::data("junit")?, support::palo()?, 0, 0);
    let names = [
        "file",
        "testcases",
        "failed_or_errored",
        "skipped",
        "repeated_ids",
        "sum_time",
        "with_rerun_or_flaky_children",
    ];
    let mut table = Table::open(Source::open(folder.join("expected.tsv"))?, &names)?;
    let columns = table.columns(&names.map(str::to_owned))?;
    while let Some(row) = table.next_row()? {
        let cells: Vec<_> = columns.iter().map(|&column| String::from_utf8_lossy(row.cell(column))).collect();
        let mut expected = cells[1..].iter().map(|cell| cell.parse()).collect::<Result<Vec<f64>, _>>()?;
        // The other program counts as skipped only what has a <skipped> element.
        expected[2] +=
            Source::open(folder.join(cells[0].as_ref()))?.read_text(1 << 30)?.matches("status='disabled'").count()
                as f64;
        let answer = ask(&palo, &folder.join(cells[0].as_ref()), &[])?;
        let figure = |name: &str| answer["input"][name].as_f64().context("a count is missing");
        let tests = answer["result"].as_array().context("there is no result")?.len() as f64;
        let counts = [figure("rows")?, figure("ending_rows")?, figure("skipped_rows")?, figure("rows")? - tests];
        // The expected time leaves out retries.
        let surplus = figure("total_cost")? - expected[4];
        let is_timed = surplus > -0.001 && (surplus < 0.001 || expected[5] > 0.0);
        if counts != expected[..4] || !is_timed {
            record.note(format_args!("{} differs: its cases, failed, skipped and repeated are {counts:?}.", cells[0]));
            differing += 1;
        }
        reports += 1;
    }
    record.goal(
        differing == 0 && reports > 0,
        format_args!("counts and times match: {differing} of {reports} reports differ"),
    );
    Ok(())
}
