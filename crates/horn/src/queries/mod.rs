//! Queries from a file or a pipe, a clause on each line, in batches of whatever has arrived.

mod syntax;

use palo_files::{Blocks, Entries, Error, Fingerprint, Marks, Source};
use palo_sat::{Cnf, Lit};
use rayon::prelude::*;

use self::syntax::Parsed;
pub use self::syntax::words;
use crate::Theory;

/// The most bytes in one line of queries.
pub const LONGEST_QUERY: usize = 16 << 20;
/// With threads to feed, batches grow to this many bytes.
const LARGEST_BATCH: usize = 1 << 21;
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
    blocks: Blocks,
    /// The latest batch, with its lines counted from the start of the file.
    parsed: Parsed,
}

impl<'a> Queries<'a> {
    /// Queries about `theory`, which gives the names and says which variables there are.
    pub fn open(theory: &'a Theory, source: Source) -> Result<Self, Error> {
        let blocks = Blocks::open(source, LONGEST_QUERY)?;
        let blocks = if rayon::current_num_threads() > 1 { blocks.growing_to(LARGEST_BATCH) } else { blocks };
        Ok(Self { theory, blocks, parsed: Parsed::default() })
    }

    /// The next queries, or `None` at the end. Those before a faulty line are all given before its error is.
    pub fn next_batch(&mut self) -> Result<Option<&Cnf>, Error> {
        self.parsed.clauses.clear();
        while self.parsed.clauses.is_empty() {
            if let Some(cause) = &self.parsed.fault {
                return Err(Error::new(self.blocks.file(), cause).at(self.parsed.lines + 1));
            }
            match self.blocks.advance() {
                Ok(true) => self.parse(),
                Ok(false) => return Ok(None),
                Err(fault) => self.parsed.fault = Some(fault.cause),
            }
        }
        Ok(Some(&self.parsed.clauses))
    }

    fn parse(&mut self) {
        let (theory, text) = (self.theory, self.blocks.block());
        if text.len() < 2 * PIECE || rayon::current_num_threads() == 1 {
            return self.parsed.add(theory, text);
        }
        let parse = |piece: &[u8]| {
            let mut parsed = Parsed::default();
            parsed.add(theory, piece);
            parsed
        };
        let parts: Vec<Parsed> = pieces(text).into_par_iter().map(parse).collect();
        parts.into_iter().for_each(|part| self.parsed.append(part));
    }
}

/// The same queries one by one, for learning from.
pub(crate) struct Each<'a> {
    queries: Queries<'a>,
    /// How many of the latest batch have been given.
    given: usize,
}

impl<'a> Each<'a> {
    pub fn new(queries: Queries<'a>) -> Self {
        Self { queries, given: 0 }
    }
}

impl Entries for Each<'_> {
    type Entry = Vec<Lit>;

    fn next_entry(&mut self) -> Result<Option<(Marks, Vec<Lit>)>, Error> {
        if self.given == self.queries.parsed.clauses.len() {
            self.given = 0;
            if self.queries.next_batch()?.is_none() {
                return Ok(None);
            }
        }
        let query = &self.queries.parsed.clauses[self.given];
        self.given += 1;
        Ok(Some((Marks { id: None, group: None, content: fingerprint(query), likeness: None }, query.to_vec())))
    }

    fn file(&self) -> &str {
        self.queries.blocks.file()
    }
}

/// What a state knows a clause by.
pub(crate) fn fingerprint(clause: &[Lit]) -> Fingerprint {
    Fingerprint::of(&format!("{clause:?}"))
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
