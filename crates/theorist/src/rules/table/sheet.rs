//! A table's rows as sparse lists of classes, before it is known which columns are rules.

use std::ops::Range;

use palo_files::{Error, Fingerprint, Row, Table, plain_number};

use super::classes::{ClassId, Classes, MISSING, TWO_FACED};
use crate::rules::{Reading, options::splits};

/// A column that brings in this many values of its own, and seldom the label, is text or an id, and is read no further.
const MOST_OWN_VALUES: u32 = 1000;
/// So many columns of text or ids are still hashed, as they may identify a row, beside those whose names say that they do.
const MOST_HASHED: usize = 4;
/// The last word of the name of a column that is meant to identify a row.
const ID_WORDS: [&str; 16] = [
    "id", "uid", "uuid", "guid", "text", "message", "msg", "sentence", "content", "body", "tweet", "review",
    "document", "question", "prompt", "url",
];
const MOST_CLASSES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// It has another job, or was ruled out.
    Other,
    /// It holds no votes.
    Text,
    /// It may be a rule.
    Unknown,
    Rule,
    /// A rule that votes for this class where it is true.
    Flag(ClassId),
}

#[derive(Clone, Copy, Default)]
struct ColumnCounts {
    filled: u32,
    agreed: u32,
    own_values: u32,
    has_sentence: bool,
}

impl ColumnCounts {
    fn shows_text(&self) -> bool {
        self.own_values > MOST_OWN_VALUES && self.agreed < self.filled / 10
    }

    fn note_words(&mut self, cell: &[u8]) {
        self.has_sentence = self.has_sentence || cell.iter().filter(|byte| **byte == b' ').count() >= 4;
    }
}

pub(crate) struct RawRow {
    pub line: u64,
    pub label: ClassId,
    pub id: Option<Fingerprint>,
    pub group: Option<Fingerprint>,
    cells: Range<usize>,
    hashes: Range<u32>,
}

/// The rows that have been read and not yet used.
#[derive(Default)]
pub(crate) struct Pending {
    pub rows: Vec<RawRow>,
    /// The column and class of each cell that is not the filler.
    cells: Vec<(u32, ClassId)>,
    /// The values in the [hashed](Columns::hashed) columns.
    hashes: Vec<Option<Fingerprint>>,
    /// The text of each row's id, where it is wanted.
    pub id_texts: Vec<String>,
}

impl Pending {
    pub fn cells(&self, row: &RawRow) -> &[(u32, ClassId)] {
        &self.cells[row.cells.clone()]
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.cells.clear();
        self.hashes.clear();
        self.id_texts.clear();
    }
}

pub(crate) struct Sheet {
    pub table: Table,
    pub columns: Columns,
}

pub(crate) struct Columns {
    pub classes: Classes,
    pub roles: Vec<Role>,
    pub label: Option<usize>,
    pub id: Option<usize>,
    group: Option<usize>,
    /// The way of abstaining that fills most of the table, as its first row spells it. Such cells are not stored.
    filler: Option<(Vec<u8>, ClassId)>,
    column_counts: Vec<ColumnCounts>,
    /// The columns whose cells are no longer classes, and are hashed instead. It only grows.
    hashed: Vec<usize>,
    /// Whether each column has the name of an id or a text. `None` if rows need not be told apart.
    named_as_ids: Option<Vec<bool>>,
    /// Whether every row is wanted with its id as text, as in applying an order, or only the labelled ones.
    every_row: bool,
    pub unlabelled: u64,
}

