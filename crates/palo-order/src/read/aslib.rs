//! An ASlib scenario: `algorithm_runs.arff`, and the cutoff and the measure in `description.txt`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Source, numbered_lines, quoted_list};

use super::{has_extension, numbers::CostReader};
use crate::{
    items::Items,
    run::{Entry, Run, Status},
};

const LARGEST: u64 = 1 << 30;

pub(super) struct Scenario {
    pub runs: PathBuf,
    pub description: PathBuf,
}

/// The YAML of `description.txt`, of which only a few plain keys matter.
struct Description {
    file: String,
    text: String,
}

/// Where the fields of a row are.
struct Layout {
    width: usize,
    instance: usize,
    algorithm: usize,
    runtime: usize,
    status: usize,
}

impl Scenario {
    /// The scenario in a folder, or the one that an ARFF file belongs to.
    pub fn at(path: &Path) -> Option<Self> {
        let existing = |folder: &Path, name: &str| {
            [name.to_owned(), format!("{name}.gz")].into_iter().map(|name| folder.join(name)).find(|path| path.exists())
        };
        let runs = if has_extension(path, ".arff") { path.to_owned() } else { existing(path, "algorithm_runs.arff")? };
        let folder = runs.parent()?;
        Some(Self { description: existing(folder, "description.txt").unwrap_or(folder.join("description.txt")), runs })
    }

    /// The cutoff, which `cutoff` may lower, and a run for each instance.
    pub fn read(&self, cutoff: Option<f64>, items: &mut Items) -> Result<(f64, Vec<Run>), Error> {
        let (measure, cutoff) = match cutoff {
            Some(cutoff) if !self.description.exists() => (None, cutoff),
            _ => {
                let description = Description::read(&self.description)?;
                (description.measure()?, description.cutoff(cutoff)?)
            }
        };
        let text = Source::open(&self.runs)?.read_text(LARGEST)?;
        let fault = |line: u64, cause: String| Error::new(self.runs.display(), cause).at(line);
        let mut lines = numbered(&text).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
        let layout = Layout::read(&mut lines, measure).map_err(|cause| Error::new(self.runs.display(), cause))?;
        let (mut runs, mut places, mut costs) = (Vec::<Run>::new(), HashMap::default(), CostReader::default());
        for (number, line) in lines {
            let mut fields = split(line, layout.width).map_err(|cause| fault(number, cause))?;
            let (status, runtime) = (fields[layout.status].to_lowercase(), fields[layout.runtime].trim_matches('?'));
            let cost = match status.as_str() {
                "timeout" => cutoff,
                failed if failed != "ok" && runtime.is_empty() => cutoff,
                _ => costs.read(runtime, number).map_err(|cause| fault(number, cause))?,
            };
            let item = items.number(fields[layout.algorithm].as_bytes(), 0);
            let place = *places.entry(fields.swap_remove(layout.instance)).or_insert_with_key(|name| {
                runs.push(Run { id: Some(Fingerprint::of(name)), ..Run::default() });
                runs.len() - 1
            });
            runs[place].entries.push(Entry::new(
                item,
                if status == "ok" { Status::Ends } else { Status::GoesOn },
                cost,
            ));
        }
        costs.doubt().map_or(Ok((cutoff, runs)), |(line, cause)| Err(fault(line, cause)))
    }
}

