//! Spending the budget: search for as long as the rest will still pay for a proof.

use super::{
    design::{Design, PLAIN_MARGIN},
    history::MOST_RECHECKS,
    planner::{Planner, Stage},
    search::Guess,
};

/// The share of what is left of δ that one proof takes.
pub(super) const STAKE: f64 = 0.8;
/// No test can pass on fewer pairs at the usual δ.
pub(super) const FEWEST_PAIRS: f64 = 6.0;
/// The most of the budget that is kept back for a proof.
const MOST_RESERVED: f64 = 0.5;
/// The pairs that a proof of the plain mean may take, as a share of the runs.
const PLAIN_PAIRS: f64 = 0.1;
/// For every so many runs of the budget, a proof makes one pair, even if it has already passed.
const RUNS_PER_COVERING_PAIR: f64 = 20.0;
/// The same for the pairs that are kept for a proof's bad luck. The last runs of a search add little to its result.
const RUNS_PER_SPARE_PAIR: f64 = 40.0;
/// The reserve is the median of so many estimates, since a single high one would end the search.
const ESTIMATES: usize = 5;

impl Planner<'_> {
    pub(super) fn design(&self, guess: &Guess) -> Design {
        let spare = self.pairs_left().min(PLAIN_PAIRS * self.total_runs());
        Design::choose(guess, &self.baseline, &self.settings, self.risk.preview(STAKE), self.least_pairs(), spare)
    }

    /// The runs to keep back for a proof.
    pub(super) fn reserve(&mut self) -> f64 {
        // An estimate goes through every instance that has been seen, so with many it is made less often.
        if self.reserves.front().is_none_or(|(made, _)| self.planned_runs >= made + self.baseline.len() as u64 / 32) {
            self.reserves.push_front((self.planned_runs, self.runs_to_prove(&self.search.outlook()).unwrap_or(0.0)));
            self.reserves.truncate(ESTIMATES);
        }
        let mut latest: Vec<f64> = self.reserves.iter().map(|(_, runs)| *runs).collect();
        latest.sort_by(f64::total_cmp);
        latest[latest.len() / 2]
    }

    /// There are none if what is left could hardly prove it.
    fn runs_to_prove(&self, guess: &Guess) -> Option<f64> {
        let (design, total) = (self.design(guess), self.total_runs());
        let spare = design.expected_pairs.min(total / RUNS_PER_SPARE_PAIR);
        let needed = if design.is_plain { PLAIN_MARGIN } else { 2.0 } * design.expected_pairs + spare;
        let rechecks = self.history.worst_traps(MOST_RECHECKS).len() as f64;
        // Where runs have failed, the first candidate may not be the last.
        let tries = match (self.has_rejected, rechecks > 0.0) {
            (true, _) => 2.0,
            (_, true) => 1.3,
            _ => 1.0,
        };
        let pairs = (needed.max(1.3 * self.least_pairs()).max(2.0 * FEWEST_PAIRS) * tries).min(self.unseen_left());
        let is_hopeful =
            design.expected_gain > self.settings.epsilon && design.expected_pairs < 3.0 * self.pairs_left();
        is_hopeful.then(|| ((pairs + rechecks * tries) * self.runs_per_pair()).min(MOST_RESERVED * total))
    }

    pub(super) fn least_pairs(&self) -> f64 {
        let held_back = if self.settings.held_back > 0 { self.settings.held_back as f64 } else { f64::INFINITY };
        (self.total_runs() / RUNS_PER_COVERING_PAIR).clamp(FEWEST_PAIRS, 300.0).min(held_back)
    }

    fn unseen_left(&self) -> f64 {
        if self.settings.held_back > 0 { self.unseen.len() as f64 } else { f64::INFINITY }
    }

    pub(super) fn pairs_left(&self) -> f64 {
        (self.runs_left() / self.runs_per_pair()).min(self.unseen_left())
    }

    /// A proof leans to the hard instances, and half of its runs are the default's, so in time a pair is dearer.
    fn runs_per_pair(&self) -> f64 {
        let (mean, default) = (self.seconds.mean(), self.default_seconds.mean());
        if self.settings.runs.is_some_and(|runs| runs as f64 <= self.total_runs())
            || default == 0.0
            || matches!(self.stage, Stage::Proving(_))
        {
            return 2.0;
        }
        let weighted = default.midpoint(self.default_seconds.mean_square_about(0.0) / default);
        (1.6 * weighted / mean).max(2.0)
    }

    /// The whole budget in runs, which for one in time is an estimate.
    pub(super) fn total_runs(&self) -> f64 {
        let in_time = self.settings.seconds.map_or(f64::INFINITY, |seconds| seconds / self.seconds.mean().max(1e-6));
        self.settings.runs.map_or(in_time, |runs| in_time.min(runs as f64))
    }

    pub(super) fn runs_left(&self) -> f64 {
        self.total_runs() - self.planned_runs as f64
    }
}
