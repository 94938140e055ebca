//! What `palo tune` and `palo compare` share: how a run is measured, and how the work is stopped.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use palo_tune::{Error, Reading, Transcript, read_instances};

use crate::failure::{Failure, to_stderr};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A file with an instance on each line, or a folder of them; each stands in turn for {instance}
    #[arg(long, value_name = "FILE", help_heading = "Runs")]
    pub instances: Option<PathBuf>,
    /// What a run costs: time, cpu, stdout (the last number printed), bytes (of output) or file:PATH (its size)
    /// [default: time]
    #[arg(long, value_name = "WHAT", value_parser = reading, help_heading = "Runs")]
    cost: Option<Reading>,
    /// Read the cost from the first group of this pattern's last match in the output
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, help_heading = "Runs")]
    cost_regex: Option<String>,
    /// A higher cost is better
    #[arg(long, visible_alias = "maximize", help_heading = "Runs")]
    pub maximise: bool,
    /// The bounds within which every cost or score lies, such as 0..1. With them, the plain mean is what is proven
    #[arg(long, value_name = "LOW..HIGH", value_parser = range, allow_hyphen_values = true, help_heading = "Runs")]
    pub range: Option<(f64, f64)>,
    /// End a run, and all that it started, after this long; it counts as the worst cost
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = "Runs")]
    pub timeout: Option<f64>,
    /// The exit codes that mean success, such as 10,20 for a SAT solver
    #[arg(long, value_name = "CODES", value_delimiter = ',', default_value = "0", help_heading = "Runs")]
    pub ok_exit: Vec<i32>,
}

impl RunArgs {
    pub fn cost(&self) -> Result<Reading, Failure> {
        let cost = match (&self.cost, &self.cost_regex) {
            (None | Some(Reading::LastNumber), Some(pattern)) => Reading::Pattern(pattern.clone()),
            (_, Some(_)) => return Err(Failure::input("--cost-regex reads a printed cost, but --cost names another")),
            (cost, None) => cost.clone().unwrap_or_default(),
        };
        if self.maximise && cost.is_time() {
            return Err(Failure::input("--maximise would seek the slowest run; give --cost stdout or --cost-regex"));
        }
        Ok(cost)
    }

    pub fn instances(&self) -> Result<Vec<String>, Failure> {
        Ok(self.instances.as_deref().map(read_instances).transpose()?.unwrap_or_default())
    }
}

pub fn reading(text: &str) -> Result<Reading, String> {
    match (text, text.split_once(':')) {
        ("time", _) => Ok(Reading::Time),
        ("cpu", _) => Ok(Reading::Cpu),
        ("stdout", _) => Ok(Reading::LastNumber),
        ("bytes", _) => Ok(Reading::Bytes),
        (_, Some(("file", path))) => Ok(Reading::File(path.into())),
        (_, Some(("regex", pattern))) => Ok(Reading::Pattern(pattern.into())),
        _ => Err("expected time, cpu, stdout, bytes, file:PATH or regex:PATTERN".into()),
    }
}

pub fn seconds(text: &str) -> Result<f64, String> {
    palo_tune::palo_run::parse_seconds(text)
        .filter(|seconds| *seconds > 0.0)
        .ok_or("expected a time above 0, such as 2.5, 90s, 10m or 8h".into())
}

/// A cost as a command could print it: `2.5`, `950ms` or `4MiB`.
pub fn quantity(text: &str) -> Result<f64, String> {
    palo_tune::palo_run::parse_quantity(text).ok_or("expected a number, such as 2.5, 950ms or 4MiB".into())
}

fn range(text: &str) -> Result<(f64, f64), String> {
    let (low, high) = text.split_once("..").ok_or("expected LOW..HIGH, such as 0..1")?;
    Some((quantity(low)?, quantity(high)?)).filter(|(low, high)| low < high).ok_or("LOW must be below HIGH".into())
}

/// `5%` or `0.05`.
pub fn share(text: &str) -> Result<f64, String> {
    let share =
        text.strip_suffix('%').map_or(text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share.ok().filter(|share| *share >= 0.0 && share.is_finite()).ok_or("expected a share such as 5% or 0.05".into())
}

/// A flag that Ctrl-C and SIGTERM set.
pub fn stop_on_signal() -> Result<&'static AtomicBool, Failure> {
    static STOP: AtomicBool = AtomicBool::new(false);
    // The handler would undo nohup. Without one a signal kills us, and the library still ends our children.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    if ignored.is_none_or(|signals| signals & 1 == 0) {
        ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed)).map_err(Failure::run)?;
    }
    Ok(&STOP)
}

/// Shows a run that failed on standard error, which is the only place for it.
pub fn show(transcript: &Transcript) {
    to_stderr("note: this run failed:");
    show_after_first_line(&transcript.to_string());
}

fn show_after_first_line(text: &str) {
    text.lines().skip(1).for_each(|line| to_stderr(format_args!("  {line}")));
}

/// Prints a failed command's output, and gives the failure.
pub fn failure(cause: Error) -> Failure {
    match cause {
        Error::File(_) | Error::Proof(_) | Error::Setting(_) => Failure::input(cause),
        Error::Interrupted => {
            to_stderr("interrupted");
            std::process::exit(130)
        }
        _ => {
            let text = cause.to_string();
            show_after_first_line(&text);
            Failure::run(text.lines().next().unwrap_or_default())
        }
    }
}
