//! `palo horn` on generated feature models, as features and queries grow.

use std::{fmt::Write, fs, path::Path};

use anyhow::{Result, bail};
use horn::{Cascade, Configurator, Consequences, Defects, Explainer, Options, Queries, Team, Theory};
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Input, Job, used};

const ASK: Job = Job { name: "horn ask", command: "horn ask theory --queries queries --jobs 1", library: ask };
const FORCES: Job = Job { name: "horn forces", command: "horn forces theory", library: |_| forces(false) };
const WHY: Job = Job { name: "horn forces --why", command: "horn forces theory --why", library: |_| forces(true) };
const COMPILE: Job = Job {
    name: "horn compile",
    command: "horn compile theory --queries queries --jobs 1 --output new",
    library: compile,
};
const CHECK: Job =
    Job { name: "horn check", command: "horn check theory", library: |_| used(Defects::of(&theory()?)?) };
const SESSION: Job = Job { name: "horn session", command: "horn session theory < clicks", library: |_| session() };

pub const INPUTS: &[Input] = &[
    Input {
        unit: "queries, 2,000 features",
        small: 100,
        usual: Some(30_000),
        write: |to, size| write(to, 2000, size),
        jobs: &[ASK, COMPILE],
    },
    Input {
        unit: "features, 3,000 queries",
        small: 50,
        usual: Some(3000),
        write: |to, size| write(to, size, 3000),
        jobs: &[ASK, FORCES, WHY, COMPILE],
    },
    Input { unit: "features in UVL", small: 50, usual: Some(3000), write: write_uvl, jobs: &[CHECK, SESSION] },
];

/// A random tree of groups, with constraints across it that one planted configuration meets, and queries of three literals.
fn write(folder: &Path, features: usize, queries: usize) -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(1 << 32);
    let (mut clauses, mut is_on) = (vec![vec![1]], vec![false, true]);
    while is_on.len() <= features {
        let (parent, first) = (rng.random_range(1..is_on.len()) as i64, is_on.len() as i64);
        let group = first..(first + rng.random_range(1..=5)).min(features as i64 + 1);
        let (chosen, kind) = (rng.random_range(group.clone()), rng.random_range(0..3));
        for child in group.clone() {
            is_on.push(is_on[parent as usize] && child == chosen);
            clauses.push(vec![-child, parent]);
            clauses.extend((first..child).filter(|_| kind == 0).map(|rival| vec![-child, -rival]));
        }
        clauses.extend((kind < 2).then(|| group.chain([-parent]).collect()));
    }
    let mut literal = || rng.random_range(1..=features as i64) * if rng.random() { 1 } else { -1 };
    let holds = |clause: &Vec<i64>| clause.iter().any(|&lit| is_on[lit.unsigned_abs() as usize] == (lit > 0));
    clauses.extend(
        std::iter::repeat_with(|| vec![-literal().abs(), -literal().abs(), literal()]).filter(holds).take(features / 4),
    );
    let queries: Vec<_> = (0..queries).map(|_| vec![literal(), literal(), literal()]).collect();
    for (name, mut text, clauses) in
        [("theory", format!("p cnf {features} {}\n", clauses.len()), clauses), ("queries", String::new(), queries)]
    {
        for clause in clauses {
            clause.iter().try_for_each(|lit| write!(text, "{lit} "))?;
            text += "0\n";
        }
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

/// A tree in which each feature has a group of four, with a constraint for every eighth feature that one planted
/// configuration meets; and 100 clicks, which are undone after every tenth.
fn write_uvl(folder: &Path, features: usize) -> Result<()> {
    let (mut rng, mut text, mut is_on) = (Pcg64::seed_from_u64(3), "features\n".to_owned(), vec![true; features]);
    let mut unwritten = vec![(0, 1)];
    while let Some((feature, indent)) = unwritten.pop() {
        writeln!(text, "{:indent$}F{feature}", "")?;
        let group = 4 * feature + 1..(4 * feature + 5).min(features);
        if !group.is_empty() {
            let kind = ["optional", "optional", "mandatory", "alternative", "or"][rng.random_range(0..5)];
            let chosen = rng.random_range(group.clone());
            writeln!(text, "{:indent$} {kind}", "")?;
            for child in group {
                is_on[child] = is_on[feature]
                    && (child == chosen || kind != "alternative" && (kind == "mandatory" || rng.random()));
                unwritten.push((child, indent + 2));
            }
        }
    }
    text += "constraints\n";
    let drawn = std::iter::repeat_with(|| (rng.random_range(0..features), rng.random_range(0..features), rng.random()));
    for (one, other, needs) in
        drawn.filter(|&(one, other, needs)| !is_on[one] || is_on[other] == needs).take(features / 8)
    {
        writeln!(text, " F{one} => {}F{other}", if needs { "" } else { "!" })?;
    }
    let planted: Vec<usize> = (0..features).filter(|feature| is_on[*feature]).collect();
    let mut click = |_| format!("choose F{}\n", planted[rng.random_range(0..planted.len())]);
    let clicks: String = (0..10).map(|_| (0..10).map(&mut click).collect::<String>() + &"undo\n".repeat(10)).collect();
    fs::write(folder.join("clicks"), clicks)?;
    Ok(fs::write(folder.join("theory"), text)?)
}

fn theory() -> Result<Theory> {
    Ok(Theory::read(Source::open("theory")?)?)
}

fn ask(_: usize) -> Result<()> {
    let theory = theory()?;
    let (mut team, mut queries) =
        (Team::new(Cascade::new(&theory)?), Queries::open(&theory, Source::open("queries")?)?);
    while let Some(batch) = queries.next_batch()? {
        used(team.ask_all(batch))?;
    }
    Ok(())
}

fn forces(explains: bool) -> Result<()> {
    let theory = theory()?;
    let Consequences::Forced(forced) = Cascade::new(&theory)?.forces(&[]) else { bail!("a false conflict") };
    let explainer = explains.then(|| Explainer::new(&theory, &[]));
    explainer.map_or(Ok(()), |mut explainer| forced.into_iter().try_for_each(|lit| used(explainer.forced(lit))))
}

fn compile(_: usize) -> Result<()> {
    used(horn::compile(&theory()?, Source::open("queries")?, &Options::default(), None, &mut ())?)
}

fn session() -> Result<()> {
    let theory = theory()?;
    let mut configurator = Configurator::new(Cascade::new(&theory)?);
    fs::read_to_string("clicks")?.lines().try_for_each(|click| match click.strip_prefix("choose ") {
        Some(name) => used(configurator.choose(&[theory.literal(name)?])),
        None => used(configurator.undo()),
    })
}
