//! The cost of compiling a heuristic, of a decision, and of a search.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use pollyanna::{
    Domain, Program,
    hearts::{APPENDIX_II, Hearts},
    jobshop::JobShop,
    search, teach,
};

fn measure<D: Domain>(criterion: &mut Criterion, name: &str, domain: &D, teacher: &str, assumptions: &str) {
    let teacher = D::teacher(teacher).expect("it is a teacher");
    let lessons: Vec<_> = teach(domain, &teacher, 0).take(1000).collect();
    for (player, assumptions) in [("root", "root"), ("derived", assumptions)] {
        let assumptions = assumptions.parse().expect("they are assumptions");
        let compile = || Program::new(domain.theory(), black_box(&assumptions)).expect("they fit");
        criterion.bench_function(&format!("{name}/{player}/compile"), |bench| bench.iter(compile));
        let (program, mut positions) = (compile(), lessons.iter().map(|lesson| &lesson.position).cycle());
        let mut decide = || positions.next().map(|position| program.choose(&domain.view(position)));
        criterion.bench_function(&format!("{name}/{player}/decide"), |bench| bench.iter(&mut decide));
    }
    let examples: Vec<_> = lessons[..30].iter().map(|lesson| lesson.example(domain)).collect();
    let mut group = criterion.benchmark_group(name);
    group
        .sample_size(10)
        .bench_function("search 30 examples", |bench| bench.iter(|| search(domain.theory(), &examples)));
}

fn heuristics(criterion: &mut Criterion) {
    measure(criterion, "hearts", &Hearts::default(), "appendix-ii", APPENDIX_II);
    measure(criterion, "jobshop", &JobShop::default(), "mwkr", "head := eps; share := 0");
}

criterion_group!(benches, heuristics);
criterion_main!(benches);
