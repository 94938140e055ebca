//! Spending the budget: search for as long as the rest will still pay for a proof.

use rand::{RngExt, distr::Distribution};

use super::{
    Outputs, Stage, Tuner,
    batch::{Batch, Purpose},
    design::Design,
    proof::Proof,
};
use crate::{
    Configuration, Error,
    search::{GROUP, Guess},
};

/// The share of what is left of δ that one proof takes.
const STAKE: f64 = 0.8;
/// The most of the budget that is kept back for a proof.
const MOST_RESERVED: f64 = 0.5;
/// No test can pass on fewer pairs at the usual δ.
const FEWEST_PAIRS: f64 = 6.0;
const MOST_RECHECKS: usize = 8;
/// The pairs that a proof of the plain mean may take, as a share of the runs.
const PLAIN_PAIRS: f64 = 0.1;
/// For every so many runs of the budget, a proof makes one pair, even if it has already passed.
const RUNS_PER_COVERING_PAIR: f64 = 20.0;

impl Tuner {
    /// Plans batches until enough are out, moving from stage to stage as each ends.
    pub(super) fn plan(&mut self) -> Result<(), Error> {
        loop {
            let is_idle = self.batches.is_empty();
            match self.stage {
                Stage::Opening if is_idle => self.plan_opening(),
                Stage::Searching if self.batches.len() < self.lookahead() => self.plan_search(),
                Stage::Closing if is_idle => self.begin_proof()?,
                Stage::Proving(_) if self.batches.len() < 2 * self.lookahead() => match self.plan_pair() {
                    true => {}
                    false if is_idle => self.end_proof(),
                    false => return Ok(()),
                },
                _ => return Ok(()),
            }
        }
    }

    fn plan_opening(&mut self) {
        let repeats = if self.settings.outputs == Outputs::MayDiffer { 1 } else { self.runs_left().min(3.0) as usize };
        let instance = self.training[self.default_timeouts as usize];
        self.push(Purpose::Opening, instance, vec![self.space.default().clone(); repeats]);
    }

    fn plan_search(&mut self) {
        self.refit();
        let room = self.runs_left() - self.reserve(&self.search.outlook()).unwrap_or(0.0);
        // A small budget is spread over smaller groups, so that the search can still learn as it goes.
        let size = room.min(self.total_runs() / 12.0).clamp(4.0, GROUP as f64).min(room) as usize;
        let (count, next) = (size.saturating_sub(1), self.training[self.planned_groups % self.training.len()]);
        let inquiry =
            self.unexplained.take().map(|(at, failed)| (at, self.search.suspects(&self.space, &failed, count)));
        // With a single suspect there is nothing to ask.
        let inquiry = inquiry.filter(|(_, suspects)| suspects.len() > 1);
        let is_inquiry = inquiry.is_some();
        let (instance, rivals) = inquiry.unwrap_or_else(|| (next, self.search.propose(&self.space, count)));
        if rivals.is_empty() {
            self.stage = Stage::Closing;
            return;
        }
        self.planned_groups += usize::from(!is_inquiry);
        let runs = [self.space.default().clone()].into_iter().chain(rivals).collect();
        self.push(Purpose::Search { patience: self.patience(), is_inquiry }, instance, runs);
    }

    fn begin_proof(&mut self) -> Result<(), Error> {
        self.refit();
        let guess = self.search.conclude(&self.space, &self.banned, self.failures.rejected > 0);
        let design = self.design(&guess);
        let is_worth_it = guess.configuration != *self.space.default() && design.expected_gain > self.settings.epsilon;
        self.stage = if is_worth_it && self.pairs_left() >= FEWEST_PAIRS {
            let test = palo_core::Settings::new(self.settings.epsilon, self.risk.take(STAKE).get())?;
            let least = self.least_pairs() as u64;
            // A rare wrong answer that the search has met must not depend on the proof's luck to be met again.
            let rechecks = MOST_RECHECKS.min((self.pairs_left() / 4.0) as usize);
            for (instance, seed) in self.treacherous.iter().rev().take(rechecks).copied().collect::<Vec<_>>() {
                let runs = vec![self.space.default().clone(), guess.configuration.clone()];
                self.push(Purpose::Recheck, instance, runs).seed = seed;
            }
            Stage::Proving(Box::new(Proof::new(guess.configuration, design, least, test, self.settings.instances)?))
        } else {
            Stage::Done(None)
        };
        Ok(())
    }

