//! Generated programs in random allowed orders, against their originals in SWI-Prolog; and our prover against it.

use std::{collections::BTreeMap, fs};

use anyhow::{Result, ensure};
use palo_files::Source;
use palo_prolog::{Program, scramble};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{generate, observe::observe, swi};
use crate::experiments::{Record, grouped};

/// The tests use the seeds below this.
const FIRST_SEED: u64 = 1_000_000;
const LIMIT: u64 = 2000;
/// A random order may be far slower than the one that was written.
const SLOWER: u64 = 1000;

pub fn run(record: &mut Record) -> Result<()> {
    let programs = record.size(10, 500);
    let folder = tempfile::tempdir()?;
    let [old_file, new_file, query_file] = ["old.pl", "new.pl", "queries"].map(|name| folder.path().join(name));
    let (mut endings, mut changed, mut broken, mut misproved) = (BTreeMap::<_, u64>::new(), 0, 0, 0);
    let mut proved = 0;
    for seed in FIRST_SEED..FIRST_SEED + programs {
        let mut rng = Pcg64::seed_from_u64(seed);
        let (text, queries) = (generate::program(&mut rng), generate::queries(&mut rng));
        let program = Program::read([Source::from_bytes("old.pl", text.clone())])?;
        let scrambled = scramble(&program, |below| rng.random_range(0..below));
        changed += u64::from(scrambled != text);
        let faults = broken + misproved;
        fs::write(&old_file, &text)?;
        fs::write(&new_file, &scrambled)?;
        fs::write(&query_file, queries.join(".\n") + ".\n")?;
        let observed = swi::observe(&[(LIMIT, &query_file, &old_file), (4 * LIMIT, &query_file, &new_file)])?;
        ensure!(observed.len() == 2 * queries.len(), "SWI-Prolog did not answer every query of seed {seed}");
        for ((query, old), new) in queries.iter().zip(&observed).zip(&observed[queries.len()..]) {
            *endings.entry(old.ending.clone()).or_default() += 1;
            let with_more_time = || -> Result<bool> {
                fs::write(&query_file, format!("{query}.\n"))?;
                Ok(swi::observe(&[(SLOWER * LIMIT, &query_file, &new_file)])?.iter().any(|new| old.is_kept_by(new)))
            };
            if !old.is_kept_by(new) && !with_more_time()? {
                broken += 1;
                println!("seed {seed}: {query} was {old:?}, and is {new:?}");
            }
            let ours = (old.ending != "limit").then(|| observe(&program, query, SLOWER * LIMIT));
            let ours = ours.filter(|ours| ours.ending != "unrun");
            proved += u64::from(ours.is_some());
            if let Some(ours) = ours.filter(|ours| (&ours.answers, &ours.ending) != (&old.answers, &old.ending)) {
                misproved += 1;
                println!("seed {seed}: {query} is {old:?} in SWI-Prolog, and {ours:?} in our prover");
            }
        }
        if broken + misproved > faults {
            println!("as written:\n{text}\nreordered:\n{scrambled}");
        }
    }
    let (asked, looping) = (endings.values().sum::<u64>(), endings.get("limit").copied().unwrap_or(0));
    let [asked, ended] = [asked, asked - looping].map(|count| grouped(count as f64));
    record.note(format_args!(
        "{changed} of {programs} programs were changed. As written, {ended} of their {asked} queries end or raise an error."
    ));
    record.goal(broken == 0 && changed > 0, format_args!("no answer, error, output or ending differs: {broken} do"));
    record.goal(
        misproved == 0,
        format_args!(
            "on the {} of those that it can run, our prover has the same answers in the same order: {misproved} differ",
            grouped(proved as f64)
        ),
    );
    Ok(())
}
