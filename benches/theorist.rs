//! Reading a theory, answering queries, and learning an order where defaults chain.

use std::hint::black_box;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use theorist::{Reasoner, Semantics, Theory, learn};

const RULES: &str = "
    default students_idle(X) : student(X) => ~works(X).
    default students_adult(X) : student(X) => adult(X).
    default adults_work(X) : adult(X) => works(X).
    default parents_work(X, Y) : parent(X, Y) & student(Y) => works(X).
    fact parent(X, Y) => older(X, Y).
    fact older(X, Y) & older(Y, Z) => older(X, Z).\n";
const QUERIES: usize = 1000;

/// People in families of five generations.
fn text(people: usize) -> String {
    let (mut rng, mut text) = (Pcg64::seed_from_u64(1), RULES.to_owned());
    for person in 0..people {
        text += &format!("fact {}(p{person}).\n", if rng.random_bool(0.5) { "student" } else { "adult" });
        text.extend((person % 5 > 0).then(|| format!("fact parent(p{}, p{person}).\n", person - 1)));
    }
    text
}

fn read(text: &str) -> Theory {
    Theory::read(Source::from_bytes("theory", text)).expect("it is a theory")
}

fn theorist(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("theorist");
    group.sample_size(10);
    for people in [1000, 100_000] {
        let text = text(people);
        let (theory, id) = (read(&text), |job: &str| BenchmarkId::new(job, format!("{people} people")));
        group.throughput(Throughput::Elements(people as u64));
        group.bench_function(id("read"), |bench| bench.iter(|| read(&text)));

        group.throughput(Throughput::Elements(QUERIES as u64));
        for (job, query) in [("ask", "works(#)"), ("ask transitively", "older(#, X)"), ("explain", "explain works(#)")]
        {
            let queries: Vec<_> = (0..QUERIES).map(|person| query.replace('#', &format!("p{person}"))).collect();
            let mut reasoner = Reasoner::new(theory.clone(), Semantics::Preferred);
            group.bench_function(id(job), |bench| {
                bench.iter(|| queries.iter().for_each(|it| _ = black_box(reasoner.ask(it))))
            });
        }
        let examples: String = (0..QUERIES).map(|person| format!("example works(p{person}) : yes.\n")).collect();
        let fresh = || (theory.clone(), Source::from_bytes("examples", examples.clone()));
        let learn = |(theory, examples)| learn::learn(theory, examples, &learn::Options::default(), None, &mut ());
        group.bench_function(id("learn"), |bench| bench.iter_batched(fresh, learn, BatchSize::PerIteration));
    }
}

criterion_group!(benches, theorist);
criterion_main!(benches);
