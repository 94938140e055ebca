//! `palo order`, as runs, tests, instances and solvers grow.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::Result;
use palo_order::{Kind, Options, Runner};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Input, Job, used};

const CUTOFF: f64 = 100.0;
const TESTS: &[Job] = &[
    Job {
        name: "order TABLE",
        command: "order runs.csv --jobs 1 --output new",
        library: |_| learn("runs.csv", Options::default()),
    },
    Job {
        name: "order REPORTS",
        command: "order reports --jobs 1 --output new",
        library: |_| learn("reports", Options::default()),
    },
    Job {
        name: "order --emit nextest",
        command: "order reports --jobs 1 --output new --emit nextest",
        library: |_| emit(Runner::Nextest),
    },
    Job {
        name: "order --emit pytest",
        command: "order reports --jobs 1 --output new --emit pytest",
        library: |_| emit(Runner::Pytest),
    },
    Job {
        name: "order --changed",
        command: "order runs.csv --jobs 1 --output new --changed changed",
        library: |_| learn("runs.csv", Options { changed: vec!["changed".into()], ..Options::default() }),
    },
];
const SOLVERS: &[Job] = &[
    Job {
        name: "order --kind portfolio",
        command: "order runs.csv --jobs 1 --kind portfolio --cutoff 100",
        library: |_| portfolio(false),
    },
    Job {
        name: "order --schedule",
        command: "order runs.csv --jobs 1 --kind portfolio --cutoff 100 --schedule",
        library: |_| portfolio(true),
    },
];

pub const INPUTS: &[Input] = &[
    Input {
        unit: "runs of 10,000 tests",
        small: 2,
        usual: Some(100),
        write: |to, runs| history(to, runs, 10_000),
        jobs: TESTS,
    },
    Input {
        unit: "tests in 40 runs",
        small: 30,
        usual: Some(3000),
        write: |to, tests| history(to, 40, tests),
        jobs: TESTS,
    },
    Input {
        unit: "instances of 15 solvers",
        small: 50,
        usual: Some(2000),
        write: |to, instances| solvers(to, instances, 15),
        jobs: SOLVERS,
    },
    Input {
        unit: "solvers on 500 instances",
        small: 3,
        usual: Some(20),
        write: |to, count| solvers(to, 500, count),
        jobs: SOLVERS,
    },
];

/// Writes one history both as a table and as reports. Tests break and stay broken for a while, so nearly every cycle
/// fails and must be scored. Each cycle has a list of ten changed files.
fn history(folder: &Path, cycles: usize, count: usize) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(2);
    let mut tests: Vec<(f64, bool)> = (0..count).map(|_| (rng.random::<f64>().powi(4) * 5.0, false)).collect();
    let mut table = table(folder)?;
    fs::create_dir_all(folder.join("reports"))?;
    fs::create_dir_all(folder.join("changed"))?;
    for cycle in 0..cycles {
        let changed = (0..10).map(|file| format!("src/m{}.rs\n", (7 * cycle + 31 * file) % count.div_ceil(20)));
        fs::write(folder.join(format!("changed/{cycle}.txt")), changed.collect::<String>())?;
        let mut report = BufWriter::new(File::create(folder.join(format!("reports/{cycle}.xml")))?);
        writeln!(report, "<testsuite>")?;
        for (test, (usual, is_broken)) in tests.iter_mut().enumerate() {
            *is_broken = rng.random_bool(if *is_broken { 0.7 } else { 1.0 / count as f64 });
            let (class, time) = (test / 20, format!("{:.3}", *usual * rng.random_range(0.8..1.2)));
            writeln!(table, "{cycle};m{class}::test_{test};{time};{}", u8::from(*is_broken))?;
            let end = if *is_broken { "><failure/></testcase>" } else { "/>" };
            writeln!(report, r#"<testcase classname="m{class}" name="test_{test}" time="{time}"{end}"#)?;
        }
        writeln!(report, "</testsuite>")?;
        report.flush()?;
    }
    Ok(table.flush()?)
}

/// Each solver suits the instances near one point of a line, and its time grows with the distance.
fn solvers(folder: &Path, instances: usize, count: usize) -> Result<()> {
    let (mut rng, mut table) = (Pcg64::seed_from_u64(2), table(folder)?);
    let points: Vec<f64> = (0..count).map(|_| rng.random()).collect();
    for instance in 0..instances {
        let (place, hardness): (f64, f64) = (rng.random(), rng.random_range(-2.0..4.0));
        for (solver, point) in points.iter().enumerate() {
            let time = (hardness + 15.0 * (place - point).abs() + rng.random::<f64>()).exp();
            writeln!(table, "{instance};s{solver};{:.2};{}", time.min(CUTOFF), u8::from(time < CUTOFF))?;
        }
    }
    Ok(table.flush()?)
}

fn table(folder: &Path) -> Result<BufWriter<File>> {
    let mut table = BufWriter::new(File::create(folder.join("runs.csv"))?);
    writeln!(table, "Cycle;Name;Duration;Verdict")?;
    Ok(table)
}

fn learn(path: &str, options: Options) -> Result<()> {
    used(palo_order::learn(palo_order::Input::Paths(vec![path.into()]), &options, None, &mut ())?)
}

fn emit(runner: Runner) -> Result<()> {
    learn("reports", Options { emit: Some(runner), ..Options::default() })
}

fn portfolio(schedule: bool) -> Result<()> {
    learn("runs.csv", Options { kind: Some(Kind::Portfolio), cutoff: Some(CUTOFF), schedule, ..Options::default() })
}
