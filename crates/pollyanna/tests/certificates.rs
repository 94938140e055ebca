//! The climber on sets of assumptions.

mod support;

use palo_core::{Outcome, Settings};
use palo_files::Source;
use pollyanna::{
    Arena, Chooser, Domain, Heuristic, Learned, Options, Policy, Sampled,
    hearts::{Duplicate, Hearts},
    improve,
    jobshop::{JobShop, Shop},
    learn, teach,
};
use rand::RngExt;
use support::program;

fn learned(shop: &JobShop, lines: String) -> Learned {
    learn(shop, Source::from_bytes("examples", lines), &Options::default(), None, &mut ()).unwrap()
}

fn lines(shop: &JobShop, teacher: &Policy<Shop>, count: usize, seed: u64, copies: usize) -> String {
    teach(shop, teacher, seed)
        .take(count)
        .map(|it| (shop.write(&it.position, it.choice) + "\n").repeat(copies))
        .collect()
}

#[test]
fn a_few_noisy_examples_leave_the_root_alone_though_the_guess_strays() {
    let shop = JobShop::default();
    let (root, random) = (program(&shop, "root"), JobShop::teacher("random").unwrap());
    let noisy: &Policy<Shop> =
        &|it, rng| if rng.random_bool(0.5) { random(it, rng) } else { root.choose(&shop.view(it)) };
    // Copies of one example come from one episode, and must not count as more evidence.
    let verdicts: Vec<_> = (0..8).map(|seed| learned(&shop, lines(&shop, noisy, 10, seed, 3)).verdict).collect();
    assert!(verdicts.iter().all(|it| it.result == Heuristic::default() && it.problems_used == 10));
    assert!(verdicts.iter().any(|it| it.best_guess != it.result));
}

#[test]
fn a_file_joined_to_itself_is_no_more_evidence() {
    let shop = JobShop::default();
    let verdict = learned(&shop, lines(&shop, &JobShop::teacher("random").unwrap(), 6, 0, 1).repeat(20)).verdict;
    assert_eq!((verdict.outcome, verdict.problems_used), (Outcome::Undecided, 6));
}

#[test]
fn enough_examples_prove_a_teacher_and_then_a_local_optimum() {
    let (shop, teacher) = (JobShop::default(), JobShop::teacher("spt").unwrap());
    for (count, outcome) in [(60, Outcome::Improved), (600, Outcome::LocalOptimum)] {
        let Learned { verdict, fit, .. } = learned(&shop, lines(&shop, &teacher, count, 1, 1));
        assert!(verdict.outcome == outcome && fit.explained, "{verdict:?}");
        assert!((verdict.certificate.gain.low..=verdict.certificate.gain.high).contains(&(1.0 - fit.root)));
    }
}

#[test]
fn racing_on_deals_mends_a_poor_root_and_proves_it() {
    let text = "cost(c: card) = boldness(c) + caution(c)\nboldness(c: card) = 0 - 2 * rank(c)\ncaution(c: card) = rank(c) * (1 - following)";
    let hearts = Hearts::with_theory(Default::default(), Source::from_bytes("rash", text)).unwrap();
    let arena = Duplicate { hearts: &hearts, opponents: &Hearts::teacher("appendix-ii").unwrap() };
    let verdict = improve(&arena, Settings::new(0.1, 0.05).unwrap(), 200, 0, |_| ()).unwrap();
    let score = |heuristic: &Heuristic| {
        let chooser = Chooser::new(hearts.theory(), heuristic).unwrap();
        arena.score(&|it, _| chooser.choose(&hearts.view(it)), 500, 9).mean
    };
    assert_eq!(verdict.outcome, Outcome::Improved);
    assert!(score(&Heuristic::default()) - score(&verdict.result) > verdict.certificate.gain.low);
}

#[test]
fn sampling_helps_a_theory_that_has_no_opinion() {
    let hearts = Hearts::default();
    let opponents = Hearts::teacher("appendix-ii").unwrap();
    let arena = Duplicate { hearts: &hearts, opponents: &opponents };
    let blank = Chooser::new(hearts.theory(), &support::assume("cost := 0").into()).unwrap();
    let sampled = Sampled::new(&hearts, blank, 100, None).unwrap();
    assert!(arena.score(&|it, rng| sampled.choose(it, rng), 40, 1).mean < 2.6);
}
