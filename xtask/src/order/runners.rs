//! `--emit` against the real runners: learn from their reports, run their file, and then change the suite under it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::ask;
use crate::{experiments::Record, support};

const CYCLES: usize = 16;

/// A project whose tests the runner runs one at a time.
struct Suite {
    runner: &'static str,
    folder: tempfile::TempDir,
    palo: PathBuf,
    program: PathBuf,
}

impl Suite {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        fs::create_dir_all(self.path(name).parent().context("it has no folder")?)?;
        Ok(fs::write(self.path(name), text)?)
    }

    /// Runs the tests, and returns the path of the report.
    fn run(&self, emitted: Option<&Path>) -> Result<PathBuf> {
        let mut command = Command::new(&self.program);
        command.current_dir(self.folder.path()).env("CARGO_TARGET_DIR", self.path("target"));
        let report = self.path("target/nextest/ci/junit.xml");
        if self.runner == "pytest" {
            command.args(["-B", "-m", "pytest", "--junitxml"]).arg(&report);
            command.args(emitted.iter().flat_map(|_| ["-p", "palo_order"]));
        } else {
            command.args(["nextest", "run", "--profile", "ci", "--offline", "--no-fail-fast", "--test-threads", "1"]);
            command.args(emitted.map(|file| format!("--tool-config-file=palo:{}", file.display())));
        }
        _ = fs::remove_file(&report);
        let output = command.output()?;
        let said = [output.stdout, output.stderr].concat();
        ensure!(report.exists(), "{} wrote no report:\n{}", self.runner, String::from_utf8_lossy(&said));
        Ok(report)
    }

    /// The start of a lone report is the order in which its tests ran.
    fn real_order(&self, emitted: &Path) -> Result<Vec<String>> {
        names(&ask(&self.palo, &self.run(Some(emitted))?, &[])?)
    }

    /// Learns from real runs, and checks that the runner then follows the result. Returns it with the runner's file.
    fn learn(&self, file: &str, record: &mut Record) -> Result<(Vec<String>, PathBuf)> {
        for cycle in 0..CYCLES {
            self.write(&format!("runs/{cycle}.xml"), &fs::read_to_string(self.run(None)?)?)?;
        }
        let (runner, emitted) = (self.runner, self.path(file));
        let answer = ask(&self.palo, &self.path("runs"), &["--emit", runner, "--output", &emitted.to_string_lossy()])?;
        let result = names(&answer)?;
        record.goal(
            answer["outcome"] == "improved" && result[0].contains("broken"),
            format_args!("{runner}: the failure is first"),
        );
        record.goal(
            self.real_order(&emitted)? == result,
            format_args!("{runner}: it runs {} tests just as scored", result.len()),
        );
        Ok((result, emitted))
    }

    /// After tests with `gone` in their names are deleted, and one with `fresh` is added after `failures` others.
    fn check_change(
        &self,
        (result, emitted): (Vec<String>, PathBuf),
        failures: usize,
        record: &mut Record,
    ) -> Result<()> {
        let mut order = self.real_order(&emitted)?;
        let place = order.iter().position(|name| name.contains("fresh"));
        record.goal(place == Some(failures), format_args!("{}: a new test runs just after the failures", self.runner));
        order.retain(|name| !name.contains("fresh"));
        let kept = result.iter().filter(|name| !name.contains("gone"));
        record.goal(kept.eq(&order), format_args!("{}: the rest keep their order when tests are deleted", self.runner));
        Ok(())
    }
}

fn names(answer: &Value) -> Result<Vec<String>> {
    Ok(serde_json::from_value(answer["result"].clone())?)
}

const PYTEST_MODULE: &str = r#"
import time, pytest

@pytest.fixture(scope="module", autouse=True)
def database():
    print(__name__, file=open("setups", "a"))

def test_slow(): time.sleep(0.03)
class TestGroup:
    def test_slow(self): time.sleep(0.02)
    def test_quick(self): pass
@pytest.mark.parametrize("text", ["a::b", "c.py/[d]", "\"'''\\", "é\n"])
def test_text(text): time.sleep(0.002 * len(text))
"#;

const PYTEST_PINNED: &str = "
import pytest
pytestmark = pytest.mark.dependency
def test_slow(): pass
def test_broken(): assert False
";

