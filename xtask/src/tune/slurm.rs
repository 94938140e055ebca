//! Tuning through a real Slurm, which must give the result that local runs give.

use std::{fs, process::Command};

use anyhow::Result;
use serde_json::Value;

use crate::{experiments::Record, support};

/// It notes its Slurm step, and prints a cost.
const PROGRAM: &str = r#"echo "$SLURM_JOB_ID.$SLURM_STEP_ID" >> steps; echo $(( ($1 - 14) * ($1 - 14) + 50 ))"#;

pub fn run(record: &mut Record) -> Result<()> {
    let version = support::require("Slurm (Debian's slurm-wlm)", Command::new("slurmd").arg("-V"))?.trim().to_owned();
    support::require("the right to make a network namespace", Command::new("unshare").args(["--net", "true"]))?;
    let (palo, folder) = (support::palo()?, tempfile::tempdir()?);
    let tune = |command: &mut Command, options: &[&str]| -> Result<Value> {
        command.current_dir(folder.path()).args([
            "tune",
            "--json",
            "--param",
            "x=1..20@3",
            "--runs",
            "60",
            "--cost",
            "stdout",
        ]);
        Ok(serde_json::from_str(&support::output(
            command.args(options).args(["--", "sh", "-c", PROGRAM, "sh", "{x}"]),
        )?)?)
    };
    let mut cluster = Command::new("unshare");
    cluster.args(["--net", "sh"]).arg(support::root().join("xtask/peers/tune/slurm.sh")).arg(&palo);
    let remote = tune(&mut cluster, &["--slurm"])?;
    let steps = fs::read_to_string(folder.path().join("steps"))?;
    let steps: std::collections::BTreeSet<&str> = steps.lines().filter(|step| step.starts_with("1.")).collect();
    let local = tune(&mut Command::new(&palo), &[])?;

    record.goal(
        remote["evaluations"] == steps.len(),
        format_args!("{} runs were {} steps of one job, under {version}", remote["evaluations"], steps.len()),
    );
    let is_same = remote["outcome"] == "improved" && remote["certificate"] == local["certificate"];
    record.goal(is_same, "the result is proven, with the certificate that local runs give");
    Ok(())
}
