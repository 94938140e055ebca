//! Learning from a history and from a portfolio, and the gains of every move from one trace.

use std::{fmt::Write, hint::black_box};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use infgraph::{ArcId, Builder};
use palo_core::{Moves, Space};
use palo_files::Source;
use palo_order::{Input, Kind, Options, Runner};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn table(items: usize, problems: usize, ends: f64) -> String {
    let (mut rng, mut text) = (Pcg64::seed_from_u64(1), "Cycle,Name,Duration,Verdict\n".to_owned());
    for (problem, item) in (0..problems).flat_map(|problem| (0..items).map(move |item| (problem, item))) {
        let (time, ends) = (rng.random::<f64>().powi(3) * 100.0, u8::from(rng.random_bool(ends)));
        writeln!(text, "{problem},m{}.py::t{item},{time:.3},{ends}", item / 20).expect("it is a string");
    }
    text
}

fn learning(criterion: &mut Criterion) {
    let solvers = Options { kind: Some(Kind::Portfolio), cutoff: Some(100.0), ..Options::default() };
    let emitting = |runner| Options { emit: Some(runner), ..Options::default() };
    let jobs = [
        ("tests", 2_000, 200, 0.002, Options::default()),
        ("pytest", 2_000, 200, 0.002, emitting(Runner::Pytest)),
        ("nextest", 2_000, 200, 0.002, emitting(Runner::Nextest)),
        ("solvers", 20, 5_000, 0.2, solvers.clone()),
        ("schedule", 20, 5_000, 0.2, Options { schedule: true, ..solvers }),
    ];
    let mut group = criterion.benchmark_group("order");
    group.sample_size(10);
    for (name, items, problems, ends, options) in jobs {
        let text = table(items, problems, ends);
        let input = || Input::Table(Source::from_bytes("runs", text.as_str()));
        group.throughput(Throughput::Elements((items * problems) as u64));
        group.bench_function(name, |bench| {
            bench.iter(|| palo_order::learn(input(), &options, None, &mut ()).expect("it is sound"))
        });
    }
}

fn moves(criterion: &mut Criterion) {
    for items in [10, 100] {
        let graph = Builder::list("root", (0..items).map(|_| ("item", 1.0))).build().expect("it is a list");
        let (start, query) = (graph.start(), graph.context([ArcId::new(items / 2)]));
        let trace = graph.run(&start, |arc| query.attempt(arc).expect("all is known"));
        let moves = Moves::all(start.clone(), graph.moves(&start), false);
        criterion.bench_function(&format!("infgraph/gains from a trace/{items}"), |bench| {
            bench.iter(|| graph.gains_of_moves(&moves, &trace, |numbers, gain| _ = black_box((numbers, gain))));
        });
    }
}

criterion_group!(benches, learning, moves);
criterion_main!(benches);
