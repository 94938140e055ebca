//! The journal: a line for each finished run, from which a tuner is brought back to where it was.
//!
//! A tuner's choices depend only on its settings and on the results, so no other state is stored.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{File, TryLockError},
    io::{Read, Write},
    path::Path,
    time::{Duration, Instant},
};

use palo_files::{Fingerprint, Format, Source};
use serde::{Deserialize, Serialize};

use crate::{Error, Measured, Run};

const HEADER: Format = Format { name: "tuning journal", version: 1 };
const ENTRY: Format = Format { name: "run", version: 1 };
/// A killed process loses nothing that it wrote. A power cut loses about this much.
const SYNC_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// Each thing that must be as it was, by the name that a message gives it.
    pub terms: BTreeMap<String, Fingerprint>,
    /// The jobs that the runs were planned for. A resumed search keeps that plan, with however many it has.
    pub jobs: usize,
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
    entries: HashMap<u64, Entry>,
    synced: Instant,
    pub jobs: usize,
}

impl Journal {
    /// Opens or begins a journal, and keeps every other tuner out of it until this is dropped.
    pub fn open(path: &Path, header: &Header) -> Result<Self, Error> {
        let name = path.display().to_string();
        let fault = |cause: &dyn std::fmt::Display| palo_files::Error::new(&name, cause);
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(|cause| fault(&cause))?;
        file.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => fault(&"it is in use by another tuner"),
            TryLockError::Error(cause) => fault(&cause),
        })?;
        if !file.metadata().is_ok_and(|about| about.is_file()) {
            return Err(fault(&"a journal must be an ordinary file").into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|cause| fault(&cause))?;

        // A kill can tear the last line, even if that is the header.
        let sealed = HEADER.seal(header);
        let is_new = bytes.len() < sealed.len() && sealed.as_bytes().starts_with(&bytes);
        let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut journal = Self { name, file, entries: HashMap::new(), synced: Instant::now(), jobs: header.jobs };
        if !is_new {
            journal.read(&bytes[..whole], header)?;
        }
        journal.file.set_len(whole as u64).map_err(journal.unwritable())?;
        if is_new {
            journal.append(&sealed)?;
        }
        Ok(journal)
    }

    fn read(&mut self, bytes: &[u8], wanted: &Header) -> Result<(), palo_files::Error> {
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n').map(|line| Source::from_bytes(&self.name, line));
        let first = lines.next().ok_or_else(|| palo_files::Error::new(&self.name, "it is not a tuning journal"))?;
        let header: Header = HEADER.open(first)?;
        if let Some((term, _)) = wanted.terms.iter().find(|(term, print)| header.terms.get(*term) != Some(print)) {
            let cause = format!("it was begun with a different {term}; repeat the same command, or name a new journal");
            return Err(palo_files::Error::new(&self.name, cause));
        }
        self.jobs = header.jobs;
        for (line, number) in lines.zip(2..) {
            let entry: Entry = ENTRY.open(line).map_err(|cause| cause.at(number))?;
            self.entries.insert(entry.id, entry);
        }
        Ok(())
    }

    /// The result of a run that was done before.
    pub fn recall(&mut self, run: &Run) -> Result<Option<Measured>, Error> {
        match self.entries.remove(&run.id) {
            Some(entry) if entry.asked != asked(run) => {
                let cause =
                    format!("run {} was planned differently; another release or kind of machine wrote it", run.id);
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
