//! Counting the lines of a table, and bounding a row's length.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

/// The most bytes in a row.
pub const LONGEST_ROW: u64 = 16 << 20;

/// The csv crate's own count misses lone CRs, and lags after a CRLF or a blank line.
pub(crate) struct LineCount {
    text: Box<dyn Read + Send>,
    read: u64,
    after_cr: bool,
    ended: u64,
    /// The offset at which each line that is not blank begins, with the lines before it.
    starts: VecDeque<(u64, u64)>,
    at_line_start: bool,
}

impl LineCount {
    pub fn new(text: impl Read + Send + 'static) -> Self {
        let (text, starts) = (Box::new(text), Default::default());
        Self { text, read: 0, after_cr: false, ended: 0, starts, at_line_start: true }
    }

    pub fn ended(&self) -> u64 {
        self.ended
    }

    pub fn row_begins(&mut self, offset: u64) {
        while self.starts.pop_front_if(|(start, _)| *start < offset).is_some() {}
    }

    /// How many lines come before the row that has just been read.
    pub fn before_row(&self) -> u64 {
        self.starts.front().map_or(self.ended, |(_, before)| *before)
    }
}

impl Read for LineCount {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.starts.front().is_some_and(|(start, _)| self.read - start > LONGEST_ROW) {
            let cause = format!("the row is longer than {} MiB; is a quote never closed?", LONGEST_ROW >> 20);
            return Err(io::Error::other(cause));
        }
        let len = self.text.read(buffer)?;
        let mut from = 0;
        for end in memchr::memchr2_iter(b'\r', b'\n', &buffer[..len]).chain([len]) {
            if end > from {
                if self.at_line_start {
                    self.starts.push_back((self.read + from as u64, self.ended));
                }
                (self.at_line_start, self.after_cr) = (false, false);
            }
            if let Some(&byte) = buffer[..len].get(end) {
                self.ended += u64::from(!(self.after_cr && byte == b'\n'));
                (self.at_line_start, self.after_cr) = (true, byte == b'\r');
            }
            from = end + 1;
        }
        self.read += len as u64;
        Ok(len)
    }
}
