//! Reading a table of votes, fitting an order, and proving one from a sample and from a stream.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use palo_core::{Learner, Measure, Settings, order::Orderings};
use palo_files::{Entries, Source};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use theorist::rules::{Case, Examples, Priorities, Reading};

/// The rules, the share of rows on which each fires, and the rows.
const TABLES: [(usize, f64, usize); 3] = [(12, 0.25, 5_000), (200, 0.015, 100_000), (5_000, 0.001, 10_000)];

fn table(rules: usize, fires: f64, rows: usize) -> String {
    let mut rng = Pcg64::seed_from_u64(1);
    let accuracies: Vec<f64> = (0..rules).map(|_| rng.random_range(0.3..0.95)).collect();
    let mut text: String = (0..rules).map(|rule| format!("r{rule},")).chain(["label\n".to_owned()]).collect();
    for _ in 0..rows {
        let label = rng.random_bool(0.5);
        for &accuracy in &accuracies {
            if rng.random_bool(fires) {
                text.push(if rng.random_bool(accuracy) == label { '1' } else { '0' });
            }
            text.push(',');
        }
        text += if label { "1\n" } else { "0\n" };
    }
    text
}

fn read(text: &str) -> Vec<Case> {
    let mut examples = Examples::read(Source::from_bytes("votes", text), &Reading::default()).expect("it is a table");
    std::iter::from_fn(|| examples.next_entry().expect("it is a row")).map(|(_, case)| case).collect()
}

fn rules(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rules");
    group.sample_size(10);
    for (rules, fires, rows) in TABLES {
        let text = table(rules, fires, rows);
        let (cases, priorities) = (read(&text), Priorities::new(Orderings::new(rules)));
        let (start, settings) = (priorities.orderings().start(), Settings::new(0.01, 0.05).expect("they are valid"));
        let fresh = || (Learner::new(priorities.clone(), start.clone(), settings).expect("it starts"), cases.clone());
        let id = |job: &str| BenchmarkId::new(job, format!("{rules} rules"));

        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(id("read"), |bench| bench.iter(|| read(&text)));
        group.bench_function(id("fit"), |bench| bench.iter(|| priorities.propose(&start, &cases)));
        group.bench_function(id("sample"), |bench| {
            bench.iter_batched(fresh, |(mut learner, cases)| learner.sample(cases, 0), BatchSize::PerIteration);
        });
        group.bench_function(id("stream"), |bench| {
            bench.iter_batched(fresh, |(mut learner, cases)| learner.stream(cases), BatchSize::PerIteration);
        });
    }
}

criterion_group!(benches, rules);
criterion_main!(benches);
