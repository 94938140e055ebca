//! Long tables, with a row for each item on each problem. The RETECS layout is one.

use foldhash::{HashMap, HashSet};
use palo_files::{Error, Fingerprint, Row, Source, Table, plain_number};

use super::{
    numbers::CostReader,
    times::{arranged, is_date, time_order},
};
use crate::{
    Columns, Kind,
    items::Items,
    run::{Entry, Run, Status},
};

/// The words for a row that did not run, without any marks between them.
const SKIPPED: [&str; 10] = [
    "skip",
    "skipped",
    "ignored",
    "disabled",
    "notrun",
    "didnotrun",
    "notexecuted",
    "pending",
    "cancelled",
    "canceled",
];

/// One or more tables, read as one.
pub(super) struct Tables {
    columns: Columns,
    waiting: std::vec::IntoIter<Source>,
    current: OpenTable,
    /// The run whose rows are arriving.
    open: Option<Run>,
    closed: HashSet<Fingerprint>,
}

struct OpenTable {
    table: Table,
    cells: RowReader,
}

/// Where each cell is, and how it is read.
struct RowReader {
    file: String,
    problem: usize,
    item: usize,
    cost: usize,
    success: usize,
    id: Option<usize>,
    group: Option<usize>,
    shard: Option<usize>,
    shards: HashMap<Vec<u8>, u16>,
    /// The column of `--time`, or else those that have a date in the first row.
    clocks: Option<Vec<usize>>,
    test: Success,
    costs: CostReader,
    /// The latest problem and success cells, as most rows repeat them.
    label: Option<Vec<u8>>,
    status: Option<(Vec<u8>, Status)>,
}

/// A run as yet without rows, and its cells in the columns that may tell the time.
type EmptyRun = (Run, Vec<String>);

enum Success {
    /// RETECS: a verdict above 0 is a failure.
    Positive,
    Values {
        values: Vec<String>,
        negated: bool,
    },
}

impl Tables {
    pub fn open(sources: Vec<Source>, columns: &Columns) -> Result<Self, Error> {
        let mut waiting = sources.into_iter();
        let current = OpenTable::open(waiting.next().expect("there is a first table"), columns)?;
        Ok(Self { columns: columns.clone(), waiting, current, open: None, closed: HashSet::default() })
    }

    /// Every run. Its rows may be anywhere, and a history's cycles are put in time order.
    pub fn all(mut self, kind: Kind, items: &mut Items, notes: &mut Vec<String>) -> Result<Vec<Run>, Error> {
        let (mut runs, mut places, mut place) = (Vec::<EmptyRun>::new(), HashMap::<String, usize>::default(), 0);
        let mut histories = 0;
        loop {
            let first = runs.len();
            while let Some((begun, entry)) = self.current.next_entry(items)? {
                if let Some(begun) = begun {
                    place = *places.entry(begun.0.label.clone()).or_insert(runs.len());
                    runs.extend((place == runs.len()).then_some(begun));
                }
                runs[place].0.entries.push(entry);
            }
            if kind == Kind::Tests {
                let mut table = runs.split_off(first);
                // Exports overlap. A cycle with the same name and rows as an earlier table's is that cycle again.
                if first > 0 || self.waiting.len() > 0 {
                    table.retain(|(run, _)| self.closed.insert(run.content(items)));
                }
                runs.extend(self.in_time_order(table, notes)?);
                places.clear();
                histories += 1;
            }
            if !self.next_sheet()? {
                break;
            }
        }
        // Tables whose cycles have the same names have numbered them afresh, and follow each other as they were given.
        let mut labels = HashSet::default();
        if histories > 1
            && (self.columns.time.is_some() || runs.iter().all(|(run, _)| labels.insert(run.label.clone())))
        {
            notes.clear();
            runs = self.in_time_order(runs, notes)?;
        }
        Ok(runs.into_iter().map(|(run, _)| run).collect())
    }

