//! Plain gains on real commands, with budgets that barely pay for a proof.

use std::{fs, process::Command, sync::atomic::AtomicBool};

use anyhow::Result;
use palo_core::Outcome;
use palo_tune::{Reading, Session, Settings, Space, Target};

use super::FIRST_SEED;
use crate::{experiments::Record, support};

/// It counts primes by trial division, and multiplies matrices.
const PROGRAM: &str = "#include <stdio.h>
static double a[160][160], b[160][160];
int main(void) {
    int primes = 0;
    for (int n = 2; n < 20000; n++) { int d = 2; while (d * d <= n && n % d) d++; primes += d * d > n; }
    for (int i = 0; i < 160; i++) for (int j = 0; j < 160; j++) a[i][j] = i ^ j;
    for (int i = 0; i < 160; i++) for (int k = 0; k < 160; k++) for (int j = 0; j < 160; j++) b[i][j] += a[i][k] * a[k][j];
    printf(\"%d %f\\n\", primes, b[primes % 160][7]);
}
";
/// The share of the trials that must be proven.
const ENOUGH: f64 = 0.9;

pub fn run(record: &mut Record) -> Result<()> {
    support::require("gcc", Command::new("gcc").arg("--version"))?;
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("program.c"), PROGRAM)?;
    let words = |line: &str| line.split(' ').map(String::from).collect();
    let compiled = Target {
        command: words("{build}/program"),
        build: Some("gcc {level} -o {build}/program program.c".into()),
        folder: Some(folder.path().into()),
        cost: Reading::Cpu,
        ..Target::default()
    };
    let sleep = Target { command: words("sleep {seconds}"), ..Target::default() };
    record.table("choices | runs | trials | proven | mean runs used");
    for (title, parameter, target, runs) in [
        ("`sleep` for 0.2 or 0.02 s, in wall time", "seconds=0.2,0.02", sleep, 16),
        ("gcc's `-O0` or `-O2`, in CPU time", "level=-O0,-O2", compiled, 30),
    ] {
        let settings = Settings { runs: Some(runs), timing_slack: Some(1.0), ..Settings::default() };
        let mut session =
            Session { space: Space::of(&[parameter])?, target, settings, journal: None, slurm_worker: None };
        let (trials, mut proven, mut used) = (record.size(1, 20), 0, 0);
        for seed in FIRST_SEED..FIRST_SEED + trials {
            session.settings.seed = seed;
            let verdict = session.tune(&AtomicBool::new(false), |_, _| ())?;
            proven += u64::from(verdict.outcome == Outcome::Improved);
            used += verdict.runs;
        }
        record.row(format_args!("{title} | {runs} | {trials} | {proven} | {:.0}", used as f64 / trials as f64));
        let goal = format!("{title}: proven in {runs} runs nine times in ten");
        record.full_size_goal(proven as f64 >= ENOUGH * trials as f64, goal);
    }
    Ok(())
}
