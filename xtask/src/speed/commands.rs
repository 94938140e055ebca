//! `palo tune`, `compare` and `climb` on commands that do next to nothing, whose own time is counted too; and on scores.

use std::{fs, path::Path, sync::atomic::AtomicBool};

use anyhow::Result;
use palo_climb::command::{self as climbing, Proposer};
use palo_core::DEFAULT_DELTA;
use palo_files::Source;
use palo_tune::{Columns, Commands, Comparison, Reading, ScoreTable, Session, Settings, Space, Target, Terms};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Input, Job, used};
use crate::support;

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
const SCORES: Job = Job { name: "compare --scores", command: "compare --scores scores.csv", library: |_| rank() };
const CLIMB: Job = Job {
    name: "climb run",
    command: "climb run --state state --tries {size} --no-proof --propose 'echo {try}.25 > {candidate}'",
    library: climb,
};
/// A climb goes on from its state, so the library call has one of its own.
const LIBRARY_STATE: &str = "library-state";

pub const INPUTS: &[Input] = &[
    Input { unit: "runs", small: 30, usual: Some(300), write: |to, _| space(to, 12), jobs: &[TUNE, COMPARE] },
    Input { unit: "parameters, 200 runs", small: 2, usual: Some(25), write: space, jobs: &[WIDE] },
    Input {
        unit: "rows of 10 candidates",
        small: 50,
        usual: Some(20_000),
        write: |to, rows| scores(to, rows, 10),
        jobs: &[SCORES],
    },
    Input {
        unit: "candidates on 1,000 rows",
        small: 3,
        usual: Some(100),
        write: |to, count| scores(to, 1000, count),
        jobs: &[SCORES],
    },
    Input { unit: "tries", small: 3, usual: Some(100), write: |to, _| start_climbs(to), jobs: &[CLIMB] },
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

/// A wide table of right-or-wrong marks, in which later candidates are better.
fn scores(folder: &Path, rows: usize, candidates: usize) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(3);
    let mut text = (0..candidates).fold("id".to_owned(), |header, candidate| header + &format!(",c{candidate}"));
    for row in 0..rows {
        text += &format!("\nq{row}");
        let chances = (0..candidates).map(|candidate| 0.5 + 0.2 * candidate as f64 / candidates as f64);
        text.extend(chances.map(|chance| if rng.random_bool(chance) { ",1" } else { ",0" }));
    }
    Ok(fs::write(folder.join("scores.csv"), text + "\n")?)
}

fn rank() -> Result<()> {
    let table = ScoreTable::read(Source::open("scores.csv")?, &Columns::default(), None)?;
    used(table.rank(Terms { maximise: true, ..Terms::default() })?)
}

/// The candidate is a file that holds its own cost.
fn start_climbs(folder: &Path) -> Result<()> {
    fs::write(folder.join("cost"), "50.5\n")?;
    ["state", LIBRARY_STATE].into_iter().try_for_each(|state| {
        let words = ["climb", "start", "cost", "--state", state, "--cost", "stdout", "--", "cat", "{candidate}"];
        support::cost_in(folder, &support::palo()?, &words).map(drop)
    })
}

fn climb(tries: usize) -> Result<()> {
    let mut session = climbing::Session::open(Path::new(LIBRARY_STATE))?;
    let proposer = Proposer { script: "echo {try}.25 > {candidate}".into(), timeout: 3600.0 };
    (0..tries).try_for_each(|_| used(session.propose(&proposer, &AtomicBool::new(false), &mut ())?))
}
