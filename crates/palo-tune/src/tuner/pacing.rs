//! Spending the budget: search for as long as the rest will still pay for a check and a proof.

use super::{
    Tuner,
    design::{Allowance, Design, PLAIN_MARGIN},
    history::MOST_RECHECKS,
};
use crate::Configuration;

/// The share of what is left of δ that one proof takes. The rest is for later candidates, and larger budgets.
pub(super) const STAKE: f64 = 0.85;
/// No test can pass on fewer pairs at the usual δ.
pub(super) const FEWEST_PAIRS: f64 = 6.0;
/// The most of the budget that is kept back for a check and a proof together.
const MOST_RESERVED: f64 = 0.75;
/// A list is checked whole if the budget has this many runs for each instance.
const RUNS_PER_INSTANCE: f64 = 3.0;
/// The share of the runs that goes to checking a longer list, and the same where answers can be wrong.
const CHECKING: f64 = 0.1;
const CHECKING_ANSWERS: f64 = 0.65;
/// The pairs that a proof of the plain mean may take, as a share of the runs.
const PLAIN_PAIRS: f64 = 0.1;
/// For every so many runs of the budget, a proof makes one pair, even if it has already passed.
const RUNS_PER_COVERING_PAIR: f64 = 20.0;
/// The pairs that it makes once a rare failure has been seen, if the budget is large enough.
const WARY_PAIRS: f64 = 30.0;
/// For every so many runs, one pair is kept for a proof's bad luck. The last runs of a search add little to its result.
const RUNS_PER_SPARE_PAIR: f64 = 75.0;
/// The pairs that are kept for each that a proof should need past the fewest.
const BAD_LUCK: f64 = 1.7;
/// One workload is noisy if the gain is less than this many times the noise of a run.
const QUIET: f64 = 8.0;
/// Its proof is then kept a pair for every so many runs, up to so many pairs.
const NOISY_PAIRS: (f64, f64) = (4.5, 25.0);
/// A proof is begun unless it should need more than this many times the pairs that are left.
const GOOD_LUCK: f64 = 1.5;
/// The share of a proof's runs that a new leader's check must leave.
const LEAST_KEPT: f64 = 0.85;
/// The reserve is the median of so many estimates, since a single high one would end the search.
const ESTIMATES: usize = 5;

impl Tuner {
    /// The proof that the leader would get now.
    pub(super) fn design(&self) -> Design {
        let (record, settings) = (&self.record, &self.settings);
        let allowance = Allowance {
            nats: self.duels.preview(STAKE).nats(),
            least_pairs: self.least_pairs(),
            plain_pairs: self.pairs_left().min(PLAIN_PAIRS * self.total_runs()),
        };
        let of_cost = Design::choose((&self.leader, &self.forecast), record, settings, &allowance);
        let is_cheaper = of_cost.expected_gain > settings.epsilon && 2.0 * of_cost.expected_pairs <= self.pairs_left();
        match self.default_breaks.is_empty() || is_cheaper {
            true => of_cost,
            false => Design::of_limit(&self.default_breaks, record, settings, &allowance),
        }
    }

    /// The runs to keep back from the search. It also notes what looks best.
    pub(super) fn reserve(&mut self) -> f64 {
        // An estimate goes through every instance that has been seen, so with many it is made less often.
        let pause = 1 + self.record.instances_seen() as u64 / 16;
        if self.reserves.front().is_none_or(|(made, _)| self.planned_runs >= made + pause) {
            let (best, forecast) = self.outlook();
            if best != self.leader || (forecast.gain - self.forecast.gain).abs() > 0.02 * forecast.gain.abs() {
                self.note_guess(best, forecast);
            }
            self.forecast = forecast;
            let beyond_check = (self.runs_to_reserve() - self.whole_check(&self.leader)).max(0.0);
            self.reserves.push_front((self.planned_runs, beyond_check));
            self.reserves.truncate(ESTIMATES);
        }
        let runs = self.reserve_beyond_check();
        if runs > 0.0 { runs + self.whole_check(&self.leader) } else { 0.0 }
    }

