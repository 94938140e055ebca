//! What experiments share: paths, the built binary, peers' Python, and measuring a process.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};
use cpu_time::ProcessTime;
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};

/// Data or a peer that is not on this machine. An experiment that ends with it is skipped, and has not failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub String);

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A folder of the public data sets, which are not in the repository: under `$PALO_DATA`, or else `../shared/data`.
pub fn data(folder: &str) -> Result<PathBuf> {
    let base = std::env::var_os("PALO_DATA").map_or_else(|| root().join("../shared/data"), PathBuf::from);
    let path = base.join(folder);
    ensure!(path.exists(), Missing(format!("there is no {folder} among the data sets; set PALO_DATA to their folder")));
    Ok(path)
}

/// Builds the `palo` binary with optimisation, and returns its path.
pub fn palo() -> Result<PathBuf> {
    let build = ["build", "--quiet", "--release", "--workspace", "--bin", "palo"];
    output(Command::new(env!("CARGO")).current_dir(root()).args(build))?;
    Ok(target()?.join("release/palo"))
}

/// A Python that has `packages`, in an environment called `name` under the target folder.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let environment = target()?.join("python").join(name);
    let python = environment.join("bin/python");
    if !python.exists() {
        require("Python with venv", Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    require(&packages.join(" "), Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
    Ok(python)
}

/// Runs a command that finds or installs a peer, which is [`Missing`] if that fails.
pub fn require(peer: &str, command: &mut Command) -> Result<String> {
    output(command).with_context(|| Missing(format!("it needs {peer}")))
}

/// The processor, as a page names it.
pub fn hardware() -> String {
    let linux = std::fs::read_to_string("/proc/cpuinfo")
        .ok()
        .and_then(|text| Some(text.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.to_owned()));
    let model = linux.or_else(|| output(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"])).ok());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{cores} cores of {}", model.as_deref().map_or(std::env::consts::ARCH, str::trim))
}

pub fn target() -> Result<PathBuf> {
    Ok(cargo_metadata::MetadataCommand::new().current_dir(root()).no_deps().exec()?.target_directory.into())
}

/// What a command prints, if it succeeds. A program that is not installed is [`Missing`].
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|fault| match fault.kind() {
        ErrorKind::NotFound => anyhow!(Missing(format!("{} is not installed", command.get_program().display()))),
        _ => anyhow!(fault).context(format!("cannot run {command:?}")),
    })?;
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

/// Runs a program under GNU time (Debian's package `time`), and discards what it prints.
pub fn cost(program: &Path, arguments: &[&str]) -> Result<Cost> {
    cost_in(Path::new("."), program, arguments)
}

/// The same in a folder. As in a shell, the arguments may end with `<` and a file.
pub fn cost_in(folder: &Path, program: &Path, arguments: &[&str]) -> Result<Cost> {
    let (arguments, input) = match arguments {
        [arguments @ .., "<", file] => (arguments, std::fs::File::open(folder.join(file))?.into()),
        _ => (arguments, Stdio::null()),
    };
    // A direct child would count this process's memory as its own, and GNU time rounds its times to hundredths.
    let (report, mut command) = (tempfile::NamedTempFile::new()?, Command::new("time"));
    command.args(["--format", "%M", "--output"]).arg(report.path()).arg(program).args(arguments);
    let (began, before) = (Instant::now(), children_cpu_seconds()?);
    output(command.current_dir(folder).stdin(input).stdout(Stdio::null()))?;
    let (seconds, cpu_seconds) = (began.elapsed().as_secs_f64(), children_cpu_seconds()? - before);
    let kilobytes: f64 = std::fs::read_to_string(report.path())?.trim().parse()?;
    Ok(Cost { seconds, cpu_seconds, megabytes: kilobytes / 1024.0 })
}

/// The CPU seconds of all the processes that this one has waited for.
pub fn children_cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The CPU seconds that some work takes in this process, at its quickest.
pub fn least_cpu_seconds(repeats: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..repeats).try_fold(f64::MAX, |least, _| {
        let began = ProcessTime::now();
        work()?;
        Ok(least.min(began.elapsed().as_secs_f64()))
    })
}

pub fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work)
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MAX, f64::min)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().collect::<palo_stats::Moments>().mean()
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}
