//! Comparisons of simulated scores whose truth is known.

use palo_tune::{Comparison, Finding};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// The findings of 200 comparisons of right-or-wrong scores, each ended as `palo compare` would end it.
fn findings(accuracies: [f64; 2], offset: f64, has_range: bool) -> Vec<Finding> {
    let trial = |seed| {
        let (mut rng, mut comparison) = (Pcg64::seed_from_u64(seed), Comparison::new(0.02, 0.05).unwrap());
        comparison = comparison.judging(true, None);
        if has_range {
            comparison = comparison.within(offset, offset + 1.0).unwrap();
        }
        while comparison.pairs() < 10 || comparison.pairs() < 200 && comparison.finding() == Finding::Undecided {
            let [first, second] = accuracies.map(|accuracy| offset + f64::from(rng.random_bool(accuracy)));
            comparison.observe(first, second).unwrap();
        }
        comparison.finding()
    };
    (0..200).map(trial).collect()
}

#[test]
fn right_or_wrong_scores_are_judged_within_the_risk() {
    for (offset, has_range) in [(0.0, false), (1.0, false), (0.0, true), (-3.0, true)] {
        let count = |accuracies, wanted: &[Finding]| {
            findings(accuracies, offset, has_range).iter().filter(|finding| wanted.contains(finding)).count()
        };
        assert!(count([0.8, 0.8], &[Finding::FirstBetter, Finding::SecondBetter]) <= 10);
        assert!(count([0.95, 1.0], &[Finding::FirstBetter, Finding::Equivalent]) <= 10);
        assert!(count([0.79, 0.97], &[Finding::SecondBetter]) >= 190);
    }
}
