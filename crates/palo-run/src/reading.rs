//! The numbers that are read from a run: its cost, and a second measure.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{
    capture::finite,
    error::Error,
    fault::Fault,
    process::Finished,
    template::{Values, fill_text},
};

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

    /// The same, with the placeholders of a file's name filled in.
    pub fn filled(&self, values: Values) -> Self {
        match self {
            Self::File(name) => Self::File(fill_text(name, values).unwrap_or_default()),
            other => other.clone(),
        }
    }

    /// Refuses a pattern that is not a regular expression.
    pub fn check(&self) -> Result<(), Error> {
        if let Self::Pattern(pattern) = self { compiled(pattern).map(drop).map_err(Error::Setting) } else { Ok(()) }
    }

    pub(crate) fn of(&self, finished: &Finished) -> Result<f64, Fault> {
        match self {
            Self::Time => Ok(finished.seconds),
            // The clock's tick is a microsecond, and a ratio needs more than nothing.
            Self::Cpu => Ok(finished.cpu_seconds.max(1e-6)),
            Self::LastNumber => finished.stdout.last_number(),
            Self::Bytes => Ok(finished.stdout.len as f64),
            Self::File(path) => std::fs::metadata(path)
                .map(|about| about.len() as f64)
                .map_err(|cause| Fault::new("its file cannot be measured").noting(format_args!("{path}: {cause}"))),
            Self::Pattern(pattern) => {
                let regex = compiled(pattern).map_err(|cause| Fault::new("the pattern is wrong").noting(cause))?;
                let texts = [finished.stdout.text(), finished.stderr.text()];
                let found = texts.iter().find_map(|text| regex.captures_iter(text).last());
                let found =
                    found.ok_or_else(|| Fault::new("it printed nothing that matches the pattern").noting(pattern))?;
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

pub(crate) fn runner_numbers(finished: &Finished) -> Result<(f64, Option<f64>), Fault> {
    match finished.stdout.text().split_whitespace().collect::<Vec<_>>()[..] {
        [cost] | [cost, _] if cost.parse() == Ok(f64::INFINITY) => Ok((f64::INFINITY, None)),
        [cost] => Ok((finite(cost)?, None)),
        [cost, time] => Ok((finite(cost)?, Some(finite(time)?.max(0.0)))),
        _ => Err(Fault::new("a target runner must print its cost, or its cost and time, and nothing else")),
    }
}
