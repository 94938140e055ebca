//! Other tuners, run as child processes that ask us for each cost.
//!
//! A peer prints `@run INSTANCE SEED name=value…` and reads the cost; it ends with `@best name=value…`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Command, Stdio},
    sync::OnceLock,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::world::{Knob, Values, parameter_file, parse_values, start_file};
use crate::support;

#[derive(Clone, Copy, PartialEq)]
pub struct Peer {
    /// As its script and its kept answers know it.
    name: &'static str,
    pub title: &'static str,
    /// How many of the simulated problems it gets, from the first, and its searches on each. One of SMAC's takes ten
    /// times as long as any other.
    pub problems: usize,
    pub seeds: u64,
    pub quick_seeds: u64,
}

pub const PEERS: [Peer; 5] = [
    Peer { name: "irace", title: "irace", problems: 11, seeds: 4, quick_seeds: 1 },
    Peer { name: "optuna-log", title: "Optuna, log", problems: 11, seeds: 4, quick_seeds: 1 },
    Peer { name: "optuna-wilcoxon", title: "Optuna, Wilcoxon", problems: 11, seeds: 4, quick_seeds: 0 },
    Peer { name: "smac", title: "SMAC", problems: 5, seeds: 1, quick_seeds: 0 },
    Peer { name: "smac-log", title: "SMAC, log", problems: 6, seeds: 1, quick_seeds: 0 },
];
pub const SMAC_AS_SHIPPED: Peer = Peer { name: "smac-as-shipped", ..PEERS[3] };
/// Optuna's two samplers on the mean cost of a few instances. They are run on real programs alone.
pub const TPE: Peer = Peer { name: "optuna-tpe", title: "Optuna, TPE", problems: 0, seeds: 0, quick_seeds: 0 };
pub const GP: Peer = Peer { name: "optuna-gp", title: "Optuna, GP", ..TPE };
pub const IRACE: Peer = PEERS[0];
pub const WILCOXON: Peer = PEERS[2];

pub struct Job<'a> {
    pub problem: &'a str,
    pub knobs: &'a [Knob],
    /// Combinations that may not be run, in R. Only irace can be told of them.
    pub forbidden: &'a [String],
    /// Whether a second run on an instance would tell nothing new.
    pub is_deterministic: bool,
    pub instances: usize,
    pub runs: u64,
    pub seed: u64,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub best: Values,
    /// The sum of the costs of all its runs.
    pub total_cost: f64,
}

impl<'a> Job<'a> {
    pub fn new(problem: &'a str, knobs: &'a [Knob], instances: usize, runs: u64, seed: u64) -> Self {
        Self { problem, knobs, forbidden: &[], is_deterministic: false, instances, runs, seed }
    }

    /// Answers are kept in `peers/tune` under the target folder, and are used again until that is removed.
    pub fn run(&self, peer: Peer, mut cost: impl FnMut(&Values, usize, u64) -> Result<f64>) -> Result<Answer> {
        static TARGET: OnceLock<PathBuf> = OnceLock::new();
        let (peer, shelf) = (peer.name, once(&TARGET, support::target)?.join("peers/tune"));
        let kept = shelf.join(format!("{peer}-{}-{}-{}.json", self.problem, self.runs, self.seed));
        if let Ok(text) = fs::read_to_string(&kept) {
            return Ok(serde_json::from_str(&text)?);
        }
        fs::create_dir_all(&shelf)?;
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("parameters.txt"), parameter_file(self.knobs))?;
        fs::write(folder.path().join("start.txt"), start_file(self.knobs))?;
        fs::write(folder.path().join("knobs.json"), serde_json::to_string(self.knobs)?)?;
        if !self.forbidden.is_empty() {
            fs::write(folder.path().join("forbidden.txt"), self.forbidden.join("\n") + "\n")?;
        }
        let mut command = command(peer)?;
        let numbers = [self.instances as u64, self.runs, self.seed, self.is_deterministic.into()];
        command.args(numbers.map(|number| number.to_string()));
        command.envs(["OMP", "OPENBLAS", "MKL"].map(|library| (format!("{library}_NUM_THREADS"), "1")));
        // SMAC goes through sets, whose order would otherwise differ from one process to the next.
        command.env("PYTHONHASHSEED", "0").env("PYTHONPYCACHEPREFIX", shelf.join("bytecode"));
        command.env_remove("PYTHONDONTWRITEBYTECODE");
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
        fs::write(kept, serde_json::to_string(&answer)?)?;
        Ok(answer)
    }
}

fn command(peer: &str) -> Result<Command> {
    static PROGRAMS: [OnceLock<PathBuf>; 3] = [const { OnceLock::new() }; 3];
    let irace = || {
        support::require("irace (Debian's r-cran-irace)", Command::new("Rscript").args(["-e", "library(irace)"]))?;
        Ok("Rscript".into())
    };
    let (program, script) = match peer.split('-').next() {
        Some("irace") => (once(&PROGRAMS[0], irace)?, "race.R"),
        Some("smac") => (once(&PROGRAMS[1], || support::python("smac", &["smac==2.4.1"]))?, "tuners.py"),
        _ => (once(&PROGRAMS[2], optuna)?, "tuners.py"),
    };
    let mut command = Command::new(program);
    command.arg(support::root().join("xtask/peers/tune").join(script)).arg(peer);
    Ok(command)
}

/// A Python with Optuna, all that its samplers need, and scikit-learn.
pub fn optuna() -> Result<PathBuf> {
    support::python("optuna", &["optuna==5.1.0", "scipy", "torch", "greenlet", "scikit-learn"])
}

fn once(cell: &OnceLock<PathBuf>, find: impl FnOnce() -> Result<PathBuf>) -> Result<&PathBuf> {
    let path = cell.get().cloned().map_or_else(find, Ok)?;
    Ok(cell.get_or_init(|| path))
}
