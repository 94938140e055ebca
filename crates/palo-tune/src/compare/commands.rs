//! Comparing two real commands: warm-up, then pairs in random order until the comparison is settled.

use std::sync::atomic::AtomicBool;

use palo_run::{Ending, Measured, Reading};
use palo_stats::Moments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{
    comparison::Comparison,
    harness::{ComparedCommand, Harness, Runs},
    pair::{Pair, median},
    schedule::{NextInstance, Schedule},
};
use crate::Error;

/// Two commands, and how to run them. Each may hold `{instance}` and `{seed}`, which are the same within a pair.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The two command lines.
    pub commands: [String; 2],
    /// For each, a name that messages show in its place.
    pub names: [Option<String>; 2],
    /// The shell that runs them. Without one they are only split into words.
    pub shell: Option<String>,
    /// A script that is run once, before anything else.
    pub setup: Option<String>,
    /// For each command, a script that is run before each of its runs.
    pub prepare: [Option<String>; 2],
    /// A script that is run once, after the last pair.
    pub cleanup: Option<String>,
    /// What `{instance}` stands for.
    pub instances: Vec<String>,
    /// What a run costs.
    pub cost: Reading,
    /// The seconds after which a run is ended. Its time is then known only to be at least that.
    pub timeout: Option<f64>,
    /// The exit codes that mean success. If there are none, 0 does.
    pub ok_exits: Vec<i32>,
    /// The pairs that are run first and not counted.
    pub warmup: u64,
    /// The fewest pairs to count.
    pub fewest_pairs: u64,
    /// Whether fewer will do where every pair shows a fivefold gain.
    pub stops_at_plain_gain: bool,
    /// The most pairs to count.
    pub most_pairs: u64,
    /// The seed of the order, the instances and `{seed}`.
    pub seed: u64,
}

/// The pairs of runs that were made, and what they prove.
#[derive(Debug)]
pub struct Pairs {
    /// What is proven.
    pub comparison: Comparison,
    /// Each command's costs, pair by pair.
    pub costs: [Vec<f64>; 2],
    /// The pairs in which the two differed in exit code, or in output unless the cost is read from it.
    pub differing_pairs: u64,
    /// Each command's runs that reached the timeout.
    pub timeouts: [u64; 2],
    /// Whether the user stopped the work before it was done.
    pub is_interrupted: bool,
    /// Why the cleanup failed, if it did.
    pub failed_cleanup: Option<Error>,
    /// For each pair, whether its instance was run again for what it showed, so that it is not a fair sample.
    rechecks: Vec<bool>,
}

/// One command's costs in brief.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Costs {
    /// Their mean.
    pub mean: f64,
    /// Their median.
    pub median: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl Pairs {
    /// The costs of the first command, for 0, or of the second.
    pub fn summary(&self, side: usize) -> Costs {
        let costs = &self.costs[side];
        let [min, max] = [f64::min, f64::max].map(|end| costs.iter().copied().reduce(end).unwrap_or(0.0));
        let fair: Vec<f64> = costs.iter().zip(&self.rechecks).filter(|(_, is)| !**is).map(|(cost, _)| *cost).collect();
        Costs { mean: fair.iter().copied().collect::<Moments>().mean(), median: median(fair).unwrap_or(0.0), min, max }
    }
}

impl Commands {
    /// Runs pairs until `comparison` is settled, the pairs run out, or `stop` is set. `watch` gets the count of pairs.
    ///
    /// A stop before the first pair is [`Error::Interrupted`].
    pub fn compare(&self, comparison: Comparison, stop: &AtomicBool, watch: impl FnMut(u64)) -> Result<Pairs, Error> {
        let (harness, commands) = self.parts();
        let harness = Runs::new(&harness, &commands)?;
        let comparison = comparison.on(self.instances.len(), self.most_pairs as usize, harness.may_be_exact());
        let (costs, differing_pairs, timeouts, is_interrupted, failed_cleanup, rechecks) = Default::default();
        let mut pairs =
            Pairs { comparison, costs, differing_pairs, timeouts, is_interrupted, failed_cleanup, rechecks };
        match harness.around(stop, || self.run_pairs(&harness, &mut pairs, stop, watch)) {
            Err(Error::Interrupted) if !pairs.rechecks.is_empty() => Ok(Pairs { is_interrupted: true, ..pairs }),
            ended => ended.map(|failed_cleanup| Pairs { failed_cleanup, ..pairs }),
        }
    }

