//! Queries a second of our prover and of SWI-Prolog, on the same programs and for all answers.

use std::{fs, ops::ControlFlow, path::Path};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use palo_files::Source;
use palo_logic::{Answer, Ending, Query, Reader};
use palo_prolog::{Options, Program, learn};

use super::{swi, workloads};
use crate::{
    experiments::{Record, grouped},
    support::{geometric_mean, least},
};

const SECONDS: f64 = 0.3;

pub fn run(record: &mut Record) -> Result<()> {
    ensure!(!cfg!(debug_assertions), "build xtask with --release");
    let (folder, mut ratios) = (tempfile::tempdir()?, Vec::new());
    record.table("program | as written: ours | SWI-Prolog | ratio | reordered: ours | SWI-Prolog | ratio");
    for workload in workloads::all(folder.path(), record)? {
        let written = Program::read([Source::open(&workload.program)?])?;
        let learned = learn(&written, Source::open(&workload.seen)?, &Options::default(), None, &mut ())?;
        fs::write(&workload.reordered, learned.rewritten(false))?;
        let mut row = workload.name.clone();
        for program in [&workload.program, &workload.reordered] {
            let (ours, theirs) = (ours(&workload.unseen, program)?, swi::speed(SECONDS, &workload.unseen, program)?);
            row += &format!(" | {} | {} | {:.1}", grouped(ours), grouped(theirs), ours / theirs);
            ratios.push(ours / theirs);
        }
        record.row(row);
    }
    let (worst, mean) = (least(ratios.iter().copied()), geometric_mean(ratios));
    record.figure("ratio", format_args!("{mean:.1}"));
    record.full_size_goal(
        worst >= 2.0,
        format_args!("at least twice as many on each: {worst:.1}, and {mean:.1} as a geometric mean"),
    );
    Ok(())
}

/// As for SWI-Prolog, the queries are read first, and one round builds the indexes before the clock starts.
fn ours(queries: &Path, program: &Path) -> Result<f64> {
    let (program, text) = (Program::read([Source::open(program)?])?, fs::read_to_string(queries)?);
    let (prover, mut reader, mut queries) = (program.prover(), Reader::new(&text), Vec::new());
    let (mut symbols, mut machine) = (prover.symbols().clone(), prover.machine());
    while let Some(sentence) = reader.next_sentence(&mut symbols, program.operators())? {
        queries.push(Query::new(&sentence.term, &symbols, prover));
    }
    let mut round = || {
        let mut run =
            |query| machine.run(query, prover.as_written(), u64::MAX, &mut |_: Answer<'_>| ControlFlow::Continue(()));
        queries.iter().all(|query| run(query).ending == Ending::Exhausted)
    };
    ensure!(round(), "a query did not run to its end");
    let (began, mut rounds) = (ProcessTime::now(), 0);
    while began.elapsed().as_secs_f64() < SECONDS {
        rounds += usize::from(round());
    }
    Ok((rounds * queries.len()) as f64 / began.elapsed().as_secs_f64())
}
