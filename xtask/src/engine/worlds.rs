//! Sources of rows on which every order's utility is known exactly.
//!
//! Utilities and neighbours are worked out here from scratch, sharing no code with the product.

use rand::{Rng, RngExt};
use theorist::rules::Case;

/// Each rule that fires, in order, with whether it is right.
pub type Row = Vec<(usize, bool)>;

pub trait World: Send + Sync {
    fn rules(&self) -> usize;
    fn draw(&self, rng: &mut dyn Rng) -> Row;
    /// The mean score of an order.
    fn utility(&self, order: &[usize]) -> f64;

    fn case(&self, rng: &mut dyn Rng) -> Case {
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

    fn draw(&self, rng: &mut dyn Rng) -> Row {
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

/// A few kinds of row, each with its chance, so that rules can depend on each other in any way.
pub struct Patterns {
    pub rules: usize,
    pub wrong_cost: f64,
    /// On the rest of the rows no rule fires.
    pub rows: Vec<(f64, Row)>,
}

impl World for Patterns {
    fn rules(&self) -> usize {
        self.rules
    }

    fn draw(&self, rng: &mut dyn Rng) -> Row {
        let mut left: f64 = rng.random();
        let mut is_drawn = |chance: f64| {
            left -= chance;
            left < 0.0
        };
        self.rows.iter().find(|(chance, _)| is_drawn(*chance)).map(|(_, row)| row.clone()).unwrap_or_default()
    }

    fn utility(&self, order: &[usize]) -> f64 {
        let score = |row: &Row| match order.iter().find_map(|rule| row.iter().find(|(fired, _)| fired == rule)) {
            Some((_, true)) => 1.0,
            Some((_, false)) => -self.wrong_cost,
            None => 0.0,
        };
        self.rows.iter().map(|(chance, row)| chance * score(row)).sum()
    }
}

/// The header of a table of votes whose rules are `r0`, `r1` and so on.
pub fn header(rules: usize) -> String {
    (0..rules).map(|rule| format!("r{rule},")).chain(["id,label\n".to_owned()]).collect()
}

/// One line of that table, with one of two labels.
pub fn line(world: &dyn World, id: u64, rng: &mut dyn Rng) -> String {
    let (label, mut line, mut column) = (rng.random_bool(0.5), String::new(), 0);
    let name = |class: bool| if class { 'y' } else { 'n' };
    for (rule, right) in world.draw(rng) {
        line.extend(std::iter::repeat_n(',', rule - column).chain([name(right == label)]));
        column = rule;
    }
    line.extend(std::iter::repeat_n(',', world.rules() - column));
    line + &format!("{id},{}\n", name(label))
}
