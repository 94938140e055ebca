//! Comparing two real commands: warm-up, then pairs in random order until the comparison is settled.

use std::sync::atomic::AtomicBool;

use palo_run::{
    Ending, Invocation, Launch, Measured, Observed, Reading, check_instances,
    template::{self, Values},
};
use rand::{RngExt, SeedableRng, seq::index};
use rand_pcg::Pcg64;

use super::{Comparison, Finding, Sighted};
use crate::Error;

const ORDINALS: [&str; 2] = ["the first command", "the second command"];

/// Two commands, and how to run them. Each may hold `{instance}` and `{seed}`, which are the same within a pair.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The two command lines.
    pub commands: [String; 2],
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
    /// The most.
    pub most_pairs: u64,
    /// The seed of the order, the instances and `{seed}`.
    pub seed: u64,
}

/// The pairs of runs that were made, and what they prove.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// What is proven.
    pub comparison: Comparison,
    /// Each command's costs, pair by pair.
    pub costs: [Vec<f64>; 2],
    /// The pairs in which the two differed in exit code, or in output unless the cost is read from it.
    pub differing_pairs: u64,
    /// Each command's runs that reached the timeout.
    pub timeouts: [u64; 2],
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
        let mut sorted = self.costs[side].clone();
        sorted.sort_by(f64::total_cmp);
        let [min, max] = [sorted.first(), sorted.last()].map(|cost| cost.copied().unwrap_or(0.0));
        let mean = sorted.iter().copied().collect::<palo_stats::Moments>().mean();
        Costs { mean, median: super::median(&sorted).unwrap_or(0.0), min, max }
    }
}

impl Commands {
    /// Runs pairs until `comparison` is settled, the pairs run out, or `stop` is set. `watch` gets the count of pairs.
    pub fn compare(&self, comparison: Comparison, stop: &AtomicBool, watch: impl FnMut(u64)) -> Result<Pairs, Error> {
        let mut texts = self.commands.iter().chain(self.prepare.iter().flatten());
        check_instances(texts.any(|text| template::mentions(text, "instance")), &self.instances)?;
        self.cost.check()?;
        self.commands.iter().try_for_each(|command| self.words(command, &|_| None).map(drop))?;

        self.script("the setup", &self.setup, &|_| None, stop)?;
        let pairs = self.run_pairs(comparison, stop, watch);
        let cleaned = self.script("the cleanup", &self.cleanup, &|_| None, &AtomicBool::new(false));
        pairs.and_then(|pairs| cleaned.map(|()| pairs))
    }

    fn run_pairs(&self, comparison: Comparison, stop: &AtomicBool, mut watch: impl FnMut(u64)) -> Result<Pairs, Error> {
        let (mut rng, instances) = (Pcg64::seed_from_u64(self.seed), self.instances.len());
        for _ in 0..self.warmup {
            self.pair(None, &mut rng, stop)?;
        }
        // The test's draws are independent, and a short test could miss the one instance that rules the mean.
        let surveyed = if instances > 1 { instances.min(self.most_pairs as usize / 4) } else { 0 };
        let mut survey = index::sample(&mut rng, instances, surveyed).into_iter();
        let mut pairs = Pairs { comparison, costs: Default::default(), differing_pairs: 0, timeouts: [0; 2] };
        for count in 1..=self.most_pairs {
            let chosen = survey.next();
            let runs = self.pair(chosen, &mut rng, stop)?;
            self.count(&runs, chosen.is_none(), &mut pairs)?;
            watch(count);
            let comparison = &pairs.comparison;
            let is_settled = match comparison.exceeds_tolerance() {
                None if comparison.gate.is_some() => false,
                exceeds => exceeds == Some(true) || comparison.finding() != Finding::Undecided,
            };
            if is_settled && count >= self.fewest_pairs {
                break;
            }
        }
        Ok(pairs)
    }

