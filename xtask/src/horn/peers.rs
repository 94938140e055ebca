//! Running the peers, which are built outside the workspace.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use horn::{Cnf, Theory};
use serde::Deserialize;
use tempfile::TempDir;

use crate::support;

pub const SOLVERS: [&str; 3] = ["minisat", "varisat", "cadical"];

/// The driver, and a folder for the files that it reads.
pub struct Peers {
    driver: PathBuf,
    folder: TempDir,
}

/// How far one peer got.
#[derive(Deserialize)]
pub struct Run {
    answers: String,
    /// The queries done and the CPU seconds so far, from before the first query.
    clock: Vec<(usize, f64)>,
}

impl Peers {
    pub fn build() -> Result<Self> {
        let (package, target) = (support::root().join("xtask/peers/sat"), support::target()?.join("peers"));
        let mut build = Command::new(env!("CARGO"));
        build.current_dir(package).args(["build", "--quiet", "--release", "--target-dir"]).arg(&target);
        support::require("the solvers of xtask/peers/sat, with a C++ compiler and Debian's `minisat`", &mut build)?;
        Ok(Self { driver: target.join("release/sat-peers"), folder: tempfile::tempdir()? })
    }

    /// Writes clauses as plain DIMACS, which the driver and `palo horn ask` both read.
    pub fn write(&self, name: &str, clauses: Cnf) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, Theory::new(clauses).to_dimacs())?;
        Ok(path)
    }

    pub fn run(&self, peer: &str, theory: &Path, queries: &Path, seconds: f64) -> Result<Run> {
        let mut command = Command::new(&self.driver);
        Ok(serde_json::from_str(&support::output(command.arg(peer).args([theory, queries]).arg(seconds.to_string()))?)?)
    }

    /// What MiniSat says of every query.
    pub fn truths(&self, theory: &Path, queries: Cnf) -> Result<Vec<bool>> {
        Ok(self.run("minisat", theory, &self.write("checked", queries)?, f64::INFINITY)?.answers().collect())
    }
}

impl Run {
    pub fn answers(&self) -> impl Iterator<Item = bool> {
        self.answers.bytes().map(|letter| letter == b'y')
    }

    pub fn done(&self) -> usize {
        self.answers.len()
    }

    /// Fails if the peer answered a query otherwise.
    pub fn confirm(&self, ours: &[bool]) -> Result<()> {
        let first = self.answers().zip(ours).position(|(theirs, &ours)| theirs != ours);
        ensure!(first.is_none(), "the answers to query {first:?} differ");
        Ok(())
    }

    /// The seconds for a query in one of the four quarters of the run.
    fn rate(&self, quarter: usize) -> f64 {
        let [start, end] = [quarter, quarter + 1].map(|edge| self.done() * edge / 4);
        let from = self.clock[self.clock.partition_point(|&(done, _)| done <= start) - 1];
        let to = self.clock[self.clock.partition_point(|&(done, _)| done < end)];
        (to.1 - from.1) / (to.0 - from.0) as f64
    }

    /// The cost of a query in the last quarter over that in the second: 1 if it is steady.
    pub fn drift(&self) -> f64 {
        self.rate(3) / self.rate(1)
    }

    /// The seconds for so many queries. Past the end of the run, it goes on at the better of its last two quarters.
    pub fn seconds(&self, queries: usize) -> f64 {
        let (done, seconds) = self.clock[self.clock.partition_point(|&(done, _)| done <= queries) - 1];
        seconds + (queries - done) as f64 * self.rate(2).min(self.rate(3))
    }
}
