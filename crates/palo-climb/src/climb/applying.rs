//! How each fact changes a climb. Nothing else does, so a climb that is recalled is the one that was stored.

use std::collections::{BTreeMap, HashSet};

use palo_run::Measured;

use super::{Climb, Request, Round, Task, Try};
use crate::{
    Decision, Error, Fact, Finding, Reason, Run,
    fact::{Event, Purpose},
    keeping::Workload,
    proof::{Pair, Proof, Test},
};

/// The problems of a proof that make its mean the best guess at the gain.
const ENOUGH_TO_GUESS: u64 = 10;

impl Climb {
    pub(super) fn note(&mut self, event: Event) -> Result<(), Error> {
        if !self.can_follow(&event) {
            return Err(Error::Setting(format!("fact {} cannot follow those before it", self.facts.len() + 1)));
        }
        self.apply(event.clone())?;
        self.facts.push(Fact(event));
        Ok(())
    }

    fn can_follow(&self, event: &Event) -> bool {
        let is_instance = |instance: &usize| *instance < self.settings.instances;
        match (event, &self.task) {
            (Event::Started { held_back, .. }, _) => {
                let count = held_back.iter().flatten().count();
                self.keys.is_empty() && count < self.settings.instances && held_back.iter().flatten().all(is_instance)
            }
            _ if self.keys.is_empty() => false,
            (Event::Offered { .. } | Event::Asked { .. }, task) => task.is_none(),
            (Event::Planned { runs, .. }, Some(_)) => {
                self.round.is_none()
                    && runs.iter().all(|run| run.version < self.keys.len() && is_instance(&run.instance))
            }
            (Event::Ran { id, .. }, _) => self.awaited(*id).is_ok(),
            (Event::Blamed { version, .. }, _) => (1..self.keys.len()).contains(version),
            (Event::Opened { .. }, Some(Task::Proof(_))) => self.current_proof().is_some_and(|it| it.test.is_none()),
            (Event::Ready, Some(Task::Opening))
            | (Event::Decided { .. } | Event::Abandoned { .. }, Some(Task::Try(_)))
            | (Event::Concluded(_) | Event::Abandoned { .. }, Some(Task::Proof(_))) => true,
            _ => false,
        }
    }

