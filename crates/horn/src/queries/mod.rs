//! Queries from a file or a pipe, a clause on each line, in batches of whatever has arrived.

mod syntax;

use std::io::{ErrorKind, Read};

use palo_files::{Error, Source};
use palo_sat::Cnf;
use rayon::prelude::*;

use self::syntax::Parsed;
use crate::Theory;

/// The most bytes in one line of queries.
pub const LONGEST_QUERY: usize = 16 << 20;
/// The buffer starts at the first size. With threads to feed, it doubles up to the second while reads fill it.
const SMALLEST_READ: usize = 1 << 16;
const LARGEST_READ: usize = 1 << 21;
/// Less text than this is not worth a second thread.
const PIECE: usize = 1 << 18;

/// Reads queries without waiting for more than one whole line, so that a pipe can be answered line by line.
///
/// ```
/// use horn::{Queries, Theory};
/// use palo_files::Source;
///
/// let theory = Theory::read(Source::from_bytes("car.cnf", "c 1 Sunroof\nc 2 Cabrio\np cnf 2 0\n"))?;
/// let mut queries = Queries::open(&theory, Source::from_bytes("queries", "-1 2 0\n!Sunroof Cabrio\n"))?;
/// let batch = queries.next_batch()?.unwrap();
/// assert_eq!(batch[0], batch[1]);
/// # Ok::<(), palo_files::Error>(())
/// ```
pub struct Queries<'a> {
    theory: &'a Theory,
    file: String,
    text: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The bytes at the start of the buffer that are read and not yet parsed.
    unparsed: usize,
    after_cr: bool,
    ended: bool,
    /// The latest batch, with its lines counted from the start of the file.
    parsed: Parsed,
}

impl<'a> Queries<'a> {
    /// Queries about `theory`, which gives the names and says which variables there are.
    pub fn open(theory: &'a Theory, source: Source) -> Result<Self, Error> {
        let (file, text, buffer) = (source.name().to_owned(), source.into_text()?, vec![0; SMALLEST_READ]);
        Ok(Self { theory, file, text, buffer, unparsed: 0, after_cr: false, ended: false, parsed: Parsed::default() })
    }

    /// The next queries, or `None` at the end. Those before a faulty line are all given before its error is.
    pub fn next_batch(&mut self) -> Result<Option<&Cnf>, Error> {
        self.parsed.clauses.clear();
        while self.parsed.clauses.is_empty() {
            if let Some(cause) = &self.parsed.fault {
                return Err(Error::new(&self.file, cause).at(self.parsed.lines + 1));
            }
            if self.ended {
                return Ok(None);
            }
            match self.read() {
                Ok(whole) => self.parse(whole),
                Err(cause) => self.parsed.fault = Some(cause),
            }
        }
        Ok(Some(&self.parsed.clauses))
    }

    /// Reads once, and returns how many bytes of the buffer are whole lines.
    fn read(&mut self) -> Result<usize, String> {
        if self.unparsed > LONGEST_QUERY {
            return Err(format!("the line is longer than the limit of {} MiB", LONGEST_QUERY >> 20));
        }
        let old = self.unparsed;
        self.unparsed += match self.text.read(&mut self.buffer[old..]) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => return Ok(0),
            read => read.map_err(|cause| cause.to_string())?,
        };
        self.ended = self.unparsed == old;
        let last_end = memchr::memrchr2(b'\n', b'\r', &self.buffer[old..self.unparsed]);
        let wants_more = || self.unparsed < LARGEST_READ && rayon::current_num_threads() > 1;
        if self.unparsed == self.buffer.len() && (last_end.is_none() || wants_more()) {
            self.buffer.resize(2 * self.unparsed, 0);
        }
        Ok(if self.ended { old } else { last_end.map_or(0, |end| old + end + 1) })
    }

    fn parse(&mut self, whole: usize) {
        let Some(&last) = self.buffer[..whole].last() else { return };
        // A read may end between the two bytes of a CRLF.
        let text = &self.buffer[usize::from(self.after_cr && self.buffer[0] == b'\n')..whole];
        self.after_cr = last == b'\r';
        if text.len() < 2 * PIECE || rayon::current_num_threads() == 1 {
            self.parsed.add(self.theory, text);
        } else {
            let parse = |piece: &[u8]| {
                let mut parsed = Parsed::default();
                parsed.add(self.theory, piece);
                parsed
            };
            let parts: Vec<Parsed> = pieces(text).into_par_iter().map(parse).collect();
            parts.into_iter().for_each(|part| self.parsed.append(part));
        }
        self.buffer.copy_within(whole..self.unparsed, 0);
        self.unparsed -= whole;
    }
}

/// Cuts a text after line feeds.
fn pieces(mut text: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(end) = text.get(PIECE..).and_then(|tail| memchr::memchr(b'\n', tail)) {
        pieces.extend(text.split_off(..=PIECE + end));
    }
    pieces.push(text);
    pieces
}
