//! Naively ordered programs, with queries to learn from and others to judge by.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use palo_files::Source;
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_pcg::Pcg64;

use crate::{
    experiments::Record,
    support::{data, output, root},
};

/// Each program, with the set and the file of its facts.
const WRITTEN: [(&str, &str, &str); 4] = [
    ("kinship-typed", "kinship", "train.txt"),
    ("kinship-joins", "kinship", "train.txt"),
    ("wordnet-joins", "wn18rr", "train.txt.gz"),
    ("wordnet-barriers", "wn18rr", "train.txt.gz"),
];
const GENERATED: u64 = 4;
const SEEN: usize = 1000;
const UNSEEN: usize = 200;
/// The facts of each generated relation, for each entity.
const DENSITIES: [f64; 6] = [0.2, 0.5, 1.0, 1.0, 2.0, 4.0];

pub struct Workload {
    pub name: String,
    pub program: PathBuf,
    pub seen: PathBuf,
    pub unseen: PathBuf,
    pub reordered: PathBuf,
}

/// Facts, and the things that queries ask about.
struct World {
    facts: String,
    entities: Vec<String>,
}

/// Writes every workload's files into `folder`. A quick run has one on public facts and one that is generated.
pub fn all(folder: &Path, record: &mut Record) -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    for (name, set, file) in WRITTEN.into_iter().take(record.size(1, WRITTEN.len())) {
        let Some(world) = record.optional(World::read(set, file))? else { continue };
        let rules = fs::read_to_string(root().join(format!("xtask/peers/prolog/{name}.pl")))?;
        workloads.push(Workload::write(folder, name, &rules, &world, SEEN)?);
    }
    for seed in 1..=record.size(1, GENERATED) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        workloads.push(Workload::write(
            folder,
            &format!("generated-{seed}"),
            &random_rules(6, rng),
            &World::random(300, rng),
            SEEN,
        )?);
    }
    Ok(workloads)
}

/// Writes generated.pl and generated.seen, of chosen sizes.
pub fn generated(folder: &Path, facts: usize, rules: usize, queries: usize) -> Result<()> {
    let rng = &mut Pcg64::seed_from_u64(0);
    let entities = (facts as f64 / (1.0 + DENSITIES.iter().sum::<f64>())).round() as usize;
    Workload::write(folder, "generated", &random_rules(rules, rng), &World::random(entities, rng), queries).map(drop)
}

impl Workload {
    /// Queries follow the patterns on the rules' `%?` lines. The unseen ones are about other entities than the seen.
    fn write(folder: &Path, name: &str, rules: &str, world: &World, count: usize) -> Result<Self> {
        let [program, seen, unseen, reordered] =
            ["pl", "seen", "unseen", "new.pl"].map(|end| folder.join(format!("{name}.{end}")));
        fs::write(&program, format!("{rules}\n{}", world.facts))?;
        let (mut rng, mut entities) = (Pcg64::seed_from_u64(1), world.entities.clone());
        entities.shuffle(&mut rng);
        let patterns: Vec<&str> = rules.lines().filter_map(|line| line.strip_prefix("%? ")).collect();
        for ((path, count), entities) in
            [&seen, &unseen].into_iter().zip([count, UNSEEN]).zip(entities.chunks(entities.len() / 2))
        {
            let query = |_| {
                let pattern = (*patterns.choose(&mut rng)?).to_owned();
                Some(pattern.replace('A', entities.choose(&mut rng)?).replace('B', entities.choose(&mut rng)?) + "\n")
            };
            fs::write(path, (0..count).map(query).collect::<Option<String>>().context("there is nothing to ask")?)?;
        }
        Ok(Self { name: name.to_owned(), program, seen, unseen, reordered })
    }

    /// Runs `palo prolog` with its defaults, and gives what it printed.
    pub fn learn(&self, palo: &Path) -> Result<serde_json::Value> {
        let mut command = Command::new(palo);
        command.arg("prolog").arg(&self.program).arg("--queries").arg(&self.seen).arg("--output").arg(&self.reordered);
        Ok(serde_json::from_str(&output(command.args(["--json", "--jobs", "1"]))?)?)
    }
}

impl World {
    /// A predicate for each relation of a file of triples, with `person/1` and the number of `ties/2` in Kinship.
    fn read(name: &str, file: &str) -> Result<Self> {
        let text = Source::open(data("kb")?.join(name).join(file))?.read_text(1 << 30)?;
        let atom = |entity: &str| if name == "kinship" { entity.to_owned() } else { format!("s{entity}") };
        let (mut relations, mut ties) = (BTreeMap::<&str, String>::new(), BTreeMap::<String, usize>::new());
        for line in text.lines() {
            let [subject, relation, object] =
                line.split('\t').collect::<Vec<_>>().try_into().ok().context("expected a triple")?;
            let relation = relation.trim_start_matches('_');
            *relations.entry(relation).or_default() += &format!("{relation}({}, {}).\n", atom(subject), atom(object));
            *ties.entry(atom(subject)).or_default() += 1;
        }
        let mut facts: String = relations.into_values().collect();
        if name == "kinship" {
            facts.extend(ties.keys().map(|person| format!("person({person}).\n")));
            facts.extend(ties.iter().map(|(person, count)| format!("ties({person}, {count}).\n")));
        }
        Ok(Self { facts, entities: ties.into_keys().collect() })
    }

    /// Six relations from sparse to dense, in which some entities are far more common than others, and a score for each.
    fn random(entities: usize, rng: &mut Pcg64) -> Self {
        let mut facts = String::new();
        for (relation, density) in DENSITIES.into_iter().enumerate() {
            for _ in 0..(density * entities as f64) as usize {
                let (from, to) =
                    (rng.random_range(0..entities), (rng.random::<f64>().powf(1.5) * entities as f64) as usize);
                facts += &format!("r{relation}(e{from}, e{to}).\n");
            }
        }
        facts.extend((0..entities).map(|entity| format!("score(e{entity}, {}).\n", rng.random_range(0..100))));
        Self { facts, entities: (0..entities).map(|entity| format!("e{entity}")).collect() }
    }
}

/// Paths of two or three steps, in random order, each followed by a test.
fn random_rules(count: usize, rng: &mut Pcg64) -> String {
    let mut text = String::new();
    for rule in 0..count {
        text += &format!("%? q{rule}({}).\n", ["A, Y", "X, A", "A, B"][rng.random_range(0..3)]);
        for _ in 0..rng.random_range(1..3) {
            let path: &[&str] = if rng.random_bool(0.5) { &["X", "U", "Y"] } else { &["X", "U", "V", "Y"] };
            let mut goals: Vec<_> =
                path.windows(2).map(|step| format!("r{}({}, {})", rng.random_range(0..6), step[0], step[1])).collect();
            goals.shuffle(rng);
            let test = ["X \\== Y", "\\+ r5(U, X)", "score(U, S), S > 60", "score(X, S), score(Y, T), S + 10 < T"]
                [rng.random_range(0..4)];
            text += &format!("q{rule}(X, Y) :- {}, {test}.\n", goals.join(", "));
        }
    }
    text
}
