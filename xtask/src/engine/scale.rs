//! Time and memory of `palo rules` on large tables, beside the time to read them.

use std::{
    fs::File,
    io::{BufWriter, Write},
    ops::Range,
    path::Path,
    time::Instant,
};

use anyhow::Result;
use palo_files::{Entries, Source};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use theorist::rules::{Examples, Reading};

use super::worlds::{self, Independent};
use crate::support::{self, Cost, Goals};

const REPEATS: usize = 3;

pub fn run() -> Result<()> {
    let (palo, folder, mut goals) = (support::palo()?, tempfile::tempdir()?, Goals::default());
    let path = folder.path().join("votes.csv");
    let table = path.to_string_lossy();
    let learn = |options: &[&str]| -> Result<Cost> {
        let arguments = [&["rules", &table, "--ignore", "id"], options].concat();
        let costs = (0..REPEATS).map(|_| support::cost(&palo, &arguments)).collect::<Result<Vec<_>>>()?;
        Ok(costs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("it was repeated"))
    };
    println!(
        "| rows | rules | reading | `palo rules` | over reading | its CPU time | its memory | an endless stream's memory |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let measure = |rows: u64, rules: usize, fires: Range<f64>| -> Result<(f64, f64, f64)> {
        write_table(&path, rows, rules, fires)?;
        let reading =
            (0..REPEATS).map(|_| read(&path)).try_fold(f64::MAX, |least, next| next.map(|next| least.min(next)))?;
        // At this ε no halt is within reach, so the stream runs to the table's end.
        let (file, stream) = (learn(&["--drop"])?, learn(&["--drop", "--stream", "--epsilon", "1e-6"])?);
        let (seconds, ratio) = (file.seconds, file.seconds / reading);
        println!(
            "| {rows} | {rules} | {reading:.2} s | {seconds:.2} s | {ratio:.2} | {:.2} s | {:.0} MB | {:.0} MB |",
            file.cpu_seconds, file.megabytes, stream.megabytes
        );
        Ok((ratio, file.megabytes, stream.megabytes))
    };
    let (_, _, short_stream) = measure(100_000, 200, 0.002..0.03)?;
    let (ratio, _, long_stream) = measure(1_000_000, 200, 0.002..0.03)?;
    measure(1_000_000, 20, 0.05..0.5)?;
    let (_, many_rules, _) = measure(50_000, 5_000, 0.0002..0.002)?;

    goals.check(ratio <= 2.0, format_args!("a million rows of 200 rules take at most twice their reading: {ratio:.2}"));
    let growth = long_stream / short_stream;
    goals.check(growth <= 1.25, format_args!("a stream ten times as long needs no more memory: {growth:.2} times"));
    // A byte for each of 25 million moves would take 25 MB, and a test for each nearly 3 GB.
    goals.check(many_rules <= 50.0, format_args!("5,000 rules need no memory for their moves: {many_rules:.0} MB"));
    goals.finish()
}

fn write_table(path: &Path, rows: u64, rules: usize, fires: Range<f64>) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(rows + rules as u64);
    let (world, mut file) = (Independent::random(rules, fires, &mut rng), BufWriter::new(File::create(path)?));
    file.write_all(worlds::header(rules).as_bytes())?;
    (0..rows).try_for_each(|id| file.write_all(worlds::line(&world, id, &mut rng).as_bytes()))?;
    Ok(file.flush()?)
}

/// The seconds that it takes to turn the table into problems, and do nothing with them.
fn read(path: &Path) -> Result<f64> {
    let began = Instant::now();
    let mut examples =
        Examples::read(Source::open(path)?, &Reading { ignore: vec!["id".to_owned()], ..Reading::default() })?;
    while let Some(example) = examples.next_entry()? {
        std::hint::black_box(example);
    }
    Ok(began.elapsed().as_secs_f64())
}
