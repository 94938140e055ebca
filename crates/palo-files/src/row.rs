//! The cells of one row.

/// One row of a [`Table`](crate::Table). Its cells are UTF-8.
pub struct Row<'a> {
    pub(crate) line: u64,
    pub(crate) record: &'a csv::ByteRecord,
}

impl<'a> Row<'a> {
    /// The line on which the row begins, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// One cell.
    #[inline]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        match self.record.get(column).unwrap_or_default().trim_ascii() {
            // Text from a web page may be padded with no-break spaces.
            cell @ ([0x80..=0xff, ..] | [.., 0x80..=0xff]) => {
                str::from_utf8(cell).map_or(cell, |text| text.trim().as_bytes())
            }
            cell => cell,
        }
    }

    /// Visits each of the first `columns` cells that is not `filler`, which is the quick way through a sparse row.
    #[inline]
    pub fn try_for_each_cell_but<E>(
        &self,
        filler: &[u8],
        columns: usize,
        mut visit: impl FnMut(usize, &'a [u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        // Cells are a few bytes long, so a call to memcmp would cost more than the comparison.
        let is_filler = |cell: &[u8]| cell.len() == filler.len() && cell.iter().zip(filler).all(|(a, b)| a == b);
        for (column, cell) in self.record.iter().take(columns).enumerate() {
            if !is_filler(cell) && !is_filler(cell.trim_ascii()) {
                visit(column, cell.trim_ascii())?;
            }
        }
        let missing = if filler.is_empty() { 0..0 } else { self.record.len()..columns };
        missing.into_iter().try_for_each(|column| visit(column, b""))
    }

    /// Whether every cell is empty.
    pub fn is_blank(&self) -> bool {
        self.record.as_slice().trim_ascii().is_empty()
    }
}
