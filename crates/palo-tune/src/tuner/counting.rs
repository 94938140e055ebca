//! Counting a finished batch: its guards, its failures, its part in a proof, and what the model learns from it.

use palo_stats::Moments;

use super::{
    Stage, Tuner,
    batch::{Batch, Choice, Purpose, finished_cost, hangs, sighting},
    course::Round,
    history::Trap,
};
use crate::{
    Ending, Error, Measured,
    search::{Problem, Sighting},
};

/// A default that finishes none of this many instances has failed.
const FIRST_CHANCES: u64 = 4;

impl Tuner {
    pub(super) fn count(&mut self, batch: &Batch, mut results: Vec<Measured>) -> Result<(), Error> {
        results.iter().for_each(|run| self.seconds.observe(run.seconds));
        let (default, default_cost) = (results[0].clone(), finished_cost(&results[0], &self.settings));
        self.default_seconds.observe(default.seconds);
        self.default_timeouts += u64::from(default_cost.is_none());
        let (patience, choice) = match batch.purpose {
            Purpose::Opening => return self.count_opening(&results, default_cost.is_some()),
            Purpose::Search { patience, choice } => (patience, choice),
            Purpose::Recheck | Purpose::Proof { .. } => (self.patience(), Choice::Return),
        };

        self.apply_guard(batch, &mut results);
        let problem = Problem { instance: batch.instance, seed: batch.seed, is_in_turn: choice == Choice::InTurn };
        let sightings: Vec<_> = results.iter().map(|run| sighting(run, &default, patience, &self.settings)).collect();
        let is_wrong_answer = results.iter().any(|run| matches!(run.ending, Ending::Rejected(_)));
        self.note_failures(batch, problem, &sightings, is_wrong_answer);
        if results.iter().any(|run| hangs(&default, run, patience, &self.settings)) {
            self.history.default_hangs.insert(batch.instance);
        }
        let is_ruinous = sightings.last().and_then(|run| run.loss).is_some_and(|loss| self.outweighs_any_gain(loss));
        match &mut self.stage {
            Stage::Rechecking { hangs: count, .. } => {
                *count += usize::from(is_ruinous || hangs(&results[1], &default, patience, &self.settings));
            }
            Stage::Proving(proof) => {
                proof.is_rejected |= is_wrong_answer;
                proof.count(batch.instance, [&default, &results[1]], patience, &self.settings)?;
            }
            _ => self.count_search(problem, &results),
        }
        // A later proof uses other runs, and other held-back instances, so the search may learn from these.
        self.search.observe(&self.space, batch.configurations.iter().zip(sightings), problem);
        self.has_new_data = true;
        Ok(())
    }

    /// Whether one run's loss, however rare, adds more to the mean than the default costs. A proof's clip would hide it.
    fn outweighs_any_gain(&self, loss: f64) -> bool {
        let costs: Moments = self.baseline.values().map(Moments::mean).collect();
        let rarity = self.default_seconds.count().max(self.settings.instances as u64);
        loss.is_finite() && loss / rarity as f64 > costs.mean().abs()
    }

    fn count_opening(&mut self, results: &[Measured], has_finished: bool) -> Result<(), Error> {
        if has_finished {
            self.stage = Stage::Searching;
        } else if self.default_timeouts >= FIRST_CHANCES.min(self.training.len() as u64) || self.runs_left() < 1.0 {
            let cause = "it reached the timeout or the worst cost on every instance that was tried".into();
            return Err(Error::Failed { what: "the default".into(), cause });
        }
        self.guard.learn(results)
    }

    fn apply_guard(&mut self, batch: &Batch, results: &mut [Measured]) {
        let Some((default, rivals)) = results.split_first_mut() else { return };
        for (run, configuration) in rivals.iter_mut().zip(&batch.configurations[1..]) {
            if let Some(cause) = self.guard.objection(run, default) {
                run.ending = Ending::Rejected(cause);
            }
            self.failures.count(&run.ending);
            self.history.note_counted(configuration);
            if matches!(run.ending, Ending::Rejected(_)) {
                self.history.banned.insert(configuration.clone());
            }
        }
    }

    fn note_failures(&mut self, batch: &Batch, problem: Problem, sightings: &[Sighting], is_wrong_answer: bool) {
        let failed: Vec<usize> = (1..sightings.len()).filter(|run| sightings[*run].loss.is_some()).collect();
        let Some(first) = failed.first() else { return };
        let share = failed.len() as f64 / (sightings.len() - 1) as f64;
        self.history.note_trap(Trap { instance: problem.instance, seed: problem.seed, share, is_wrong_answer });
        let is_inquiry = matches!(batch.purpose, Purpose::Search { choice: Choice::Inquiry, .. });
        if 2 * failed.len() >= sightings.len() && !is_inquiry && self.settings.instances > 1 {
            self.unexplained = Some((problem, batch.configurations[*first].clone()));
        }
    }

    fn count_search(&mut self, problem: Problem, results: &[Measured]) {
        let settings = &self.settings;
        let default = finished_cost(&results[0], settings);
        if let Some(cost) = default.or(settings.worst()) {
            self.baseline.entry(problem.instance).or_default().observe(cost);
        }
        let Some(default) = default else { return };
        // Close to the worst cost, the runs that do worse than the default all look alike.
        let has_room = settings.worst().is_none_or(|worst| default + default.abs() <= worst);
        if problem.is_in_turn && has_room {
            self.history.note_cost(problem.instance, default);
        }
        self.course.offer(|| Round {
            runs: self.seconds.count(),
            default: settings.oriented(default),
            others: results[1..]
                .iter()
                .map(|run| finished_cost(run, settings).map(|it| settings.oriented(it)))
                .collect(),
            expected: settings.oriented(self.search.outlook().cost_beside(default)),
        });
    }
}
