//! The Python package, installed from this checkout: its own cost, and the example that needs a language model.

use std::{collections::HashMap, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};
use horn::{Cascade, Cnf, Queries, Team, Theory};
use palo_files::Source;
use theorist::rules;

use crate::{
    experiments::{Experiment, Record, grouped},
    support::{self, least_cpu_seconds, output, root},
};

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("python-overhead", "what the Python package adds to each call", overhead),
    Experiment::new("python-prompt", "a prompt for a small language model, climbed", prompt).without_quick_size(),
];

const MOST_PER_CALL: f64 = 20e-6;
const MOST_OVER_RUST: f64 = 1.5;

/// A Python with the package as it is now, and with `packages`.
pub fn installed(packages: &[&str]) -> Result<PathBuf> {
    let python = support::python("package", &[packages, &["numpy", "tqdm", "typing_extensions"]].concat())?;
    output(Command::new(&python).args(["-m", "pip", "install", "--quiet", "--no-deps"]).arg(root()))?;
    Ok(python)
}

fn overhead(record: &mut Record) -> Result<()> {
    let (folder, theory_file) = (tempfile::tempdir()?, support::data("cnf")?.join("busybox.cnf"));
    let sizes @ [_, trials, rows, queries] =
        record.size([2_000, 40, 10_000, 10_000], [50_000, 200, 1_000_000, 1_000_000]);
    let mut script = Command::new(installed(&["optuna"])?);
    script.arg(root().join("xtask/peers/python/overhead.py")).args([folder.path(), &theory_file]);
    let seconds: HashMap<String, f64> =
        serde_json::from_str(&output(script.args(sizes.map(|it: u32| it.to_string())))?)?;

    record.table("call | ours | beside | ratio");
    let ways =
        [("compare", "`compare`"), ("propose", "`climb` with a proposer"), ("neighbours", "`climb` with neighbours")];
    for (key, name) in ways {
        record.row(format_args!("{name}, for each score | {:.1} µs | | ", 1e6 * seconds[key]));
    }
    let (ours, theirs) = (seconds["tune"], seconds["optuna"]);
    let (times, ratio) = (format!("{:.2} ms | {:.2} ms for Optuna's TPE", 1e3 * ours, 1e3 * theirs), ours / theirs);
    record.row(format_args!("`tune`, for each of {trials} trials of 6 parameters | {times} | {ratio:.2}"));

    let votes = fs::read(folder.path().join("votes.csv"))?;
    let learn =
        || Ok(rules::learn(Source::from_bytes("votes", votes.clone()), &Default::default(), None, &mut ()).map(drop)?);
    let (theory, mut clauses) = (Theory::read(Source::open(&theory_file)?)?, Cnf::default());
    let mut file = Queries::open(&theory, Source::open(folder.path().join("queries.txt"))?)?;
    while let Some(batch) = file.next_batch()? {
        clauses.append(batch);
    }
    let ask = || {
        let mut team = Team::new(Cascade::new(&Theory::read(Source::open(&theory_file)?)?)?);
        std::hint::black_box(team.ask_all(&clauses));
        Ok(())
    };
    let mut worst: f64 = 0.0;
    for (name, ours, rust) in [
        (
            format!("`rules`, on {} rows of 20 rules", grouped(rows.into())),
            seconds["rules"],
            least_cpu_seconds(3, learn)?,
        ),
        (
            format!("`Theory`, on {} queries of BusyBox", grouped(queries.into())),
            seconds["theory"],
            least_cpu_seconds(3, ask)?,
        ),
    ] {
        record.row(format_args!("{name} | {:.0} ms | {:.0} ms in Rust | {:.2}", 1e3 * ours, 1e3 * rust, ours / rust));
        worst = worst.max(ours / rust);
    }
    let most = ways.iter().map(|(key, _)| seconds[*key]).fold(0.0, f64::max);
    record.full_size_goal(most < MOST_PER_CALL, format_args!("under 20 µs a score: at worst {:.1}", 1e6 * most));
    record.full_size_goal(ratio < 1.0, format_args!("a trial costs less than Optuna's: {ratio:.2} of it"));
    record
        .full_size_goal(worst <= MOST_OVER_RUST, format_args!("at most 1.5 times the Rust call: at worst {worst:.2}"));
    Ok(())
}

fn prompt(record: &mut Record) -> Result<()> {
    let python = installed(&["transformers", "torch"])?;
    let printed = output(Command::new(python).arg(root().join("examples/python/climb_prompt.py")))?;
    record.note(format_args!("```text\n{printed}```"));
    let outcome = printed.split(':').next().context("it printed nothing")?;
    record.goal(outcome == "improved", format_args!("the prompt is proven better on held-back examples: {outcome}"));
    Ok(())
}
