//! Reading a theory and queries, and answering them by the cascade and by the paper's bounds.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use horn::{Cascade, Cnf, Compiler, Fallback, Lit, Queries, Theory, Var};
use palo_core::Settings;
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const FEATURES: [usize; 2] = [1_000, 15_000];
const QUERIES: usize = 20_000;

/// A tree of features in families of four, some of them alternatives, with a few constraints across it.
fn feature_model(features: usize, rng: &mut Pcg64) -> Theory {
    let feature = |index: usize| Var::new(index).positive();
    let mut clauses = Cnf::from_iter([[feature(0)]]);
    for parent in 0..features / 4 - 1 {
        let children: Vec<Lit> = (1..=4).map(|child| feature(4 * parent + child)).collect();
        children.iter().for_each(|&child| clauses.push([!child, feature(parent)]));
        if parent > 20 && rng.random_bool(0.4) {
            clauses.push(children.iter().copied().chain([!feature(parent)]));
            (1..4).for_each(|one| (0..one).for_each(|other| clauses.push([!children[one], !children[other]])));
        }
    }
    for _ in 0..features / 10 {
        let [from, to] = [0; 2].map(|_| Var::new(rng.random_range(features / 4..features)));
        clauses.push([from.negative(), to.lit(rng.random())]);
    }
    Theory::new(clauses)
}

/// Clauses of which all but the last literal stay the same for `run` queries.
fn queries(theory: &Theory, length: usize, run: usize, rng: &mut Pcg64) -> Cnf {
    let (mut queries, mut clause) = (Cnf::default(), Vec::new());
    for index in 0..QUERIES {
        clause.truncate(if index % run == 0 { 0 } else { length - 1 });
        clause.resize_with(length, || Var::new(rng.random_range(0..theory.variables())).lit(rng.random_bool(0.8)));
        queries.push(clause.iter().copied());
    }
    queries
}

fn horn(criterion: &mut Criterion) {
    let (mut group, rng) = (criterion.benchmark_group("horn"), &mut Pcg64::seed_from_u64(1));
    group.sample_size(10);
    for features in FEATURES {
        let (theory, id) =
            (feature_model(features, rng), |job: &str| BenchmarkId::new(job, format!("{features} features")));
        let (text, cold) = (theory.to_dimacs(), || Cascade::new(&theory).expect("it has a model"));
        group.throughput(Throughput::Elements(theory.clauses().len() as u64));
        group.bench_function(id("read theory"), |bench| {
            bench.iter(|| Theory::read(Source::from_bytes("theory", &*text)))
        });
        group.bench_function(id("core and dead features"), |bench| bench.iter(|| cold().forces(&[])));

        group.throughput(Throughput::Elements(QUERIES as u64));
        for (kind, length, run) in [("triples", 3, 1), ("configurations", 18, 1), ("sessions", 18, 100)] {
            let queries = queries(&theory, length, run, rng);
            let answer = |mut cascade: Cascade| queries.iter().filter(|query| cascade.entails(query)).count();
            group.bench_function(id(&format!("{kind}, from cold")), |bench| bench.iter(|| answer(cold())));
        }

        let triples = queries(&theory, 3, 1, rng);
        let lines: String = triples.iter().map(|query| theory.spell_clause(query) + " 0\n").collect();
        let read = || {
            let mut queries = Queries::open(&theory, Source::from_bytes("queries", &*lines)).expect("it opens");
            while queries.next_batch().expect("they are queries").is_some() {}
        };
        let compile = || {
            let settings = Settings::new(0.02, 0.05).expect("they are valid");
            let mut compiler = Compiler::new(&theory, settings, None).expect("it has a model");
            compiler.sample(&triples, 0).expect("gains are in range");
            compiler.finish().result
        };
        group.bench_function(id("read queries"), |bench| bench.iter(read));
        group.bench_function(id("compile"), |bench| bench.iter(compile));
        group.bench_function(id("figure 3"), |bench| {
            let compiled = compile();
            let mut bracket = compiled.bracket(Fallback::Unknown);
            bench.iter(|| triples.iter().map(|query| bracket.ask(query)).collect::<Vec<_>>());
        });
    }
}

criterion_group!(benches, horn);
criterion_main!(benches);
