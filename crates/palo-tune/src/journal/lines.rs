//! A journal's lines, and reading them.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use palo_files::{Error, Fingerprint, Format, Source};
use serde::{Deserialize, Serialize};

use super::header::{Header, Values, values};
use crate::{Configuration, Space, tuner::Fact};

pub(super) const HEADER: Format = Format { name: "tuning journal", version: 2 };
pub(super) const LINE: Format = Format { name: "line", version: 2 };
const LONGEST_LINE: u64 = 64 << 20;
/// How the header of every version begins.
const BEGINNING: &[u8] = br#"{"format":"tuning journal","version":"#;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Line {
    Fact(Fact<Values>),
    /// The budget from here on, and a hash of what the second measure is.
    Sitting {
        runs: Option<u64>,
        seconds: Option<f64>,
        also: Fingerprint,
    },
    /// Hashes of the names of the command's files, and of their contents.
    Files(BTreeMap<Fingerprint, Fingerprint>),
    /// This one of them changed while the command ran, so it is an output.
    Rewritten(Fingerprint),
}

pub(super) enum Contents {
    Empty,
    Version1(Vec<Vec<u8>>),
    Current(Box<Header>, Vec<Line>),
}

impl Line {
    pub fn of(space: &Space, fact: Fact<Configuration>) -> Self {
        let Ok(fact) = fact.try_map(|configuration| Ok::<_, Infallible>(values(space, &configuration)));
        Self::Fact(fact)
    }
}

/// Reads the whole lines. A kill can tear the last, and in version 1 even the header.
pub(super) fn read(path: &Path) -> Result<Contents, Error> {
    let name = path.display().to_string();
    let fault = |cause: &dyn std::fmt::Display| Error::new(&name, cause);
    let mut reader = BufReader::new(File::open(path).map_err(|cause| fault(&cause))?);
    let mut lines: Vec<Vec<u8>> = Vec::new();
    loop {
        let mut line = Vec::new();
        let len = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(|cause| fault(&cause))?;
        let is_first_torn = || BEGINNING.starts_with(&line) || line.starts_with(&[BEGINNING, b"1,"].concat());
        if line.ends_with(b"\n") && (!lines.is_empty() || line.starts_with(BEGINNING)) {
            lines.push(line);
        } else if (len as u64) < LONGEST_LINE && (!lines.is_empty() || is_first_torn()) {
            break;
        } else {
            // The envelope can name another kind of stored file, or a later version.
            let named = HEADER.open::<serde::de::IgnoredAny>(Source::from_bytes(&name, line.clone())).err();
            return Err(named
                .filter(|_| line.starts_with(b"{\"format\""))
                .unwrap_or(fault(&"it is not a tuning journal")));
        }
    }
    let Some(first) = lines.first() else { return Ok(Contents::Empty) };
    if first[BEGINNING.len()..].starts_with(b"1,") {
        return Ok(Contents::Version1(lines));
    }
    let header = HEADER.open(Source::from_bytes(&name, first.clone()))?;
    let open = |(line, number)| LINE.open(Source::from_bytes(&name, line)).map_err(|cause| cause.at(number));
    Ok(Contents::Current(header, lines.into_iter().zip(1..).skip(1).map(open).collect::<Result<_, _>>()?))
}

/// The facts among some lines. A second measure is dropped unless it is the one that is `wanted` now.
pub(super) fn facts(lines: Vec<Line>, space: &Space, wanted: Fingerprint) -> Result<Vec<Fact<Configuration>>, String> {
    let configuration = |stored: Values| {
        let texts = stored.iter().map(|(name, value)| (name.as_str(), value.to_string())).collect();
        let configuration = space.configuration(&texts)?;
        let is_same = values(space, &configuration) == stored;
        if is_same { Ok(configuration) } else { Err("its parameters had other types or conditions".to_owned()) }
    };
    let refusal = |cause| format!("it has a run that this space or start does not allow ({cause}); name a new journal");
    let (mut facts, mut is_wanted) = (Vec::new(), false);
    for line in lines {
        match line {
            Line::Sitting { also, .. } => is_wanted = also == wanted,
            Line::Fact(mut fact) => {
                if let Fact::Ran { measured, .. } = &mut fact {
                    measured.also.take_if(|_| !is_wanted);
                }
                facts.push(fact.try_map(configuration).map_err(refusal)?);
            }
            Line::Files(_) | Line::Rewritten(_) => {}
        }
    }
    Ok(facts)
}
