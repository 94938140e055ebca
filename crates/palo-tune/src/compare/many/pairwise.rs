//! The tests that one candidate beats another, on the problems that both have run.
//!
//! Every claim that could be made has a fixed share of δ from the start, so by the union bound all of them hold
//! together. The scores that chose a candidate may therefore also prove it. A test is opened only when it is first
//! needed, and then reads every problem from the first, so opening it late changes nothing.

use std::collections::HashMap;

use palo_core::{Duel, Duels, Gain};
use palo_stats::Moments;

use super::scores::{Scores, Terms};
use crate::Error;

/// The share of δ for the claims that a candidate beats the first. The rest is for those between all other pairs.
const CHOICE_STAKE: f64 = 0.75;
const NEAR_THE_LEAD: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct PairwiseTest {
    pub duel: Duel<usize>,
    /// The problems that have been looked at.
    seen: usize,
    /// What the challenger gained on each problem, over all its rows; then the sizes of its wins and of its losses.
    gains: Moments,
    wins: Moments,
    losses: Moments,
    is_of_means: bool,
}

impl PairwiseTest {
    /// Winning more problems gives the better mean if wins are as large as losses. Where they are not, the mean must be
    /// about as clear by its standard error as the test asks. That only withholds a claim, so it costs no δ.
    pub fn is_won(&self) -> bool {
        let is_clear = self.gains.mean() > (-1.5 * self.duel.risk().ln()).sqrt() * self.gains.standard_error();
        let has_small_losses = self.losses.mean() <= self.wins.mean() * (1.0 + 1e-9);
        self.duel.is_won() && self.gains.mean() > 0.0 && (self.is_of_means || has_small_losses || is_clear)
    }

    /// Whether the challenger's mean is plainly the better one, though that may not be proven.
    fn is_ahead(&self) -> bool {
        self.is_won() || self.gains.count() >= 6 && self.gains.mean() > 3.0 * self.gains.standard_error()
    }

    /// Whether the challenger has won every problem.
    pub fn is_one_sided(&self) -> bool {
        self.wins.count() == self.gains.count()
    }
}

#[derive(Clone, Debug)]
pub(super) struct PairwiseTests {
    pub duels: Duels<usize>,
    terms: Terms,
    candidates: usize,
    open: HashMap<[usize; 2], PairwiseTest>,
}

impl PairwiseTests {
    pub fn new(candidates: usize, terms: Terms) -> Result<Self, Error> {
        if candidates < 2 {
            return Err(Error::Setting("a comparison needs two candidates or more".into()));
        }
        Ok(Self { duels: Duels::new(0, terms.settings()?), terms, candidates, open: HashMap::new() })
    }

    /// Puts first any of the next few that is plainly ahead of the first of `order`, on the problems that they share. An
    /// estimate can be far out, as one candidate's outlier flatters whoever ran beside it.
    pub fn correct_leader(&mut self, order: &mut [usize], scores: &Scores) {
        for place in 1..order.len().min(NEAR_THE_LEAD) {
            if self.between(order[place], order[0], scores).is_ahead() {
                order[..=place].rotate_right(1);
            }
        }
    }

    /// Where `challenger` stands against `rival`. Only a test against the first goes on once it has passed, as that
    /// one's lower bound is quoted.
    pub fn between(&mut self, challenger: usize, rival: usize, scores: &Scores) -> &PairwiseTest {
        let (terms, others) = (self.terms, (self.candidates - 1) as f64);
        let width = terms.range.map_or(1.0, |(low, high)| high - low);
        let pairwise = self.open.entry([challenger, rival]).or_insert_with(|| {
            // There are `others` claims against the first, and `others` against each of the other candidates.
            let share = if rival == 0 { CHOICE_STAKE / others } else { (1.0 - CHOICE_STAKE) / (others * others) };
            let duel = self.duels.reopen(challenger, -width..=width, (1.0 - 1e-9) * share * terms.delta);
            let (seen, gains, wins, losses) = Default::default();
            let duel = duel.expect("the shares add up to less than δ, and the range has been checked");
            PairwiseTest { duel, seen, gains, wins, losses, is_of_means: terms.range.is_some() }
        });
        for problem in pairwise.seen..scores.sizes.len() {
            let Some((ours, theirs)) = scores.get(challenger, problem).zip(scores.get(rival, problem)) else {
                continue;
            };
            let gain = terms.sign() * (ours - theirs);
            let total = gain * scores.sizes[problem] as f64;
            // Two groups' means may differ by rounding alone.
            let sign = if gain.abs() <= 1e-13 * ours.abs() { 0.0 } else { gain.signum() };
            pairwise.gains.observe(total);
            if sign != 0.0 {
                (if sign > 0.0 { &mut pairwise.wins } else { &mut pairwise.losses }).observe(total.abs());
            }
            if rival == 0 || !pairwise.duel.is_won() {
                let tested = if pairwise.is_of_means { gain.clamp(-width, width) } else { sign };
                pairwise.duel.observe(Gain::exact(tested).standing_for(0.0)).expect("it is within the range");
            }
        }
        pairwise.seen = scores.sizes.len();
        pairwise
    }
}
