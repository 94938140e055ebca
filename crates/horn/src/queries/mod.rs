//! Queries from a file or a pipe, a clause on each line, in batches of whatever has arrived.

mod syntax;

use palo_files::{Blocks, Entries, Error, Fingerprint, Marks, Source};
use palo_sat::{Cnf, Lit};

use self::syntax::Parsed;
pub use self::syntax::words;
use crate::{Answer, Cascade, Team, Theory};

/// The most bytes in one line of queries.
pub const LONGEST_QUERY: usize = 16 << 20;
/// With threads to feed, batches grow to this many bytes.
const LARGEST_BATCH: usize = 1 << 21;
/// A thread reads and answers so much text at a time, which stays in its cache.
const PIECE: usize = 1 << 15;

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
        while self.parsed.clauses.is_empty() && self.advance()? {
            self.parsed.add(self.theory, self.blocks.block());
        }
        Ok(Some(&self.parsed.clauses).filter(|clauses| !clauses.is_empty()))
    }

    /// The answers to the next queries, in the same way. The team's threads share the reading too.
    pub fn next_answers(&mut self, team: &mut Team) -> Result<Option<Vec<Answer>>, Error> {
        if team.size() == 1 {
            return Ok(self.next_batch()?.map(|batch| team.ask_all(batch)));
        }
        let (theory, mut answers) = (self.theory, Vec::new());
        while answers.is_empty() && self.advance()? {
            let mut parts: Vec<_> = pieces(self.blocks.block()).map(|text| (text, Parsed::default(), vec![])).collect();
            team.share(parts.iter_mut(), |cascade: &mut Cascade, (text, parsed, answers)| {
                parsed.add(theory, text);
                answers.extend(std::mem::take(&mut parsed.clauses).iter().map(|query| cascade.ask(query)));
            });
            for (_, part, its_answers) in parts {
                if self.parsed.fault.is_none() {
                    answers.extend(its_answers);
                    (self.parsed.lines, self.parsed.fault) = (self.parsed.lines + part.lines, part.fault);
                }
            }
        }
        Ok(Some(answers).filter(|answers| !answers.is_empty()))
    }

    /// Moves on to the next block of lines, if there is one and no line so far was faulty.
    fn advance(&mut self) -> Result<bool, Error> {
        let cause = match &self.parsed.fault {
            Some(cause) => cause,
            None => match self.blocks.advance() {
                Ok(has_more) => return Ok(has_more),
                Err(fault) => self.parsed.fault.insert(fault.cause),
            },
        };
        Err(Error::new(self.blocks.file(), cause).at(self.parsed.lines + 1))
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
fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = text.get(PIECE..).and_then(|tail| memchr::memchr(b'\n', tail));
        text.split_off(..end.map_or(text.len(), |end| PIECE + end + 1)).filter(|piece| !piece.is_empty())
    })
}
