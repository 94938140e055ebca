//! `pytest --palo`: how soon it reaches faults in real projects, and what it costs.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use serde::Deserialize;

use crate::{
    experiments::{Record, grouped},
    python::installed,
    support::{self, output, require},
};

/// The peer, and what the projects' tests import.
const PACKAGES: [&str; 6] = ["pytest", "pytest-ranking==0.3.4", "markupsafe", "trio", "simplejson", "tzdata"];
/// Each project's name, version and folder of sources.
const PROJECTS: [[&str; 3]; 3] =
    [["boltons", "26.2.0", "boltons"], ["jinja2", "3.1.6", "src/jinja2"], ["marshmallow", "4.4.0", "src/marshmallow"]];
const FAULTS: &str = "60";
const HISTORIES: u32 = 5;
const PAIRS: u32 = 9;

/// Sums over the histories.
#[derive(Deserialize)]
struct Totals {
    tests: f64,
    failing: f64,
    own: f64,
    palo: f64,
    proofs: f64,
    proven_at: f64,
    ranking: f64,
    weights: String,
    level: String,
}

/// A project's source release, which is kept under the target folder with its recorded runs.
fn project(python: &Path, name: &str, version: &str) -> Result<PathBuf> {
    let (all, release) = (support::target()?.join("faults"), format!("{name}-{version}"));
    if !all.join(&release).exists() {
        let download = ["-m", "pip", "download", "--no-deps", "--no-binary", name, &format!("{name}=={version}"), "-d"];
        require(&release, Command::new(python).args(download).arg(&all))?;
        output(Command::new("tar").args(["-xf", &format!("{release}.tar.gz")]).current_dir(&all))?;
    }
    Ok(all.join(release))
}

pub fn faults(record: &mut Record) -> Result<()> {
    let (python, scripts) = (installed(&PACKAGES)?, support::root().join("xtask/peers/order"));
    let mut worst: f64 = 0.0;
    record.table(
        "project | tests | failing runs | `pytest --palo` | pytest-ranking | its best setting | ours over its | proven",
    );
    for [name, version, source] in PROJECTS {
        let folder = project(&python, name, version)?;
        let script = |file, count: &str| {
            output(Command::new(&python).arg(scripts.join(file)).arg(&folder).args([source, count]))
        };
        script("faults.py", FAULTS)?;
        let Totals { tests, failing, own, palo, proofs, proven_at, ranking, weights, level } =
            serde_json::from_str(&script("replay_faults.py", &HISTORIES.to_string())?)?;
        let shares = format!("{:.3} | {:.3} | `{weights}`, {level} | {:.2}", palo / own, ranking / own, palo / ranking);
        let proven = format!("{proofs} of {HISTORIES}, on average at run {:.0}", proven_at / proofs);
        record.row(format_args!("{name} {version} | {} | {failing} | {shares} | {proven}", grouped(tests)));
        worst = worst.max(palo / ranking);
    }
    record.figure("worst", format_args!("{worst:.2}"));
    record.goal(worst <= 0.75, "at most 0.75 of pytest-ranking's time on each project");
    record.goal(worst <= 0.5, "at most half of it on each");
    Ok(())
}

pub fn cost(record: &mut Record) -> Result<()> {
    let (python, folder) = (installed(&PACKAGES)?, tempfile::tempdir()?);
    let write = |name: String, text: String| fs::write(folder.path().join(name), text);
    for file in 0..100 {
        let tests: String =
            (0..100).map(|test| format!("def test_{file}x{test}():\n    assert part{file}.f()\n")).collect();
        write(format!("test_part{file}.py"), format!("import part{file}\n{tests}"))?;
        write(format!("part{file}.py"), "def f():\n    return 1\n".to_owned())?;
    }
    for words in [["init", "--quiet"], ["add", "."]] {
        output(Command::new("git").args(words).current_dir(folder.path()))?;
    }
    let run = |options: &[&str]| {
        let (mut pytest, before) = (Command::new(&python), support::children_cpu_seconds()?);
        pytest.args(["-m", "pytest"]).args(options).env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        output(pytest.current_dir(folder.path()))?;
        anyhow::Ok(support::children_cpu_seconds()? - before)
    };
    let (with, mut times) = (["-p", "pytest_palo", "--palo"], Vec::new());
    run(&with)?;
    for pair in 0..PAIRS {
        write(format!("part{pair}.py"), "def f():\n    return 22\n".to_owned())?;
        times.push((run(&with)?, run(&[])?));
    }
    let (with, without) = (support::least(times.iter().map(|it| it.0)), support::least(times.iter().map(|it| it.1)));
    let added = 100.0 * (with / without - 1.0);
    let history = fs::metadata(folder.path().join(".pytest_cache/d/palo/history-1.json"))?.len();
    record.table(format_args!("least CPU time of {PAIRS} runs | with `--palo` | added | history"));
    record.row(format_args!("{without:.2} s | {with:.2} s | {added:.1}% | {} kB", history / 1000));
    record.goal(added < 2.0, "it adds under 2%");
    Ok(())
}
