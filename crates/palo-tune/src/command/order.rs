//! One run with all its blanks filled in, and how its cost is read. It can be carried out here or on another machine.

use std::sync::atomic::AtomicBool;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::{
    capture::finite,
    process::{Finished, Launch},
    stamp::Stamp,
    template::{Values, fill_text},
};
use crate::{Ending, Error, Measured};

/// A number that is read from a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    /// Seconds on the wall clock.
    #[default]
    Time,
    /// Seconds of CPU time, with that of the children that it waited for.
    Cpu,
    /// The last number on standard output.
    LastNumber,
    /// The first group, or else the whole, of this pattern's last match on standard output, or else standard error.
    Pattern(String),
    /// The bytes of standard output.
    Bytes,
    /// The bytes of this file, whose name may have placeholders.
    File(String),
    /// `cost` or `cost time`, as irace's target runners print. `Inf` rejects the configuration.
    Runner,
}

impl Reading {
    /// Whether it is a time that we take ourselves.
    pub fn is_time(&self) -> bool {
        matches!(self, Self::Time | Self::Cpu)
    }

    pub(crate) fn filled(&self, values: Values) -> Self {
        match self {
            Self::File(name) => Self::File(fill_text(name, values).unwrap_or_default()),
            other => other.clone(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Self::Pattern(pattern) = self { compiled(pattern).map(drop).map_err(Error::Setting) } else { Ok(()) }
    }

    fn of(&self, finished: &Finished) -> Result<f64, String> {
        match self {
            Self::Time => Ok(finished.seconds),
            // The clock's tick is a microsecond, and a ratio needs more than nothing.
            Self::Cpu => Ok(finished.cpu_seconds.max(1e-6)),
            Self::LastNumber => finished.stdout.last_number(),
            Self::Bytes => Ok(finished.stdout.len as f64),
            Self::File(path) => {
                std::fs::metadata(path).map(|about| about.len() as f64).map_err(|cause| format!("{path}: {cause}"))
            }
            Self::Pattern(pattern) => {
                let (regex, texts) = (compiled(pattern)?, [finished.stdout.text(), finished.stderr.text()]);
                let found = texts.iter().find_map(|text| regex.captures_iter(text).last());
                let found = found.ok_or_else(|| format!("it printed nothing that matches {pattern}"))?;
                finite(found.iter().skip(1).flatten().next().map_or(&found[0], |group| group.as_str()))
            }
            Self::Runner => runner_numbers(finished).map(|(cost, _)| cost),
        }
    }
}

fn compiled(pattern: &str) -> Result<Regex, String> {
    let last_line = |cause: regex::Error| cause.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    regex.map_err(|cause| format!("{pattern} is not a regular expression: {}", last_line(cause)))
}

fn runner_numbers(finished: &Finished) -> Result<(f64, Option<f64>), String> {
    match finished.stdout.text().split_whitespace().collect::<Vec<_>>()[..] {
        [cost] | [cost, _] if cost.parse() == Ok(f64::INFINITY) => Ok((f64::INFINITY, None)),
        [cost] => Ok((finite(cost)?, None)),
        [cost, time] => Ok((finite(cost)?, Some(finite(time)?.max(0.0)))),
        _ => Err("a target runner must print its cost, or its cost and time, and nothing else".into()),
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Order {
    pub launch: Launch,
    pub ok_exits: Vec<i32>,
    pub cost: Reading,
    pub size: Option<Reading>,
    pub check: Option<Launch>,
    /// The time at which a target runner was told to give up.
    pub bound: Option<f64>,
    /// The measured files that are as this configuration's build left them. The run must write any other.
    pub built: Vec<String>,
}

impl Order {
    pub fn carry_out(&self, stop: &AtomicBool) -> Result<Measured, Error> {
        let mut files = self.measured_files();
        files.retain(|file| !self.built.contains(file));
        let leftovers: Vec<_> = files.iter().filter_map(|path| Some((path, Stamp::settled(path)?))).collect();
        let finished = self.launch.run(stop)?;
        let mut measured = Measured::new(Ending::TimedOut, finished.seconds);
        let Some(status) = finished.status else { return Ok(measured) };
        let is_ok = |code: &i32| self.ok_exits.contains(code) || self.ok_exits.is_empty() && *code == 0;
        let code = status.code().filter(is_ok).ok_or_else(|| format!("it ended with {status}"));
        let stale = leftovers.iter().find(|(path, before)| Stamp::of(path) == Some(*before));
        let code = code.and_then(|code| {
            stale.map_or(Ok(code), |(path, _)| {
                Err(format!("it did not write {path}, which is from an earlier run or build"))
            })
        });
        let size = self.size.as_ref().map(|size| size.of(&finished)).transpose();
        let (code, cost, size) = match code.and_then(|code| Ok((code, self.cost.of(&finished)?, size?))) {
            Ok(readings) => readings,
            Err(cause) => {
                return Ok(Measured { ending: Ending::Crashed(self.launch.complaint(cause, &finished)), ..measured });
            }
        };
        if self.cost == Reading::Runner {
            measured.seconds = runner_numbers(&finished).ok().and_then(|(_, time)| time).unwrap_or(finished.seconds);
        }
        let ending = if cost.is_infinite() {
            Ending::Rejected(self.launch.complaint("it printed Inf", &finished))
        } else if self.bound.is_some_and(|bound| measured.seconds >= bound) {
            return Ok(measured);
        } else {
            self.objection(stop)?.map_or(Ending::Cost(cost), Ending::Rejected)
        };
        Ok(Measured { ending, answer: Some([code as u64, finished.stdout.digest()]), size, ..measured })
    }

    /// The files whose sizes are read after the run.
    pub fn measured_files(&self) -> Vec<String> {
        let file = |reading: &Reading| if let Reading::File(path) = reading { Some(path.clone()) } else { None };
        self.size.iter().chain([&self.cost]).filter_map(file).collect()
    }

    fn objection(&self, stop: &AtomicBool) -> Result<Option<String>, Error> {
        self.check.as_ref().map_or(Ok(None), |check| failure("the check", check, stop))
    }

    /// The arguments that carry it out as one step of the current Slurm allocation.
    pub fn as_slurm_step(&self, worker: &[String]) -> Launch {
        let srun = ["srun", "--quiet", "--nodes=1", "--ntasks=1", "--exact", "--input=none"].map(str::to_owned);
        let order = serde_json::to_string(self).expect("an order is JSON");
        Launch { words: [&srun[..], worker, &[order]].concat(), ..Launch::default() }
    }
}

/// Runs an untimed step, and says what went wrong with it, if anything.
pub(crate) fn failure(step: &str, launch: &Launch, stop: &AtomicBool) -> Result<Option<String>, Error> {
    let finished = launch.run(stop)?;
    Ok(match finished.status {
        Some(status) if status.success() => None,
        Some(status) => Some(launch.complaint(format_args!("{step} ended with {status}"), &finished)),
        None => Some(launch.complaint(format_args!("{step} timed out"), &finished)),
    })
}

/// The worker's side of a Slurm step: carries out the order that it was given, and returns the line to print.
///
/// Times are taken here, because `srun` adds a tenth of a second or more.
pub fn carry_out_step(order: &str, stop: &AtomicBool) -> Result<String, Error> {
    let order: Order =
        serde_json::from_str(order).map_err(|cause| Error::Setting(format!("this is not an order: {cause}")))?;
    Ok(serde_json::to_string(&order.carry_out(stop)?).expect("a measurement is JSON"))
}
