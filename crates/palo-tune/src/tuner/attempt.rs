//! One attempt at a certificate: choosing a candidate, and once it has passed its check, running its proof.

use rand::{RngExt, distr::Distribution};

use super::{
    Fact, Forecast, Proof, ProofEnding, Purpose, Stage, Tuner, Win,
    fact::storable,
    pacing::{FEWEST_PAIRS, STAKE},
};
use crate::{Configuration, Error};

/// A test that has passed goes on to so many pairs, if the budget has them, so that its bound is worth quoting.
const PAIRS_FOR_BOUND: u64 = 20;
/// It goes on further while the bound is less than this share of the estimate.
const USEFUL_BOUND: f64 = 0.3;

impl Tuner {
    /// The latest candidate to be proven, unless later runs have shown it to be wrong.
    pub(super) fn result(&self) -> Option<(&Configuration, Option<&Proof>)> {
        let mut wins = self.wins.iter().rev().filter_map(|win| match win {
            Win::Proof(number) => Some((self.proofs[*number].duel.candidate(), Some(&self.proofs[*number]))),
            Win::Exact(candidate) => self.repeats_exactly().then_some((candidate, None)),
        });
        wins.find(|(candidate, proof)| {
            let is_refuted = self.history.banned.contains(candidate) || self.is_dearer(candidate, *proof);
            !is_refuted && proof.is_none_or(|proof| proof.duel.is_won())
        })
    }

    /// Whether its plain mean over all its runs is no better than the default's, which a clip can hide from a proof.
    /// This only withholds a claim, so it may use the search's runs and costs no δ.
    fn is_dearer(&self, candidate: &Configuration, proof: Option<&Proof>) -> bool {
        proof.is_none_or(|proof| !proof.clips.of_limit) && self.record.beside_default(candidate).savings.mean() <= 0.0
    }

    pub(super) fn note_guess(&mut self, configuration: Configuration, forecast: Forecast) {
        let default = storable(self.record.default_cost().unwrap_or(0.0));
        self.note(Fact::Guessed { configuration, forecast, default }).expect("a guess may follow any fact");
    }

    pub(super) fn choose_candidate(&mut self) -> Result<(), Error> {
        let (candidate, forecast) = match self.conclude() {
            (banned, _) if self.history.banned.contains(&banned) => self.cheapest_allowed(),
            conclusion => conclusion,
        };
        self.note_guess(candidate, forecast);
        if self.leader == *self.space.default() || !self.can_pay_for(&self.design()) {
            return self.search_on();
        }
        self.begin_check()
    }

    /// With nothing that could be proven, the rest of the budget goes to the search, unless that has nothing to try.
    fn search_on(&mut self) -> Result<(), Error> {
        if self.planned_runs == self.search_began || self.runs_left() < 1.0 {
            return self.end();
        }
        self.search_again();
        Ok(())
    }

