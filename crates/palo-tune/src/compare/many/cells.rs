//! The rows of a table of scores, whether it is CSV or JSON Lines.

use std::{borrow::Cow, collections::HashMap, fmt};

use palo_files::{Error, LONGEST_ROW, Lines, MOST_COLUMNS, Row, Source, Table};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::spelling::ScoreReader;

pub(super) enum Sheet {
    Separated(Box<Table>),
    Objects(Box<Objects>),
}

/// JSON Lines, whose header is the first object's keys.
pub(super) struct Objects {
    lines: Lines,
    header: Vec<String>,
    places: HashMap<String, usize>,
    cells: Vec<String>,
    /// A key of the latest object that the first did not have.
    stranger: Option<String>,
    is_first_unread: bool,
}

pub(super) enum ScoreRow<'a> {
    Separated(Row<'a>),
    Object(&'a Objects),
}

impl Sheet {
    /// `wanted` are columns by which a header below some titles can be found.
    pub fn open(source: Source, wanted: &[&str]) -> Result<Self, Error> {
        let (source, top) = source.peek();
        if top.is_empty() {
            return Err(Error::new(source.name(), "it has no scores"));
        }
        let top = top.trim_start_matches('\u{feff}').trim_start();
        if top.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '['])) {
            return Err(Error::new(
                source.name(),
                "it is one JSON array; give an object on each line, as `jq -c '.[]'` does",
            ));
        } else if !top.starts_with('{') {
            return Ok(Self::Separated(Box::new(Table::open(source, wanted)?)));
        }
        let (header, places, cells, stranger) = Default::default();
        let lines = Lines::open(source, LONGEST_ROW as usize)?;
        let mut objects = Objects { lines, header, places, cells, stranger, is_first_unread: false };
        objects.is_first_unread = objects.advance()?;
        Ok(Self::Objects(Box::new(objects)))
    }

    pub fn header(&self) -> &[String] {
        match self {
            Self::Separated(table) => table.header(),
            Self::Objects(objects) => &objects.header,
        }
    }

    pub fn next_row(&mut self) -> Result<Option<ScoreRow<'_>>, Error> {
        Ok(match self {
            Self::Separated(table) => table.next_row()?.map(ScoreRow::Separated),
            Self::Objects(objects) => (std::mem::take(&mut objects.is_first_unread) || objects.advance()?)
                .then_some(ScoreRow::Object(objects)),
        })
    }
}

impl Objects {
    /// Reads the next object, and says whether there was one.
    fn advance(&mut self) -> Result<bool, Error> {
        let file = self.lines.file().to_owned();
        loop {
            let number = self.lines.number() + 1;
            let Some(line) = self.lines.next_line()? else { return Ok(false) };
            if line.trim().is_empty() {
                continue;
            }
            let fault = |cause: &dyn fmt::Display| Error::new(&file, cause).at(number);
            let mut reader = serde_json::Deserializer::from_str(line);
            let fields = reader.deserialize_map(FieldsInOrder).and_then(|fields| reader.end().map(|()| fields));
            let fields = fields.map_err(|cause| {
                let text = cause.to_string();
                let text = text.split(" at line ").next().unwrap_or_default();
                fault(&format_args!("expected one JSON object on each line: {text}")).at_column(cause.column() as u64)
            })?;
            if fields.len() > MOST_COLUMNS {
                return Err(fault(&format_args!("there are more than {MOST_COLUMNS} keys")));
            } else if self.header.is_empty() {
                self.header = fields.iter().map(|(key, _)| key.to_string()).collect();
                self.places = self.header.iter().cloned().zip(0..).collect();
                self.cells = vec![String::new(); fields.len()];
            }
            self.cells.iter_mut().for_each(String::clear);
            self.stranger = None;
            for (place, (key, value)) in fields.into_iter().enumerate() {
                let is_in_place = self.header.get(place).is_some_and(|name| *name == key);
                match if is_in_place { Some(place) } else { self.places.get(&*key).copied() } {
                    Some(place) => self.cells[place].replace_range(.., text_of(value).trim()),
                    None => self.stranger = Some(key.into_owned()),
                }
            }
            return Ok(true);
        }
    }
}

fn text_of(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        text if text.starts_with('"') => serde_json::from_str::<String>(text).map_or(text.into(), Cow::Owned),
        text => text.into(),
    }
}

/// The first key is the candidate to beat, so a map that sorts them will not do.
struct FieldsInOrder;

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for FieldsInOrder {
    type Value = Vec<(Cow<'a, str>, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.map(|entry| entry.map(|(Key(key), value)| (key, value))).collect()
    }
}

impl<'a> ScoreRow<'a> {
    pub fn line(&self) -> u64 {
        match self {
            Self::Separated(row) => row.line(),
            Self::Object(objects) => objects.lines.number(),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Separated(row) if row.is_blank())
    }

    /// A key that the first object lacked.
    pub fn stranger(&self) -> Option<&'a str> {
        if let Self::Object(objects) = self { objects.stranger.as_deref() } else { None }
    }

    #[inline]
    fn bytes(&self, column: usize) -> &'a [u8] {
        match self {
            Self::Separated(row) => row.cell(column),
            Self::Object(objects) => objects.cells[column].as_bytes(),
        }
    }

    #[inline]
    pub fn text(&self, column: usize) -> &'a str {
        str::from_utf8(self.bytes(column)).unwrap_or_default()
    }

    pub fn has_unit_of_cost(&self, column: usize) -> bool {
        palo_run::is_time_or_size(self.text(column))
    }

    pub fn has_score(&self, column: usize) -> bool {
        ScoreReader::is_score(self.text(column))
    }
}
