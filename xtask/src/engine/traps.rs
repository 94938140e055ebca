//! Worlds in which a false certificate is as tempting as it can be.

use std::sync::Arc;

use super::worlds::{Independent, Patterns, World};

pub struct Trap {
    pub name: &'static str,
    pub world: Arc<dyn World>,
    /// With one, rules may be dropped too.
    pub wrong_cost: Option<f64>,
    /// Whether each row comes with copies of itself, id and all.
    pub has_copies: bool,
}

pub fn all(epsilon: f64) -> Vec<Trap> {
    let trap = |name, world, wrong_cost| Trap { name, world, wrong_cost, has_copies: false };
    let patterns = |rules, wrong_cost, rows| Arc::new(Patterns { rules, wrong_cost, rows });
    let slightly_worse = (0..6).map(|rule| (0.5, 0.7 - 0.002 * f64::from(rule))).collect();
    let just_over = 1.01 * epsilon;
    vec![
        trap("all elements equal", Arc::new(all_equal()) as Arc<dyn World>, None),
        trap("every move a slight loss", Arc::new(Independent { rules: slightly_worse }), None),
        // Dropping the rule saves .05 on most rows, and loses 1 on a few, which weigh just more.
        trap(
            "a rare large loss",
            patterns(1, 0.05, vec![(0.952, vec![(0, false)]), (0.048, vec![(0, true)])]),
            Some(0.05),
        ),
        // Dropping the rule loses 1 on many rows, and saves 4 on a few, which weigh just over ε more.
        trap(
            "a rare large gain",
            patterns(1, 4.0, vec![(0.2, vec![(0, true)]), ((0.2 + just_over) / 4.0, vec![(0, false)])]),
            Some(4.0),
        ),
        trap("correlated rules", Arc::new(correlated()), None),
        trap(
            "a neighbour just over ε better",
            patterns(
                2,
                1.0,
                vec![(0.1, vec![(0, true), (1, false)]), (0.1 + just_over / 2.0, vec![(0, false), (1, true)])],
            ),
            None,
        ),
        repeated_rows(),
    ]
}

/// The start is just the better order, and a few rows that say otherwise may come hundreds of times.
pub fn repeated_rows() -> Trap {
    let rows = vec![(0.51, vec![(0, true), (1, false)]), (0.49, vec![(0, false), (1, true)])];
    let world = Arc::new(Patterns { rules: 2, wrong_cost: 1.0, rows });
    Trap { name: "rows that repeat unevenly", world, wrong_cost: None, has_copies: true }
}

/// Enough rules that a fit finds plenty in noise.
pub fn all_equal() -> Independent {
    Independent { rules: vec![(0.06, 0.5); 48] }
}

/// Rules 3 to 5 copy rules 0 to 2 and also share many easy rows, so they look more accurate. In conflicts, a copy
/// that strays from its original is wrong a little more often than right.
fn correlated() -> Patterns {
    let mut rows =
        vec![(0.25, vec![(3, true), (4, true), (5, true)]), (0.06, vec![(0, false), (1, false), (2, false)])];
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        for right in [true, false] {
            rows.push((0.07, vec![(a, right), (b, !right), (a + 3, right), (b + 3, !right)]));
            rows.push((if right { 0.041 } else { 0.04 }, vec![(a, right), (b + 3, !right)]));
        }
    }
    Patterns { rules: 6, wrong_cost: 1.0, rows }
}