    /// What to offer when even the default is not allowed, having broken the limit. It is the default if nothing is.
    fn cheapest_allowed(&self) -> (Configuration, Forecast) {
        let is_sound = |it: &&Configuration| {
            !self.history.banned.contains(it) && self.record.cells(it).values().all(|cell| cell.failures == 0)
        };
        let share = |configuration: &Configuration| {
            let beside = self.record.beside_default(configuration);
            storable(beside.savings.mean() / beside.default.mean().abs().max(f64::MIN_POSITIVE))
        };
        let allowed = self.record.configurations().filter(is_sound).map(|it| (share(it), it.fingerprint(), it));
        match allowed.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) {
            Some((gain, _, best)) => (best.clone(), Forecast::new(gain, 0.0, 0.0, true)),
            None => (self.space.default().clone(), Forecast::default()),
        }
    }

    fn begin_check(&mut self) -> Result<(), Error> {
        let whole_list = self.checks_whole_list();
        let check = if whole_list { self.runs_to_check(&self.leader) } else { 0.0 };
        let pairs = if self.unfinished_proof().is_some() { 0.0 } else { FEWEST_PAIRS };
        let can_prove = check + 2.0 * pairs <= self.runs_left() && pairs <= self.pairs_left();
        let can_settle = self.runs_to_settle(&self.leader).is_some_and(|runs| runs <= self.runs_left());
        if can_prove || can_settle { self.note(Fact::Chosen { whole_list }) } else { self.search_on() }
    }

    /// Goes on under a larger budget. A little more goes to the best guess's proof, and a lot to the search first.
    pub(super) fn extend(&mut self) -> Result<(), Error> {
        self.search_again();
        let is_pending = self.result().is_none() && self.to_try.is_empty();
        match self.more_runs().filter(|_| is_pending) {
            Some(more) if self.runs_left() <= 2.0 * more => self.begin_check(),
            _ => Ok(()),
        }
    }

    /// The number of the candidate's earlier proof, if going on with that is better than a new share of δ.
    pub(super) fn unfinished_proof(&self) -> Option<usize> {
        let is_alive = |proof: &Proof| proof.duel.is_won() || proof.duel.gain().estimate.is_none_or(|gain| gain > 0.0);
        self.proofs.iter().rposition(|proof| *proof.duel.candidate() == self.leader && is_alive(proof))
    }

    pub(super) fn begin_proof(&mut self) -> Result<(), Error> {
        if let Some(number) = self.unfinished_proof() {
            // A betting test holds however long it runs, so taking one up again costs no δ.
            self.stage = Stage::Proving(number);
            return Ok(());
        } else if self.pairs_left() < FEWEST_PAIRS {
            return self.end();
        }
        let (risk, clips) = (self.duels.preview(STAKE).get(), self.design().clips);
        self.note(Fact::Opened { candidate: self.leader.clone(), risk, clips, patience: self.patience() })
    }

    /// Plans one more pair, unless the proof is settled or cannot be paid for.
    pub(super) fn plan_pair(&mut self, number: usize) -> bool {
        let (left, is_early) = (self.pairs_left(), self.runs_left() >= self.total_runs() / 5.0);
        let proof = &self.proofs[number];
        let is_long_enough = || {
            let (pairs, gain) = (proof.pairs() + self.batches.len() as u64, proof.duel.gain());
            pairs >= PAIRS_FOR_BOUND.max(self.least_pairs() as u64)
                && gain.low >= USEFUL_BOUND * gain.estimate.unwrap_or(0.0)
        };
        if left < 1.0
            || proof.is_lost(!self.history.default_hangs.is_empty())
            || is_early && proof.is_out_of_reach(left)
            || proof.has_passed() && is_long_enough()
        {
            return false;
        }
        let instance = self.unseen.last().copied().unwrap_or_else(|| proof.instances.sample(&mut self.rng));
        let pair = vec![self.space.default().clone(), proof.duel.candidate().clone()];
        // In random order, whatever favours the first or the second run of a pair favours neither configuration.
        let candidate_first = self.rng.random();
        self.push(Purpose::Proof { number, candidate_first }, instance, None, pair);
        true
    }

    pub(super) fn end_proof(&mut self, number: usize) -> Result<(), Error> {
        let proof = &self.proofs[number];
        let (candidate, has_hung) = (proof.duel.candidate().clone(), proof.has_unshared_hangs());
        // Once one candidate has hung, a very short proof of its neighbour would only be luck.
        let is_rushed = (self.history.has_rare_failures || self.proofs[..number].iter().any(Proof::has_unshared_hangs))
            && 2.0 * (proof.pairs() as f64) < self.least_pairs();
        let is_dearer = self.is_dearer(&candidate, Some(proof));
        let is_won = proof.has_passed() && !is_rushed && !is_dearer;
        let is_lost = proof.is_lost(false) || proof.has_passed() && is_dearer;
        self.note(Fact::Closed { number, how: if is_won { ProofEnding::Won } else { ProofEnding::Unsettled } })?;
        if is_lost {
            self.note(Fact::Dropped { configuration: candidate, has_hung })
        } else if is_won || self.pairs_left() < FEWEST_PAIRS {
            self.end()
        } else {
            Ok(())
        }
    }

    pub(super) fn end(&mut self) -> Result<(), Error> {
        let result = self.result().map(|(result, _)| result.clone());
        self.note(Fact::Ended { result, runs: self.settings.runs, seconds: self.settings.seconds })
    }
}
