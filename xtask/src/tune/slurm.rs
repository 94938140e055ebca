//! Tuning through a real Slurm, which must give the result that local runs give.

use std::{collections::BTreeSet, fs, process::Command};

use anyhow::Result;
use serde_json::Value;

use crate::{experiments::Record, support};

/// It notes its Slurm step with its GPUs, and whether another run is going on. Then it prints a cost.
const PROGRAM: &str = r#"echo "$SLURM_JOB_ID.$SLURM_STEP_ID $CUDA_VISIBLE_DEVICES" >> steps
if mkdir busy 2> /dev/null; then sleep 0.2; rmdir busy; else touch overlapped; fi
echo $(( ($1 - 14) * ($1 - 14) + 50 ))"#;
const TUNE: &str = "tune --json --param x=1..20@3 --runs 60 --cost stdout --jobs 2";
/// The options of each allocation, and the GPUs that each of its steps should get.
const ALLOCATIONS: [(&str, usize); 7] = [
    ("--mem-per-cpu=200", 0),
    ("--mem=500", 0),
    ("--mem=500 --gres=gpu:4", 2),
    ("--gpus=2", 1),
    ("--gpus-per-node=2", 1),
    ("--gpus-per-task=1", 1),
    ("--mem=500 --gres=gpu:1", 1),
];

pub fn run(record: &mut Record) -> Result<()> {
    let version = support::require("Slurm (Debian's slurm-wlm)", Command::new("slurmd").arg("-V"))?.trim().to_owned();
    support::require("the right to make a network namespace", Command::new("unshare").args(["--net", "true"]))?;
    let palo = support::palo()?;
    let tune = |command: &mut Command, options: &[&str]| -> Result<(Value, tempfile::TempDir)> {
        let folder = tempfile::tempdir()?;
        command.current_dir(folder.path()).args(TUNE.split(' ')).args(options).env("SLURM_LABELIO", "1");
        let printed = support::output(command.args(["--", "sh", "-c", PROGRAM, "sh", "{x}"]))?;
        Ok((serde_json::from_str(&printed)?, folder))
    };
    let (local, _) = tune(&mut Command::new(&palo), &[])?;

    for (options, gpus) in ALLOCATIONS {
        let mut cluster = Command::new("unshare");
        cluster.args(["--net", "sh"]).arg(support::root().join("xtask/peers/tune/slurm.sh"));
        let (remote, folder) = tune(cluster.arg("--ntasks=2").args(options.split(' ')).arg(&palo), &["--slurm"])?;
        let steps = fs::read_to_string(folder.path().join("steps"))?;
        let steps: BTreeSet<&str> = steps.lines().filter(|step| step.starts_with("1.")).collect();
        let has_its_gpus = |step: &&str| step.trim().split([' ', ',']).count() == 1 + gpus;
        let is_shared = folder.path().join("overlapped").exists() && steps.iter().all(has_its_gpus);
        record.goal(
            remote["evaluations"] == steps.len() && is_shared,
            format_args!(
                "with `{options}` under {version}, each run was a step with {gpus} GPUs, and steps overlapped"
            ),
        );
        let is_same = remote["outcome"] == "improved" && remote["certificate"] == local["certificate"];
        record.goal(is_same, "the result is proven, with the certificate that local runs give");
    }
    Ok(())
}