    fn count(&self, runs: &[Measured; 2], is_drawn: bool, pairs: &mut Pairs) -> Result<(), Error> {
        let mut costs = [0.0; 2];
        for (side, run) in runs.iter().enumerate() {
            costs[side] = match (&run.ending, &runs[1 - side].ending, self.timeout) {
                (Ending::Cost(cost), ..) => *cost,
                // The timeout is on the wall clock, and says nothing of any other cost.
                (Ending::TimedOut, Ending::Cost(_), Some(timeout)) if self.cost == Reading::Time => timeout,
                _ => {
                    return Err(Error::Failed {
                        what: ORDINALS[side].into(),
                        cause: "it reached the timeout, and the pair has no ratio".into(),
                    });
                }
            };
            pairs.costs[side].push(costs[side]);
            pairs.timeouts[side] += u64::from(run.ending == Ending::TimedOut);
        }
        let parts = if self.cost.is_time() { 2 } else { 1 };
        pairs.differing_pairs +=
            u64::from(runs[0].answer.zip(runs[1].answer).is_some_and(|(a, b)| a[..parts] != b[..parts]));
        pairs.comparison.observe_for_means(costs[0], costs[1])?;
        if is_drawn {
            let seen = super::ratio_of(costs);
            pairs.comparison.observe_ratio(match [&runs[0].ending, &runs[1].ending] {
                [Ending::TimedOut, _] => Sighted { least: 0.0, most: seen },
                [_, Ending::TimedOut] => Sighted { least: seen, most: f64::INFINITY },
                _ => Sighted::exactly(seen),
            });
        }
        Ok(())
    }

    /// Runs both, in random order, on an instance that is drawn unless it is `chosen`.
    fn pair(&self, chosen: Option<usize>, rng: &mut Pcg64, stop: &AtomicBool) -> Result<[Measured; 2], Error> {
        let instance = self.instances.get(chosen.unwrap_or_else(|| rng.random_range(0..self.instances.len().max(1))));
        let seed: u32 = rng.random_range(1..1 << 31);
        let values = |name: &str| match name {
            "instance" => instance.map(|instance| vec![instance.clone()]),
            "seed" => Some(vec![seed.to_string()]),
            _ => None,
        };
        let first = usize::from(rng.random::<bool>());
        let mut runs = [self.run(first, &values, stop)?, self.run(1 - first, &values, stop)?];
        runs.rotate_left(first);
        Ok(runs)
    }

    fn run(&self, side: usize, values: Values, stop: &AtomicBool) -> Result<Measured, Error> {
        self.script("the preparation", &self.prepare[side], values, stop)?;
        let launch =
            Launch { words: self.words(&self.commands[side], values)?, timeout: self.timeout, ..Launch::default() };
        let invocation = Invocation {
            launch,
            ok_exits: self.ok_exits.clone(),
            cost: self.cost.filled(values),
            ..Invocation::default()
        };
        match invocation.carry_out(stop)? {
            Observed { measured: Measured { ending: Ending::Crashed(cause), .. }, transcript, .. } => {
                Err(Error::Failed { what: ORDINALS[side].into(), cause }.showing(transcript.as_ref()))
            }
            observed => Ok(observed.measured),
        }
    }

    fn shell(&self) -> Result<Vec<String>, Error> {
        template::split(self.shell.as_deref().unwrap_or("sh")).map_err(Error::Setting)
    }

    fn words(&self, command: &str, values: Values) -> Result<Vec<String>, Error> {
        Ok(match self.shell {
            Some(_) => template::fill_script(&self.shell()?, command, values),
            None => template::fill_words(&template::split(command).map_err(Error::Setting)?, values),
        })
    }

    fn script(&self, what: &str, script: &Option<String>, values: Values, stop: &AtomicBool) -> Result<(), Error> {
        let Some(script) = script else { return Ok(()) };
        let words = template::fill_script(&self.shell()?, script, values);
        let fault = Launch { words, may_leave_children: true, ..Launch::default() }.fault("it", stop)?;
        fault.map_or(Ok(()), |fault| Err(Error::failed(what, &fault)))
    }
}
