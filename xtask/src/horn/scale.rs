//! The command's memory as queries go on, and how a batch divides between two threads.

use std::io::{BufWriter, Write};

use anyhow::Result;

use super::workloads::{Workload, subjects};
use crate::{
    experiments::{Record, grouped},
    support,
};

pub fn run(record: &mut Record) -> Result<()> {
    let (palo, count, mut growth) = (support::palo()?, record.size(100_000, 10_000_000), 0f64);
    let mut gains = Vec::new();
    record.table("workload | queries | memory after a tenth | after all | one thread | two threads | their CPU time");
    for subject in subjects("cnf", |name| name == "automotive01")? {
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
            let memory = [tenth, one].map(|cost| format!("{:.0} MB", cost.megabytes)).join(" | ");
            let times = [one.seconds, two.seconds, two.cpu_seconds].map(|time| format!("{time:.2} s")).join(" | ");
            record.row(format_args!("{workload:?} | {} | {memory} | {times}", grouped(count as f64)));
            gains.push(one.seconds / two.seconds);
            growth = growth.max(one.megabytes - tenth.megabytes);
        }
    }
    record.goal(growth < 64.0, format_args!("ten times the queries add less than the caches' 64 MB: {growth:.0} MB"));
    let gain = support::least(gains);
    record.full_size_goal(gain >= 1.7, format_args!("two idle cores give 1.7 times one: at worst {gain:.2}"));
    Ok(())
}
