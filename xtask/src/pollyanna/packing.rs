//! Teachers of bin packing, learned in a domain that is only text.

use std::process::Command;

use anyhow::Result;
use pollyanna::{BIN_PACKING, Declared, Example, Merit, Positions, Program, agreement, palo_files::Source, search};

use super::UNSEEN;
use crate::{
    experiments::Record,
    support::{self, least, mean},
};

const EXAMPLES: usize = 30;
/// The goal is for these. The others show where the theory ends.
const WITHIN_REACH: [&str; 3] = ["best-fit", "worst-fit", "no-slivers"];

pub fn run(record: &mut Record) -> Result<()> {
    let (bins, runs) = (Declared::new(Source::from_bytes("binpacking.theory", BIN_PACKING))?, record.size(1, 20));
    let root = Program::new(bins.theory(), &Default::default())?;
    record.table("teacher | runs | chance | the root | from 30 examples | in the worst run");
    for teacher in WITHIN_REACH.into_iter().chain(["finisher", "first-fit"]) {
        let (unseen, mut agreements) = (examples(&bins, teacher, record.size(200, 2000), UNSEEN)?, Vec::new());
        let percent = |program: &Program| 100.0 * Merit::of(program, &unseen).agreement;
        for seed in 100..100 + runs {
            let guess = search(bins.theory(), &examples(&bins, teacher, EXAMPLES, seed)?);
            agreements.push(percent(&Program::new(bins.theory(), &guess)?));
        }
        let (chance, root) = (100.0 * agreement(&unseen, |view| view.options()), percent(&root));
        let (learned, worst) = (mean(agreements.iter().copied()), least(agreements));
        record.row(format_args!("`{teacher}` | {runs} | {chance:.1}% | {root:.1}% | {learned:.1}% | {worst:.1}%"));
        if WITHIN_REACH.contains(&teacher) {
            record.full_size_goal(learned >= 95.0, format_args!("`{teacher}` on 95% from {EXAMPLES} examples"));
        }
    }
    Ok(())
}

/// They come as text from the manual's script, which shares no code with the learner.
fn examples(bins: &Declared, teacher: &str, count: usize, seed: u64) -> Result<Vec<Example>> {
    let mut python = Command::new("python3");
    python.arg(support::root().join("examples/pollyanna/packer.py"));
    let text = support::require("Python", python.args([teacher, &count.to_string(), &seed.to_string()]))?;
    let (mut positions, mut examples) = (Positions::open(bins, Source::from_bytes(teacher, text))?, Vec::new());
    while let Some(line) = positions.next() {
        examples.push(positions.example(&line?)?);
    }
    Ok(examples)
}
