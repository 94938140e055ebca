//! Queries a second beside clingo, with one query for each individual and loading included.

use std::fs;

use anyhow::Result;
use palo_files::Source;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde::Deserialize;
use theorist::{Reasoner, Semantics, Theory};

use super::worlds::World;
use crate::{
    experiments::{Record, grouped},
    support::{self, least_cpu_seconds},
};

const SIZES: [usize; 3] = [100, 10_000, 100_000];
const REPEATS: usize = 3;

/// CPU seconds.
#[derive(Deserialize)]
struct Times {
    batch: f64,
    singly: f64,
    command: f64,
}

type Workload = (&'static str, fn(usize) -> World);

const WORKLOADS: [Workload; 4] = [
    ("Zelda, is it gray", |size| World::zelda(size, false)),
    ("Zelda, what colour", |size| World::zelda(size, true)),
    ("16 defaults", |size| World::list(16, size, &mut Pcg64::seed_from_u64(1))),
    ("owners of things", World::owners),
];

pub fn run(record: &mut Record) -> Result<()> {
    let (peer, folder) = (super::peer("rate.py")?, tempfile::tempdir()?);
    let (mut least_ratio, mut most_growth) = (f64::MAX, 0f64);
    record.table("theory | individuals | clingo, one at a time | clingo, all at once | the library | the command | ratio | one query");
    for (name, make) in WORKLOADS {
        let mut first_cost = None;
        for size in SIZES.into_iter().take(record.size(1, SIZES.len())) {
            let world = make(size);
            let (theory, queries) = (world.theory(), (0..size).map(|i| world.query(i) + "\n").collect::<String>());
            let line = |(i, facts): (usize, &Vec<String>)| {
                format!("%* i{i} *% {}\n", facts.iter().map(|it| it.clone() + ".").collect::<String>())
            };
            let facts: String = world.facts.iter().enumerate().map(line).collect();
            for (file, text) in
                [("theory.th", &theory), ("queries.txt", &queries), ("rules.lp", &world.program), ("facts.lp", &facts)]
            {
                fs::write(folder.path().join(file), text)?;
            }
            let Times { batch, singly, command } = serde_json::from_str(&support::output(peer().arg(folder.path()))?)?;
            let load = || -> Result<_> {
                Ok(Reasoner::new(Theory::read(Source::open(folder.path().join("theory.th"))?)?, Semantics::Preferred))
            };
            let library = least_cpu_seconds(REPEATS, || ask(&mut load()?, queries.lines()))?;
            let (mut loaded, same_hundred): (Reasoner, Vec<_>) = (load()?, queries.lines().take(100).collect());
            let cost =
                least_cpu_seconds(REPEATS, || ask(&mut loaded, same_hundred.iter().copied().cycle().take(10_000)))?
                    / 10_000.0;

            let rates = [singly, batch, library, command].map(|seconds| grouped(size as f64 / seconds / 1000.0) + "k");
            let (size, ratio) = (grouped(size as f64), batch.min(singly) / library);
            record.row(format_args!("{name} | {size} | {} | {ratio:.1} | {:.1} µs", rates.join(" | "), cost * 1e6));
            (least_ratio, most_growth) =
                (least_ratio.min(ratio), most_growth.max(cost / *first_cost.get_or_insert(cost)));
        }
    }
    record.figure("least", format_args!("{least_ratio:.1}"));
    record.goal(least_ratio >= 2.0, format_args!("at least twice clingo's best rate everywhere: {least_ratio:.1}"));
    record.full_size_goal(
        most_growth <= 1.5,
        format_args!("a query costs at most 1.5 times as much among 1,000 times as many: {most_growth:.2}"),
    );
    Ok(())
}

fn ask<'q>(reasoner: &mut Reasoner, queries: impl Iterator<Item = &'q str>) -> Result<()> {
    for query in queries {
        std::hint::black_box(reasoner.ask(query)?);
    }
    Ok(())
}
