//! Where the cascade's answers come from, and what they cost, with no peer.

use anyhow::Result;
use cpu_time::ProcessTime;
use horn::Cascade;

use super::workloads::{Workload, subjects, usual};
use crate::{
    experiments::Record,
    support::{geometric_mean, mean},
};

const QUERIES: usize = 100_000;

pub fn run(record: &mut Record) -> Result<()> {
    let mut cases = Workload::ALL.map(|_| Vec::new());
    for subject in subjects("cnf", usual(record))? {
        let subject = subject?;
        for workload in Workload::ALL {
            let (queries, began) = (subject.queries(workload, QUERIES), ProcessTime::now());
            let mut cascade = Cascade::new(&subject.theory)?;
            queries.iter().for_each(|query| _ = cascade.ask(query));
            let (cost, tally) = (began.elapsed().as_secs_f64() * 1e9 / QUERIES as f64, cascade.tally());
            let counts = [tally.by_units].into_iter().chain(tally.by_stage).chain([tally.fallen_through]);
            let shares: Vec<f64> = counts.map(|part| 100.0 * part as f64 / QUERIES as f64).collect();
            println!("{}, {workload:?}: {cost:.0} ns, {shares:.2?}, {:?}", subject.name, cascade.stages());
            cases[workload as usize].push((cost, shares));
        }
    }
    record.table("workload | a query | units | models | implications | lazy | search | solver");
    for (workload, cases) in Workload::ALL.into_iter().zip(cases) {
        let share = |stage: usize| format!(" | {:.2}%", mean(cases.iter().map(|case| case.1[stage])));
        let shares: String = (0..cases[0].1.len()).map(share).collect();
        record.row(format_args!("{workload:?} | {:.0} ns{shares}", geometric_mean(cases.iter().map(|case| case.0))));
    }
    Ok(())
}
