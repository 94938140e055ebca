//! One attempt at a certificate: choosing a candidate, running it where others have failed, and then its proof.

use rand::{RngExt, distr::Distribution};

use super::{
    Stage, Tuner,
    batch::Purpose,
    history::MOST_RECHECKS,
    pacing::{FEWEST_PAIRS, STAKE},
    proof::Proof,
};
use crate::Error;

impl Tuner {
    /// A rare failure that the search has met must not depend on the proof's luck to be met again.
    pub(super) fn choose_candidate(&mut self) {
        self.refit();
        let guess = self.search.conclude(&self.space, &self.history.banned, self.failures.rejected > 0);
        let is_worth_it =
            guess.configuration != *self.space.default() && self.design(&guess).expected_gain > self.settings.epsilon;
        if !is_worth_it || self.pairs_left() < FEWEST_PAIRS {
            self.stage = Stage::Done(None);
            return;
        }
        for trap in self.history.worst_traps(MOST_RECHECKS.min((self.runs_left() / 8.0) as usize)) {
            self.push(Purpose::Recheck, trap.instance, Some(trap.seed), vec![guess.configuration.clone()]);
        }
        self.stage = Stage::Rechecking { guess, hangs: 0 };
    }

    /// Stakes a share of δ on a candidate that has passed its rechecks. Otherwise the search goes on.
    pub(super) fn begin_proof(&mut self) -> Result<(), Error> {
        let Stage::Rechecking { guess, hangs } = std::mem::replace(&mut self.stage, Stage::Searching) else {
            return Ok(());
        };
        if hangs > self.history.default_hangs.len() {
            self.search.shun_hazards();
            self.history.banned.insert(guess.configuration);
        } else if !self.history.banned.contains(&guess.configuration) {
            let (design, least) = (self.design(&guess), self.least_pairs() as u64);
            let test = palo_core::Settings::new(self.settings.epsilon, self.risk.take(STAKE).get())?;
            let proof = Proof::new(guess.configuration, design, least, test, self.settings.instances)?;
            self.stage = Stage::Proving(Box::new(proof));
        }
        Ok(())
    }

    /// Plans one more pair, unless the proof is settled or cannot be paid for.
    pub(super) fn plan_pair(&mut self) -> bool {
        let (left, is_early) = (self.pairs_left(), self.runs_left() >= self.total_runs() / 5.0);
        let Stage::Proving(proof) = &mut self.stage else { return false };
        if left < 1.0
            || proof.is_lost(!self.history.default_hangs.is_empty())
            || is_early && proof.is_out_of_reach(left)
            || proof.pairs() + self.batches.len() as u64 >= proof.least_pairs && proof.has_passed()
        {
            return false;
        }
        let instance = self.unseen.pop().unwrap_or_else(|| proof.instances.sample(&mut self.rng));
        let (candidate, candidate_first) = (proof.candidate.clone(), self.rng.random());
        self.push(Purpose::Proof { candidate_first }, instance, None, vec![candidate]);
        true
    }

    pub(super) fn end_proof(&mut self) {
        let Stage::Proving(mut proof) = std::mem::replace(&mut self.stage, Stage::Searching) else { return };
        // Once one candidate has hung, a very short proof of its neighbour would only be luck.
        let has_met_hangs = self.attempts.iter().any(Proof::has_unshared_hangs);
        if proof.has_passed() && (2 * proof.pairs() >= proof.least_pairs || !has_met_hangs) {
            self.stage = Stage::Done(Some(proof));
            return;
        }
        if proof.has_unshared_hangs() {
            self.search.shun_hazards();
        }
        if proof.is_lost(false) {
            self.history.banned.insert(proof.candidate.clone());
        }
        self.attempts.push(*proof);
    }
}
