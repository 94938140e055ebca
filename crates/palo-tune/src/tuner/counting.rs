//! Counting a finished batch: its guards, its failures, and its part in a check or a proof.

use palo_stats::Moments;

use super::{
    BatchPlan, InstanceChoice, Purpose, Stage, Tuner,
    history::FailedProblem,
    judging::{finished_cost, hangs, observation},
    trace::Round,
};
use crate::{Configuration, Ending, Error, Measured, search::Observation};

/// A default that finishes none of this many instances has failed.
const FIRST_CHANCES: u64 = 4;
/// The instances on which a configuration must have done well, for its failure on another to count as a rare one.
const FEWEST_SOUND: u64 = 2;

impl Tuner {
    /// Counts the oldest batch if all its results are in, and says whether it did.
    pub(super) fn count_oldest(&mut self) -> Result<bool, Error> {
        let finished = self.batches.front().and_then(|batch| batch.finished(&self.record, &self.settings));
        let Some(finished) = finished else { return Ok(false) };
        let plan = self.batches.pop_front().expect("it has just been seen").plan;
        let (mut results, cuts): (Vec<Measured>, Vec<bool>) = finished.into_iter().unzip();
        let default = match plan.configurations[0] == *self.space.default() {
            true => Some(results[0].clone()),
            false => self.record.default_run(plan.instance, plan.seed).cloned(),
        };
        for (place, run) in results.iter_mut().enumerate() {
            self.count_run(&plan, place, run, cuts[place], default.as_ref());
        }

        let patience = match plan.purpose {
            Purpose::Search { patience, .. } => patience,
            Purpose::Proof { number, .. } => self.proofs[number].patience,
            Purpose::Opening | Purpose::Check => self.patience(),
        };
        let reference = default.or_else(|| self.record.first_default(plan.instance).cloned());
        let mut observations: Vec<Observation> =
            results.iter().map(|run| observation(run, reference.as_ref(), patience, &self.settings)).collect();
        self.note_failures(&plan, &results, &observations);
        if let Some(default) = &reference {
            if results.iter().any(|run| hangs(default, run, patience, &self.settings)) {
                self.history.default_hangs.insert(plan.instance);
            }
            self.count_for_purpose(&plan, default, &results, patience)?;
        }
        if plan.configurations[0] == *self.space.default() && self.guard.breaks_limit(&results[0], Some(&results[0])) {
            observations[0].loss = Some(f64::INFINITY);
        }
        // A later proof uses other runs, and other held-back instances, so the search may learn from all of these.
        self.teach(&plan, reference.as_ref(), observations);
        Ok(true)
    }

    /// Puts a run through the guards, and into the record.
    fn count_run(
        &mut self,
        plan: &BatchPlan<Configuration>,
        place: usize,
        run: &mut Measured,
        is_cut: bool,
        default: Option<&Measured>,
    ) {
        let (configuration, id) = (&plan.configurations[place], plan.first_id + place as u64);
        self.seconds.observe(run.seconds);
        if configuration == self.space.default() {
            self.default_seconds.observe(run.seconds);
            if self.guard.breaks_limit(run, Some(run)) {
                self.default_breaks.insert(plan.instance);
                self.history.banned.insert(configuration.clone());
            }
        } else {
            let objection = self.guard.objection(run, default).map(Ending::Rejected);
            if let Some(ending) = objection.or(is_cut.then_some(Ending::TimedOut)) {
                run.ending = ending.clone();
                self.overruled.insert(id, ending);
            }
            self.failures.count(&run.ending);
            self.history.note_counted(configuration);
            if matches!(run.ending, Ending::Rejected(_)) {
                self.history.banned.insert(configuration.clone());
            }
        }
        default.into_iter().for_each(|default| self.guard.note_default(default));
        if !is_cut && !matches!(run.ending, Ending::Rejected(_)) {
            self.record.note(configuration, (plan.instance, plan.seed), run, default, &self.settings);
        }
    }

