//! Other tuners, run as child processes that ask us for each cost.
//!
//! A peer prints `@run INSTANCE SEED name=value…` and reads the cost; it ends with `@best name=value…`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::world::{Knob, Values, parameter_file, parse_values, start_file};
use crate::support;

/// irace with a t-test; Optuna's TPE on log cost, and with its Wilcoxon pruner; SMAC's facade for algorithms.
pub const PEERS: [&str; 4] = ["irace", "optuna-log", "optuna-wilcoxon", "smac"];

pub struct Job<'a> {
    pub problem: &'a str,
    pub knobs: &'a [Knob],
    pub instances: usize,
    pub runs: u64,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub best: Values,
    /// The sum of the costs of all its runs.
    pub total_cost: f64,
}

impl Job<'_> {
    fn cache(&self, peer: &str) -> Result<std::path::PathBuf> {
        static FOLDER: LazyLock<Result<std::path::PathBuf>> = LazyLock::new(support::target);
        let folder = FOLDER.as_ref().map_err(|cause| anyhow!("{cause}"))?.join("tune-peers");
        fs::create_dir_all(&folder)?;
        Ok(folder.join(format!("{peer}-{}-{}-{}.json", self.problem, self.runs, self.seed)))
    }

    /// The answer of an earlier run, which is kept under the target folder.
    pub fn cached(&self, peer: &str) -> Result<Option<Answer>> {
        Ok(fs::read_to_string(self.cache(peer)?).ok().map(|text| serde_json::from_str(&text)).transpose()?)
    }

    pub fn run(&self, peer: &str, mut cost: impl FnMut(&Values, usize, u64) -> Result<f64>) -> Result<Answer> {
        if let Some(answer) = self.cached(peer)? {
            return Ok(answer);
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("parameters.txt"), parameter_file(self.knobs))?;
        fs::write(folder.path().join("start.txt"), start_file(self.knobs))?;
        fs::write(folder.path().join("knobs.json"), serde_json::to_string(self.knobs)?)?;
        let mut command = command(peer)?;
        command.args([self.instances as u64, self.runs, self.seed].map(|number| number.to_string()));
        command.envs(["OMP", "OPENBLAS", "MKL"].map(|library| (format!("{library}_NUM_THREADS"), "1")));
        command.current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
        let (mut costs, asks) = child.stdin.take().zip(child.stdout.take()).context("both are piped")?;
        let mut answer = Answer { best: Values::new(), total_cost: 0.0 };
        for line in BufReader::new(asks).lines() {
            match &line?.split_whitespace().filter(|word| !word.ends_with("=NA")).collect::<Vec<_>>()[..] {
                ["@run", instance, seed, values @ ..] => {
                    let cost = cost(&parse_values(values.iter().copied()), instance.parse()?, seed.parse()?)?;
                    answer.total_cost += cost;
                    costs.write_all(format!("{cost}\n").as_bytes())?;
                }
                ["@best", values @ ..] => answer.best = parse_values(values.iter().copied()),
                _ => {}
            }
        }
        ensure!(child.wait()?.success() && !answer.best.is_empty(), "{peer} failed on {}", self.problem);
        fs::write(self.cache(peer)?, serde_json::to_string(&answer)?)?;
        Ok(answer)
    }
}

fn command(peer: &str) -> Result<Command> {
    static PYTHON: LazyLock<Result<std::path::PathBuf>> =
        LazyLock::new(|| support::python("tune", &["optuna", "smac", "scipy"]));
    let scripts = support::root().join("xtask/peers/tune");
    if peer == "irace" {
        let mut command = Command::new("Rscript");
        command.arg(scripts.join("race.R"));
        return Ok(command);
    }
    let mut command = Command::new(PYTHON.as_ref().map_err(|cause| anyhow!("{cause}"))?);
    command.arg(scripts.join("tuners.py")).arg(peer);
    Ok(command)
}
