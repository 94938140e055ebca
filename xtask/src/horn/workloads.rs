//! The theories, and the six kinds of query that are put to them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use horn::{Cnf, Lit, Theory, Var};
use palo_files::Source;
use palo_sat::{Choice, Propagator};
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_pcg::Pcg64;

use crate::{
    experiments::Record,
    support::{self, Missing},
};

/// The models from which configurations are drawn.
const MODELS: usize = 1_000;
/// The seed of the queries; 0 was used to tune the cascade.
const SEED: u64 = 1;

pub struct Subject {
    pub name: String,
    pub path: PathBuf,
    pub theory: Theory,
    models: Vec<Vec<bool>>,
}

/// The theories of a folder of data whose names are wanted, in order. Each is read when its turn comes.
pub fn subjects(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Result<impl Iterator<Item = Result<Subject>>> {
    let entries = std::fs::read_dir(support::data(folder)?)?;
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    let name = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut named: Vec<_> = paths.into_iter().map(|path| (name(&path), path)).collect();
    named.retain(|(name, path)| is_wanted(name) && path.extension().is_some_and(|it| it == "cnf"));
    named.sort();
    ensure!(!named.is_empty(), Missing(format!("{folder} among the data sets lacks the theories for this")));
    Ok(named.into_iter().map(|(name, path)| {
        let theory = Theory::read(Source::open(&path)?)?;
        Ok(Subject { name, path, models: models(&theory, &mut Pcg64::seed_from_u64(SEED))?, theory })
    }))
}

/// One small theory for a quick run, or else all but those that only show a dialect.
pub fn usual(record: &Record) -> fn(&str) -> bool {
    record.size::<fn(&str) -> bool>(|name| name == "busybox", |name| !name.starts_with("dialect_"))
}

/// Tosses a coin for each open variable, in the file's order from a random start. The cascade samples in another way.
fn models(theory: &Theory, rng: &mut Pcg64) -> Result<Vec<Vec<bool>>> {
    let (mut propagator, count) = (Propagator::default(), theory.variables());
    theory.clauses().iter().for_each(|clause| _ = propagator.add_clause(clause));
    ensure!(!propagator.is_contradictory(), "the theory has no model");
    let mut model = || {
        let (start, mut lemmas) = (rng.random_range(0..count), Cnf::default());
        let all = (start..count).chain(0..start).map(Var::new);
        let mut rest = all.clone();
        while let Some(var) = rest.find(|var| propagator.value(var.positive()).is_none()) {
            match propagator.choose(var.lit(rng.random()), &mut lemmas) {
                Choice::Stands => {}
                Choice::Retreated(_) => rest = all.clone(),
                Choice::Refuted => anyhow::bail!("the theory has no model"),
            }
        }
        let model = (0..count).map(|var| propagator.is_true(Var::new(var).positive())).collect();
        propagator.undo_all();
        lemmas.iter().filter(|lemma| lemma.len() == 1).for_each(|fact| _ = propagator.add_clause(fact));
        Ok(model)
    };
    (0..MODELS).map(|_| model()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Uniform clauses of two literals.
    Pairs,
    /// Uniform clauses of three.
    Triples,
    /// Three literals drawn by Zipf's law.
    Zipf,
    /// The same, with the ranks shuffled again every 1,000 queries.
    Drifting,
    /// Do 5 to 30 literals of some model imply a random literal?
    Configurations,
    /// The same, with one configuration for 100 queries.
    Sessions,
}

impl Workload {
    pub const ALL: [Self; 6] =
        [Self::Pairs, Self::Triples, Self::Zipf, Self::Drifting, Self::Configurations, Self::Sessions];

    pub fn is_configurator(self) -> bool {
        matches!(self, Self::Configurations | Self::Sessions)
    }
}

impl Subject {
    /// The first queries of a workload. A longer list begins with a shorter one.
    pub fn queries(&self, workload: Workload, count: usize) -> Cnf {
        let rng = &mut Pcg64::seed_from_u64(SEED << 8 | (workload as u64 + 1));
        let mut ranked: Vec<Lit> = (0..2 * self.theory.variables()).map(Lit::from_index).collect();
        let harmonic = |sum: &mut f64, rank: usize| Some(*sum + 1.0 / rank as f64).inspect(|next| *sum = *next);
        let weights: Vec<f64> = (1..=ranked.len()).scan(0.0, harmonic).collect();
        let (mut queries, mut clause) = (Cnf::default(), Vec::new());
        for index in 0..count {
            if index == 0 || workload == Workload::Drifting && index % 1_000 == 0 {
                ranked.shuffle(rng);
            }
            let uniform = |rng: &mut Pcg64| *ranked.choose(rng).expect("there are variables");
            let zipf = |rng: &mut Pcg64| {
                let point = rng.random_range(0.0..weights[weights.len() - 1]);
                ranked[weights.partition_point(|&sum| sum < point)]
            };
            if workload == Workload::Sessions && index % 100 != 0 {
                clause.pop();
            } else {
                clause.clear();
            }
            match workload {
                Workload::Pairs => extend(&mut clause, 2, || uniform(rng)),
                Workload::Triples => extend(&mut clause, 3, || uniform(rng)),
                Workload::Zipf | Workload::Drifting => extend(&mut clause, 3, || zipf(rng)),
                Workload::Configurations | Workload::Sessions => {
                    if clause.is_empty() {
                        let model = self.models.choose(rng).expect("there are models");
                        let (size, against) = (rng.random_range(5..=30), |var: Var| var.lit(!model[var.index()]));
                        extend(&mut clause, size, || against(uniform(rng).var()));
                    }
                    extend(&mut clause, 1, || uniform(rng));
                }
            }
            queries.push(clause.iter().copied());
        }
        queries
    }
}

/// Adds literals whose variables the clause does not have yet.
fn extend(clause: &mut Vec<Lit>, more: usize, mut draw: impl FnMut() -> Lit) {
    let wanted = clause.len() + more;
    while clause.len() < wanted {
        let lit = draw();
        if clause.iter().all(|other| other.var() != lit.var()) {
            clause.push(lit);
        }
    }
}
