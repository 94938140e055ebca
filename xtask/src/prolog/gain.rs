//! What reordering saves in SWI-Prolog on unseen queries, and whether any answer differs.

use anyhow::Result;

use super::{swi, workloads};
use crate::{
    experiments::{Plot, Record, grouped},
    support::palo,
};

const LIMIT: u64 = 100_000_000;

pub fn run(record: &mut Record) -> Result<()> {
    let (folder, palo) = (tempfile::tempdir()?, palo()?);
    let (mut differing, mut answers, mut worst) = (0, 0, 0f64);
    let mut plot = Plot::dots("Inferences for all of a query's answers", "inferences in SWI-Prolog").log_x();
    record.table("program | outcome | inferences for all answers | for the first");
    for workload in workloads::all(folder.path(), record)? {
        let mut row = format!("{} | {}", workload.name, workload.learn(&palo)?["outcome"].as_str().unwrap_or_default());
        let programs = [&workload.program, &workload.reordered];
        for wanted in ["all", "first"] {
            let [before, after] = programs.map(|program| swi::inferences(wanted, &workload.unseen, program));
            let (before, after) = (before?, after?);
            row += &format!(" | {} → {}", grouped(before), grouped(after));
            worst = worst.max(after / before);
            if wanted == "all" {
                plot.dot("reordered", &workload.name, after);
                plot.dot("as written", &workload.name, before);
            }
        }
        record.row(row);
        let observed = swi::observe(&programs.map(|program| (LIMIT, &*workload.unseen, &**program)))?;
        let (old, new) = observed.split_at(observed.len() / 2);
        differing += old.iter().zip(new).filter(|(old, new)| old.ending != "end" || !old.is_kept_by(new)).count();
        answers += old.iter().map(|old| old.answers.len()).sum::<usize>();
    }
    let (count, share) = (grouped(answers as f64), format!("{:.1}%", worst * 100.0));
    record.goal(
        differing == 0 && answers > 0,
        format_args!("no query's answers differ: {differing} do, with {count} answers in all"),
    );
    record.goal(worst < 0.5, format_args!("under half the inferences on each: at most {share}"));
    record.figure("worst", share);
    record.plot(&plot)
}
