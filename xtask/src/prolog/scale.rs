//! Time and memory of `palo prolog` as each part of its input grows tenfold.

use std::fs;

use anyhow::Result;

use super::workloads;
use crate::{
    experiments::Record,
    support::{cost, palo},
};

/// What grows; then the entities, the predicates with rules and the thousands of queries, before and after.
const GROWTH: [(&str, [[usize; 3]; 2]); 3] = [
    ("facts", [[10_000, 6, 1], [100_000, 6, 1]]),
    ("rules", [[300, 100, 1], [300, 1000, 1]]),
    ("queries", [[300, 6, 10], [300, 6, 100]]),
];

pub fn run(record: &mut Record) -> Result<()> {
    let (folder, palo) = (tempfile::tempdir()?, palo()?);
    for (what, sizes) in GROWTH.into_iter().skip(record.size(1, 0)) {
        let mut measure = |[entities, rules, thousands]: [usize; 3]| -> Result<_> {
            let workload = workloads::generated(folder.path(), entities, rules)?;
            fs::write(&workload.seen, fs::read_to_string(&workload.seen)?.repeat(thousands))?;
            let [program, queries, new] =
                [&workload.program, &workload.seen, &workload.reordered].map(|path| path.to_string_lossy());
            let cost = cost(&palo, &["prolog", &program, "--queries", &queries, "--output", &new, "--jobs", "1"])?;
            let lines = fs::read_to_string(&workload.program)?
                .lines()
                .filter(|line| line.ends_with(").") && !line.contains([':', '%']))
                .count();
            record.note(format_args!(
                "{lines} facts, {rules} predicates with rules, {thousands},000 queries: {:.2} s, {:.0} MB",
                cost.cpu_seconds, cost.megabytes
            ));
            Ok(cost)
        };
        let (small, large) = (measure(sizes[0])?, measure(sizes[1])?);
        let (time, memory) = (large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes);
        record.full_size_goal(
            time.max(memory) <= 15.0,
            format_args!(
                "ten times the {what} cost at most 15 times as much: {time:.1} in time, {memory:.1} in memory"
            ),
        );
    }
    Ok(())
}
