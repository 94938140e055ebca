//! Reading a program, answering queries, and proving a better order.

use std::ops::ControlFlow;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use palo_files::Source;
use palo_logic::{Answer, Operators, Query, Reader, Symbols};
use palo_prolog::{Options, Program, learn};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const PEOPLE: [usize; 2] = [1_000, 100_000];
const QUERIES: usize = 200;
const RULES: &str = "\
cousin(X, Y) :- parent(P, X), parent(G, P), parent(G, Q), P \\== Q, parent(Q, Y), age(Y, A), A >= 18.
elder(X, Y) :- age(X, A), age(Y, A), parent(P, X), parent(P, Y).
";

fn program_text(people: usize) -> String {
    let mut rng = Pcg64::seed_from_u64(1);
    let parents: String =
        (0..2 * people).map(|n| format!("parent(p{}, p{}).\n", rng.random_range(0..people), n / 2)).collect();
    let ages: String = (0..people).map(|person| format!("age(p{person}, {}).\n", rng.random_range(0..90))).collect();
    [RULES, &parents, &ages].concat()
}

fn prolog(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("prolog");
    group.sample_size(10);
    for people in PEOPLE {
        let (text, id) = (program_text(people), |job: &str| BenchmarkId::new(job, format!("{} facts", 3 * people)));
        let load = || Program::read([Source::from_bytes("family.pl", text.as_str())]).expect("it is a program");
        group.throughput(Throughput::Elements(3 * people as u64));
        group.bench_function(id("read"), |bench| {
            bench.iter(|| {
                let mut symbols = Symbols::new();
                let (operators, mut reader) = (Operators::prolog(&mut symbols), Reader::new(&text));
                while reader.next_sentence(&mut symbols, &operators).expect("it is a program").is_some() {}
            });
        });
        group.bench_function(id("load"), |bench| bench.iter(load));

        let lines: String = (0..QUERIES).map(|n| format!("{}(p{n}, Who).\n", ["cousin", "elder"][n % 2])).collect();
        let (program, mut reader, mut queries) = (load(), Reader::new(&lines), Vec::new());
        let (prover, mut symbols) = (program.prover(), program.prover().symbols().clone());
        while let Some(sentence) = reader.next_sentence(&mut symbols, program.operators()).expect("they are goals") {
            queries.push(Query::new(&sentence.term, &symbols, prover));
        }
        let (mut machine, mut all) = (prover.machine(), |_: Answer<'_>| ControlFlow::Continue(()));
        group.throughput(Throughput::Elements(QUERIES as u64));
        group.bench_function(id("answer"), |bench| {
            bench.iter(|| {
                queries
                    .iter()
                    .map(|query| machine.run(query, prover.as_written(), u64::MAX, &mut all).inferences)
                    .sum::<u64>()
            });
        });
        group.bench_function(id("learn"), |bench| {
            let queries = || Source::from_bytes("queries", lines.as_str());
            bench.iter(|| {
                learn(&program, queries(), &Options::default(), None, &mut ()).expect("it learns").verdict.outcome
            });
        });
    }
}

criterion_group!(benches, prolog);
criterion_main!(benches);
