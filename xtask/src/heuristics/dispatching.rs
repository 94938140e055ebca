//! The job shop: classic rules recovered, and a rule learned on random instances tried on Lawrence's forty.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use palo_core::Settings;
use palo_files::Source;
use pollyanna::{
    Chooser, Domain, Heuristic, Policy, generator, improve,
    jobshop::{Instance, JobShop, Shop, makespan},
};

use super::{teacher, teachers::recovery};
use crate::support::{self, Goals, mean};

pub fn run() -> Result<()> {
    let (shop, instances, mut goals) = (JobShop::default(), lawrence()?, Goals::default());
    for teacher in ["spt", "mwkr", "mopnr"] {
        goals.check(recovery(&shop, teacher, 10, 20)? >= 0.95, format_args!("{teacher} on 95% from 10 examples"));
    }
    recovery(&shop, "lpt", 30, 3)?;

    let gap = |name: &str, policy: &Policy<Shop>| {
        let runs = instances.iter().flat_map(|instance| (0..5).map(move |seed| (instance, seed)));
        let gap =
            mean(runs.map(|((it, optimum), seed)| makespan(it, policy, &mut generator(seed)) as f64 / optimum - 1.0));
        println!("{:>6.2}% above the optimum: {name}", 100.0 * gap);
        gap
    };
    let derived_gap = |heuristic: &Heuristic| {
        let chooser = Chooser::new(shop.theory(), heuristic)?;
        anyhow::Ok(gap(&heuristic.assumptions.to_string(), &|position, _| chooser.choose(&shop.view(position))))
    };
    for name in ["random", "spt", "mopnr", "mwkr"] {
        gap(name, &teacher::<JobShop>(name)?);
    }
    derived_gap(&Heuristic::default())?;
    let verdict = improve(&shop, Settings::new(0.01, 0.05)?, 600, 0, |_| ())?;
    println!("{} on random instances, by at least {:.4}", verdict.outcome, verdict.certificate.gain.low);
    goals.check(derived_gap(&verdict.result)? <= 0.09, "the derived rule is within 9% on la01 to la40");
    goals.finish()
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
