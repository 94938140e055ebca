//! The cascade from cold beside ddnnife on a d-DNNF that is already compiled and loaded.

use anyhow::{Context, Result};

use super::{
    peers::Peers,
    speed::{COUNTS, library},
    workloads::{Selection, Workload},
};
use crate::support::{self, geometric_mean};

pub fn run(selection: &Selection, seconds: f64) -> Result<()> {
    let (peers, forms, mut ratios) = (Peers::build()?, support::data("nnf")?, Vec::new());
    println!("| theory | workload | ddnnife, ns | ours, ns | ratio at 10⁶ |\n|---|---|---|---|---|");
    for subject in selection.subjects(false)? {
        let subject = subject?;
        let form = forms.join(&subject.name).with_extension("nnf");
        for workload in Workload::ALL.into_iter().filter(|_| form.exists()) {
            let queries = subject.queries(workload, COUNTS[2]);
            let run = peers.run(
                "ddnnife",
                &form,
                &peers.write("queries", queries.iter().take(COUNTS[1]).collect())?,
                seconds,
            )?;
            let (answers, [.., ours]) = library(&subject.theory, &queries)?;
            run.confirm(&answers).context("is the d-DNNF of the same theory?")?;
            let theirs = run.seconds(COUNTS[2]);
            println!(
                "| {} | {workload:?} | {:.0} | {:.0} | {:.1} |",
                subject.name,
                theirs * 1e3,
                ours * 1e3,
                theirs / ours
            );
            ratios.push(theirs / ours);
        }
    }
    println!("as a geometric mean: {:.1}", geometric_mean(ratios));
    Ok(())
}
