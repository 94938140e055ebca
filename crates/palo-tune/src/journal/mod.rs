//! The journal: a header, and then a line for each of a tuner's facts, from which it is brought back to where it was.

mod header;
mod lines;
mod program;
mod status;
mod version_1;

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use palo_files::{Fingerprint, Lock, Replacement};

pub use self::status::Status;
use self::{
    header::Header,
    lines::{Contents, HEADER, LINE, Line},
    program::Program,
};
use crate::{Configuration, Error, Options, Settings, Space, Target, tuner::Fact};

/// A killed process loses nothing that it wrote. A power cut loses about this much, but never a spent share of δ.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// What must be as it was for a journal to go on.
type Question<'a> = (&'a Space, &'a Target, &'a Settings);

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    _lock: Lock,
    program: Program,
    /// How many of the tuner's facts it holds.
    facts: usize,
    synced: Instant,
}

/// A journal that has been read, and not yet touched.
pub(crate) struct Unopened {
    path: PathBuf,
    lock: Lock,
    program: Program,
    facts: usize,
    text: String,
}

impl Journal {
    /// Reads a journal of any version, or begins one, and keeps every other tuner out of it.
    pub fn read(
        path: &Path,
        question @ (space, target, settings): Question,
        options: &Options,
    ) -> Result<(Unopened, Vec<Fact<Configuration>>), Error> {
        let name = path.display().to_string();
        let fault = |cause: String| palo_files::Error::new(&name, cause);
        if path.exists() && !path.is_file() {
            return Err(fault("a journal must be an ordinary file".into()).into());
        }
        let lock = Lock::take(path)?;
        let wanted = Header::new(question);
        let (header, mut lines) = match if path.exists() { lines::read(path)? } else { Contents::Empty } {
            Contents::Empty => (wanted, Vec::new()),
            Contents::Version1(lines) => {
                let facts = version_1::convert(&name, &lines, question)?;
                (wanted, facts.into_iter().map(|fact| Line::of(space, fact)).collect())
            }
            Contents::Current(header, lines) => {
                header.agrees_with(&wanted).map_err(fault)?;
                (*header, lines)
            }
        };

        let (program, news) = Program::compare(&lines, options, target).map_err(fault)?;
        lines.extend(news);
        let also = Fingerprint::of(&serde_json::json!(target.also).to_string());
        let sitting = Line::Sitting { runs: settings.runs, seconds: settings.seconds, also };
        let last = lines.iter().rfind(|line| matches!(line, Line::Sitting { .. }));
        if last.is_none_or(|last| LINE.seal(last) != LINE.seal(&sitting)) {
            lines.push(sitting);
        }
        let text = HEADER.seal(&header) + &lines.iter().map(|line| LINE.seal(line)).collect::<String>();
        let facts = lines::facts(lines, space, also).map_err(fault)?;
        Ok((Unopened { path: path.to_owned(), lock, program, facts: facts.len(), text }, facts))
    }

    /// Appends those of the tuner's facts that are new.
    pub fn write(&mut self, space: &Space, facts: &[Fact<Configuration>]) -> Result<(), Error> {
        let new = &facts[std::mem::replace(&mut self.facts, facts.len())..];
        let is_due = self.synced.elapsed() > SYNC_EVERY || new.iter().any(|fact| matches!(fact, Fact::Opened { .. }));
        let mut lines = self.program.rewritten(is_due);
        lines.extend(new.iter().map(|fact| Line::of(space, fact.clone())));
        self.append(&lines, is_due)
    }

    pub fn close(&mut self) -> Result<(), Error> {
        let lines = self.program.rewritten(true);
        self.append(&lines, true)
    }

    fn append(&mut self, lines: &[Line], syncs: bool) -> Result<(), Error> {
        let text: String = lines.iter().map(|line| LINE.seal(line)).collect();
        self.file.write_all(text.as_bytes()).map_err(unwritable(&self.path))?;
        if syncs {
            self.file.sync_data().map_err(unwritable(&self.path))?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}

impl Unopened {
    /// Replaces the file at once, which makes it private, converts it, and drops a line that a kill tore.
    pub fn open(self) -> Result<Journal, Error> {
        let Self { path, lock, program, facts, text } = self;
        Replacement::begin_private(&path)?.finish(text.as_bytes())?;
        let file = File::options().append(true).open(&path).map_err(unwritable(&path))?;
        Ok(Journal { path, file, _lock: lock, program, facts, synced: Instant::now() })
    }
}

fn unwritable(path: &Path) -> impl FnOnce(std::io::Error) -> Error + use<> {
    Error::system(format!("cannot write {}", path.display()))
}