    /// Exports often put the newest first, so cycles go by `--time`, by their names, or by the table's dates.
    fn in_time_order(&self, runs: Vec<EmptyRun>, notes: &mut Vec<String>) -> Result<Vec<EmptyRun>, Error> {
        let OpenTable { table, cells } = &self.current;
        let order_by = |cell: &dyn Fn(&EmptyRun) -> &str| {
            time_order(&runs.iter().map(cell).collect::<Vec<_>>()).map_err(|cause| table.error(cause))
        };
        if runs.len() < 2 {
            return Ok(runs);
        }
        if self.columns.time.is_none()
            && let Some(order) = order_by(&|(run, _)| &run.label)?
        {
            return Ok(arranged(runs, &order));
        }
        let mut orders = Vec::new();
        for (place, &column) in cells.clocks.iter().flatten().enumerate() {
            let order = order_by(&|(_, times)| times.get(place).map_or("", String::as_str))?;
            orders.extend(order.map(|order| (&table.header()[column], order)));
        }
        match (orders.first(), &self.columns.time) {
            (Some((name, order)), given) => {
                if let Some((other, _)) = orders.iter().find(|(_, other)| other != order) {
                    let cause =
                        format_args!("{name:?} and {other:?} put the cycles in different orders; choose with --time");
                    return Err(table.error(cause));
                }
                notes.extend(given.is_none().then(|| format!("put the cycles in the order of the column {name:?}")));
                Ok(arranged(runs, order))
            }
            (None, Some(name)) => {
                Err(table.error(format_args!("--time needs a date for every cycle in {name:?}, or else a number")))
            }
            (None, None) => {
                notes.push(format!(
                    "{} has no numbers or dates for its cycles, so its rows must be oldest first. If they are not, \
                     name a column of times with --time",
                    cells.file
                ));
                Ok(runs)
            }
        }
    }

    /// The next run, which is an unbroken stretch of rows.
    pub fn next_run(&mut self, items: &mut Items) -> Result<Option<Run>, Error> {
        loop {
            let Some((begun, entry)) = self.current.next_entry(items)? else {
                if self.open.is_none() && self.next_sheet()? {
                    continue;
                }
                return Ok(self.open.take());
            };
            let begun =
                begun.map(|(run, _)| run).filter(|run| self.open.as_ref().is_none_or(|open| open.label != run.label));
            let Some(mut run) = begun else {
                self.open.iter_mut().for_each(|open| open.entries.push(entry));
                continue;
            };
            if !self.closed.insert(Fingerprint::of(&run.label)) {
                let cause = format_args!("the rows of {:?} are not together, as --stream needs them", run.label);
                return Err(self.current.table.error(cause));
            }
            run.entries.push(entry);
            if let Some(finished) = self.open.replace(run) {
                return Ok(Some(finished));
            }
        }
    }

    fn next_sheet(&mut self) -> Result<bool, Error> {
        let Some(source) = self.waiting.next() else { return Ok(false) };
        self.current = OpenTable::open(source, &self.columns)?;
        Ok(true)
    }
}

impl OpenTable {
    fn open(source: Source, columns: &Columns) -> Result<Self, Error> {
        let (success, test) = Success::parse(columns.success.as_deref())?;
        let [problem, item, cost] = [(&columns.problem, "Cycle"), (&columns.item, "Name"), (&columns.cost, "Duration")]
            .map(|(given, retecs)| given.as_deref().unwrap_or(retecs));
        let file = source.name().to_owned();
        let table = Table::open(source, &[problem, item, cost, success])?;
        let needed = |name: &str, option: &str| {
            let advice =
                |fault: Error| Error { cause: format!("{}. Name the column with {option}", fault.cause), ..fault };
            table.column(name).map_err(advice)
        };
        let cells = RowReader {
            file,
            problem: needed(problem, "--problem")?,
            item: needed(item, "--item")?,
            cost: needed(cost, "--cost")?,
            success: needed(success, "--success COLUMN=VALUE")?,
            id: columns.id.as_deref().map(|name| table.column(name)).transpose()?,
            group: columns.group.as_deref().map(|name| table.column(name)).transpose()?,
            shard: columns.shard.as_deref().map(|name| table.column(name)).transpose()?,
            shards: HashMap::default(),
            clocks: columns.time.as_deref().map(|name| table.column(name).map(|at| vec![at])).transpose()?,
            test,
            costs: CostReader::default(),
            label: None,
            status: None,
        };
        Ok(Self { table, cells })
    }

