//! The cost of one value, and of one look, for each kind of test.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use palo_stats::{BettingTest, ConfidenceSequence, Excess, Risk};

fn tests(criterion: &mut Criterion) {
    let risk = Risk::new(1e-9).expect("it is a risk");
    // A fair game, so that the test stays open.
    let mut gains = [1.0, -1.0].into_iter().cycle();
    let mut gain = move || black_box(gains.next().unwrap_or_default());

    let mut test = BettingTest::new(0.0, -1.0, risk);
    criterion.bench_function("betting test/observe", |bench| bench.iter(|| test.observe(gain())));

    let mut sequence = ConfidenceSequence::new(-1.0..=1.0, risk);
    criterion.bench_function("confidence sequence/observe", |bench| bench.iter(|| sequence.observe(gain())));
    criterion.bench_function("confidence sequence/interval", |bench| bench.iter(|| black_box(&sequence).interval()));

    let sums = Excess::of(1.0) * 600.0 + Excess::of(-1.0) * 400.0;
    criterion.bench_function("sums/look", |bench| bench.iter(|| black_box(sums).proves_positive(&(-1.0..=1.0), risk)));
}

criterion_group!(benches, tests);
criterion_main!(benches);