impl Description {
    fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { file: path.display().to_string(), text: Source::open(path)?.read_text(LARGEST)? })
    }

    /// The value of a key, or the first of its list, and its line.
    fn first(&self, key: &str) -> Option<(u64, &str)> {
        let lines = numbered(&self.text).map(|(number, line)| (number, line.split('#').next().unwrap_or_default()));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        let own =
            lines.find_map(|(number, line)| Some((number, line.strip_prefix(key)?.trim_start().strip_prefix(':')?)));
        let listed = || lines.next().and_then(|(number, line)| Some((number, line.strip_prefix('-')?)));
        let (number, value) = own.filter(|(_, value)| !value.trim().is_empty()).or_else(listed)?;
        let value = value.trim().strip_prefix('[').and_then(|list| list.split([',', ']']).next()).unwrap_or(value);
        Some((number, value.trim().trim_matches(['\'', '"'])))
    }

    /// The name of the scenario's own measure, which is the first. It must be a time that is to be least.
    fn measure(&self) -> Result<Option<String>, Error> {
        let (name, value) = (self.first("performance_measures"), |key| self.first(key));
        let name = name.map(|(_, name)| name.split(',').next().unwrap_or(name).to_lowercase());
        let is_one_of = |value: &str, words: &[&str]| words.iter().any(|word| value.to_lowercase().starts_with(word));
        let other_type = value("performance_type").filter(|(_, it)| !is_one_of(it, &["runtime"]));
        let maximised = value("maximize").filter(|(_, it)| is_one_of(it, &["true", "yes", "on", "1"]));
        let faults = [("performance_type", other_type), ("maximize", maximised)];
        let Some((key, (line, value))) = faults.into_iter().find_map(|(key, fault)| Some((key, fault?))) else {
            return Ok(name);
        };
        let cause = format_args!(
            "{key} is {value} for the measure {:?}, but solvers can be ordered only by their time to a solution",
            name.unwrap_or_default()
        );
        Err(Error::new(&self.file, cause).at(line))
    }

    fn cutoff(&self, given: Option<f64>) -> Result<f64, Error> {
        let (line, value) = self.first("algorithm_cutoff_time").unwrap_or((1, "missing"));
        let stated = value.parse().ok().filter(|cutoff: &f64| *cutoff > 0.0 && cutoff.is_finite());
        let cause = match (stated, given) {
            (Some(stated), Some(given)) if given > stated => {
                format!("runs stopped at {stated}, so --cutoff cannot be more")
            }
            (_, Some(cutoff)) | (Some(cutoff), None) => return Ok(cutoff),
            (None, None) => format!("algorithm_cutoff_time is {value}; give the time limit with --cutoff"),
        };
        Err(Error::new(&self.file, cause).at(line))
    }
}

impl Layout {
    /// Reads up to `@DATA`.
    fn read<'a>(lines: &mut impl Iterator<Item = (u64, &'a str)>, measure: Option<String>) -> Result<Self, String> {
        let header = lines.map(|(_, line)| line.to_lowercase()).take_while(|line| !line.starts_with("@data"));
        let name = |line: String| {
            Some(line.strip_prefix("@attribute")?.split_whitespace().next()?.trim_matches(['\'', '"']).to_owned())
        };
        let names: Vec<String> = header.filter_map(name).collect();
        if names.is_empty() {
            return Err("it has no @ATTRIBUTE lines; is it empty, or not ARFF?".to_owned());
        }
        let place = |wanted: &[&str]| {
            wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted)).ok_or_else(|| {
                format!("there is no attribute {:?}; the attributes are {}", wanted[0], quoted_list(&names))
            })
        };
        Ok(Self {
            width: names.len(),
            instance: place(&["instance_id"])?,
            algorithm: place(&["algorithm"])?,
            runtime: place(&measure.as_deref().into_iter().chain(["runtime", "time", "par10"]).collect::<Vec<_>>())?,
            status: place(&["runstatus"])?,
        })
    }
}

fn numbered(text: &str) -> impl Iterator<Item = (u64, &str)> {
    numbered_lines(text).map(|(number, line)| (number, line.trim()))
}

/// ARFF separates with commas or tabs, quotes with either mark, and escapes with a backslash.
fn split(line: &str, width: usize) -> Result<Vec<String>, String> {
    let (mut fields, mut field, mut quote) = (Vec::with_capacity(width), String::new(), None);
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => field.extend(letters.next()),
            (_, Some(mark)) if letter == mark => quote = None,
            ('\'' | '"', None) if field.is_empty() => quote = Some(letter),
            (',' | '\t', None) => {
                fields.push(field.trim_end().to_owned());
                field.clear();
            }
            (' ', None) if field.is_empty() => {}
            _ => field.push(letter),
        }
    }
    fields.push(field);
    match (quote, fields.len()) {
        (Some(_), _) => Err("a quote is never closed".to_owned()),
        (None, len) if len != width => Err(format!("the row has {len} values, but there are {width} attributes")),
        _ => Ok(fields),
    }
}
