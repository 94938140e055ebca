//! Named bytes from a file, a pipe or memory.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

use crate::{Error, Guessing, decode, place, spelling::size, unzip};

/// Something to read, with the name that errors give it.
pub struct Source {
    name: String,
    len: Option<u64>,
    pub(crate) guessing: Guessing,
    bytes: Box<dyn Read + Send>,
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Ok(Self::from_reader("standard input", io::stdin()));
        }
        let file = File::open(path).map_err(|cause| Error::new(path.display(), cause))?;
        let len = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        Ok(Self { len, ..Self::from_reader(path.display().to_string(), file) })
    }

    /// Reads from anything.
    pub fn from_reader(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), len: None, guessing: Guessing::default(), bytes: Box::new(bytes) }
    }

    /// Reads from memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::from_reader(name, Cursor::new(bytes.into()))
    }

    /// Says how to guess its encoding.
    pub fn guessing(self, guessing: Guessing) -> Self {
        Self { guessing, ..self }
    }

    /// The name that errors give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its size in bytes, if it is a regular file.
    pub fn size(&self) -> Option<u64> {
        self.len
    }

    /// Passes the bytes through an adapter, such as one that shows progress.
    pub fn through<R: Read + Send + 'static>(self, adapter: impl FnOnce(Box<dyn Read + Send>) -> R) -> Self {
        Self { bytes: Box::new(adapter(self.bytes)), ..self }
    }

    /// The same source, and as much of its text as one read gives, by which its format can be told.
    pub fn peek(mut self) -> (Self, String) {
        let (mut bytes, mut top) = (BufReader::new(self.bytes), Vec::new());
        if unzip::needs_whole_blocks(bytes.fill_buf().unwrap_or_default()) {
            let unzipped = unzip::unzipped(Box::new(bytes)).expect("its first bytes are in the buffer");
            (bytes, self.len) = (BufReader::new(unzipped), None);
        }
        let first = Self::from_bytes("", bytes.fill_buf().unwrap_or_default());
        // A failure comes again for the real reader, which names the file.
        let _ = first.into_text().map(|text| text.take(1 << 10).read_to_end(&mut top));
        (Self { bytes: Box::new(bytes), ..self }, String::from_utf8_lossy(&top).into_owned())
    }

    /// All of it as text, which may be at most `limit` bytes.
    pub fn read_text(self, limit: u64) -> Result<String, Error> {
        let (name, mut text) = (self.name.clone(), String::new());
        within(&name, self.len.unwrap_or(0), limit)?;
        let read = self.into_text()?.take(limit + 1).read_to_string(&mut text);
        read.map_err(|cause| Error::new(&name, cause).at(place(&text, text.len()).0))?;
        within(&name, text.len() as u64, limit).map(|()| text)
    }

    /// All of it, unzipped if need be.
    pub(crate) fn read_bytes(self, limit: u64) -> Result<Vec<u8>, Error> {
        let (name, mut bytes) = (self.name.clone(), Vec::new());
        within(&name, self.len.unwrap_or(0), limit)?;
        self.unzipped()?.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| Error::new(&name, cause))?;
        within(&name, bytes.len() as u64, limit).map(|()| bytes)
    }

    /// The text as UTF-8, unzipped if need be. It gives a pipe's lines as they arrive.
    pub(crate) fn into_text(self) -> Result<Box<dyn Read + Send>, Error> {
        let guessing = self.guessing;
        Ok(Box::new(decode::Utf8::new(self.unzipped()?, guessing)))
    }

    fn unzipped(self) -> Result<Box<dyn Read + Send>, Error> {
        unzip::unzipped(self.bytes).map_err(|cause| Error::new(&self.name, cause))
    }
}

fn within(file: &str, len: u64, limit: u64) -> Result<(), Error> {
    if len > limit {
        Err(Error::new(file, format_args!("it is longer than the limit of {}", size(limit))))
    } else {
        Ok(())
    }
}
