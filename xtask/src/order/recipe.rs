//! `examples/order/nextest.sh` on a real project, as CI would run it.

use std::{env, fs, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{
    experiments::Record,
    support::{self, Missing},
};

const TESTS: usize = 14;
const RUNS: usize = 40;

pub fn run(record: &mut Record) -> Result<()> {
    let has_nextest = support::output(Command::new(env!("CARGO")).args(["nextest", "--version"])).is_ok();
    ensure!(has_nextest, Missing("cargo-nextest is not installed".to_owned()));
    let (project, palo) = (tempfile::tempdir()?, support::palo()?);
    let write = |name: &str, text: &str| {
        let path = project.path().join(name);
        fs::create_dir_all(path.parent().context("it has no folder")?)?;
        anyhow::Ok(fs::write(path, text)?)
    };
    let test = |number| {
        format!(
            "#[test] fn t{number:02}() {{ std::thread::sleep(std::time::Duration::from_millis(40));
             assert_ne!(std::env::var(\"BROKEN\").unwrap(), \"{number}\"); }}\n"
        )
    };
    let source: String = (0..TESTS).map(test).collect();
    write("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n")?;
    write(".config/nextest.toml", "[profile.ci.junit]\npath = 'junit.xml'\n")?;
    write("src/lib.rs", &source)?;

    let folders = palo.parent().map(Into::into).into_iter();
    let path = env::join_paths(folders.chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())))?;
    // Whether the step passed, whether a rule is proven, and how many tests ran.
    let step = |broken: Option<usize>| {
        let mut command = Command::new("sh");
        command.arg(support::root().join("examples/order/nextest.sh")).args(["--offline", "--test-threads", "1"]);
        command.current_dir(project.path()).env("PATH", &path).env_remove("CARGO_TARGET_DIR");
        let output = command.env("BROKEN", broken.unwrap_or(TESTS).to_string()).output()?;
        let report = fs::read_to_string(project.path().join("target/nextest/ci/junit.xml")).unwrap_or_default();
        anyhow::Ok((
            output.status.success(),
            output.stdout.starts_with(b"improved"),
            report.matches("<testcase").count(),
        ))
    };
    let broken = |run: usize| (!run.is_multiple_of(5)).then_some(TESTS - 1 - run / 10);
    let runs = (0..RUNS).map(|run| step(broken(run))).collect::<Result<Vec<_>>>()?;
    let is_faithful = runs.iter().enumerate().all(|(run, (passed, ..))| *passed == broken(run).is_none());
    record.goal(is_faithful, "from a cold cache, the step passes exactly when the tests do");
    let proven = runs.iter().position(|(_, is_proven, _)| *is_proven).unwrap_or(RUNS);
    let is_kept = proven < RUNS && runs[proven..].iter().all(|(_, is_proven, _)| *is_proven);
    record.goal(is_kept, format_args!("a rule is proven in run {}, and stays so to run {RUNS}", proven + 1));
    record.goal(runs[RUNS - 1].2 == 1, "a test that is still broken is the only one to run");

    write("src/lib.rs", "does not compile")?;
    record.goal(step(None)? == (false, true, 0), "a broken build fails the step, and keeps the proof");
    write("src/lib.rs", &source)?;
    write(".palo/state", "damaged")?;
    record.goal([step(None)?, step(None)?] == [(true, false, TESTS); 2], "a damaged cache is begun again");
    Ok(())
}
