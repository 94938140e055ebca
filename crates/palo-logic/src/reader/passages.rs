//! Sentences from a file or a pipe, as soon as the line that ends them has arrived.

use palo_files::{Error, Lines, Source};

use super::{NEVER_CLOSED, SyntaxError, TEXT_ENDS};

/// The most bytes in a line of queries or examples, or in one that goes on over several lines.
pub const LONGEST_QUERY: usize = 1 << 20;
/// The most lines that one may go on over. It is read again at each.
const MOST_LINES: usize = 1000;

/// Cuts a file into passages: each is a line, with any more that its last sentence or comment goes on over.
pub struct Passages {
    lines: Lines,
    text: String,
}

impl Passages {
    /// Starts at the first line.
    pub fn open(source: Source) -> Result<Self, Error> {
        Ok(Self { lines: Lines::open(source, LONGEST_QUERY)?, text: String::new() })
    }

    /// The name that errors give the file.
    pub fn file(&self) -> &str {
        self.lines.file()
    }

    /// What `read` makes of the next passage and the number of its first line. While it fails only because the text
    /// ends too soon, it is called again with more.
    pub fn next<T>(&mut self, mut read: impl FnMut(&str, u64) -> Result<T, SyntaxError>) -> Result<Option<T>, Error> {
        let Some(line) = self.lines.next_line()? else { return Ok(None) };
        line.clone_into(&mut self.text);
        let (first, mut lines) = (self.lines.number(), 1);
        loop {
            let mut fault = match read(&self.text, first) {
                Ok(found) => return Ok(Some(found)),
                Err(fault) => fault,
            };
            let is_in_comment = fault.cause == NEVER_CLOSED;
            if is_in_comment || fault.cause.ends_with(TEXT_ENDS) {
                lines += 1;
                let has_more = self.extend(if is_in_comment { "*/" } else { "" })?;
                if lines > MOST_LINES || self.text.len() > LONGEST_QUERY {
                    let cause = format_args!("this goes on past the limit of {MOST_LINES} lines or of 1 MiB");
                    return Err(Error::new(self.file(), cause).at(first));
                } else if has_more {
                    continue;
                }
            }
            fault.line += first - 1;
            return Err(fault.in_file(self.file()));
        }
    }

    /// Adds lines up to one that has `wanted`, and says whether there was one.
    fn extend(&mut self, wanted: &str) -> Result<bool, Error> {
        while self.text.len() <= LONGEST_QUERY
            && let Some(line) = self.lines.next_line()?
        {
            self.text.extend(["\n", line]);
            if line.contains(wanted) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
