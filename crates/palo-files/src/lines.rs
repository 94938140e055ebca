//! Lines, whether LF, CRLF or CR ends them: of a text at hand, or of a file or a pipe as they arrive.

use crate::{Blocks, Error, Source};

/// Files that were joined have one at the start of each.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Reads a line at a time.
pub struct Lines {
    blocks: Blocks,
    /// How many bytes at the end of the latest block are still to be given.
    unread: usize,
    number: u64,
}

impl Lines {
    /// Starts at the first line. One of more than `longest` bytes is an error.
    pub fn open(source: Source, longest: usize) -> Result<Self, Error> {
        Ok(Self { blocks: Blocks::open(source, longest)?, unread: 0, number: 0 })
    }

    /// The name that errors give the file.
    pub fn file(&self) -> &str {
        self.blocks.file()
    }

    /// The number of the latest line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the next line may have to be waited for.
    pub fn may_wait(&self) -> bool {
        self.unread == 0
    }

    /// The next line, without its end.
    pub fn next_line(&mut self) -> Result<Option<&str>, Error> {
        if self.unread == 0 {
            self.blocks.advance().map_err(|fault| fault.at(self.number + 1))?;
            self.unread = self.blocks.block().len();
        }
        let block = self.blocks.block();
        let Some((line, rest)) = first_line(&block[block.len() - self.unread..]) else { return Ok(None) };
        (self.unread, self.number) = (rest.len(), self.number + 1);
        str::from_utf8(line).map(Some).map_err(|cause| Error::new(self.blocks.file(), cause).at(self.number))
    }
}

/// The first line of a text without its end or a byte order mark, and all that follows it.
#[inline]
pub fn first_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    (!text.is_empty()).then(|| (line, rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default()))
}

/// The lines of a text without their ends, each with its number from 1.
pub fn numbered_lines(mut text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(std::iter::from_fn(move || {
        let (line, rest) = first_line(text.as_bytes())?;
        let start = if text.starts_with('\u{feff}') { BYTE_ORDER_MARK.len() } else { 0 };
        let line = &text[start..start + line.len()];
        text = &text[text.len() - rest.len()..];
        Some(line)
    }))
}

/// The line and the column, both from 1, of a byte of a text. This reads all the text before it.
pub fn place(text: &str, offset: usize) -> (u64, u64) {
    let before = &text[..text.floor_char_boundary(offset)];
    let ends_line = |&at: &usize| !text.as_bytes()[at..].starts_with(b"\r\n");
    let ends = memchr::memchr2_iter(b'\n', b'\r', before.as_bytes()).filter(ends_line);
    let (line, line_start) = ends.fold((1, 0), |(line, _), at| (line + 1, at + 1));
    (line, before[line_start..].chars().count() as u64 + 1)
}