fn pytest(palo: PathBuf, record: &mut Record) -> Result<()> {
    let program = support::python("order-runners", &["pytest"])?;
    let version = support::output(Command::new(&program).args(["-m", "pytest", "--version"]))?;
    record.figure("pytest", version.trim());
    let suite = Suite { runner: "pytest", folder: tempfile::tempdir()?, palo, program };
    suite.write("tests/deep/test_gone.py", PYTEST_MODULE)?;
    suite.write("tests/test_a.py", &format!("{PYTEST_MODULE}def test_gone(): pass\n"))?;
    suite.write("tests/test_b.py", PYTEST_MODULE)?;
    suite.write("tests/test_z.py", &format!("{PYTEST_MODULE}def test_broken(): assert False\n"))?;
    let learned = suite.learn("palo_order.py", record)?;

    fs::remove_file(suite.path("setups"))?;
    fs::remove_file(suite.path("tests/deep/test_gone.py"))?;
    suite.write("tests/test_a.py", PYTEST_MODULE)?;
    suite.write("tests/test_fresh.py", "def test_it(): pass\n")?;
    let failing_module = learned.0.iter().filter(|name| name.contains("test_z")).count();
    suite.check_change(learned, failing_module, record)?;
    record.goal(fs::read_to_string(suite.path("setups"))?.lines().count() == 3, "pytest: each module is set up once");

    // The plugin would put the last of these first.
    suite.write("tests/test_z.py", PYTEST_PINNED)?;
    let order = suite.real_order(&suite.path("palo_order.py"))?;
    record
        .goal(order[0].ends_with("test_slow") && order[1].ends_with("test_broken"), "pytest: a declared order is kept");
    Ok(())
}

fn nextest(palo: PathBuf, record: &mut Record) -> Result<()> {
    let version = support::require("cargo-nextest", Command::new(env!("CARGO")).args(["nextest", "--version"]))?;
    record.figure("nextest", version.split_whitespace().take(2).collect::<Vec<_>>().join(" "));
    let suite = Suite { runner: "nextest", folder: tempfile::tempdir()?, palo, program: env!("CARGO").into() };
    // More tests than priorities, with names that the binaries share.
    let tests = |prefix: &str| (0..110).map(|test| format!("#[test] fn {prefix}{test}() {{}}\n")).collect::<String>();
    suite.write("Cargo.toml", "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2024\"\n[workspace]\n")?;
    suite.write(".config/nextest.toml", "[profile.ci.junit]\npath = \"junit.xml\"\n")?;
    suite.write("src/lib.rs", &format!("mod été {{ {} }}", tests("unit_")))?;
    suite.write("src/main.rs", &format!("fn main() {{}}\n{}", tests("shared_")))?;
    suite.write("tests/gone.rs", "#[test] fn only_here() {}")?;
    suite.write("tests/many.rs", &format!("{}#[test] fn gone() {{}}", tests("shared_")))?;
    suite.write("tests/z.rs", "#[test] fn broken() { panic!() }")?;
    let learned = suite.learn("order.toml", record)?;

    fs::remove_file(suite.path("tests/gone.rs"))?;
    suite.write("tests/many.rs", &tests("shared_"))?;
    suite.write("tests/new.rs", "#[test] fn fresh() {}")?;
    suite.check_change(learned, 1, record)?;

    let rows: String = (0..50_000).map(|test| format!("1,\"a), all() ''' \\ \"\"{test}\",1,0\n")).collect();
    suite.write("stale.csv", &format!("Cycle,Name,Duration,Verdict\n{rows}"))?;
    let stale = suite.path("stale.toml");
    ask(&suite.palo, &suite.path("stale.csv"), &["--emit", "nextest", "--output", &stale.to_string_lossy()])?;
    record.goal(suite.real_order(&stale)?.len() == 332, "nextest: 50,000 odd and stale names skip no test");
    Ok(())
}

pub fn run(record: &mut Record) -> Result<()> {
    let palo = support::palo()?;
    for runner in [pytest, nextest] {
        let outcome = runner(palo.clone(), record);
        record.optional(outcome)?;
    }
    Ok(())
}