impl Sheet {
    pub fn new(table: Table, reading: &Reading, every_row: bool) -> Result<Self, Error> {
        let named = |name: &Option<String>| name.as_deref().map(|name| table.column(name)).transpose();
        let label = match table.find_column(reading.label())? {
            None if !every_row || reading.label.is_some() => {
                let missing = table.column(reading.label()).expect_err("it was not found");
                return Err(Error {
                    cause: missing.cause + ". Name the column of right answers with --label",
                    ..missing
                });
            }
            label => label,
        };
        let (id, group) = (named(&reading.id)?, named(&reading.group)?);
        let mut classes = Classes::new(reading.abstain.as_deref(), reading.match_case);
        let mut roles = vec![Role::Unknown; table.header().len()];
        for name in &reading.rule {
            roles[table.column(name)?] = Role::Rule;
        }
        for pair in &reading.votes {
            let (column, class) = flag(&table, pair)?;
            let class = classes.id(class.as_bytes());
            classes[class].silent = false;
            roles[column] = Role::Flag(class);
        }
        let ignored = table.columns(&reading.ignore)?;
        for column in [label, id, group].into_iter().flatten().chain(ignored.iter().copied()) {
            if matches!(std::mem::replace(&mut roles[column], Role::Other), Role::Rule | Role::Flag(_)) {
                let name = &table.header()[column];
                return Err(table.header_error(format_args!("the options make {name:?} both a rule and not a rule")));
            }
        }
        let column_counts = vec![ColumnCounts::default(); roles.len()];
        let is_id = |name: &String| {
            name.to_lowercase().rsplit(['_', '-', '.', ' ']).next().is_some_and(|it| ID_WORDS.contains(&it))
        };
        let named_as_ids = (!every_row && !reading.keep_repeats).then(|| table.header().iter().map(is_id).collect());
        let (filler, hashed, unlabelled) = Default::default();
        let mut columns = Columns {
            classes,
            roles,
            label,
            id,
            group,
            filler,
            column_counts,
            hashed,
            named_as_ids,
            every_row,
            unlabelled,
        };
        ignored
            .into_iter()
            .filter(|it| ![label, id, group].contains(&Some(*it)))
            .for_each(|it| columns.offer_to_hash(it));
        Ok(Self { table, columns })
    }

    /// Reads until `pending` has `most` rows or the table ends.
    pub fn fill(&mut self, pending: &mut Pending, most: usize) -> Result<(), Error> {
        while pending.rows.len() < most {
            let Some(row) = self.table.next_row()? else { break };
            let line = row.line();
            if let Err((column, fault)) = self.columns.take(&row, pending) {
                return Err(self
                    .table
                    .error(format_args!("column {:?} {fault}", self.table.header()[column]))
                    .at(line));
            }
        }
        Ok(())
    }
}

impl Columns {
    pub fn filler(&self) -> ClassId {
        self.filler.as_ref().map_or(ClassId::EMPTY, |(_, class)| *class)
    }

    /// The columns that hold no votes, and whose value is known in every row so far.
    pub fn may_identify(&self) -> Vec<usize> {
        let is_whole = |column: usize| self.roles[column] == Role::Text && !self.column_counts[column].shows_text();
        let columns = (0..self.roles.len()).filter(|column| is_whole(*column) || self.hashed.contains(column));
        columns.filter(|_| self.named_as_ids.is_some()).collect()
    }

    /// Whether a column's name or its sentences say that it is an id or a text.
    pub fn looks_identifying(&self, column: usize) -> bool {
        self.column_counts[column].has_sentence || self.named_as_ids.as_ref().is_some_and(|named| named[column])
    }

    pub fn has_sentence(&self, column: usize) -> bool {
        self.column_counts[column].has_sentence
    }

    /// Keeps a column's value in every later row.
    pub fn hash(&mut self, column: usize) {
        self.hashed.extend(Some(column).filter(|column| !self.hashed.contains(column)));
    }

    fn offer_to_hash(&mut self, column: usize) {
        let most = if self.looks_identifying(column) { 4 * MOST_HASHED } else { MOST_HASHED };
        if self.named_as_ids.is_some() && self.hashed.len() < most {
            self.hash(column);
        }
    }

    /// A row's value in one of the columns that [may identify](Self::may_identify) it, unless that is missing.
    pub fn value(&self, pending: &Pending, row: &RawRow, column: usize) -> Option<Fingerprint> {
        let hashes = &pending.hashes[row.hashes.start as usize..row.hashes.end as usize];
        if let Some((_, hash)) = self.hashed.iter().zip(hashes).find(|(hashed, _)| **hashed == column) {
            return *hash;
        }
        let cells = pending.cells(row);
        let (_, class) = cells[cells.binary_search_by_key(&(column as u32), |cell| cell.0).ok()?];
        unless_missing(&self.classes[class].key)
    }

