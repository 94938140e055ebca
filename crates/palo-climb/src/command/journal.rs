//! The journal: a header, and then a line for each of the climb's facts. A kill can tear only the last line.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use palo_files::{Error, Format, Replacement, Source};
use serde::{Deserialize, Serialize};

use super::{at, measuring::Measuring};
use crate::{Climb, Fact, Settings, fact::Event};

const HEADER: Format = Format { name: "climb journal", version: 1 };
const LINE: Format = Format { name: "line", version: 1 };
/// A killed process loses nothing that it wrote. A power cut loses about this much, but never a spent share of δ.
const SYNC_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub settings: Settings,
    pub measuring: Measuring,
    /// Where the start was.
    pub candidate: PathBuf,
    /// How long measuring the start took, with its build and its checks.
    pub opening_seconds: f64,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    /// How many of the climb's facts it holds.
    facts: usize,
    synced: Instant,
}

/// What a journal holds, and the length of its whole lines.
pub(super) fn read(path: &Path) -> Result<(Header, Climb, u64), Error> {
    let (name, bytes) = (path.display().to_string(), fs::read(path).map_err(at(path))?);
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let header: Header = HEADER.open(Source::from_bytes(&name, lines.next().unwrap_or_default().to_vec()))?;
    let open =
        |(line, number): (&[u8], u64)| LINE.open(Source::from_bytes(&name, line.to_vec())).map_err(|it| it.at(number));
    let facts: Vec<Fact> = lines.filter(|line| line.ends_with(b"\n")).zip(2..).map(open).collect::<Result<_, _>>()?;
    let climb = Climb::recall(header.settings.clone(), facts).map_err(|cause| cause.to_string());
    let climb = climb.and_then(|climb| if climb.is_ready() { Ok(climb) } else { Err("it is cut short".into()) });
    let climb = climb.map_err(|cause| Error::new(&name, format_args!("it is damaged: {cause}")))?;
    Ok((header, climb, bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last as u64 + 1)))
}

impl Journal {
    pub fn create(path: &Path, header: &Header, facts: &[Fact]) -> Result<Self, Error> {
        let text = HEADER.seal(header) + &lines(facts);
        Replacement::begin_private(path)?.finish(text.as_bytes())?;
        Self::open(path, text.len() as u64, facts.len())
    }

    /// For appending after its first `len` bytes, which hold so many `facts`.
    pub fn open(path: &Path, len: u64, facts: usize) -> Result<Self, Error> {
        let file = File::options().append(true).open(path).map_err(at(path))?;
        if file.metadata().map_err(at(path))?.len() > len {
            file.set_len(len).map_err(at(path))?;
        }
        Ok(Self { path: path.to_owned(), file, facts, synced: Instant::now() })
    }

    /// Appends those of the climb's facts that are new.
    pub fn write(&mut self, facts: &[Fact]) -> Result<(), Error> {
        let new = &facts[self.facts..];
        self.file.write_all(lines(new).as_bytes()).map_err(at(&self.path))?;
        self.facts = facts.len();
        let must_last =
            |Fact(event): &Fact| matches!(event, Event::Opened { .. } | Event::Decided { .. } | Event::Concluded(_));
        if self.synced.elapsed() > SYNC_EVERY || new.iter().any(must_last) {
            self.file.sync_data().map_err(at(&self.path))?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    /// The seconds since anything was last written.
    pub fn idle_seconds(&self) -> Option<f64> {
        Some(self.file.metadata().ok()?.modified().ok()?.elapsed().ok()?.as_secs_f64())
    }
}

fn lines(facts: &[Fact]) -> String {
    facts.iter().map(|fact| LINE.seal(fact)).collect()
}
