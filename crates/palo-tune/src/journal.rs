//! The journal: a line for each finished run, from which a tuner is brought back to where it was.
//!
//! A tuner's choices depend only on its settings and on the results, so no other state is stored.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    time::{Duration, Instant},
};

use palo_files::{Fingerprint, Format, Lock, Source};
use serde::{Deserialize, Serialize};

use crate::{Error, Measured, Run};

const HEADER: Format = Format { name: "tuning journal", version: 1 };
const ENTRY: Format = Format { name: "run", version: 1 };
/// A killed process loses nothing that it wrote. A power cut loses about this much.
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// A line can quote a failed command, which the system limits to far less.
const LONGEST_LINE: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// Each thing that must be as it was, by the name that a message gives it.
    pub terms: BTreeMap<String, Fingerprint>,
    /// The jobs that the runs were planned for. A resumed search keeps that plan, with however many it has.
    pub jobs: usize,
}

impl Header {
    fn agrees_with(&self, wanted: &Self) -> Result<(), String> {
        match wanted.terms.iter().find(|(term, print)| self.terms.get(*term) != Some(print)) {
            Some((term, _)) => {
                Err(format!("it was begun with a different {term}; repeat the same command, or name a new journal"))
            }
            None => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: u64,
    asked: Fingerprint,
    measured: Measured,
}

pub(crate) struct Journal {
    name: String,
    file: File,
    _lock: Lock,
    entries: HashMap<u64, Entry>,
    synced: Instant,
    pub jobs: usize,
}

impl Journal {
    /// Opens or begins a journal, and keeps every other tuner out of it until this is dropped.
    pub fn open(path: &Path, header: &Header) -> Result<Self, Error> {
        let name = path.display().to_string();
        let fault = |cause: &dyn std::fmt::Display| palo_files::Error::new(&name, cause);
        if path.exists() && !path.is_file() {
            return Err(fault(&"a journal must be an ordinary file").into());
        }
        let _lock = Lock::take(path)?;
        let file = File::options().read(true).append(true).create(true).open(path).map_err(|cause| fault(&cause))?;
        let (entries, synced) = (HashMap::new(), Instant::now());
        let mut journal = Self { name, file, _lock, entries, synced, jobs: header.jobs };
        let whole = journal.read(header)?;
        journal.file.set_len(whole).map_err(journal.unwritable())?;
        if whole == 0 {
            journal.append(&HEADER.seal(header))?;
        }
        Ok(journal)
    }

    /// Gives the length of the whole lines. A kill can tear the last, even if that is the header.
    fn read(&mut self, wanted: &Header) -> Result<u64, palo_files::Error> {
        let fault = |cause: &dyn std::fmt::Display| palo_files::Error::new(&self.name, cause);
        let (mut reader, mut whole) = (BufReader::new(&self.file), 0);
        for number in 1.. {
            let mut line = Vec::new();
            let len = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(|cause| fault(&cause))?;
            if !line.ends_with(b"\n") {
                let is_torn = if number == 1 {
                    HEADER.seal(wanted).as_bytes().starts_with(&line)
                } else {
                    (len as u64) < LONGEST_LINE
                };
                return if is_torn { Ok(whole) } else { Err(fault(&"it is not a tuning journal")) };
            }
            whole += len as u64;
            let line = Source::from_bytes(&self.name, line);
            if number == 1 {
                let header: Header = HEADER.open(line)?;
                header.agrees_with(wanted).map_err(|cause| fault(&cause))?;
                self.jobs = header.jobs;
            } else {
                let entry: Entry = ENTRY.open(line).map_err(|cause| cause.at(number))?;
                self.entries.insert(entry.id, entry);
            }
        }
        Ok(whole)
    }

    /// The result of a run that was done before.
    pub fn recall(&mut self, run: &Run) -> Result<Option<Measured>, Error> {
        match self.entries.remove(&run.id) {
            Some(entry) if entry.asked != asked(run) => {
                let cause = format!(
                    "run {} was planned differently; another release or kind of machine wrote it, so finish it there, or name a new journal",
                    run.id
                );
                Err(palo_files::Error::new(&self.name, cause).into())
            }
            entry => Ok(entry.map(|entry| entry.measured)),
        }
    }

    pub fn record(&mut self, run: &Run, measured: Measured) -> Result<(), Error> {
        self.append(&ENTRY.seal(&Entry { id: run.id, asked: asked(run), measured }))
    }

    fn append(&mut self, line: &str) -> Result<(), Error> {
        self.file.write_all(line.as_bytes()).map_err(self.unwritable())?;
        if self.synced.elapsed() > SYNC_EVERY {
            self.file.sync_data().map_err(self.unwritable())?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    fn unwritable(&self) -> impl FnOnce(std::io::Error) -> Error + use<> {
        Error::system(format!("cannot write {}", self.name))
    }
}

fn asked(run: &Run) -> Fingerprint {
    Fingerprint::of(&format!("{:?} {} {}", run.configuration.0, run.instance, run.seed))
}
