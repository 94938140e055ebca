//! Whole lines of a file or a pipe, as many at a time as have arrived.

use std::{
    io::{ErrorKind, Read},
    ops::Range,
};

use crate::{Error, Source, spelling::size};

const FIRST_READ: usize = 1 << 16;

/// Reads blocks of lines that end in LF, CRLF or CR, and never waits for more than one line.
///
/// It is for readers that parse many lines at once. [`Lines`](crate::Lines) gives them one by one.
pub struct Blocks {
    file: String,
    text: Box<dyn Read + Send>,
    /// The latest block, and then the start of a line up to `filled`.
    buffer: Vec<u8>,
    block: Range<usize>,
    filled: usize,
    ended: bool,
    longest: usize,
    read_size: usize,
    largest_read: usize,
}

impl Blocks {
    /// Starts at the first line. One of more than `longest` bytes is an error.
    pub fn open(source: Source, longest: usize) -> Result<Self, Error> {
        let (file, text, read_size) = (source.name().to_owned(), source.into_text()?, FIRST_READ.min(longest));
        let (buffer, block, filled, ended) = Default::default();
        Ok(Self { file, text, buffer, block, filled, ended, longest, read_size, largest_read: read_size })
    }

    /// Lets blocks double up to about this many bytes, for as long as text comes that fast.
    pub fn growing_to(self, bytes: usize) -> Self {
        Self { largest_read: bytes.min(self.longest).max(self.read_size), ..self }
    }

    /// The name that errors give the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The latest block, as UTF-8. Only the last line of the file may lack its end.
    pub fn block(&self) -> &[u8] {
        &self.buffer[self.block.clone()]
    }

    /// Moves on to the next block, and says whether there is one. An error is in the line after the latest block.
    pub fn advance(&mut self) -> Result<bool, Error> {
        // A read may end between the two bytes of a CRLF.
        let mut after_cr = self.block().ends_with(b"\r");
        loop {
            if self.block.end > 0 {
                self.buffer.copy_within(self.block.end..self.filled, 0);
                (self.filled, self.block) = (self.filled - self.block.end, 0..0);
            }
            if self.ended {
                return Ok(false);
            }
            let end = self.read()?;
            let start = usize::from(end > 0 && std::mem::take(&mut after_cr) && self.buffer[0] == b'\n');
            self.block = start..end;
            if start < end {
                return Ok(true);
            }
        }
    }

    /// Reads once, and returns how many bytes of the buffer are whole lines.
    fn read(&mut self) -> Result<usize, Error> {
        let (old, room) = (self.filled, self.filled + self.read_size);
        self.buffer.resize(self.buffer.len().max(room), 0);
        self.filled += match self.text.read(&mut self.buffer[old..room]) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => return Ok(0),
            read => read.map_err(|cause| Error::new(&self.file, cause))?,
        };
        if self.filled == room {
            self.read_size = self.largest_read.min(2 * self.read_size);
        }
        let new = &self.buffer[old..self.filled];
        // No read is longer than a line may be, so only the first line can pass the limit.
        if old + memchr::memchr2(b'\n', b'\r', new).unwrap_or(new.len()) > self.longest {
            let cause = format_args!("the line is longer than the limit of {}", size(self.longest as u64));
            return Err(Error::new(&self.file, cause));
        }
        self.ended = new.is_empty();
        Ok(if self.ended { old } else { memchr::memrchr2(b'\n', b'\r', new).map_or(0, |end| old + end + 1) })
    }
}
