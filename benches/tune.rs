//! The tuner's own cost for a whole search, and that of a comparison's interval.

use criterion::{Criterion, criterion_group, criterion_main};
use palo_tune::{Comparison, Measured, Run, Settings, Space, Tuner, Value};

fn cost(space: &Space, run: &Run) -> Measured {
    let distance =
        |name| if let Some(Value::Real(x)) = space.value(&run.configuration, name) { (x - 0.8).abs() } else { 0.0 };
    Measured::cost(1.0 + distance("p0") + distance("p7") + (run.id * 7919 % 100) as f64 / 500.0)
}

fn tuning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tune 500 runs");
    group.sample_size(10);
    for parameters in [20, 300] {
        let declared: Vec<String> = (0..parameters).map(|number| format!("p{number}=0.0..1.0@0.5")).collect();
        let space = Space::of(&declared.iter().map(String::as_str).collect::<Vec<_>>()).expect("the space is valid");
        let settings = Settings { runs: Some(500), ..Settings::default() };
        let tune = || Tuner::new(space.clone(), settings.clone()).and_then(|tuner| tuner.run(cost));
        group.bench_function(format!("{parameters} parameters"), |bench| bench.iter(|| tune().expect("no run fails")));
    }
}

fn comparing(criterion: &mut Criterion) {
    let mut comparison = Comparison::new(0.02, 0.05).expect("the settings are valid");
    (0..10_000)
        .for_each(|pair| comparison.observe(1.0, 0.5 + f64::from(pair * 7919 % 1000) / 1000.0).expect("it is a cost"));
    criterion.bench_function("compare/interval of 10,000 pairs", |bench| bench.iter(|| comparison.ratio()));
}

criterion_group!(benches, tuning, comparing);
criterion_main!(benches);