    fn count_for_purpose(
        &mut self,
        plan: &BatchPlan<Configuration>,
        default: &Measured,
        results: &[Measured],
        patience: f64,
    ) -> Result<(), Error> {
        let last = &results[results.len() - 1];
        match plan.purpose {
            Purpose::Opening => self.count_opening(results)?,
            Purpose::Search { .. } => self.note_round(plan, default, results),
            Purpose::Check => {
                let loss = observation(last, Some(default), patience, &self.settings).loss;
                let is_ruinous = loss.is_some_and(|loss| self.outweighs_any_gain(loss));
                if let Stage::Checking(check) = &mut self.stage {
                    check.hangs += usize::from(is_ruinous || hangs(last, default, patience, &self.settings));
                }
            }
            Purpose::Proof { number, .. } => {
                let default_breaks = self.guard.breaks_limit(default, Some(default));
                self.proofs[number].count(plan.instance, [default, last], default_breaks, &self.settings)?;
            }
        }
        Ok(())
    }

    /// Whether one run's loss, however rare, adds more to the mean than the default costs. A proof's clip would hide it.
    fn outweighs_any_gain(&self, loss: f64) -> bool {
        let rarity =
            self.record.instances_seen().max(self.settings.instances).max(self.default_seconds.count() as usize);
        let cost = self.record.default_cost().unwrap_or(f64::INFINITY);
        loss.is_finite() && self.default_breaks.is_empty() && loss / rarity as f64 > cost.abs()
    }

    fn count_opening(&mut self, results: &[Measured]) -> Result<(), Error> {
        if finished_cost(&results[0], &self.settings).is_some() {
            self.search_again();
        } else {
            self.default_timeouts += 1;
            if self.default_timeouts >= FIRST_CHANCES.min(self.training.len() as u64) || self.runs_left() < 1.0 {
                let cause = "it reached the timeout or the worst cost on every instance that was tried".into();
                return Err(Error::Failed { what: "the default".into(), cause });
            }
        }
        self.guard.learn(results)
    }

    fn note_failures(&mut self, plan: &BatchPlan<Configuration>, results: &[Measured], observations: &[Observation]) {
        let rivals: Vec<usize> =
            (0..results.len()).filter(|run| plan.configurations[*run] != *self.space.default()).collect();
        let failed: Vec<usize> = rivals.iter().copied().filter(|run| observations[*run].loss.is_some()).collect();
        let Some(first) = failed.first() else { return };
        // One run of the search cannot show whether the instance is to blame, or only a wild configuration.
        let is_rare = failed.iter().any(|run| self.has_done_well(&plan.configurations[*run], plan.instance));
        let is_lone = rivals.len() == 1 && matches!(plan.purpose, Purpose::Search { .. }) && !is_rare;
        let share = if is_lone { 0.0 } else { failed.len() as f64 / rivals.len() as f64 };
        let is_wrong_answer = results.iter().any(|run| matches!(run.ending, Ending::Rejected(_)));
        self.history.has_rare_failures |= is_rare && !is_wrong_answer;
        self.history.note_failed_problem(FailedProblem {
            instance: plan.instance,
            seed: plan.seed,
            share,
            is_wrong_answer,
        });
        let is_inquiry = matches!(plan.purpose, Purpose::Search { choice: InstanceChoice::Inquiry, .. });
        if share > 0.5 && !is_inquiry && self.settings.instances > 1 {
            self.unexplained = Some((plan.problem(), plan.configurations[*first].clone()));
        }
    }

    /// Whether a configuration beats the default on several other instances.
    fn has_done_well(&self, configuration: &Configuration, instance: usize) -> bool {
        let others = self.record.savings(configuration).filter(|(other, ..)| *other != instance);
        let savings: Moments = others.map(|(.., saving)| saving).collect();
        savings.count() >= FEWEST_SOUND && savings.mean() > 0.0
    }

    fn note_round(&mut self, plan: &BatchPlan<Configuration>, default: &Measured, results: &[Measured]) {
        let settings = &self.settings;
        let Some(default) = finished_cost(default, settings) else { return };
        let rivals = results.iter().zip(&plan.configurations).filter(|(_, it)| *it != self.space.default());
        self.course.offer(|| Round {
            runs: self.seconds.count(),
            default: settings.oriented(default),
            others: rivals.map(|(run, _)| finished_cost(run, settings).map(|it| settings.oriented(it))).collect(),
            expected: settings.oriented(self.forecast.cost_beside(default)),
        });
    }
}
