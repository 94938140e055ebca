//! An array of votes as the table that `palo rules` reads, so that both are read by the same rules.

use std::{
    io::{self, Cursor, Read},
    sync::Arc,
};

use palo_files::Source;
use pyo3::{prelude::*, pybacked::PyBackedBytes};

const ROWS_AT_ONCE: usize = 1024;

#[pyclass(frozen)]
pub struct Votes(Arc<Coded>);

struct Coded {
    header: Vec<u8>,
    /// Each column's different cells, with the comma or the line feed that follows.
    cells: Vec<Vec<Vec<u8>>>,
    /// Row by row, each cell's place among those, in `width` bytes with the lowest first.
    codes: PyBackedBytes,
    width: usize,
}

#[pymethods]
impl Votes {
    #[new]
    fn new(columns: Vec<(String, Vec<String>)>, codes: PyBackedBytes, width: usize) -> Self {
        let spell = |place: usize, text: &str| {
            let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
            let text = if is_plain { text.to_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) };
            (text + if place + 1 == columns.len() { "\n" } else { "," }).into_bytes()
        };
        let header = columns.iter().enumerate().flat_map(|(place, (name, _))| spell(place, name)).collect();
        let cells = columns.iter().enumerate().map(|(at, (_, texts))| texts.iter().map(|it| spell(at, it)).collect());
        Self(Arc::new(Coded { header, cells: cells.collect(), codes, width }))
    }
}

impl Votes {
    pub fn source(&self) -> Source {
        let rows = Rows { text: Cursor::new(self.0.header.clone()), votes: self.0.clone(), done: 0 };
        Source::from_reader("the votes", rows)
    }
}

struct Rows {
    votes: Arc<Coded>,
    /// The bytes of the codes that have been spelt.
    done: usize,
    text: Cursor<Vec<u8>>,
}

impl Read for Rows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() as usize == self.text.get_ref().len() {
            let Coded { cells, codes, width, .. } = &*self.votes;
            let text = self.text.get_mut();
            text.clear();
            for row in codes[self.done..].chunks_exact(width * cells.len()).take(ROWS_AT_ONCE) {
                for (code, cells) in row.chunks_exact(*width).zip(cells) {
                    let code = code.iter().rfold(0, |code, byte| code << 8 | usize::from(*byte));
                    text.extend(cells[code].iter().copied());
                }
                self.done += row.len();
            }
            self.text.set_position(0);
        }
        self.text.read(buffer)
    }
}
