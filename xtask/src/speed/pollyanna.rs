//! `palo pollyanna`, as examples and episodes grow.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use palo_core::{DEFAULT_DELTA, Settings};
use palo_files::Source;
use pollyanna::{
    Arena, Chooser, Domain, Example, Heuristic, Options, Policy, Positions, RuleBook,
    hearts::{Duplicate, Hearts, Position},
    jobshop::JobShop,
};

use super::{Input, Job, used};

const TEACH: Job = Job {
    name: "pollyanna teach",
    command: "pollyanna teach appendix-ii -n {size} --seed 77",
    library: |size| used(lessons(size)?),
};
const CHOOSE: Job = Job { name: "pollyanna choose", command: "pollyanna choose root examples", library: choose };
const LEARN: Job =
    Job { name: "pollyanna learn", command: "pollyanna learn examples --jobs 1 --output new", library: learn };
const EXPLAIN: Job = Job { name: "pollyanna explain", command: "pollyanna explain examples", library: explain };
const RULES: Job = Job { name: "pollyanna rules", command: "pollyanna rules root", library: rules };
const MATCH: Job =
    Job { name: "pollyanna match", command: "pollyanna match root --episodes {size} --jobs 1", library: contest };
const IMPROVE: Job = Job {
    name: "pollyanna learn --episodes",
    command: "pollyanna learn --domain jobshop --episodes {size} --epsilon 0.01 --jobs 1",
    library: |size| {
        used(pollyanna::improve(&JobShop::default(), Settings::new(0.01, DEFAULT_DELTA)?, size, 0, |_| ())?)
    },
};

pub const INPUTS: &[Input] = &[
    Input { unit: "positions", small: 10, usual: Some(2000), write, jobs: &[TEACH, CHOOSE] },
    Input { unit: "examples", small: 10, usual: Some(300), write, jobs: &[LEARN] },
    Input { unit: "examples to explain", small: 1, usual: Some(5), write, jobs: &[EXPLAIN] },
    Input { unit: "player", small: 1, usual: None, write, jobs: &[RULES] },
    Input { unit: "episodes", small: 5, usual: Some(100), write: |_, _| Ok(()), jobs: &[MATCH, IMPROVE] },
];

fn write(folder: &Path, size: usize) -> Result<()> {
    Ok(fs::write(folder.join("examples"), lessons(size)?)?)
}

fn teacher() -> Result<Box<Policy<'static, Position>>> {
    Ok(Box::new(Hearts::teacher("appendix-ii").context("there is no such teacher")?))
}

fn lessons(size: usize) -> Result<String> {
    let (hearts, teacher) = (Hearts::default(), teacher()?);
    let lessons = pollyanna::teach(&hearts, &*teacher, 77).take(size);
    Ok(lessons.map(|lesson| hearts.write(&lesson.position, lesson.choice) + "\n").collect())
}

fn choose(_: usize) -> Result<()> {
    let hearts = Hearts::default();
    let root = Chooser::new(hearts.theory(), &Heuristic::default())?;
    Positions::open(&hearts, Source::open("examples")?)?
        .try_for_each(|line| used(root.choose(&hearts.view(&line?.position))))
}

fn learn(_: usize) -> Result<()> {
    used(pollyanna::learn(&Hearts::default(), Source::open("examples")?, &Options::default(), None, &mut ())?)
}

fn explain(_: usize) -> Result<()> {
    let hearts = Hearts::default();
    for line in Positions::open(&hearts, Source::open("examples")?)? {
        let line = line?;
        let example = Example { view: hearts.view(&line.position), choice: line.choice.context("there is no choice")? };
        used(pollyanna::explanations(hearts.theory(), &example))?;
    }
    Ok(())
}

fn rules(_: usize) -> Result<()> {
    let hearts = Hearts::default();
    used(RuleBook::new(hearts.theory(), &Heuristic::default().assumptions, &pollyanna::situations(&hearts, 8000, 0))?)
}

fn contest(size: usize) -> Result<()> {
    let (hearts, opponents) = (Hearts::default(), teacher()?);
    let root = Chooser::new(hearts.theory(), &Heuristic::default())?;
    let arena = Duplicate { hearts: &hearts, opponents: &*opponents };
    used(arena.score(&|position, _| root.choose(&hearts.view(position)), size, 1))
}
