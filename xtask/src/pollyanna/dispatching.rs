//! The job shop: a rule that is learned on random instances, and tried on Lawrence's forty.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use palo_core::Settings;
use palo_files::Source;
use pollyanna::{
    Chooser, Domain, Heuristic, Policy, generator, improve,
    jobshop::{Instance, JobShop, Shop, makespan},
};

use super::teacher;
use crate::{
    experiments::Record,
    support::{self, mean},
};

pub fn run(record: &mut Record) -> Result<()> {
    let (shop, instances) = (JobShop::default(), lawrence()?);
    let excess = |policy: &Policy<Shop>| {
        let runs = instances.iter().flat_map(|instance| (0..5).map(move |seed| (instance, seed)));
        100.0
            * mean(runs.map(|((it, optimum), seed)| makespan(it, policy, &mut generator(seed)) as f64 / optimum - 1.0))
    };
    let excess_of = |heuristic: &Heuristic| {
        let chooser = Chooser::new(shop.theory(), heuristic)?;
        anyhow::Ok(excess(&|position, _| chooser.choose(&shop.view(position))))
    };
    let episodes = record.size(40, 600);
    let verdict = improve(&shop, Settings::new(0.01, 0.05)?, episodes, 0, |_| ())?;
    let derived = excess_of(&verdict.result)?;

    record.table("rule | above the optimal makespan");
    record.row(format_args!("derived | {derived:.1}%"));
    record.row(format_args!("the root | {:.1}%", excess_of(&Heuristic::default())?));
    for name in ["mwkr", "mopnr", "spt", "random"] {
        let classic = format!("{:.1}%", excess(&teacher::<JobShop>(name)?));
        record.row(format_args!("`{name}` | {classic}"));
        record.figure(name, classic);
    }
    let (outcome, assumptions) = (verdict.outcome, verdict.result.assumptions);
    record.note(format_args!("`learn --episodes {episodes}` ends `{outcome}`, with `{assumptions}`."));
    record.figure("derived", format_args!("{derived:.1}%"));
    record.full_size_goal(derived <= 9.0, "the derived rule is within 9%");
    Ok(())
}

/// Each instance with its optimal makespan.
fn lawrence() -> Result<Vec<(Arc<Instance>, f64)>> {
    let folder = support::data("jobshop")?;
    let read = |line: &str| {
        let (name, optimum) = line.split('\t').next().zip(line.rsplit('\t').next()).context("a line has cells")?;
        anyhow::Ok((Arc::new(Instance::read(Source::open(folder.join(name))?)?), optimum.parse()?))
    };
    let optima = std::fs::read_to_string(folder.join("optima.tsv"))?;
    let instances: Vec<_> = optima.lines().filter(|line| line.starts_with("la")).map(read).collect::<Result<_>>()?;
    ensure!(instances.len() == 40, "there should be forty instances");
    Ok(instances)
}
