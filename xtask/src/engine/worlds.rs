//! Sources of rows on which every order's utility is known exactly.
//!
//! Utilities and neighbours are worked out here from scratch, sharing no code with the product.

use rand::{Rng, RngExt};
use theorist::rules::Case;

/// Each rule that fires, with whether it is right.
pub type Row = Vec<(usize, bool)>;

pub trait World: Sync {
    fn rules(&self) -> usize;
    fn draw(&self, rng: &mut impl Rng) -> Row;
    /// The mean score of an order.
    fn utility(&self, order: &[usize]) -> f64;

    fn case(&self, rng: &mut impl Rng) -> Case {
        Case::new(self.draw(rng))
    }

    /// The most that moving one rule gains, or with `drop` also removing or adding one.
    fn best_move(&self, order: &[usize], drop: bool) -> f64 {
        let mut best = f64::MIN;
        for rule in 0..self.rules() {
            let others: Vec<usize> = order.iter().copied().filter(|&other| other != rule).collect();
            let placed = (0..=others.len()).map(|place| [&others[..place], &[rule], &others[place..]].concat());
            best = placed.chain(drop.then(|| others.clone())).map(|next| self.utility(&next)).fold(best, f64::max);
        }
        best - self.utility(order)
    }
}

/// Rules that fire, and are right, independently of each other.
pub struct Independent {
    /// For each rule, the chance that it fires and the chance that it is then right.
    pub rules: Vec<(f64, f64)>,
}

impl Independent {
    /// Rules that fire on a share of rows within `fires`, and are right on 30 to 95% of those.
    pub fn random(rules: usize, fires: std::ops::Range<f64>, rng: &mut impl Rng) -> Self {
        Self { rules: (0..rules).map(|_| (rng.random_range(fires.clone()), rng.random_range(0.3..0.95))).collect() }
    }

    /// The utility of the best order, which is by accuracy.
    pub fn best_utility(&self) -> f64 {
        let mut order: Vec<usize> = (0..self.rules()).collect();
        order.sort_by(|&a, &b| self.rules[b].1.total_cmp(&self.rules[a].1));
        self.utility(&order)
    }
}

impl World for Independent {
    fn rules(&self) -> usize {
        self.rules.len()
    }

    fn draw(&self, rng: &mut impl Rng) -> Row {
        let vote = |(rule, &(fires, right)): (usize, &(f64, f64))| {
            rng.random_bool(fires).then(|| (rule, rng.random_bool(right)))
        };
        self.rules.iter().enumerate().filter_map(vote).collect()
    }

    fn utility(&self, order: &[usize]) -> f64 {
        let (mut open, mut utility) = (1.0, 0.0);
        for (fires, right) in order.iter().map(|&rule| self.rules[rule]) {
            utility += open * fires * (2.0 * right - 1.0);
            open *= 1.0 - fires;
        }
        utility
    }
}