    fn reserve_beyond_check(&self) -> f64 {
        let mut latest: Vec<f64> = self.reserves.iter().map(|(_, runs)| *runs).collect();
        latest.sort_by(f64::total_cmp);
        latest.get(latest.len() / 2).copied().unwrap_or(0.0)
    }

    /// The runs that a configuration's check must have, which are none unless the whole list is checked.
    fn whole_check(&self, configuration: &Configuration) -> f64 {
        if self.checks_whole_list() { self.runs_to_check(configuration) } else { 0.0 }
    }

    /// The instances on which a configuration must have run, for the runs that are left to pay for the rest of its check
    /// and its proof. Without this, a late rival that is hardly better would cost the leader its proof.
    pub(super) fn least_checked(&self) -> usize {
        let is_exact = self.runs_to_settle(&self.leader).is_some();
        let proof = self.reserve_beyond_check();
        let proof = if is_exact { proof } else { (LEAST_KEPT * proof).max(2.0 * FEWEST_PAIRS) };
        let check = self.whole_check(&self.leader) + self.record.checked(&self.leader) as f64;
        if self.checks_whole_list() { (check + proof - self.runs_left()).ceil() as usize } else { 0 }
    }

    fn runs_to_reserve(&self) -> f64 {
        let (total, design) = (self.total_runs(), self.design());
        let fewest = 2.0 * FEWEST_PAIRS;
        let is_hopeful = self.can_pay_for(&design);
        let pairs = if is_hopeful { self.pairs_to_keep(&design) } else { FEWEST_PAIRS + 1.0 };
        let (whole, is_whole) = (self.runs_to_check(&self.leader), self.checks_whole_list());
        let proof = match self.runs_to_settle(&self.leader) {
            Some(runs) if is_whole && self.record.agreements > 1 => runs - whole,
            _ => (2.0 * pairs).min(most_for_proof(total - self.whole_check(&self.leader))).max(fewest),
        };
        let rechecks = self.history.worst_failed_problems(MOST_RECHECKS).len() as f64;
        let check = match is_whole {
            true => whole,
            false if self.can_reject() => whole.min(CHECKING_ANSWERS * (total - self.search_began as f64 - proof)),
            false => whole.min(CHECKING * total) + rechecks,
        };
        // Where runs have failed on some instances, the first candidate may not be the last.
        let again = match (self.failures.rejected > 0, rechecks > 0.0) {
            _ if self.settings.instances == 1 => rechecks,
            (true, _) if is_whole => self.settings.instances as f64 / 2.0 + rechecks,
            (true, _) | (_, true) => rechecks.min(total / 25.0) + 0.2 * proof,
            _ => 0.0,
        };
        let most = (MOST_RESERVED * total).max((fewest + 2.0).min(total - 4.0)).max(fewest);
        let runs = ((check.max(0.0) + proof + again) * self.runs_per_pair() / 2.0).min(most);
        // Once the last chance of a proof has passed, the rest can only improve the best guess.
        if is_hopeful || runs + 1.0 <= self.runs_left() { runs } else { 0.0 }
    }

    /// Whether the runs that are left might pay for the leader's check and proof.
    pub(super) fn can_pay_for(&self, design: &Design) -> bool {
        let check = self.whole_check(&self.leader);
        // A few unlucky seeds can as well make a plain gain look faint.
        let pairs = if self.is_noisy_workload(design) { 0.0 } else { design.expected_pairs / GOOD_LUCK };
        let pairs = pairs.max(FEWEST_PAIRS);
        let needed = (check + 2.0 * pairs).min(self.runs_to_settle(&self.leader).unwrap_or(f64::INFINITY));
        design.expected_gain > self.settings.epsilon && needed <= self.runs_left()
    }