    /// The next row, with an empty run if it names another problem than the row before.
    #[inline]
    fn next_entry(&mut self, items: &mut Items) -> Result<Option<(Option<EmptyRun>, Entry)>, Error> {
        let width = self.table.header().len();
        while let Some(row) = self.table.next_row()? {
            if !row.cell(self.cells.item).is_empty() || !row.is_blank() {
                let has_date = |&column: &usize| str::from_utf8(row.cell(column)).is_ok_and(is_date);
                self.cells.clocks.get_or_insert_with(|| (0..width).filter(has_date).collect());
                let read = self.cells.read(&row, items);
                return read.map(Some).map_err(|cause| Error::new(&self.cells.file, cause).at(row.line()));
            }
        }
        self.cells.costs.doubt().map_or(Ok(None), |(line, cause)| Err(self.table.error(cause).at(line)))
    }
}

impl RowReader {
    #[inline]
    fn read(&mut self, row: &Row, items: &mut Items) -> Result<(Option<EmptyRun>, Entry), String> {
        let text = |column: usize| str::from_utf8(row.cell(column)).unwrap_or_default();
        let filled = |column: usize, what: &str| {
            Some(plain_number(text(column)))
                .filter(|cell| !cell.is_empty())
                .ok_or_else(|| format!("the {what} is missing"))
        };
        let mut begun = None;
        if self.label.as_deref() != Some(row.cell(self.problem)) {
            self.label = Some(row.cell(self.problem).to_vec());
            let print =
                |column: Option<usize>, what| column.map(|at| filled(at, what).map(|cell| Fingerprint::of(&cell)));
            let (id, group) = (print(self.id, "id").transpose()?, print(self.group, "group").transpose()?);
            let run = Run { label: filled(self.problem, "problem")?.into_owned(), id, group, ..Run::default() };
            let times = self.clocks.iter().flatten().map(|&column| plain_number(text(column)).into_owned());
            begun = Some((run, times.collect()));
        }
        if row.cell(self.item).is_empty() {
            return Err("the item's name is missing".to_owned());
        }
        let status = match &self.status {
            Some((cell, status)) if cell == row.cell(self.success) => *status,
            _ => self.status.insert((row.cell(self.success).to_vec(), self.test.status(text(self.success))?)).1,
        };
        let cost = match text(self.cost) {
            "" if status == Status::Skipped => 0.0,
            cost => self.costs.read(cost, row.line())?,
        };
        let mut entry = Entry::new(items.number(row.cell(self.item), 0), status, cost);
        if let Some(column) = self.shard {
            // The numbers may wrap round, since only those of one cycle need differ.
            let next = self.shards.len() as u16;
            entry.job = *self.shards.entry(row.cell(column).to_vec()).or_insert(next);
        }
        Ok((begun, entry))
    }
}

impl Success {
    /// The column, and the test on it.
    fn parse(option: Option<&str>) -> Result<(&str, Self), Error> {
        let Some(option) = option else { return Ok(("Verdict", Self::Positive)) };
        let (column, values) = option.split_once('=').ok_or_else(|| {
            Error::new("--success", format_args!("expected COLUMN=VALUE, such as status=failed, but got {option:?}"))
        })?;
        let values = values.split(',').chain([values]).map(plain_value).collect();
        Ok((column.trim_end_matches('!').trim(), Self::Values { values, negated: column.ends_with('!') }))
    }

    fn status(&self, cell: &str) -> Result<Status, String> {
        let value = plain_value(cell);
        let ends = match self {
            Self::Values { values, negated } if values.contains(&value) => !negated,
            _ if means_skipped(&value) => return Ok(Status::Skipped),
            Self::Values { negated, .. } => *negated,
            Self::Positive => value.parse::<u64>().map(|failures| failures > 0).map_err(|_| {
                format!("the verdict {cell:?} is not 0 or a count of failures; say what a failure is with --success")
            })?,
        };
        Ok(if ends { Status::Ends } else { Status::GoesOn })
    }
}

/// Spreadsheets and data frames respell numbers and truth values.
fn plain_value(text: &str) -> String {
    match plain_number(text.trim()).to_lowercase().as_str() {
        "true" => "1".to_owned(),
        "false" => "0".to_owned(),
        other => other.to_owned(),
    }
}

pub(super) fn means_skipped(status: &str) -> bool {
    SKIPPED.contains(&status.replace([' ', '_', '-'], "").as_str())
}
