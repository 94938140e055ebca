//! Where the cascade's answers come from, and what they cost, with no peer.

use anyhow::Result;
use cpu_time::ProcessTime;
use horn::Cascade;

use super::workloads::{Selection, Workload};
use crate::support::geometric_mean;

pub fn run(selection: &Selection, count: usize) -> Result<()> {
    println!("| theory | workload | ns a query | units | models | implications | lazy | search | solver | order |");
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let mut costs = Workload::ALL.map(|_| Vec::new());
    for subject in selection.subjects(false)? {
        let subject = subject?;
        for workload in Workload::ALL {
            let (queries, began) = (subject.queries(workload, count), ProcessTime::now());
            let mut cascade = Cascade::new(&subject.theory)?;
            queries.iter().for_each(|query| _ = cascade.ask(query));
            let (cost, tally) = (began.elapsed().as_secs_f64() * 1e9 / count as f64, cascade.tally());
            let counts = [tally.by_units].into_iter().chain(tally.by_stage).chain([tally.fallen_through]);
            let shares: String = counts.map(|part| format!(" {:.2}% |", 100.0 * part as f64 / count as f64)).collect();
            println!("| {} | {workload:?} | {cost:.0} |{shares} {:?} |", subject.name, cascade.stages());
            costs[workload as usize].push(cost);
        }
    }
    for (workload, costs) in Workload::ALL.into_iter().zip(costs) {
        println!("{workload:?}: {:.0} ns a query, as a geometric mean", geometric_mean(costs));
    }
    Ok(())
}
