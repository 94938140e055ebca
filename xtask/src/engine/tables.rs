//! Time and memory of `palo rules` on large tables, beside the time to read them.

use std::{
    fs::File,
    io::{BufWriter, Write},
    ops::Range,
    path::Path,
};

use anyhow::Result;
use palo_files::{Entries, Source};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use theorist::rules::{Examples, Reading};

use super::worlds::{self, Independent};
use crate::{
    experiments::{Record, grouped},
    support::{self, Cost},
};

pub fn run(record: &mut Record) -> Result<()> {
    let (palo, folder, (shrink, repeats)) = (support::palo()?, tempfile::tempdir()?, record.size((10, 1), (1, 3)));
    let path = folder.path().join("votes.csv");
    let table = path.to_string_lossy();
    let learn = |options: &[&str]| -> Result<Cost> {
        support::cost(&palo, &[&["rules", &table, "--ignore", "id", "--jobs", "1", "--drop"], options].concat())
    };
    record.table("rows | rules | reading | `palo rules` | over reading | its memory | an endless stream's memory");
    let mut measure = |rows: u64, rules: usize, fires: Range<f64>| -> Result<(f64, f64, f64)> {
        write_table(&path, rows / shrink, rules, fires)?;
        let reading = support::least_cpu_seconds(repeats, || read(&path))?;
        let files = (0..repeats).map(|_| learn(&[])).collect::<Result<Vec<_>>>()?;
        let (seconds, memory) = (support::least(files.iter().map(|cost| cost.cpu_seconds)), files[0].megabytes);
        // At this ε no halt is within reach, so the stream runs to the table's end.
        let (stream, ratio) = (learn(&["--stream", "--epsilon", "1e-6"])?.megabytes, seconds / reading);
        let [rows, rules] = [(rows / shrink) as f64, rules as f64].map(grouped);
        record.row(format_args!(
            "{rows} | {rules} | {reading:.2} s | {seconds:.2} s | {ratio:.2} | {memory:.0} MB | {stream:.0} MB"
        ));
        Ok((ratio, memory, stream))
    };
    let (_, _, short_stream) = measure(100_000, 200, 0.002..0.03)?;
    let (ratio, _, long_stream) = measure(1_000_000, 200, 0.002..0.03)?;
    measure(1_000_000, 20, 0.05..0.5)?;
    let (_, many_rules, _) = measure(50_000, 5_000, 0.0002..0.002)?;

    record.full_size_goal(
        ratio <= 2.0,
        format_args!("a million rows of 200 rules take at most twice their reading: {ratio:.2}"),
    );
    let growth = long_stream / short_stream;
    record.full_size_goal(
        growth <= 1.25,
        format_args!("a stream ten times as long needs no more memory: {growth:.2} times"),
    );
    // A byte for each of 25 million moves would take 25 MB, and a test for each nearly 3 GB.
    record.goal(many_rules <= 50.0, format_args!("5,000 rules need no memory for their moves: {many_rules:.0} MB"));
    Ok(())
}

pub fn write_table(path: &Path, rows: u64, rules: usize, fires: Range<f64>) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(rows + rules as u64);
    let (world, mut file) = (Independent::random(rules, fires, &mut rng), BufWriter::new(File::create(path)?));
    file.write_all(worlds::header(rules).as_bytes())?;
    (0..rows).try_for_each(|id| file.write_all(worlds::line(&world, id, &mut rng).as_bytes()))?;
    Ok(file.flush()?)
}

/// Turns the table into problems, and does nothing with them.
fn read(path: &Path) -> Result<()> {
    let mut examples =
        Examples::read(Source::open(path)?, &Reading { ignore: vec!["id".to_owned()], ..Reading::default() })?;
    while let Some(example) = examples.next_entry()? {
        std::hint::black_box(example);
    }
    Ok(())
}
