//! From files and folders of JUnit reports to runs in time order.

use std::path::{Path, PathBuf};

use palo_core::Watcher;
use palo_files::{Error, Fingerprint, Guessing, Source};
use rayon::prelude::*;

use super::{
    has_extension,
    junit::{self, Report},
    times::sort_if_all,
};
use crate::{
    items::Items,
    run::{Entry, Run},
};

/// Runs are parsed this many at a time, so that few names are held as text.
const BATCH: usize = 16;

pub(super) fn is_xml(path: &Path) -> bool {
    has_extension(path, ".xml")
}

/// A run for each path, or for each thing in a lone folder. `first` is the first path, if that is open already.
pub(super) fn read(
    (paths, guessing): (&[PathBuf], Guessing),
    first: Option<Source>,
    keeps_order: bool,
    items: &mut Items,
    watcher: &mut impl Watcher,
) -> Result<Vec<Run>, Error> {
    let lone_folder = Some(&paths[0]).filter(|path| paths.len() == 1 && path.is_dir());
    let mut places = lone_folder.map_or_else(|| Ok(paths.to_vec()), |folder| contents(folder))?;
    // A shell puts run10 before run2.
    if !keeps_order && places.is_sorted() {
        places.sort_by_cached_key(|path| natural(path));
    }
    let mut runs = Vec::new();
    if let Some(source) = first {
        places.retain(|path| *path != paths[0]);
        runs.push(join(vec![named_report(source)?], items));
    }
    let mut real_paths = foldhash::HashSet::default();
    places.retain(|path| real_paths.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    for batch in places.chunks(BATCH) {
        let parsed: Vec<_> = batch.par_iter().map(|path| reports_at(path, lone_folder.is_none(), guessing)).collect();
        for reports in parsed {
            runs.extend(Some(reports?).filter(|reports| !reports.is_empty()).map(|reports| join(reports, items)));
        }
        watcher.counted("reading", runs.len() as u64, Some(places.len() as u64));
    }
    if runs.is_empty() {
        return Err(no_reports(&paths[0]));
    }
    // A run that broke before any test may leave a bare root, which must not cost the others their timestamps.
    if runs.iter().any(|(began, _)| began.is_some()) {
        runs.retain(|(began, entries)| began.is_some() || !entries.is_empty());
    }
    if !keeps_order {
        sort_if_all(&mut runs, |(began, _)| *began);
    }
    if lone_folder.is_some() && !repeat_a_test(&runs, items) {
        let began = runs.iter().filter_map(|(began, _)| *began).min();
        runs = vec![(began, runs.into_iter().flat_map(|(_, entries)| entries).collect())];
    }
    Ok(identify(runs))
}

type TimedRun = (Option<i128>, Vec<Entry>);

/// A timestamp with its results is a run's id. Without timestamps, equal reports may be different runs.
fn identify(runs: Vec<TimedRun>) -> Vec<Run> {
    let all_timed = runs.iter().all(|(began, _)| began.is_some());
    let identified = |(began, entries): TimedRun| {
        let run = Run { entries, ..Run::default() };
        let id = began.filter(|_| all_timed).map(|began| Fingerprint::of(&began.to_string()).then(run.content()));
        Run { id, ..run }
    };
    runs.into_iter().map(identified).collect()
}

/// The reports of one run, as a folder of them has, share no test.
fn repeat_a_test(runs: &[TimedRun], items: &Items) -> bool {
    let mut owners = vec![None; items.len()];
    let mut owned =
        runs.iter().enumerate().flat_map(|(run, (_, entries))| entries.iter().map(move |entry| (run, entry)));
    owned.any(|(run, entry)| *owners[entry.item()].get_or_insert(run) != run)
}

fn join(mut reports: Vec<Report>, items: &mut Items) -> TimedRun {
    sort_if_all(&mut reports, |report| report.began);
    let mut entries = Vec::with_capacity(reports.iter().map(|report| report.cases.len()).sum());
    for Report { names, cases, .. } in &reports {
        for case in cases {
            let item = items.number(names[case.name.clone()].as_bytes(), case.class_len);
            entries.push(Entry::new(item, case.status, case.cost));
        }
    }
    (reports.iter().filter_map(|report| report.began).min(), entries)
}

/// The reports in a file, or anywhere under a folder. Other XML is passed over, unless the user named it.
fn reports_at(path: &Path, is_named: bool, guessing: Guessing) -> Result<Vec<Report>, Error> {
    if is_named && !path.is_dir() {
        return Ok(vec![named_report(Source::open(path)?.guessing(guessing))?]);
    }
    let read = |file: &PathBuf| Source::open(file).and_then(|it| junit::read(it.guessing(guessing))).transpose();
    let reports = files_at(path)?.iter().filter_map(read).collect::<Result<Vec<_>, _>>()?;
    if is_named && reports.is_empty() { Err(no_reports(path)) } else { Ok(reports) }
}

/// A file itself, or the XML files anywhere under a folder.
pub(super) fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for inner in contents(path)? {
        // A link may lead back to a folder that holds it.
        let leads_back = inner.is_symlink()
            && inner.canonicalize().is_ok_and(|real| {
                path.ancestors().any(|above| above.canonicalize().is_ok_and(|above| above.starts_with(&real)))
            });
        files.extend(if leads_back { Vec::new() } else { files_at(&inner)? });
    }
    Ok(files)
}

fn named_report(source: Source) -> Result<Report, Error> {
    let refusal = Error::new(source.name(), "this is not a JUnit report: its root is not <testsuites> or <testsuite>");
    junit::read(source)?.ok_or(refusal)
}

fn no_reports(folder: &Path) -> Error {
    Error::new(folder.display(), "it holds no JUnit report (*.xml) and no ASlib scenario (algorithm_runs.arff)")
}

/// The XML files and folders in a folder, but for hidden ones.
fn contents(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(|cause| Error::new(folder.display(), cause))?;
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| !is_hidden(path) && (is_xml(path) || path.is_dir()));
    paths.sort_by_cached_key(|path| natural(path));
    Ok(paths)
}

/// A key under which the numbers in a name compare by value.
fn natural(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let pieces = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let key = |piece: &[u8]| {
        let digits: Vec<u8> = piece.iter().copied().skip_while(|byte| *byte == b'0').collect();
        (if piece[0].is_ascii_digit() { digits.len() } else { usize::MAX }, digits)
    };
    pieces.map(key).collect()
}
