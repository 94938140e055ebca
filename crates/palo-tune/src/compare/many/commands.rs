//! A contest of real commands.

use std::{collections::HashSet, sync::atomic::AtomicBool};

use palo_run::{Ending, Reading};

use super::{
    contest::{Contest, Plan, Trial},
    ranking::Ranking,
    scores::Terms,
};
use crate::{
    Error,
    compare::harness::{ComparedCommand, Harness, Runs},
};

/// Many commands, of which the first is the one to beat, and how to run them.
#[derive(Clone, Debug, Default)]
pub struct ManyCommands {
    /// The commands.
    pub commands: Vec<ComparedCommand>,
    /// What they share.
    pub harness: Harness,
    /// The runs of each that come first and are not scored.
    pub warmup: u64,
    /// The most runs in all, with those.
    pub budget: u64,
    /// The fewest runs of each.
    pub fewest_runs: u64,
    /// The most runs of any one.
    pub most_runs: Option<u64>,
}

/// What a contest of commands found.
#[derive(Debug)]
pub struct ContestResult {
    /// What is proven.
    pub ranking: Ranking,
    /// Each command's runs that reached the timeout, which is what they count as.
    pub timeouts: Vec<u64>,
    /// The commands whose exit code, or whose output if they are timed, ever differed from the first's.
    pub differing: Vec<usize>,
    /// Whether every run that was a repeat cost exactly what it had before.
    pub repeats_exactly: bool,
    /// What ended it early, if anything did.
    pub cut_short: Option<Error>,
    /// Why the cleanup failed, if it did.
    pub failed_cleanup: Option<Error>,
}

impl ManyCommands {
    /// Runs the contest. `watch` gets the count of runs. Once a round is complete, a failure or a `stop` loses nothing.
    pub fn run(&self, terms: Terms, stop: &AtomicBool, mut watch: impl FnMut(u64)) -> Result<ContestResult, Error> {
        let (candidates, runs) = (self.commands.len(), Runs::new(&self.harness, &self.commands)?);
        // An instance that is listed twice is not two problems.
        let (listed, mut seen) = (&self.harness.instances, HashSet::new());
        let distinct: Vec<usize> = (0..listed.len()).filter(|place| seen.insert(&listed[*place])).collect();
        let plan = Plan {
            candidates,
            instances: distinct.len(),
            may_be_exact: runs.may_be_exact(),
            budget: self.budget.saturating_sub(self.warmup.saturating_mul(candidates as u64)),
            fewest_rounds: self.fewest_runs,
            most_rounds: self.most_runs,
            ..Plan::default()
        };
        let mut contest = Contest::new(plan, terms)?;
        let (mut timeouts, mut differs) = (vec![0; candidates], vec![false; candidates]);
        let mut answers = vec![None; candidates];

        let ended = runs.around(stop, || {
            for round in 1..=self.warmup {
                (0..candidates).try_for_each(|candidate| runs.run(candidate, 0, round, stop).map(drop))?;
            }
            while let Some(Trial { id, candidate, instance, seed }) = contest.ask() {
                let instance = distinct.get(instance).copied().unwrap_or(0);
                let (run, rounds) = (runs.run(candidate, instance, seed, stop)?, contest.rounds());
                let cost = match (&run.ending, self.harness.timeout) {
                    (Ending::Cost(cost), _) => *cost,
                    // The timeout is on the wall clock, and says nothing of any other cost.
                    (_, Some(timeout)) if self.harness.cost == Reading::Time => timeout,
                    _ => return Err(runs.failure(candidate, "it reached the timeout, and has no cost")),
                };
                timeouts[candidate] += u64::from(run.ending == Ending::TimedOut);
                answers[candidate] = runs.answer(&run);
                contest
                    .tell(id, cost)
                    .map_err(|cause| Error::Setting(format!("{}: {cause}", runs.title(candidate))))?;
                if contest.rounds() > rounds {
                    let first = answers[0];
                    for (differs, answer) in differs.iter_mut().zip(&mut answers) {
                        *differs |= first.zip(answer.take()).is_some_and(|(first, answer)| first != answer);
                    }
                }
                watch(id + 1);
            }
            Ok(())
        });
        let (failed_cleanup, cut_short) = match ended {
            Err(cause) if contest.rounds() == 0 => return Err(cause),
            Err(cause) => (None, Some(cause)),
            Ok(failed_cleanup) => (failed_cleanup, None),
        };
        let differing = (0..candidates).filter(|candidate| differs[*candidate]).collect();
        Ok(ContestResult {
            ranking: contest.ranking(),
            timeouts,
            differing,
            repeats_exactly: contest.repeats_exactly(),
            cut_short,
            failed_cleanup,
        })
    }
}
