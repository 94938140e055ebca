//! The lines of a file or a pipe, each as soon as it has arrived.

use std::io::{BufRead, BufReader, Read};

use crate::{Error, Source};

/// Reads lines that end in LF, CRLF or CR.
pub struct Lines {
    file: String,
    text: BufReader<Box<dyn Read + Send>>,
    line: Vec<u8>,
    number: u64,
    after_cr: bool,
    longest: usize,
}

impl Lines {
    /// Starts at the first line. One of more than `longest` bytes is an error.
    pub fn open(source: Source, longest: usize) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), BufReader::with_capacity(1 << 16, source.into_text()?));
        Ok(Self { file, text, line: Vec::new(), number: 0, after_cr: false, longest })
    }

    /// The name that errors give the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The number of the latest line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the next line may have to be waited for.
    pub fn may_wait(&self) -> bool {
        !self.text.buffer().iter().skip(usize::from(self.after_cr)).any(|byte| b"\r\n".contains(byte))
    }

    /// The next line, without its end.
    pub fn next_line(&mut self) -> Result<Option<&str>, Error> {
        self.line.clear();
        let number = self.number + 1;
        let fault = |cause: &dyn std::fmt::Display| Error::new(&self.file, cause).at(number);
        loop {
            let buffer = self.text.fill_buf().map_err(|cause| fault(&cause))?;
            if buffer.is_empty() && self.line.is_empty() {
                return Ok(None);
            }
            let skipped = usize::from(self.after_cr && buffer.starts_with(b"\n"));
            let end = memchr::memchr2(b'\n', b'\r', &buffer[skipped..]).map(|end| skipped + end);
            self.line.extend_from_slice(&buffer[skipped..end.unwrap_or(buffer.len())]);
            self.after_cr = end.is_some_and(|end| buffer[end] == b'\r');
            let (is_whole, used) = (end.is_some() || buffer.is_empty(), end.map_or(buffer.len(), |end| end + 1));
            self.text.consume(used);
            if self.line.len() > self.longest {
                return Err(fault(&format_args!("the line is longer than the limit of {} KiB", self.longest >> 10)));
            }
            if is_whole {
                self.number = number;
                return str::from_utf8(&self.line).map(Some).map_err(|cause| fault(&cause));
            }
        }
    }
}
