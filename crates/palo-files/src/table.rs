//! Reading a table a row at a time.

use std::{
    collections::HashMap,
    io::{self, Cursor, Read},
};

use crate::{
    Error, Row, Source,
    header::{self, same_name},
    line_count::LineCount,
    lines::BYTE_ORDER_MARK,
    quoted_list,
};

/// The most columns in a table.
pub const MOST_COLUMNS: usize = 100_000;

/// Follows the text. It is a row of its own, unless a quote that was never closed swallows it.
const END_MARKER: &[u8] = b"\n\0";

/// A table separated by commas, semicolons, tabs or bars, or by spaces as `numpy.savetxt` writes it. Numbers that have no
/// header get the columns `c1`, `c2` and so on.
///
/// Titles above the header, blank lines, Markdown's marks and repeats of the header are
/// skipped. Cells lose the spaces around them.
pub struct Table {
    file: String,
    header: Vec<String>,
    sorted_header: Vec<String>,
    header_line: u64,
    has_header: bool,
    /// Whether lines that begin with `# ` are comments, as the header was.
    has_comments: bool,
    separator: u8,
    reader: csv::Reader<LineCount>,
    record: csv::ByteRecord,
    /// The empty cells that the first row had beyond the header, as some programs end every row with a separator.
    spare_cells: Option<usize>,
}

impl Table {
    /// Opens the table whose header is the first row with all the `wanted` columns, in any letter case.
    pub fn open(source: Source, wanted: &[&str]) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let mut text = source.into_text()?;
        let (header, mut top) = header::find(&file, &mut text, wanted)?;
        let mut lines = LineCount::new(Cursor::new(top.drain(..header.span.start).collect::<Vec<_>>()));
        io::copy(&mut lines, &mut io::sink()).map_err(|cause| Error::new(&file, cause))?;
        let header_line = lines.ended() + 1;
        let lines = LineCount::new(Cursor::new(top).chain(text).chain(END_MARKER));

