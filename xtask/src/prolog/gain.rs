//! What reordering saves in SWI-Prolog on unseen queries, and whether any answer differs.

use std::time::Instant;

use anyhow::Result;

use super::{swi, workloads};
use crate::support::{Goals, palo};

const LIMIT: u64 = 100_000_000;

pub fn run() -> Result<()> {
    let (folder, palo) = (tempfile::tempdir()?, palo()?);
    let (mut differing, mut answers, mut worst) = (0, 0, 0f64);
    println!(
        "| program | outcome | seconds | all answers: before | after | ratio | first answer: before | after | ratio |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for workload in workloads::all(folder.path())? {
        let began = Instant::now();
        let outcome = workload.learn(&palo)?["outcome"].as_str().unwrap_or_default().to_owned();
        print!("| {} | {outcome} | {:.1} |", workload.name, began.elapsed().as_secs_f64());
        let programs = [&workload.program, &workload.reordered];
        for wanted in ["all", "first"] {
            let [before, after] = programs.map(|program| swi::inferences(wanted, &workload.unseen, program));
            let (before, after) = (before?, after?);
            print!(" {before:.0} | {after:.1} | {:.4} |", after / before);
            worst = worst.max(after / before);
        }
        println!();
        let observed = swi::observe(&programs.map(|program| (LIMIT, &*workload.unseen, &**program)))?;
        let (old, new) = observed.split_at(observed.len() / 2);
        differing += old.iter().zip(new).filter(|(old, new)| old.ending != "end" || !old.is_kept_by(new)).count();
        answers += old.iter().map(|old| old.answers.len()).sum::<usize>();
    }
    let mut goals = Goals::default();
    goals.check(
        differing == 0 && answers > 0,
        format_args!("no query's answers differ: {differing} do, with {answers} answers in all"),
    );
    goals.check(worst < 0.5, format_args!("under half the inferences on each: at most {worst:.3}"));
    goals.finish()
}