    /// Enough for some bad luck. A plain gain has little, and a faint one may need much more than is expected.
    fn pairs_to_keep(&self, design: &Design) -> f64 {
        let (expected, total) = (design.expected_pairs, self.total_runs());
        let clipped = FEWEST_PAIRS + BAD_LUCK * (expected - FEWEST_PAIRS).max(0.0);
        let needed = if design.clips.is_plain { (PLAIN_MARGIN * expected).max(FEWEST_PAIRS) } else { clipped };
        let spare = (total / RUNS_PER_SPARE_PAIR).min(expected).max(1.0);
        // The search of one workload shares a few seeds, so it takes their luck for a part of the leader's gain.
        let for_luck = if self.is_noisy_workload(design) { (total / NOISY_PAIRS.0).min(NOISY_PAIRS.1) } else { 0.0 };
        (needed + spare).max(for_luck).floor().max(self.least_pairs()).min(self.unseen_left())
    }

    fn is_noisy_workload(&self, design: &Design) -> bool {
        let noise = |(_, cost): (usize, f64)| self.record.relative_noise() * cost.abs();
        self.settings.instances == 1 && self.record.baseline().any(|it| QUIET * noise(it) > design.expected_gain)
    }

    /// The runs that the check of a long list must leave: for the proof, and for another candidate's rechecks.
    pub(super) fn runs_kept_from_check(&self) -> f64 {
        let again = if self.can_reject() { MOST_RECHECKS as f64 / 2.0 } else { 0.0 };
        self.pairs_to_keep(&self.design()) * self.runs_per_pair() + again
    }

    /// Roughly how many more runs would prove the leader, if it looks better than the default.
    pub(super) fn more_runs(&self) -> Option<f64> {
        let design = self.design();
        let is_better = self.leader != *self.space.default() && design.expected_gain > self.settings.epsilon;
        if !is_better || self.history.banned.contains(&self.leader) {
            return None;
        }
        let unfinished = self.unfinished_proof().and_then(|number| self.proofs[number].duel.more_problems());
        let proof = 2.0 * unfinished.map_or(1.5 * design.expected_pairs, |pairs| 1.5 * pairs as f64 + 2.0).ceil();
        // The larger budget may be one under which the whole list is checked.
        let is_whole = self.fits_whole_list(self.planned_runs as f64 + proof);
        let check = if is_whole { self.runs_to_check(&self.leader) } else { 0.0 };
        let rechecks = self.history.worst_failed_problems(MOST_RECHECKS).len() as f64;
        let settled = self.runs_to_settle(&self.leader).unwrap_or(f64::INFINITY);
        Some((proof + check).min(settled) + rechecks).filter(|runs| *runs < 1e15)
    }

    pub(super) fn checks_whole_list(&self) -> bool {
        self.fits_whole_list(self.total_runs())
    }

    fn fits_whole_list(&self, runs: f64) -> bool {
        self.settings.held_back == 0 && RUNS_PER_INSTANCE * self.settings.instances as f64 <= runs
    }

    fn can_reject(&self) -> bool {
        self.guard.is_active() || self.settings.has_check || self.failures.rejected > 0
    }

    /// The pairs that a proof makes in order to meet a rare hang. A check of the whole list has met many already.
    pub(super) fn least_pairs(&self) -> f64 {
        let held_back = if self.settings.held_back > 0 { self.settings.held_back as f64 } else { f64::INFINITY };
        let checked = if self.checks_whole_list() { self.settings.instances as f64 - 1.0 } else { 0.0 };
        let covering = self.total_runs() / RUNS_PER_COVERING_PAIR - checked;
        // A search picks those that have been spared a failure by chance, so only fresh runs say that one is safe.
        let wary = if self.history.has_rare_failures { (self.total_runs() / 7.0).min(WARY_PAIRS) } else { 0.0 };
        covering.max(wary).clamp(FEWEST_PAIRS, 300.0).min(held_back)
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
            || self.is_proving()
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

/// The most of some `runs` that are kept for a proof: half of a few, and towards a quarter of many. A gain that is faint
/// early in a search usually grows, so keeping all that it would need now would end the search too soon.
fn most_for_proof(runs: f64) -> f64 {
    (runs / 2.0).min(runs / 4.0 + 20.0)
}
