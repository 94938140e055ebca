//! Finding a table's header and separator, under whatever people put above it.

use std::io::Read;

use crate::{Error, LONGEST_ROW, folded, quoted_list};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The most rows of title and notes above a header.
const MOST_TITLE_ROWS: usize = 100;

pub(crate) struct Header {
    pub separator: u8,
    pub names: Vec<String>,
    /// Where it begins and ends in the text.
    pub span: std::ops::Range<usize>,
}

impl Header {
    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// How many cells could be names. A row of data has numbers too.
    fn words(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty() && name.parse::<f64>().is_err()).count()
    }

    fn has(&self, wanted: &str) -> bool {
        self.names.iter().any(|name| same_name(name, wanted))
    }
}

/// Whether two names differ only in letter case, or in how their words are parted.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.trim().bytes().map(|byte| if b"_-".contains(&byte) { b' ' } else { byte.to_ascii_lowercase() })
    }
    if a.is_ascii() && b.is_ascii() { letters(a).eq(letters(b)) } else { letters(&folded(a)).eq(letters(&folded(b))) }
}

pub(crate) fn csv_reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(1 << 16).from_reader(text)
}

/// Reads until a row has the `wanted` columns. Returns it with all the text that was read.
///
/// If none has them all, the row most like a header is returned, so that the error can say what it lacks.
pub(crate) fn find(file: &str, text: &mut impl Read, wanted: &[&str]) -> Result<(Header, Vec<u8>), Error> {
    let (mut top, mut chunk, mut looked_at) = (Vec::new(), vec![0; 1 << 16], 0);
    loop {
        let len = text.read(&mut chunk).map_err(|cause| Error::new(file, cause))?;
        if chunk[..len].contains(&0) {
            return Err(Error::new(file, "this is not a text file; save the table as CSV"));
        }
        top.extend(&chunk[..len]);
        if top.len() as u64 > 2 * LONGEST_ROW {
            return Err(Error::new(file, format_args!("no header ends within {} MiB", LONGEST_ROW >> 19)));
        }
        // Each look parses all of the top again, so a long one must double first.
        let is_due = looked_at < chunk.len() || top.len() >= (2 * looked_at).min(LONGEST_ROW as usize + 1);
        if len > 0 && !(is_due && chunk[..len].iter().any(|byte| b"\r\n".contains(byte))) {
            continue;
        }
        looked_at = top.len();
        let mut rows: Vec<Header> = SEPARATORS.into_iter().flat_map(|each| rows(&top, each, len == 0)).collect();
        let exhausted = len == 0 || rows.len() >= MOST_TITLE_ROWS * SEPARATORS.len() || top.len() as u64 > LONGEST_ROW;
        rows.sort_by_key(|row| (row.span.start, std::cmp::Reverse(row.filled())));
        // A lone cell is more likely a title, or a row split by the wrong separator.
        let complete = rows.iter().position(|row| row.filled() > 1 && wanted.iter().all(|name| row.has(name)));
        let likeness = |(_, row): &(usize, &Header)| {
            (wanted.iter().take(8).filter(|name| row.has(name)).count(), row.words(), std::cmp::Reverse(row.span.start))
        };
        let likeliest = || rows.iter().enumerate().filter(|_| exhausted).max_by_key(likeness).map(|(place, _)| place);
        match complete.or_else(likeliest) {
            Some(place) => return Ok((rows.swap_remove(place), top)),
            None if exhausted => {
                return Err(Error::new(
                    file,
                    format_args!("it is empty; expected a header with {}", quoted_list(wanted)),
                ));
            }
            None => {}
        }
    }
}

/// The first rows of `top`, but for one that may be cut short.
fn rows(top: &[u8], separator: u8, at_end: bool) -> Vec<Header> {
    // A marker after the text becomes part of an unfinished row, and gives it away.
    let mut reader = csv_reader(top.chain(&b"\0"[..usize::from(!at_end)]), separator);
    let (mut record, mut rows, mut start) = (csv::ByteRecord::new(), Vec::new(), 0);
    while rows.len() < MOST_TITLE_ROWS && reader.read_byte_record(&mut record).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        if end <= top.len() {
            let names = record.iter().take(crate::MOST_COLUMNS + 1);
            let names = names.map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect();
            start += top[start..end].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            rows.push(Header { separator, names, span: start..end });
        }
        start = end;
    }
    rows
}
