//! The state of a comparison or a climb: its question, and then a line for each thing that has happened.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use palo_files::{Error, Format, Lock, Replacement, Source};
use pyo3::prelude::*;
use serde_json::{Value, value::RawValue};

use crate::exchange::{bad_state, options};

const HEADER: Format = Format { name: "palo python state", version: 1 };
const LINE: Format = Format { name: "line", version: 1 };

type Question = BTreeMap<String, Value>;

#[pyclass]
pub struct Log {
    path: PathBuf,
    open: Option<(File, Lock)>,
    /// The JSON of the lines that it had when it was opened.
    #[pyo3(get)]
    earlier: Vec<String>,
}

#[pymethods]
impl Log {
    /// Begins a state, or opens one that was begun with the same `question`.
    #[new]
    fn new(path: PathBuf, question: &str) -> PyResult<Self> {
        Self::open(path, options(question)?).map_err(bad_state)
    }

    /// Adds lines of JSON. A kill then loses none of them, and nor does a power cut if they `must_last`.
    fn append(&mut self, lines: Vec<String>, must_last: bool) -> PyResult<()> {
        let fault = |cause: &dyn std::fmt::Display| bad_state(Error::new(self.path.display(), cause));
        let (file, _) = self.open.as_mut().ok_or_else(|| fault(&"it has been closed"))?;
        let mut text = String::new();
        for line in lines {
            text += &LINE.seal(&RawValue::from_string(line).map_err(|cause| fault(&cause))?);
        }
        file.write_all(text.as_bytes()).map_err(|cause| fault(&cause))?;
        if must_last { file.sync_data().map_err(|cause| fault(&cause)) } else { Ok(()) }
    }

    fn close(&mut self) {
        self.open = None;
    }
}

impl Log {
    fn open(path: PathBuf, question: Question) -> Result<Self, Error> {
        let name = path.display().to_string();
        let fault = |cause: std::io::Error| Error::new(&name, cause);
        if path.exists() && !path.is_file() {
            return Err(Error::new(&name, "a state must be an ordinary file"));
        }
        let lock = Lock::take(&path)?;
        let bytes = if path.exists() { fs::read(&path).map_err(fault)? } else { Vec::new() };
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        if let Some(first) = lines.next() {
            let then: Question = HEADER.open(Source::from_bytes(&name, first.to_vec()))?;
            let differs = |term: &&String| then.get(*term) != question.get(*term);
            if let Some(term) = then.keys().chain(question.keys()).find(differs) {
                let cause = format!("it was begun with other {term}; repeat the same call, or name a new state");
                return Err(Error::new(&name, cause));
            }
        }
        // A kill can tear the last line, which is then dropped.
        let (mut text, mut earlier) = (HEADER.seal(&question).into_bytes(), Vec::new());
        for (line, number) in lines.filter(|line| line.ends_with(b"\n")).zip(2..) {
            let body: Box<RawValue> =
                LINE.open(Source::from_bytes(&name, line.to_vec())).map_err(|it| it.at(number))?;
            earlier.push(body.get().to_owned());
            text.extend(line);
        }
        Replacement::begin_private(&path)?.finish(&text)?;
        let file = File::options().append(true).open(&path).map_err(fault)?;
        Ok(Self { path, open: Some((file, lock)), earlier })
    }
}
