//! A threaded service that learns while it serves: `cargo run --release -p palo-core --example service`.
//!
//! It looks a key up in several caches in turn. Each look costs time, so the cache that most often has the key, for
//! its cost, should come first. Some requests are lost, and halfway through the traffic changes.

use std::{ops::RangeInclusive, thread};

use palo_core::{
    Error, Gain, Learner, Live, Measure, Settings, Space,
    order::{Order, Orderings},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const NAMES: [&str; 4] = ["memory", "disk", "peer", "archive"];
const MILLISECONDS: [f64; 4] = [1.0, 2.0, 3.0, 4.0];
const WORKERS: u64 = 4;
const LOST_SHARE: f64 = 0.001;

/// Which caches hold a key.
type Holders = [bool; 4];

#[derive(Clone)]
struct Caches(Orderings);

fn time(order: &Order, holders: &Holders) -> f64 {
    let looks = order.kept().iter().position(|&cache| holders[cache]).map_or(NAMES.len(), |hit| hit + 1);
    order.kept()[..looks].iter().map(|&cache| MILLISECONDS[cache]).sum()
}

impl Space for Caches {
    type Element = Order;

    fn range(&self, _: &Order, _: &Order) -> RangeInclusive<f64> {
        let total: f64 = MILLISECONDS.iter().sum();
        -total..=total
    }

    fn moves(&self, at: &Order) -> usize {
        self.0.moves(at)
    }

    fn neighbour(&self, at: &Order, number: usize) -> Option<Order> {
        self.0.neighbour(at, number)
    }
}

impl Measure for Caches {
    type Problem = Holders;

    fn gain(&self, from: &Order, to: &Order, holders: &Holders) -> Gain {
        Gain::exact(time(from, holders) - time(to, holders))
    }
}

/// Serves keys that each cache holds with the given chance, until nothing is left to learn.
fn serve(live: &Live<Caches>, hit_rates: [f64; 4], seed: u64) -> Result<(), Error> {
    let mut rng = Pcg64::seed_from_u64(seed);
    while !live.with_learner(|learner| learner.is_done()) {
        for _ in 0..100 {
            let request = live.begin();
            let holders = hit_rates.map(|rate| rng.random_bool(rate));
            // This is the real work. Reading the current order never waits for the learner.
            std::hint::black_box(time(&live.current(), &holders));
            // A request that is dropped unfinished counts as lost, and holds nothing up.
            if !rng.random_bool(LOST_SHARE) {
                request.finish(holders)?;
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let caches = Caches(Orderings::new(NAMES.len()));
    let start = caches.0.start();
    let live = Live::new(Learner::new(caches, start, Settings::new(0.1, 0.01)?)?);

    for (traffic, hit_rates, best) in
        [("cold keys", [0.02, 0.05, 0.1, 0.9], 3), ("warm keys", [0.02, 0.9, 0.1, 0.1], 1)]
    {
        // A certificate speaks of one kind of traffic. Starting over keeps the order, and spends a new δ.
        live.with_learner(Learner::restart)?;
        thread::scope(|scope| {
            let live = &live;
            let workers: Vec<_> = (0..WORKERS).map(|seed| scope.spawn(move || serve(live, hit_rates, seed))).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })?;

        let verdict = live.with_learner(Learner::verdict);
        let order: Vec<_> = verdict.result.kept().iter().map(|&cache| NAMES[cache]).collect();
        let (outcome, requests, saved) = (verdict.outcome, verdict.problems_used, verdict.certificate.gain.low);
        println!("{traffic}: {outcome} after {requests} requests: {order:?} saves at least {saved:.1} ms");
        assert_eq!(live.current().kept()[0], best);
    }
    Ok(())
}

#[test]
fn it_follows_the_traffic() {
    main().unwrap();
}
