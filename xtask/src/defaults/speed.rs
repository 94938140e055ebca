//! Queries a second beside clingo, with one query for each individual and loading included.

use std::fs;

use anyhow::Result;
use cpu_time::ProcessTime;
use palo_files::Source;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde::Deserialize;
use theorist::{Reasoner, Semantics, Theory};

use super::worlds::World;
use crate::support::{self, Goals};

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

pub fn run() -> Result<()> {
    let (peer, folder, mut goals) = (super::peer("rate.py")?, tempfile::tempdir()?, Goals::default());
    let (mut least_ratio, mut most_growth) = (f64::MAX, 0f64);
    println!(
        "| theory | individuals | clingo, one at a time | clingo, all at once | the library | ratio | the command | one query |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, make) in WORKLOADS {
        let mut first_cost = None;
        for size in SIZES {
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
            let library = least(|| ask(&mut load()?, queries.lines()))?;
            let (mut loaded, same_hundred): (Reasoner, Vec<_>) = (load()?, queries.lines().take(100).collect());
            let cost = least(|| ask(&mut loaded, same_hundred.iter().copied().cycle().take(10_000)))? / 10_000.0;

            let (rate, ratio) = (|seconds: f64| (size as f64 / seconds / 1000.0).round(), batch.min(singly) / library);
            println!(
                "| {name} | {size} | {}k | {}k | {}k | {ratio:.1} | {}k | {:.1} µs |",
                rate(singly),
                rate(batch),
                rate(library),
                rate(command),
                cost * 1e6
            );
            (least_ratio, most_growth) =
                (least_ratio.min(ratio), most_growth.max(cost / *first_cost.get_or_insert(cost)));
        }
    }
    goals.check(least_ratio >= 2.0, format_args!("at least twice clingo's best rate everywhere: {least_ratio:.1}"));
    goals.check(
        most_growth <= 1.5,
        format_args!("a query costs no more among 1,000 times as many: {most_growth:.2} times"),
    );
    goals.finish()
}

fn ask<'q>(reasoner: &mut Reasoner, queries: impl Iterator<Item = &'q str>) -> Result<()> {
    for query in queries {
        std::hint::black_box(reasoner.ask(query)?);
    }
    Ok(())
}

fn least(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..REPEATS).try_fold(f64::MAX, |least, _| {
        let began = ProcessTime::now();
        work()?;
        Ok(least.min(began.elapsed().as_secs_f64()))
    })
}
