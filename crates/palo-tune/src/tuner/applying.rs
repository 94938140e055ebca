//! How each fact changes a tuner, and how one is brought back from its facts.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Batch, BatchPlan, Fact, InstanceChoice, Proof, ProofEnding, Purpose, Settings, Stage, Tuner, Win};
use crate::{Configuration, Error, Space};

impl Tuner {
    /// The tuner that has been through `facts`. It plans nothing until [`go_on`](Self::go_on).
    pub(crate) fn recall(space: Space, settings: Settings, facts: Vec<Fact<Configuration>>) -> Result<Self, Error> {
        let mut tuner = Self::blank(space, settings)?;
        if facts.is_empty() {
            let first_held = tuner.settings.instances - tuner.settings.held_back;
            tuner.note(Fact::HeldBack(tuner.training[first_held..].to_vec()))?;
            return Ok(tuner);
        }
        for fact in facts {
            tuner.note(fact)?;
            while tuner.count_oldest()? {}
        }
        // A proof's seeds must be new, so the generator may not start where it did before.
        tuner.rng = Pcg64::new(tuner.rng.random(), tuner.facts.len() as u128);
        tuner.rng = Pcg64::from_rng(&mut tuner.rng);
        tuner.catch_up();
        Ok(tuner)
    }

    /// Plans what the budget allows, beginning any search with `to_try`.
    pub(crate) fn go_on(&mut self, to_try: Vec<Configuration>) -> Result<(), Error> {
        let is_new = |option: &Configuration| option != self.space.default() && !self.record.has_run(option);
        self.to_try = to_try.into_iter().filter(is_new).collect();
        if let Some(&Fact::Ended { runs, seconds, .. }) = self.facts.last()
            && self.settings.has_larger_budget(runs, seconds)
        {
            self.extend()?;
        }
        self.plan()
    }

    /// Applies a fact and keeps it. One that cannot follow the earlier ones is an error.
    pub(super) fn note(&mut self, fact: Fact<Configuration>) -> Result<(), Error> {
        let is_idle = self.batches.is_empty();
        match &fact {
            Fact::HeldBack(held) if self.facts.is_empty() && held.iter().all(|it| *it < self.settings.instances) => {
                let is_held: HashSet<&usize> = held.iter().collect();
                self.training.retain(|instance| !is_held.contains(instance));
                self.unseen.clone_from(held);
            }
            Fact::Planned(plan) if self.can_follow(plan) => self.apply_plan(plan),
            Fact::Ran { id, measured } => {
                let (batch, place) = self.awaited(*id)?;
                self.batches[batch].results[place] = Some(measured.clone());
            }
            Fact::Guessed { configuration, forecast, .. } => {
                (self.leader, self.forecast) = (configuration.clone(), *forecast);
            }
            Fact::Chosen { whole_list } if is_idle => self.stage = Stage::Checking(self.new_check(*whole_list)),
            Fact::Dropped { configuration, has_hung } if is_idle => {
                if *has_hung {
                    self.search.shun_hazards();
                }
                self.history.banned.insert(configuration.clone());
                self.search_again();
            }
            Fact::Opened { candidate, risk, clips, patience } if is_idle => {
                let (centre, clip) = (clips.mean_centre(self.settings.instances), clips.mean(self.settings.instances));
                let duel = self.duels.reopen(candidate.clone(), centre - clip..=centre + clip, *risk)?;
                let duel = if clips.is_bold { duel.bold() } else { duel };
                self.stage = Stage::Proving(self.proofs.len());
                self.proofs.push(Proof::new(duel, clips.clone(), *patience, self.settings.instances)?);
            }
            &Fact::Closed { number, how } if is_idle && number < self.proofs.len() => {
                self.proofs[number].closings += 1;
                // The fact is not taken on trust: the proof's own pairs must have won it.
                if how == ProofEnding::Won && self.proofs[number].duel.is_won() {
                    self.wins.push(Win::Proof(number));
                }
                self.search_again();
            }
            Fact::Settled(candidate) if is_idle => {
                self.wins.push(Win::Exact(candidate.clone()));
                self.search_again();
            }
            Fact::Ended { .. } if is_idle => self.stage = Stage::Done,
            _ => return Err(Error::Setting(format!("fact {} cannot follow those before it", self.facts.len() + 1))),
        }
        self.facts.push(fact);
        Ok(())
    }

    pub(super) fn search_again(&mut self) {
        (self.stage, self.search_began) = (Stage::Searching, self.planned_runs);
        self.reserves.clear();
    }

    fn can_follow(&self, plan: &BatchPlan<Configuration>) -> bool {
        let fits_purpose = match plan.purpose {
            Purpose::Proof { number, .. } => self
                .proofs
                .get(number)
                .is_some_and(|proof| plan.configurations.iter().eq([self.space.default(), proof.duel.candidate()])),
            _ => !plan.configurations.is_empty(),
        };
        fits_purpose && plan.first_id == self.planned_runs && plan.instance < self.settings.instances
    }

    fn apply_plan(&mut self, plan: &BatchPlan<Configuration>) {
        match plan.purpose {
            Purpose::Search { choice, .. } => {
                self.turns += usize::from(choice == InstanceChoice::InTurn);
                if matches!(self.stage, Stage::Done) {
                    self.search_again();
                }
            }
            Purpose::Proof { number, .. } => {
                self.unseen.pop_if(|next| *next == plan.instance);
                self.stage = Stage::Proving(number);
            }
            Purpose::Opening | Purpose::Check => {}
        }
        let rivals = plan.configurations.iter().filter(|it| *it != self.space.default());
        rivals.for_each(|rival| self.history.note_planned(rival));
        self.planned_runs += plan.configurations.len() as u64;
        self.batches.push_back(Batch::new(plan.clone(), self.space.default()));
    }

    /// The batch of a run that has no result yet, and its place there.
    pub(super) fn awaited(&self, id: u64) -> Result<(usize, usize), Error> {
        let found = self.batches.iter().enumerate().find_map(|(at, batch)| Some((at, batch.place_awaiting(id)?)));
        found.ok_or(Error::BadResult(id))
    }
}
