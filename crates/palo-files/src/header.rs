//! Finding a table's header and separator, under whatever people put above it.

use std::io::Read;

use crate::{Error, LONGEST_ROW, folded, quoted_list};

pub(crate) const SEPARATORS: [u8; 4] = *b",;\t|";
/// The most rows of title and notes above a header.
const MOST_TITLE_ROWS: usize = 100;

#[derive(Clone)]
pub(crate) struct Header {
    pub separator: u8,
    pub names: Vec<String>,
    /// Where it begins and ends in the text.
    pub span: std::ops::Range<usize>,
    /// Whether it begins with `# `, as `numpy.savetxt` writes a header and a footer.
    pub is_comment: bool,
}

impl Header {
    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// How many cells could be names. A row of data has numbers too.
    fn words(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty() && name.parse::<f64>().is_err()).count()
    }

    fn is_numbers(&self) -> bool {
        self.words() == 0 && self.filled() == self.names.len() && self.filled() > 1
    }

    fn has(&self, wanted: &str) -> bool {
        self.names.iter().any(|name| same_name(name, wanted))
    }
}

/// Whether two names differ only in letter case, or in how their words are parted.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        uncommented(name.trim())
            .bytes()
            .map(|byte| if b"_-".contains(&byte) { b' ' } else { byte.to_ascii_lowercase() })
    }
    if a.is_ascii() && b.is_ascii() { letters(a).eq(letters(b)) } else { letters(&folded(a)).eq(letters(&folded(b))) }
}

/// A name without the `# ` that `numpy.savetxt` puts before the first. `# of links` keeps its own.
pub(crate) fn uncommented(name: &str) -> &str {
    name.strip_prefix("# ").filter(|rest| !rest.contains(' ')).unwrap_or(name)
}

/// The cells of a row that spaces separate, and may pad.
pub(crate) fn without_padding(record: &csv::ByteRecord) -> csv::ByteRecord {
    record.iter().filter(|cell| !cell.is_empty()).collect()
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
        rows.extend(spaced_rows(&top, len == 0));
        rows.sort_by_key(|row| (row.span.start, std::cmp::Reverse(row.filled())));
        // A lone cell is more likely a title, or a row split by the wrong separator.
        let complete = rows.iter().position(|row| row.filled() > 1 && wanted.iter().all(|name| row.has(name)));
        let likeness = |(_, row): &(usize, &Header)| {
            (wanted.iter().take(8).filter(|name| row.has(name)).count(), row.words(), std::cmp::Reverse(row.span.start))
        };
        let likeliest = || rows.iter().enumerate().filter(|_| exhausted).max_by_key(likeness).map(|(place, _)| place);
        if let Some(unnamed) = (complete.is_none() && exhausted).then(|| made_up(&rows)).flatten() {
            return Ok((unnamed, top));
        }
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

/// The rows that could head a table with spaces between its cells. Any title has spaces, so the next row must bear it out.
fn spaced_rows(top: &[u8], at_end: bool) -> Vec<Header> {
    let rows = rows(top, b' ', at_end);
    let is_plain = |row: &Header| !row.names.iter().any(|cell| cell.bytes().any(|byte| SEPARATORS.contains(&byte)));
    let heads = |row: &Header, next: &Header| {
        row.names.len() == next.names.len() && (next.is_numbers() || row.is_comment && is_plain(next)) && is_plain(row)
    };
    let is_kept =
        |place: &usize| rows[*place].is_numbers() || rows.get(place + 1).is_some_and(|next| heads(&rows[*place], next));
    (0..rows.len()).filter(is_kept).map(|place| rows[place].clone()).collect()
}

/// The names `c1`, `c2` and so on, for a table that begins with a row of numbers. Its span is empty.
fn made_up(rows: &[Header]) -> Option<Header> {
    let first = rows.first().filter(|first| first.is_numbers())?;
    // A data frame numbers its columns.
    let is_header =
        first.names.len() > 2 && first.names.iter().enumerate().all(|(place, name)| *name == place.to_string());
    let names = (1..=first.names.len()).map(|number| format!("c{number}")).collect();
    (!is_header).then(|| Header { names, span: first.span.start..first.span.start, ..first.clone() })
}

/// The first rows of `top`, but for one that may be cut short.
fn rows(top: &[u8], separator: u8, at_end: bool) -> Vec<Header> {
    // A marker after the text becomes part of an unfinished row, and gives it away.
    let mut reader = csv_reader(top.chain(&b"\0"[..usize::from(!at_end)]), separator);
    let (mut record, mut rows, mut start) = (csv::ByteRecord::new(), Vec::new(), 0);
    while rows.len() < MOST_TITLE_ROWS && reader.read_byte_record(&mut record).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        if end <= top.len() {
            let record = if separator == b' ' { &without_padding(&record) } else { &record };
            let names = record.iter().take(crate::MOST_COLUMNS + 2);
            let mut names: Vec<_> = names.map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect();
            start += top[start..end].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            let is_comment = top[start..end].starts_with(b"# ");
            match names.first_mut() {
                Some(_) if is_comment && separator == b' ' => _ = names.remove(0),
                Some(first) => *first = uncommented(first).to_owned(),
                None => {}
            }
            rows.push(Header { separator, names, span: start..end, is_comment });
        }
        start = end;
    }
    rows
}
