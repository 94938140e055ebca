//! A small table of a summary or a report.

use palo_files::printable;

#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
    /// What to know when reading it. It holds none of the user's text.
    pub caption: String,
}

/// A heading, and what the cells under it hold.
#[derive(Clone, Copy)]
pub enum Column {
    Words(&'static str),
    Numbers(&'static str),
    /// The user's text.
    Names(&'static str),
}

impl Column {
    pub fn heading(self) -> &'static str {
        let (Self::Words(heading) | Self::Numbers(heading) | Self::Names(heading)) = self;
        heading
    }
}

impl Table {
    pub fn new<const N: usize>(columns: [Column; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let rows = rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        Self { columns: columns.to_vec(), rows, caption: String::new() }
    }

    pub fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub(super) fn text(&self) -> String {
        let header: Vec<String> = self.columns.iter().map(|column| column.heading().to_owned()).collect();
        let rows = || std::iter::once(&header).chain(&self.rows);
        let width = |place: usize| rows().map(|row| row[place].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.columns.len()).map(width).collect();
        let padded = |(cell, (column, &width)): (&String, (&Column, &usize))| match column {
            Column::Numbers(_) => format!("{cell:>width$}"),
            _ => format!("{cell:<width$}"),
        };
        let line = |row: &Vec<String>| row.iter().zip(self.columns.iter().zip(&widths)).map(padded).collect::<Vec<_>>();
        let lines =
            rows().map(|row| line(row).join("  ")).chain((!self.caption.is_empty()).then(|| self.caption.clone()));
        lines.map(|line| line.trim_end().to_owned() + "\n").collect()
    }
}
