//! Time and memory of the whole command, at one size and at ten times that.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{experiments::Record, support};

const TESTS: usize = 10_000;
const AS_SOLVERS: [&str; 2] = ["--kind", "portfolio"];

/// Writes one history both as a table and as reports. Tests break and stay broken for a while, so nearly every cycle
/// fails and must be scored.
fn write_history(folder: &Path, cycles: usize) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut tests: Vec<(f64, bool)> = (0..TESTS).map(|_| (rng.random::<f64>().powi(4) * 5.0, false)).collect();
    let mut table = BufWriter::new(File::create(folder.join("history.csv"))?);
    writeln!(table, "Cycle;Name;Duration;Verdict")?;
    fs::create_dir_all(folder.join("reports"))?;
    for cycle in 0..cycles {
        let mut report = BufWriter::new(File::create(folder.join(format!("reports/{cycle}.xml")))?);
        writeln!(report, "<testsuite>")?;
        for (test, (usual, is_broken)) in tests.iter_mut().enumerate() {
            *is_broken = rng.random_bool(if *is_broken { 0.7 } else { 1e-4 });
            let (class, time) = (test / 20, *usual * rng.random_range(0.8..1.2));
            writeln!(table, "{cycle};m{class}::test_{test};{time:.3};{}", u8::from(*is_broken))?;
            let end = if *is_broken { "><failure/></testcase>" } else { "/>" };
            writeln!(report, r#"<testcase classname="m{class}" name="test_{test}" time="{time:.3}"{end}"#)?;
        }
        writeln!(report, "</testsuite>")?;
        report.flush()?;
    }
    Ok(table.flush()?)
}

pub fn run(record: &mut Record) -> Result<()> {
    let (palo, folder) = (support::palo()?, tempfile::tempdir()?);
    let jobs: [(&str, &[&str]); 5] = [
        ("history.csv", &[]),
        ("reports", &[]),
        ("reports", &["--emit", "pytest"]),
        ("reports", &["--emit", "nextest"]),
        ("history.csv", &AS_SOLVERS),
    ];
    let mut costs = Vec::new();
    record.table("input | size | CPU time | memory");
    for cycles in record.size([3, 30], [100, 1000]) {
        write_history(folder.path(), cycles)?;
        for (input, options) in jobs {
            let path = folder.path().join(input).display().to_string();
            let cost = support::cost(&palo, &[&["order", &path, "--json", "--jobs", "1"], options].concat())?;
            record.row(format_args!(
                "{input} {} | {cycles} runs | {:.2} s | {:.0} MB",
                options.join(" "),
                cost.cpu_seconds,
                cost.megabytes
            ));
            costs.push(cost);
        }
    }
    let (small, large) = costs.split_at(jobs.len());
    record.full_size_goal(
        large.iter().all(|cost| cost.cpu_seconds < 10.0),
        "10,000 tests over 1,000 runs take under 10 s",
    );
    let in_proportion = small.iter().zip(large).all(|(small, large)| large.megabytes <= 11.0 * small.megabytes);
    record.full_size_goal(in_proportion, "memory grows no faster than the input");
    Ok(())
}
