//! `palo tune` and `palo compare` on commands that do next to nothing, whose own time is counted too.

use std::{fs, path::Path, sync::atomic::AtomicBool};

use anyhow::Result;
use palo_core::DEFAULT_DELTA;
use palo_files::Source;
use palo_tune::{Commands, Comparison, Reading, Session, Settings, Space, Target};

use super::{Input, Job, used};

const TUNE: Job = Job {
    name: "tune",
    command: "tune --space space --runs {size} --cost stdout --jobs 1 -- echo {p0}",
    library: tune,
};
const WIDE: Job = Job {
    name: "tune",
    command: "tune --space space --runs 200 --cost stdout --jobs 1 -- echo {p0}",
    library: |_| tune(200),
};
const COMPARE: Job =
    Job { name: "compare", command: "compare --min-runs {size} --runs {size} true true", library: compare };

pub const INPUTS: &[Input] = &[
    Input { unit: "runs", small: 30, usual: Some(300), write: |to, _| space(to, 12), jobs: &[TUNE, COMPARE] },
    Input { unit: "parameters, 200 runs", small: 2, usual: Some(25), write: space, jobs: &[WIDE] },
];

fn space(folder: &Path, parameters: usize) -> Result<()> {
    let line = |number: usize| match number % 3 {
        0 => format!("p{number} real [1, 100] [50]\n"),
        1 => format!("p{number} integer [1, 64] [8]\n"),
        _ => format!("p{number} categorical {{a, b, c}} [a]\n"),
    };
    Ok(fs::write(folder.join("space"), (0..parameters).map(line).collect::<String>())?)
}

fn tune(runs: usize) -> Result<()> {
    let session = Session {
        space: Space::read(Source::open("space")?)?,
        target: Target { command: vec!["echo".into(), "{p0}".into()], cost: Reading::LastNumber, ..Target::default() },
        settings: Settings { runs: Some(runs as u64), ..Settings::default() },
        journal: None,
        slurm_worker: None,
    };
    used(session.tune(&AtomicBool::new(false), |_, _| ())?)
}

fn compare(pairs: usize) -> Result<()> {
    let (commands, pairs) = (["true", "true"].map(String::from), pairs as u64);
    let commands = Commands {
        commands,
        ok_exits: vec![0],
        warmup: 1,
        fewest_pairs: pairs,
        most_pairs: pairs,
        ..Commands::default()
    };
    used(commands.compare(Comparison::new(0.02, DEFAULT_DELTA)?, &AtomicBool::new(false), |_| ())?)
}
