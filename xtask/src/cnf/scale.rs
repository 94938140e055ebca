//! The command's memory as queries go on, and how a batch divides between two threads.

use std::io::{BufWriter, Write};

use anyhow::Result;

use super::workloads::{Selection, Workload};
use crate::support::{self, Goals};

pub fn run(selection: &Selection, count: usize) -> Result<()> {
    let (palo, mut goals) = (support::palo()?, Goals::default());
    println!("| theory | workload | MB, a tenth | MB, all | 1 thread, s | 2 threads, s | their CPU, s |");
    println!("|---|---|---|---|---|---|---|");
    let mut growth: f64 = 0.0;
    for subject in selection.subjects(false)? {
        let subject = subject?;
        for workload in [Workload::Triples, Workload::Configurations] {
            let count = if workload.is_configurator() { count / 10 } else { count };
            let queries = subject.queries(workload, count);
            let file_of = |count: usize| -> Result<_> {
                let mut file = BufWriter::new(tempfile::NamedTempFile::new()?);
                for query in queries.iter().take(count) {
                    query.iter().try_for_each(|lit| write!(file, "{lit} "))?;
                    writeln!(file, "0")?;
                }
                Ok(file.into_inner().map_err(|fault| fault.into_error())?)
            };
            let (tenth, all) = (file_of(count / 10)?, file_of(count)?);
            let cost = |file: &tempfile::NamedTempFile, jobs| {
                let [theory, queries] = [&subject.path, file.path()].map(|path| path.to_string_lossy());
                support::cost(&palo, &["horn", "ask", &theory, "--queries", &queries, "--jobs", jobs])
            };
            let (tenth, one, two) = (cost(&tenth, "1")?, cost(&all, "1")?, cost(&all, "2")?);
            println!(
                "| {} | {workload:?} | {:.0} | {:.0} | {:.2} (CPU {:.2}) | {:.2} | {:.2} |",
                subject.name,
                tenth.megabytes,
                one.megabytes,
                one.seconds,
                one.cpu_seconds,
                two.seconds,
                two.cpu_seconds
            );
            growth = growth.max(one.megabytes - tenth.megabytes);
        }
    }
    goals.check(growth < 64.0, format_args!("ten times the queries add less than the caches' 64 MB: {growth:.0}"));
    goals.finish()
}
