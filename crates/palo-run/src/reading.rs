//! The numbers that are read from a run: its cost, and a second measure.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{
    error::Error,
    fault::Fault,
    printed::{Context, last_number, matched},
    process::Finished,
    template::{Values, fill_text},
};

/// A number that is read from a run. A printed time becomes seconds, and a printed size bytes.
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
    /// `cost` or `cost time`, as irace's target runners print. `Inf` rejects the configuration. As under irace, the
    /// command's words are joined into a line for `sh`, and its standard error is read with its output.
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

    /// The number, and its surroundings if it was printed.
    pub(crate) fn of(&self, finished: &Finished) -> Result<(f64, Context), Fault> {
        let number = match self {
            Self::LastNumber => return last_number(&finished.stdout.text()),
            Self::Pattern(pattern) => {
                let regex = compiled(pattern).map_err(|cause| Fault::new("the pattern is wrong").noting(cause))?;
                let found = [&finished.stdout, &finished.stderr].iter().find_map(|it| matched(&regex, &it.text()));
                return found
                    .ok_or_else(|| Fault::new("it printed nothing that matches the pattern").noting(pattern))?;
            }
            Self::Time => finished.seconds,
            // The clock's tick is a microsecond, and a ratio needs more than nothing.
            Self::Cpu => finished.cpu_seconds.max(1e-6),
            Self::Bytes => finished.stdout.len as f64,
            Self::File(path) => {
                let unknown = |cause| Fault::new("its file cannot be measured").noting(format_args!("{path}: {cause}"));
                std::fs::metadata(path).map_err(unknown)?.len() as f64
            }
            Self::Runner => runner_numbers(finished)?.0,
        };
        Ok((number, Context::default()))
    }
}

fn compiled(pattern: &str) -> Result<Regex, String> {
    let last_line = |cause: regex::Error| cause.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    regex.map_err(|cause| format!("{pattern} is not a regular expression: {}", last_line(cause)))
}

pub(crate) fn runner_numbers(finished: &Finished) -> Result<(f64, Option<f64>), Fault> {
    let finite = |word: &str| {
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| Fault::new("what it printed is not a finite number"))
    };
    match finished.stdout.text().split_whitespace().collect::<Vec<_>>()[..] {
        [cost] | [cost, _] if cost.parse() == Ok(f64::INFINITY) => Ok((f64::INFINITY, None)),
        [cost] => Ok((finite(cost)?, None)),
        [cost, time] => Ok((finite(cost)?, Some(finite(time)?.max(0.0)))),
        _ => Err(Fault::new("a target runner must print its cost, or its cost and time, and nothing else")),
    }
}