    fn parts(&self) -> (Harness, [ComparedCommand; 2]) {
        let Self { commands, names, prepare, shell, setup, cleanup, instances, cost, timeout, ok_exits, .. } =
            self.clone();
        let compared = |side: usize| ComparedCommand {
            command: commands[side].clone(),
            prepare: prepare[side].clone(),
            name: names[side].clone(),
        };
        (Harness { shell, setup, cleanup, instances, cost, timeout, ok_exits }, [0, 1].map(compared))
    }

    fn run_pairs(
        &self,
        harness: &Runs,
        pairs: &mut Pairs,
        stop: &AtomicBool,
        mut watch: impl FnMut(u64),
    ) -> Result<(), Error> {
        let mut rng = Pcg64::seed_from_u64(self.seed);
        for _ in 0..self.warmup {
            let (_, runs) = self.run_pair(harness, NextInstance::Drawn, &mut rng, stop)?;
            if let Ok([first, second]) = self.costs(harness, &runs) {
                pairs.comparison.preview(first, second)?;
            }
        }
        let schedule = Schedule::new(&pairs.comparison, self.most_pairs, &mut rng);
        for count in 0.. {
            let is_plain = self.stops_at_plain_gain && pairs.comparison.plain_side().is_some();
            let may_stop = count >= self.fewest_pairs || is_plain;
            let Some(turn) = schedule.next(&pairs.comparison, count as usize, may_stop) else { break };
            let (instance, runs) = self.run_pair(harness, turn, &mut rng, stop)?;
            self.count(harness, (turn, instance), &runs, pairs)?;
            watch(count + 1);
        }
        Ok(())
    }

    /// Runs both, in random order, and says on which instance.
    fn run_pair(
        &self,
        harness: &Runs,
        turn: NextInstance,
        rng: &mut Pcg64,
        stop: &AtomicBool,
    ) -> Result<(usize, [Measured; 2]), Error> {
        let instance = match turn {
            NextInstance::Drawn => rng.random_range(0..self.instances.len().max(1)),
            NextInstance::Survey(instance) | NextInstance::Recheck(instance) => instance,
        };
        let seed: u32 = rng.random_range(1..1 << 31);
        let first = usize::from(rng.random::<bool>());
        let run = |side| harness.run(side, instance, seed.into(), stop);
        let mut runs = [run(first)?, run(1 - first)?];
        runs.rotate_left(first);
        Ok((instance, runs))
    }

    fn costs(&self, harness: &Runs, runs: &[Measured; 2]) -> Result<[f64; 2], Error> {
        let cost = |side: usize| match (&runs[side].ending, &runs[1 - side].ending, self.timeout) {
            (Ending::Cost(cost), ..) => Ok(*cost),
            // The timeout is on the wall clock, and says nothing of any other cost.
            (Ending::TimedOut, Ending::Cost(_), Some(timeout)) if self.cost == Reading::Time => Ok(timeout),
            _ => Err(harness.failure(side, "it reached the timeout, and the pair has no ratio")),
        };
        Ok([cost(0)?, cost(1)?])
    }

    fn count(
        &self,
        harness: &Runs,
        (turn, instance): (NextInstance, usize),
        runs: &[Measured; 2],
        pairs: &mut Pairs,
    ) -> Result<(), Error> {
        let (costs, cut) = (self.costs(harness, runs)?, runs.iter().position(|run| run.ending == Ending::TimedOut));
        let pair = Pair::new(costs, cut, pairs.comparison.range)?;
        match turn {
            NextInstance::Drawn => pairs.comparison.observe_drawn(instance, pair),
            _ => pairs.comparison.observe_chosen(instance, pair),
        }
        pairs.costs.iter_mut().zip(costs).for_each(|(costs, cost)| costs.push(cost));
        pairs.rechecks.push(matches!(turn, NextInstance::Recheck(_)));
        cut.into_iter().for_each(|side| pairs.timeouts[side] += 1);
        let answers = harness.answer(&runs[0]).zip(harness.answer(&runs[1]));
        pairs.differing_pairs += u64::from(answers.is_some_and(|(first, second)| first != second));
        Ok(())
    }
}