    fn apply(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Started { key, held_back } => {
                let hidden: HashSet<usize> = held_back.iter().flatten().copied().collect();
                self.listed = (0..self.settings.instances).filter(|instance| !hidden.contains(instance)).collect();
                self.held_back = held_back;
                self.judged.insert(key.clone(), 0);
                self.keys.push(key);
            }
            Event::Ready => self.task = None,
            Event::Offered { key, note, seconds } => {
                let (number, against, kept_gain) = (self.keys.len(), self.kept(), self.guess);
                let (decision, reason, gain, cost, runs, withdrawn) = Default::default();
                self.keys.push(key);
                self.tries.push(Try {
                    number,
                    note,
                    decision,
                    reason,
                    against,
                    gain,
                    kept_gain,
                    cost,
                    runs,
                    withdrawn,
                    seconds,
                });
                self.task = Some(Task::Try(Box::new(self.new_trial())));
            }
            Event::Planned { purpose, runs } => {
                self.runs_planned += runs.len() as u64;
                if let Some(test) =
                    self.current_proof().and_then(|it| it.test.as_ref()).filter(|_| purpose == Purpose::Proof)
                {
                    let groups =
                        runs.chunk_by(|a, b| self.settings.group_of(a.instance) == self.settings.group_of(b.instance));
                    let end = test.first_held_back + test.duel.problems() as usize + groups.count();
                    self.held_back_used = self.held_back_used.max(end).min(self.held_back.len());
                }
                self.round = Some(Round { purpose, runs, results: BTreeMap::new() });
            }
            Event::Ran { id, measured } => self.take_result(id, measured)?,
            Event::Decided { decision, reason, gain } => self.end_try(decision, reason, gain),
            Event::Blamed { version, cause } => self.withdraw(version, cause),
            Event::Asked { runs, least_pairs } => {
                self.task = Some(Task::Proof(Request { runs, least_pairs, made: 0, untied: 0 }));
                self.take_up_proof();
            }
            Event::Opened { risk, clip, own_clips, is_bold } => {
                let (duel, first_held_back) =
                    (self.duels.reopen(self.kept(), -clip..=clip, risk)?, self.held_back_used);
                let duel = if is_bold { duel.bold() } else { duel };
                let (gains, ties, has_hidden_loss) = Default::default();
                let proof = self.proofs.last_mut().expect("there is a current proof");
                let own_clips = own_clips.into_iter().collect();
                proof.test = Some(Test { duel, clip, own_clips, first_held_back, gains, ties, has_hidden_loss });
            }
            Event::Concluded(finding) => {
                if let Some(proof) = self.proofs.last_mut().filter(|_| finding != Finding::NothingKept) {
                    (proof.finding, proof.after_tries) = (Some(finding), self.tries.len());
                    // No choice has seen these runs, so they guess better than those by which changes were kept.
                    let fresh = proof.test.as_ref().map(|test| test.gains).filter(|it| it.count() >= ENOUGH_TO_GUESS);
                    self.guess = fresh.map_or(self.guess, |gains| gains.mean());
                }
                self.task = None;
            }
            Event::Abandoned { voids_proof } => {
                self.proofs.last_mut().into_iter().for_each(|proof| proof.is_void |= voids_proof);
                (self.task, self.round, self.pending_failure) = (None, None, None);
                self.start_failures.clear();
            }
        }
        Ok(())
    }

    fn take_result(&mut self, id: u64, measured: Measured) -> Result<(), Error> {
        self.runs_made += 1;
        match (&mut self.task, self.tries.last_mut()) {
            (Some(Task::Proof(request)), _) => request.made += 1,
            (Some(Task::Try(_)), Some(open)) => open.runs += 1,
            _ => {}
        }
        self.round.as_mut().expect("the run is awaited").results.insert(id, measured);
        let Some(Round { purpose, runs, mut results }) = self.round.take_if(|it| it.results.len() == it.runs.len())
        else {
            return Ok(());
        };
        let results: Vec<(Run, Measured)> =
            runs.into_iter().filter_map(|run| Some((run, results.remove(&run.id)?))).collect();
        self.record_round(purpose, &results);
        self.note_failures(purpose, &results);
        let scores: Vec<(Run, Option<f64>)> =
            results.iter().map(|(run, it)| (*run, self.settings.score(it).ok())).collect();
        let mut task = self.task.take();
        let counted = match (purpose, &mut task) {
            (Purpose::Opening, _) => {
                scores.iter().filter_map(|it| it.1).for_each(|score| self.workload.observe_kept(self.modelled(score)));
                Ok(())
            }
            (Purpose::Try, Some(Task::Try(trial))) => {
                self.count_try(trial, &scores);
                Ok(())
            }
            (Purpose::Check | Purpose::Proof, _) => self.count_pairs(purpose, &scores),
            _ => Ok(()),
        };
        self.task = task;
        counted
    }

    fn record_round(&mut self, purpose: Purpose, results: &[(Run, Measured)]) {
        let (was_exact, kept) = (self.repeats_exactly(), self.kept());
        for (run, measured) in results {
            let is_repeat = purpose == Purpose::Settling && self.record.cell(run.version, run.instance).is_some();
            if let Some(proof) = self.proofs.last_mut().filter(|_| is_repeat) {
                proof.repeats[usize::from(run.version != 0)] += u64::from(self.settings.score(measured).is_ok());
            }
            self.record.count(run, measured, &self.settings);
        }
        // Older versions first, so that each answer finds the one that it is to be compared with.
        let mut by_age: Vec<&(Run, Measured)> = results.iter().collect();
        by_age.sort_by_key(|(run, _)| run.version);
        by_age.into_iter().for_each(|(run, measured)| self.record.compare(run, measured, kept, &self.settings));
        if was_exact && !self.repeats_exactly() && self.is_ready() {
            self.workload = Workload::new(Some(self.record.noise()));
        }
    }

    fn count_pairs(&mut self, purpose: Purpose, scores: &[(Run, Option<f64>)]) -> Result<(), Error> {
        let paired = |runs: &[(Run, Option<f64>); 2]| {
            let [(first, one), (_, other)] = *runs;
            (first.instance, if first.version == 0 { [one, other] } else { [other, one] })
        };
        let pairs: Vec<Pair> = scores.as_chunks().0.iter().map(paired).collect();
        let (settings, is_listed) = (&self.settings, self.held_back.is_empty());
        let proof = self.proofs.last_mut().ok_or(Error::Setting("there are pairs but no proof".into()))?;
        if purpose == Purpose::Check {
            pairs.into_iter().for_each(|pair| proof.count_check(pair));
            return Ok(());
        }
        let mut problems = pairs.chunk_by(|a, b| !is_listed && settings.group_of(a.0) == settings.group_of(b.0));
        problems.try_for_each(|problem| proof.count(problem, is_listed))
    }

    fn end_try(&mut self, decision: Decision, reason: Reason, gain: Option<f64>) {
        let (number, task) = (self.tries.len(), self.task.take());
        match (&reason, task) {
            (Reason::Estimated | Reason::Exact, Some(Task::Try(trial))) => {
                self.learn(&trial, decision, gain.unwrap_or(0.0))
            }
            (Reason::Failed(_), _) => self.remember_failed_instance(number),
            _ => {}
        }
        if !matches!(reason, Reason::Seen(_)) {
            self.judged.insert(self.keys[number].clone(), number);
            self.lineage.extend((decision == Decision::Keep).then_some(number));
        }
        let open = &mut self.tries[number - 1];
        (open.decision, open.reason, open.gain, open.kept_gain) = (Some(decision), Some(reason), gain, self.guess);
    }

    fn withdraw(&mut self, version: usize, cause: String) {
        self.remember_failed_instance(version);
        self.tries[version - 1].withdrawn = Some(cause);
        self.lineage.retain(|kept| *kept != version);
        self.guess = self.kept().checked_sub(1).map_or(0.0, |place| self.tries[place].kept_gain);
        self.workload.forget_level();
        let mut task = self.task.take();
        if let Some(Task::Try(trial)) = &mut task {
            self.restart_trial(trial);
            self.tries.last_mut().into_iter().for_each(|open| open.against = self.lineage[self.lineage.len() - 1]);
        }
        self.task = task;
        self.take_up_proof();
    }

    /// Gives the request under way a proof of the kept version: the one that it has, or else a new one.
    fn take_up_proof(&mut self) {
        // A check that found no gain has staked nothing, so it may be made afresh.
        let is_spent = |proof: &Proof| proof.test.is_none() && proof.finding == Some(Finding::NoGain);
        let current = self.current_proof().filter(|proof| !is_spent(proof));
        let untied = current.map(|proof| proof.test.as_ref().map_or(0, |test| test.duel.problems() - test.ties));
        let Some(Task::Proof(request)) = &mut self.task else { return };
        request.untied = untied.unwrap_or(0);
        if untied.is_none() && self.kept() != 0 {
            let mut proof = Proof { version: self.kept(), ..Proof::default() };
            // No claim will rest on the list then, so exact costs that are on record serve as its check.
            for &instance in self.listed.iter().filter(|_| self.repeats_exactly() && !self.held_back.is_empty()) {
                if let scores @ [Some(_), Some(_)] = [0, proof.version].map(|it| self.record.mean(it, instance)) {
                    proof.count_check((instance, scores));
                }
            }
            self.proofs.push(proof);
        }
    }
}