        let mut reader = header::csv_reader(lines, header.separator);
        let mut record = csv::ByteRecord::new();
        let has_header = !header.span.is_empty();
        if has_header {
            reader.read_byte_record(&mut record).map_err(|cause| Error::new(&file, cause))?;
        }
        let has_comments =
            !has_header || header.is_comment && !header.names.first().is_some_and(|it| it.starts_with('#'));
        let (separator, mut sorted_header) = (header.separator, header.names.clone());
        sorted_header.sort_unstable();
        let table = Self {
            file,
            header: header.names,
            sorted_header,
            header_line,
            has_header,
            has_comments,
            separator,
            reader,
            record,
            spare_cells: None,
        };
        if table.header.len() > MOST_COLUMNS {
            return Err(table.header_error(format_args!("there are more than {MOST_COLUMNS} columns")));
        }
        Ok(table)
    }

    /// The name that errors give the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The columns' names, some of which may be empty.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The column of this name, or failing that of this name in another letter case or with `_`, `-` or spaces swapped.
    pub fn find_column(&self, name: &str) -> Result<Option<usize>, Error> {
        let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.header.len()).filter(|&column| same(&self.header[column], name)).collect()
        };
        let exact = matching(|a, b| a == b);
        match if exact.is_empty() { matching(same_name) } else { exact }[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [first, second, ..] => {
                Err(self.header_error(format_args!("columns {} and {} are both named {name:?}", first + 1, second + 1)))
            }
        }
    }

    /// [`find_column`](Self::find_column), for a column that must be there.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        self.find_column(name)?.ok_or_else(|| {
            let columns = match self.has_header {
                true => format!("the header has {}", quoted_list(&self.header)),
                false => format!("the table has no header, so its columns are c1 to c{}", self.header.len()),
            };
            self.header_error(format_args!("there is no column {name:?}; {columns}"))
        })
    }

    /// [`column`](Self::column) for many names at once.
    pub fn columns(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        let mut unique: HashMap<&str, Option<usize>> = HashMap::new();
        for (column, name) in self.header.iter().enumerate() {
            unique.entry(name).and_modify(|repeated| *repeated = None).or_insert(Some(column));
        }
        names
            .iter()
            .map(|name| unique.get(name.as_str()).copied().flatten().map_or_else(|| self.column(name), Ok))
            .collect()
    }

    /// A fault of the whole table.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.file, cause)
    }

    /// A fault of the header.
    pub fn header_error(&self, cause: impl std::fmt::Display) -> Error {
        self.error(cause).at(self.header_line)
    }

    /// The next row. One that is short reads as if its last cells were empty; one that is too long is an error.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        loop {
            let start = self.reader.position().byte();
            self.reader.get_mut().row_begins(start);
            let more = self.reader.read_byte_record(&mut self.record);
            let line = self.header_line + self.reader.get_ref().before_row();
            if !more.map_err(|cause| self.error(cause).at(line))? {
                return Ok(None);
            }
            let is_comment = self.has_comments && self.begins_as_comment();
            if self.separator == b' ' {
                self.record = header::without_padding(&self.record).iter().skip(usize::from(is_comment)).collect();
            }
            match self.record.as_slice() {
                b"" if self.record.is_empty() => continue,
                b"\0" if self.record.len() == 1 => continue,
                cells if cells.ends_with(END_MARKER) => return Err(self.error("a quote is never closed").at(line)),
                cells if self.record.len() == 1 && self.header.len() > 1 && cells.trim_ascii().is_empty() => continue,
                _ if self.is_markdown() => continue,
                _ if self.repeats_header(line)? || is_comment => continue,
                _ => self.check_quotes(line).and_then(|()| self.check_width(line))?,
            }
            return Ok(Some(Row { line, record: &self.record }));
        }
    }

    fn begins_as_comment(&self) -> bool {
        self.record.get(0).is_some_and(|first| first.starts_with(b"# ") || first == b"#" && self.separator == b' ')
    }

    /// Whether the row is the fence below a table that was pasted from Markdown, or the rule under its header.
    #[inline]
    fn is_markdown(&self) -> bool {
        let cells = self.record.as_slice();
        let is_rule = || cells.iter().all(|byte| b"-: ".contains(byte)) && cells.windows(3).any(|run| run == b"---");
        self.record.len() == 1 && cells.trim_ascii() == b"```"
            || self.separator == b'|' && self.spare_cells.is_none() && is_rule()
    }

    /// Files that were joined repeat their header, and must agree on its order.
    fn repeats_header(&self, line: u64) -> Result<bool, Error> {
        let cells = || {
            self.record.iter().map(as_header_cell).map(|cell| match cell.strip_prefix(b"# ") {
                Some(name) if self.has_comments => name,
                _ => cell,
            })
        };
        let is_name = |cell: &[u8]| self.sorted_header.binary_search_by(|name| name.as_bytes().cmp(cell)).is_ok();
        if self.record.len() != self.header.len() || !cells().rev().all(is_name) {
            return Ok(false);
        }
        let mut sorted: Vec<&[u8]> = cells().collect();
        sorted.sort_unstable();
        if cells().eq(self.header.iter().map(String::as_bytes)) {
            Ok(true)
        } else if sorted.into_iter().eq(self.sorted_header.iter().map(String::as_bytes)) {
            Err(self.error("the header comes again with its columns in another order").at(line))
        } else {
            Ok(false)
        }
    }

    /// A stray quote at the start of a cell runs on to the next one, and swallows the rows between.
    fn check_quotes(&self, line: u64) -> Result<(), Error> {
        /// Prose may have a few commas in just the right places.
        const BEYOND_CHANCE: usize = 12;
        if memchr::memchr2(b'\n', b'\r', self.record.as_slice()).is_none() {
            return Ok(());
        }
        let full = self.header.len() - 1;
        for (column, cell) in self.record.iter().enumerate().take(full + 1) {
            let lines = cell.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
            let separators: Vec<usize> = lines.map(|line| memchr::memchr_iter(self.separator, line).count()).collect();
            let [first, inner @ .., last] = &separators[..] else { continue };
            let looks_like_rows =
                (*first, *last) == (full - column, column) && inner.iter().all(|count| *count == full);
            if looks_like_rows && (self.separator == b'\t' || full * (inner.len() + 1) >= BEYOND_CHANCE) {
                let (name, rows) = (&self.header[column], inner.len() + 1);
                let cause =
                    format!("a stray quote in column {name:?} swallows the next {rows} rows; quote or remove it");
                return Err(self.error(cause).at(line));
            }
        }
        Ok(())
    }

    /// Whether a row of one cell is a whole row of numbers, as when numpy is given a header with commas and no delimiter.
    fn has_other_separator(&self) -> bool {
        let cells = String::from_utf8_lossy(&self.record[0]);
        let cells = cells.split(|letter| letter == ' ' || header::SEPARATORS.map(char::from).contains(&letter));
        let numbers: Result<Vec<f64>, _> = cells.filter(|cell| !cell.is_empty()).map(str::parse).collect();
        self.header.len() > 2 && numbers.is_ok_and(|numbers| numbers.len() == self.header.len())
    }

    fn check_width(&mut self, line: u64) -> Result<(), Error> {
        let (cells, columns) = (self.record.len(), self.header.len());
        let blank_from = |first: usize| (first..cells).all(|cell| self.record[cell].trim_ascii().is_empty());
        if blank_from(0) {
            return Ok(());
        }
        if self.spare_cells.is_none() && cells == 1 && self.has_other_separator() {
            return Err(self.error("the cells here are not separated as the header's names are").at(line));
        }
        let lacks_a_name = self.spare_cells.is_none() && cells == columns + 1;
        let spare = *self.spare_cells.get_or_insert(cells.saturating_sub(columns));
        if cells > columns + spare || !blank_from(columns) {
            let hint = if lacks_a_name { "; if rows begin with their names, give that column a name too" } else { "" };
            return Err(self
                .error(format_args!("the row has {cells} cells, but the header has {columns}{hint}"))
                .at(line));
        }
        Ok(())
    }
}

/// The byte order mark of a joined file also hides the quotes of its first cell from the reader.
#[inline]
fn as_header_cell(cell: &[u8]) -> &[u8] {
    match cell.strip_prefix(BYTE_ORDER_MARK) {
        Some([b'"', name @ .., b'"'] | name) => name.trim_ascii(),
        None => cell.trim_ascii(),
    }
}
