//! An ASlib scenario: `algorithm_runs.arff`, and the cutoff in `description.txt`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Source, numbered_lines, quoted_list};

use super::{has_extension, numbers::Costs};
use crate::{
    items::Items,
    run::{Entry, Run, Status},
};

const LARGEST: u64 = 1 << 30;

pub(super) struct Scenario {
    pub runs: PathBuf,
    pub description: PathBuf,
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
        let cutoff = match cutoff {
            Some(cutoff) if !self.description.exists() => cutoff,
            _ => self.cutoff(cutoff)?,
        };
        let text = Source::open(&self.runs)?.read_text(LARGEST)?;
        let fault = |line: u64, cause: String| Error::new(self.runs.display(), cause).at(line);
        let mut lines = numbered(&text).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
        let layout = Layout::read(&mut lines).map_err(|cause| Error::new(self.runs.display(), cause))?;
        let (mut runs, mut places, mut costs) = (Vec::<Run>::new(), HashMap::default(), Costs::default());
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

    fn cutoff(&self, given: Option<f64>) -> Result<f64, Error> {
        let (file, text) = (self.description.display(), Source::open(&self.description)?.read_text(LARGEST)?);
        let entry = |key: &str| {
            numbered(&text).find_map(|(number, line)| {
                let value = line.strip_prefix(key)?.trim_start().strip_prefix(':')?.split('#').next()?;
                Some((number, value.trim().trim_matches(['\'', '"'])))
            })
        };
        let (line, value) = entry("algorithm_cutoff_time").unwrap_or((1, "missing"));
        let stated = value.parse().ok().filter(|cutoff: &f64| *cutoff > 0.0 && cutoff.is_finite());
        let cause = match (stated, given) {
            (Some(stated), Some(given)) if given > stated => {
                format!("runs stopped at {stated}, so --cutoff cannot be more")
            }
            (_, Some(cutoff)) | (Some(cutoff), None) => return Ok(cutoff),
            (None, None) => format!("algorithm_cutoff_time is {value}; give the time limit with --cutoff"),
        };
        Err(Error::new(file, cause).at(line))
    }
}

impl Layout {
    /// Reads up to `@DATA`.
    fn read<'a>(lines: &mut impl Iterator<Item = (u64, &'a str)>) -> Result<Self, String> {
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
            runtime: place(&["runtime", "time", "par10"])?,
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