    /// Plans one more pair, unless the proof is settled or cannot be paid for.
    fn plan_pair(&mut self) -> bool {
        let is_affordable = self.pairs_left() >= 1.0;
        let Stage::Proving(proof) = &mut self.stage else { return false };
        if !is_affordable
            || proof.is_lost(self.default_timeouts > 0)
            || proof.has_covered_enough() && proof.has_passed()
        {
            return false;
        }
        let instance = self.unseen.pop().unwrap_or_else(|| proof.instances.sample(&mut self.rng));
        let runs = vec![self.space.default().clone(), proof.candidate.clone()];
        let candidate_first = self.rng.random();
        self.push(Purpose::Proof { candidate_first }, instance, runs);
        true
    }

    fn end_proof(&mut self) {
        let Stage::Proving(mut proof) = std::mem::replace(&mut self.stage, Stage::Searching) else { return };
        // Once one candidate has hung, a short proof of its neighbour would only be luck.
        let has_met_hangs = self.attempts.iter().any(Proof::has_unshared_failures);
        if proof.has_passed() && (proof.has_covered_enough() || !has_met_hangs) {
            self.stage = Stage::Done(Some(proof));
            return;
        }
        if proof.is_lost(false) {
            self.banned.push(proof.candidate.clone());
        }
        self.attempts.push(*proof);
    }

    fn push(&mut self, purpose: Purpose, instance: usize, configurations: Vec<Configuration>) -> &mut Batch {
        let (first_id, seed) = (self.planned_runs, self.rng.random_range(1..1 << 31));
        self.planned_runs += configurations.len() as u64;
        let results = vec![None; configurations.len()];
        self.batches.push_back_mut(Batch { purpose, first_id, instance, seed, configurations, results, issued: 0 })
    }

    fn refit(&mut self) {
        if std::mem::take(&mut self.has_new_data) {
            self.search.update(&self.space);
        }
    }

    pub(super) fn design(&self, guess: &Guess) -> Design {
        let spare = self.pairs_left().min(PLAIN_PAIRS * self.total_runs());
        Design::choose(guess, &self.baseline, &self.settings, self.risk.preview(STAKE), self.least_pairs(), spare)
    }

    /// The runs to keep back for proving `guess`, unless what is left could hardly do it.
    fn reserve(&self, guess: &Guess) -> Option<f64> {
        let design = self.design(guess);
        let needed = if design.is_plain { 1.5 } else { 2.0 } * design.expected_pairs;
        // Where answers can be wrong, the first candidate may not be the last.
        let tries = if self.failures.rejected > 0 { 2.0 } else { 1.0 };
        let pairs = (needed.max(1.3 * self.least_pairs()).max(2.0 * FEWEST_PAIRS) * tries).min(self.unseen_left());
        let is_hopeful =
            design.expected_gain > self.settings.epsilon && design.expected_pairs < 3.0 * self.pairs_left();
        is_hopeful.then(|| (pairs * self.runs_per_pair()).min(MOST_RESERVED * self.total_runs()))
    }

    /// How many times the default's cost a run may take before it is a failure, and not just noise.
    pub(super) fn patience(&self) -> f64 {
        self.search.log_noise().map_or(5.0, |noise| (5.0 * noise).exp().clamp(4.0, 50.0))
    }

    /// The batches of the search that may be out at once.
    fn lookahead(&self) -> usize {
        let usual = (self.total_runs() / 60.0).clamp(2.0, 4.0) as usize;
        let for_jobs = if self.settings.jobs > 4 { self.settings.jobs.min(self.total_runs() as usize / 24) } else { 0 };
        usual.max(for_jobs)
    }

    fn least_pairs(&self) -> f64 {
        let held_back = if self.settings.held_back > 0 { self.settings.held_back as f64 } else { f64::INFINITY };
        (self.total_runs() / RUNS_PER_COVERING_PAIR).clamp(FEWEST_PAIRS, 300.0).min(held_back)
    }

    fn unseen_left(&self) -> f64 {
        if self.settings.held_back > 0 { self.unseen.len() as f64 } else { f64::INFINITY }
    }

    fn pairs_left(&self) -> f64 {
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
    fn total_runs(&self) -> f64 {
        let in_time = self.settings.seconds.map_or(f64::INFINITY, |seconds| seconds / self.seconds.mean().max(1e-6));
        self.settings.runs.map_or(in_time, |runs| in_time.min(runs as f64))
    }

    pub(super) fn runs_left(&self) -> f64 {
        self.total_runs() - self.planned_runs as f64
    }
}
