//! `palo theorist`, as individuals and defaults grow.

use std::{fs, path::Path};

use anyhow::Result;
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use theorist::{Reasoner, Semantics, Theory, learn};

use super::{Input, Job, used};
use crate::theorist::worlds::World;

const ASK: Job = Job { name: "theorist ask", command: "theorist ask theory --queries queries", library: ask };
const RUN: Job = Job { name: "theorist run", command: "theorist run theory", library: run };
const LEARN: Job = Job {
    name: "theorist learn",
    command: "theorist learn theory --examples examples --jobs 1 --output new",
    library: learn,
};

pub const INPUTS: &[Input] = &[
    Input {
        unit: "individuals, 12 defaults",
        small: 50,
        usual: Some(6000),
        write: |to, size| write(to, 12, size),
        jobs: &[ASK, RUN, LEARN],
    },
    Input {
        unit: "defaults, 1,000 individuals",
        small: 4,
        usual: Some(8),
        write: |to, size| write(to, size, 1000),
        jobs: &[ASK, LEARN],
    },
];

/// Defaults that chain, with a query, an `explain` and an example for each individual. The examples follow the reverse
/// of the file's order, but for a tenth.
fn write(folder: &Path, defaults: usize, individuals: usize) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(1 << 32);
    let world = World::chains(defaults, individuals, &mut rng);
    let theory = Theory::read(Source::from_bytes("theory", world.theory()))?;
    let reversed = theory.ranking_from(&theory.defaults().iter().rev().cloned().collect::<Vec<_>>().join(">"))?;
    let mut reasoner = Reasoner::ranked(theory, Semantics::Preferred, reversed);
    let (mut text, mut queries, mut examples) = (world.theory(), String::new(), String::new());
    for query in (0..individuals).map(|individual| world.query(individual)) {
        let is_yes = reasoner.ask(&query)?.is_some_and(|answer| answer.truth.word() == "yes") != rng.random_bool(0.1);
        examples += &format!("example {query} : {}.\n", if is_yes { "yes" } else { "no" });
        text += &format!("explain {query}.\n");
        queries += &(query + "\n");
    }
    let files = [("theory", text), ("queries", queries), ("examples", examples)];
    Ok(files.into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}

fn theory() -> Result<Theory> {
    Ok(Theory::read(Source::open("theory")?)?)
}

fn ask(_: usize) -> Result<()> {
    let mut reasoner = Reasoner::new(theory()?, Semantics::Preferred);
    fs::read_to_string("queries")?.lines().try_for_each(|query| used(reasoner.ask(query)?))
}

fn run(_: usize) -> Result<()> {
    let mut reasoner = Reasoner::new(theory()?, Semantics::Preferred);
    let questions: Vec<_> = reasoner.theory().questions().map(|(_, text)| text.to_owned()).collect();
    questions.iter().try_for_each(|question| used(reasoner.ask(question)?))
}

fn learn(_: usize) -> Result<()> {
    used(learn::learn(theory()?, Source::open("examples")?, &learn::Options::default(), None, &mut ())?)
}
