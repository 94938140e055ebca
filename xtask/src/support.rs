//! What experiments share: paths, the built binary, peers' Python, measuring a process, and goals.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A folder of the public data sets, which are not in the repository: under `$PALO_DATA`, or else `../shared/data`.
pub fn data(folder: &str) -> Result<PathBuf> {
    let base = std::env::var_os("PALO_DATA").map_or_else(|| root().join("../shared/data"), PathBuf::from);
    let path = base.join(folder);
    ensure!(path.exists(), "{} does not exist; set PALO_DATA to the folder of data sets", path.display());
    Ok(path)
}

/// Builds the `palo` binary with optimisation, and returns its path.
pub fn palo() -> Result<PathBuf> {
    let build = ["build", "--quiet", "--release", "--package", "palo-cli"];
    output(Command::new(env!("CARGO")).current_dir(root()).args(build))?;
    Ok(target()?.join("release/palo"))
}

/// A Python that has `packages`, in an environment called `name` under the target folder.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let environment = target()?.join("python").join(name);
    let python = environment.join("bin/python");
    if !python.exists() {
        output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    output(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
    Ok(python)
}

pub fn target() -> Result<PathBuf> {
    Ok(cargo_metadata::MetadataCommand::new().current_dir(root()).no_deps().exec()?.target_directory.into())
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// What one run of a process cost.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub megabytes: f64,
}

/// Runs a program under GNU time, and discards what it prints.
pub fn cost(program: &Path, arguments: &[&str]) -> Result<Cost> {
    let report = tempfile::NamedTempFile::new()?;
    let mut command = Command::new("time");
    command.args(["--format", "%U %S %M", "--output"]).arg(report.path()).arg(program).args(arguments);
    let began = Instant::now();
    output(command.stdout(Stdio::null())).context("measuring needs GNU time (Debian's package `time`)")?;
    let seconds = began.elapsed().as_secs_f64();
    let fields =
        std::fs::read_to_string(report.path())?.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok(Cost { seconds, cpu_seconds: fields[0] + fields[1], megabytes: fields[2] / 1024.0 })
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().collect::<palo_stats::Moments>().mean()
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// The goals of an experiment. All are printed before any that was missed fails it.
#[derive(Default)]
pub struct Goals {
    missed: usize,
}

impl Goals {
    pub fn check(&mut self, is_met: bool, goal: impl std::fmt::Display) {
        println!("{}: {goal}", if is_met { "met" } else { "MISSED" });
        self.missed += usize::from(!is_met);
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.missed == 0, "{} goals were missed", self.missed);
        Ok(())
    }
}
