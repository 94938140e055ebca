//! The cascade from cold beside ddnnife on a d-DNNF that is already compiled and loaded.

use anyhow::{Context, Result};

use super::{
    peers::Peers,
    speed::{COUNTS, library},
    workloads::{Workload, subjects},
};
use crate::experiments::Record;

pub fn run(record: &mut Record) -> Result<()> {
    let (subjects, peers, seconds) = (subjects("nnf", |_| true)?, Peers::build()?, record.size(0.02, 0.15));
    record.table("theory | workload | ddnnife | ours | ratio");
    for subject in subjects {
        let subject = subject?;
        for workload in Workload::ALL.into_iter().take(record.size(1, Workload::ALL.len())) {
            let queries = subject.queries(workload, COUNTS[2]);
            let file = peers.write("queries", queries.iter().take(COUNTS[1]).collect())?;
            let run = peers.run("ddnnife", &subject.path.with_extension("nnf"), &file, seconds)?;
            let (answers, [.., ours]) = library(&subject.theory, &queries)?;
            run.confirm(&answers).context("is the d-DNNF of the same theory?")?;
            let (name, [theirs, ours]) =
                (&subject.name, [run.seconds(COUNTS[2]), ours].map(|total| total * 1e9 / COUNTS[2] as f64));
            record.row(format_args!("{name} | {workload:?} | {theirs:.0} ns | {ours:.0} ns | {:.1}", theirs / ours));
        }
    }
    Ok(())
}
