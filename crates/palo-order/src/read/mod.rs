//! Reading runs: long tables, JUnit reports and ASlib scenarios.

mod aslib;
mod cycles;
mod jobs;
mod junit;
mod matrix;
mod numbers;
mod reports;
mod streaks;
mod table;
mod times;

use std::path::{Path, PathBuf};

use palo_files::{Guessing, Source};
use serde::Serialize;

pub use self::numbers::MOST_COST;
use self::table::Tables;
use crate::{
    Error, Kind, Options, TableWatcher,
    items::Items,
    run::{Run, Status},
};

/// Where the runs are.
pub enum Input {
    /// Tables, JUnit reports or folders of them, or an ASlib folder; `-` is standard input.
    Paths(Vec<PathBuf>),
    /// A long table.
    Table(Source),
}

/// What the input held, beside the problems that were used.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// The rows or test cases that were read.
    pub rows: u64,
    /// Those that end the search: failures of tests, or successes of solvers.
    pub ending_rows: u64,
    /// Those that were skipped.
    pub skipped_rows: u64,
    /// What they all cost.
    pub total_cost: f64,
    /// The problems left out as having been used already.
    pub known_problems: u64,
    /// The problems left out because their group was already counted.
    pub late_problems: u64,
    /// The names in the start that no run has.
    pub unknown_in_start: Vec<String>,
    /// What the user should know of how the files were read, such as which were left out.
    pub notes: Vec<String>,
}

impl Input {
    /// The files that will be read, which no output may replace. A folder that cannot be listed gives none.
    pub fn files(&self) -> Vec<PathBuf> {
        let Self::Paths(paths) = self else { return Vec::new() };
        let files = |path: &PathBuf| match aslib::Scenario::at(path) {
            Some(scenario) => vec![scenario.runs, scenario.description],
            None => reports::files_at(path).unwrap_or_default(),
        };
        paths.iter().flat_map(files).collect()
    }
}

impl Tally {
    pub(crate) fn add(&mut self, run: &Run) {
        for entry in &run.entries {
            self.rows += 1;
            self.ending_rows += u64::from(entry.ends());
            self.skipped_rows += u64::from(entry.status == Status::Skipped);
            self.total_cost += entry.cost;
        }
    }
}

/// The runs of an input, in the order in which they are to be taken.
pub(crate) struct Runs {
    /// What messages call the input.
    pub file: String,
    pub kind: Kind,
    pub cutoff: Option<f64>,
    pub notes: Vec<String>,
    ready: std::vec::IntoIter<Run>,
    arriving: Option<Tables>,
}

impl Runs {
    /// `earlier` is the kind of the state that goes on, if there is one.
    pub fn open(
        (input, guessing): (Input, Guessing),
        options: &Options,
        earlier: Option<Kind>,
        items: &mut Items,
        watcher: &mut impl TableWatcher,
    ) -> Result<Self, Error> {
        let paths = match input {
            Input::Table(source) => {
                return Self::of_tables(vec![watcher.reading(source.guessing(guessing))?], options, earlier, items);
            }
            Input::Paths(paths) => paths,
        };
        let first = paths.first().ok_or_else(|| Error::usage("there are no runs to read"))?;
        let file = first.display().to_string();
        let whole = |kind, cutoff, (runs, notes): (Vec<Run>, Vec<String>)| Self {
            file: file.clone(),
            kind,
            cutoff,
            notes,
            ready: runs.into_iter(),
            arriving: None,
        };
        if let Some(scenario) = aslib::Scenario::at(first) {
            if paths.len() > 1 {
                return Err(Error::usage("give one ASlib scenario at a time"));
            }
            refuse_columns(options, &file)?;
            let (cutoff, runs) = scenario.read(options.cutoff, items)?;
            return Ok(whole(Kind::Portfolio, Some(cutoff), (runs, Vec::new())));
        }
        let (may_be_empty, mut opened) = (may_be_empty(options, earlier), None);
        let is_missing_folder = may_be_empty && first.extension().is_none() && file != "-" && !first.exists();
        if !(first.is_dir() || reports::is_xml(first) || is_missing_folder) {
            let (source, top) = Source::open(first)?.guessing(guessing).peek();
            if may_be_empty && paths.len() == 1 && source.size() == Some(0) {
                return Ok(whole(Kind::Tests, None, (Vec::new(), vec![format!("{file} is empty")])));
            }
            if !top.trim_start().starts_with('<') {
                let rest = paths[1..].iter().map(|path| Ok(Source::open(path)?.guessing(guessing)));
                let sources = [watcher.reading(source)].into_iter().chain(rest).collect::<Result<_, _>>()?;
                return Self::of_tables(sources, options, earlier, items);
            }
            opened = Some(source);
        }
        refuse_columns(options, &file)?;
        let reading = reports::Reading { guessing, keeps_order: options.choices.stream, may_be_empty };
        Ok(whole(Kind::Tests, None, reading.read(&paths, opened, items, watcher)?))
    }

    fn of_tables(
        sources: Vec<Source>,
        options: &Options,
        earlier: Option<Kind>,
        items: &mut Items,
    ) -> Result<Self, Error> {
        let (file, mut notes) = (sources[0].name().to_owned(), Vec::new());
        let (tables, kind) = (Tables::open(sources, &options.columns)?, options.kind_of_table(earlier)?);
        if options.choices.stream && options.columns.time.is_some() {
            return Err(Error::usage("--stream takes cycles as they come, so --time cannot sort them"));
        }
        let (ready, arriving) =
            if options.choices.stream { (vec![], Some(tables)) } else { (tables.all(kind, items, &mut notes)?, None) };
        if !options.choices.stream && ready.is_empty() && earlier.is_none() && options.emit.is_none() {
            return Err(palo_files::Error::new(file, "it has a header and no rows").into());
        }
        Ok(Self { file, kind, cutoff: options.cutoff, notes, ready: ready.into_iter(), arriving })
    }

    pub fn next(&mut self, items: &mut Items) -> Result<Option<Run>, palo_files::Error> {
        match &mut self.arriving {
            Some(tables) => tables.next_run(items),
            None => Ok(self.ready.next()),
        }
    }

    /// How many runs are still to come, if that is known.
    pub fn left(&self) -> Option<u64> {
        self.arriving.is_none().then(|| self.ready.len() as u64)
    }
}

/// A step of CI must give its runner a file, and keep its state, although a cache is cold or a job was cancelled.
fn may_be_empty(options: &Options, earlier: Option<Kind>) -> bool {
    options.emit.is_some() || earlier == Some(Kind::Tests)
}

fn refuse_columns(options: &Options, file: &str) -> Result<(), Error> {
    if options.columns == crate::Columns::default() {
        return Ok(());
    }
    let options = "--problem, --item, --cost, --success, --id, --group, --time and --shard";
    Err(Error::usage(format_args!("{options} name the columns of a table, and {file} is not one")))
}

/// Whether a file's name ends in `extension`, in any letter case and perhaps zipped.
fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(extension)
}
