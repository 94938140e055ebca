//! Real feature models: their defects beside flamapy's, and their meaning beside their published CNF.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use anyhow::{Context, Result};
use horn::{Cascade, Defects, LONGEST_THEORY, Lit, Theory, Var};
use palo_files::Source;
use serde::Deserialize;

use crate::{
    experiments::{Record, grouped},
    support,
};

const FLAMAPY: [&str; 2] = ["flamapy-fm", "flamapy-sat"];
/// As published, it lacks the 13 features below "M.2 SSD" that its XML and its CNF have.
const ABRIDGED: &str = "pc-richmond.uvl";

#[derive(Deserialize)]
struct Found {
    core: BTreeSet<String>,
    dead: BTreeSet<String>,
    false_optional: BTreeSet<String>,
    redundant: usize,
    seconds: f64,
}

pub fn run(record: &mut Record) -> Result<()> {
    let (data, folder, python) =
        (support::data("features")?, tempfile::tempdir()?, support::python("flamapy", &FLAMAPY)?);
    let mut files = fs::read_dir(&data)?
        .map(|it| Ok(it?.file_name().to_string_lossy().into_owned()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|file| !file.contains(".dimacs") && record.size(file.starts_with("tankwar"), true));
    files.sort();
    record.table("model | features | core | dead | false-optional | redundant | `palo horn check` | flamapy");
    let (mut differing, mut misread) = (Vec::new(), Vec::new());
    for name in files.iter().map(|file| file.trim_end_matches(".gz")) {
        let path = folder.path().join(name);
        fs::write(&path, Source::open(data.join(format!("{name}.gz")))?.read_text(LONGEST_THEORY)?)?;
        let (theory, cnf) = (read(&path)?, read(&data.join(Path::new(name).with_extension("dimacs.gz")))?);
        if name != ABRIDGED && !means_the_same(&theory, &cnf)? {
            misread.push(name);
        }
        let Defects { core, dead, false_optional, redundant } = Defects::of(&theory)?;
        // flamapy takes the attributes in XML for features, so it reads the same model's UVL, which came just before.
        let script = support::root().join("xtask/peers/horn/flamapy_defects.py");
        let theirs: Found =
            serde_json::from_str(&support::output(Command::new(&python).arg(script).arg(path.with_extension("uvl")))?)?;
        let optional: Vec<Lit> = false_optional.iter().map(|it| it.feature).collect();
        let ours = [&core, &dead, &optional]
            .map(|lits| lits.iter().map(|lit| undotted(&theory.name(lit.var()))).collect::<BTreeSet<_>>());
        if ours != [theirs.core, theirs.dead, theirs.false_optional] || redundant.len() != theirs.redundant {
            differing.push(name);
        }
        let cost = support::cost(&support::palo()?, &["horn", "check", &path.to_string_lossy()])?;
        let counts = [count_features(&theory), core.len(), dead.len(), optional.len(), redundant.len()];
        let times = [cost.cpu_seconds, theirs.seconds].map(|seconds| grouped(1e3 * seconds) + " ms");
        record.row(format_args!(
            "{name} | {} | {}",
            counts.map(|it| grouped(it as f64)).join(" | "),
            times.join(" | ")
        ));
    }
    let exceptions = |names: &[&str]| names.iter().map(|name| format!("; not {name}")).collect::<String>();
    record.goal(differing.is_empty(), format_args!("the defects are flamapy's{}", exceptions(&differing)));
    record.goal(
        misread.is_empty(),
        format_args!("each whole model agrees with its published CNF{}", exceptions(&misread)),
    );
    Ok(())
}

fn read(path: &Path) -> Result<Theory> {
    Ok(Theory::read(Source::open(path)?)?)
}

fn count_features(theory: &Theory) -> usize {
    (0..theory.variables()).filter(|var| !theory.is_helper(Var::new(*var))).count()
}

fn translated(clause: &[Lit], from: &Theory, to: &Theory) -> Result<Vec<Lit>> {
    let by_any_spelling = |name: &str| {
        let is_it = |var: &Var| undotted(&to.name(*var)) == undotted(name);
        (0..to.variables()).map(Var::new).find(is_it).with_context(|| format!("no feature is named {name}"))
    };
    let other = |lit: Lit| Ok(by_any_spelling(&from.name(lit.var()))?.lit(lit.is_positive()));
    clause.iter().map(|&lit| to.literal(&from.spell(lit)).or_else(|_| other(lit))).collect()
}

/// A dot means an import in UVL, so the published UVL has commas where the other forms have dots.
fn undotted(name: &str) -> String {
    name.replace('.', ",")
}

fn means_the_same(model: &Theory, cnf: &Theory) -> Result<bool> {
    Ok(entails(model, cnf)? && count_features(model) == cnf.variables() && agrees_on_pairs(model, cnf)?)
}

fn entails(model: &Theory, cnf: &Theory) -> Result<bool> {
    let mut cascade = Cascade::new(model)?;
    cnf.clauses().iter().try_fold(true, |all, clause| Ok(all && cascade.entails(&translated(clause, cnf, model)?)))
}

/// The model's helper variables keep the converse from being asked clause by clause, so it is tried on what each feature
/// forces.
fn agrees_on_pairs(model: &Theory, cnf: &Theory) -> Result<bool> {
    let (mut ours, mut theirs) = (Cascade::new(model)?, Cascade::new(cnf)?);
    for lit in (0..2 * cnf.variables()).map(Lit::from_index) {
        let forced = match ours.forces(&translated(&[lit], cnf, model)?) {
            horn::Consequences::Forced(forced) => forced,
            horn::Consequences::Conflict(_) => translated(&[!lit], cnf, model)?,
        };
        for other in forced.into_iter().filter(|other| !model.is_helper(other.var())) {
            if !theirs.entails(&[!lit, translated(&[other], model, cnf)?[0]]) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