    /// Adds a row to `pending`. A fault comes with its column.
    fn take(&mut self, row: &Row, pending: &mut Pending) -> Result<(), (usize, String)> {
        let label = self.label.map_or(ClassId::EMPTY, |column| self.classes.id(row.cell(column)));
        if label == ClassId::EMPTY && !self.every_row {
            self.unlabelled += u64::from(!row.is_blank());
            return Ok(());
        }
        // An empty row is one on which no rule fires, unless rows have ids.
        if row.is_blank() && self.id.is_some() {
            return Ok(());
        }
        self.classes[label].is_label = true;
        let filler = self.filler.take().unwrap_or_else(|| self.commonest_abstention(row));
        let first = pending.cells.len();
        let taken = row.try_for_each_cell_but(&filler.0, self.roles.len(), |column, cell| {
            let class = self.class_of(column, cell, label).map_err(|fault| (column, fault))?;
            pending.cells.extend(class.map(|class| (column as u32, class)));
            Ok(())
        });
        self.filler = Some(filler);
        taken?;

        let text = |column: usize| String::from_utf8_lossy(row.cell(column));
        let print = |column: Option<usize>| column.map(|column| Fingerprint::of(&plain_number(&text(column))));
        match self.id {
            Some(column) if self.every_row => pending.id_texts.push(text(column).into_owned()),
            Some(column) if row.cell(column).is_empty() => return Err((column, "has no id in this row".to_owned())),
            _ => {}
        }
        if let Some(column) = self.group.filter(|&column| row.cell(column).is_empty()) {
            return Err((column, "names no group in this row".to_owned()));
        }
        let (id, group) = (print(self.id), print(self.group));
        let first_hash = pending.hashes.len() as u32;
        for &column in &self.hashed {
            self.column_counts[column].note_words(row.cell(column));
            pending.hashes.push(unless_missing(&self.classes.key(&text(column))));
        }
        let (cells, hashes) = (first..pending.cells.len(), first_hash..pending.hashes.len() as u32);
        pending.rows.push(RawRow { line: row.line(), label, id, group, cells, hashes });
        Ok(())
    }

    #[inline]
    fn class_of(&mut self, column: usize, cell: &[u8], label: ClassId) -> Result<Option<ClassId>, String> {
        let role = self.roles[column];
        if matches!(role, Role::Other | Role::Text) {
            return Ok(None);
        }
        let known = self.classes.len();
        let class = self.classes.id(cell);
        if self.classes.len() > MOST_CLASSES {
            return Err(format!("brings the number of different votes past the limit of {MOST_CLASSES}"));
        }
        if let Role::Flag(vote) = role {
            let truth = self.classes[class].truth();
            let fault = || format!("has {:?}, but --votes needs true or false", self.classes[class].name);
            return Ok(truth.ok_or_else(fault)?.then_some(vote));
        }
        if role == Role::Unknown {
            let column_counts = &mut self.column_counts[column];
            column_counts.filled = column_counts.filled.saturating_add(1);
            column_counts.agreed = column_counts.agreed.saturating_add(u32::from(class == label));
            if self.classes.len() > known {
                column_counts.own_values += 1;
                column_counts.note_words(cell);
            }
            if column_counts.shows_text() {
                self.roles[column] = Role::Text;
                self.offer_to_hash(column);
            }
        }
        Ok(Some(class))
    }

    fn commonest_abstention(&mut self, row: &Row) -> (Vec<u8>, ClassId) {
        let mut cells: Vec<&[u8]> = (0..self.roles.len()).map(|column| row.cell(column)).collect();
        cells.sort_unstable();
        let commonest = cells.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(&b""[..], |same| same[0]);
        let class = self.classes.id(commonest);
        if self.classes[class].silent { (commonest.to_vec(), class) } else { (Vec::new(), ClassId::EMPTY) }
    }
}

fn unless_missing(key: &str) -> Option<Fingerprint> {
    let is_missing = key.is_empty() || MISSING.iter().chain(&TWO_FACED).any(|marker| marker.eq_ignore_ascii_case(key));
    (!is_missing).then(|| Fingerprint::of(key))
}

/// The column and the class of one `--votes COLUMN=LABEL`.
pub(crate) fn flag<'a>(table: &Table, pair: &'a str) -> Result<(usize, &'a str), Error> {
    let mut fault = table.error(format_args!("--votes takes COLUMN=LABEL, but this is {pair:?}"));
    for (name, class) in splits(pair, '=').filter(|(_, class)| !class.is_empty()) {
        match table.column(name) {
            Ok(column) => return Ok((column, class)),
            Err(missing) => fault = missing,
        }
    }
    Err(fault)
}
