//! Finding and reading files and folders of JUnit reports.

use std::path::{Path, PathBuf};

use palo_core::Watcher;
use palo_files::{Error, Guessing, Source, quoted_list};
use rayon::prelude::*;

use super::{
    cycles::{self, ReportFile},
    has_extension,
    junit::{self, Xml},
    times::natural,
};
use crate::{items::Items, run::Run};

/// Each thread parses about this many files at a time, so that few names are held as text.
const BATCH: usize = 4;

pub(super) fn is_xml(path: &Path) -> bool {
    has_extension(path, ".xml")
}

pub(super) struct Reading {
    pub guessing: Guessing,
    /// Whether the paths are known to be in time order.
    pub keeps_order: bool,
    /// Whether it is no error that there are no reports, even where one is named.
    pub may_be_empty: bool,
}

impl Reading {
    /// The runs at the paths, or in a lone folder, and notes on them. `first` is the first path, if that is open already.
    pub fn read(
        &self,
        paths: &[PathBuf],
        first: Option<Source>,
        items: &mut Items,
        watcher: &mut impl Watcher,
    ) -> Result<(Vec<Run>, Vec<String>), Error> {
        let is_lone_folder = paths.len() == 1 && paths[0].is_dir();
        let mut places = if is_lone_folder { contents(&paths[0])? } else { paths.to_vec() };
        let (mut real_paths, mut notes) = (foldhash::HashSet::default(), Vec::new());
        places.retain(|path| real_paths.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        if self.may_be_empty && first.is_none() {
            let missing = places.extract_if(.., |path| !path.exists());
            notes.extend(missing.map(|path| format!("{} does not exist", path.display())));
        }
        let mut found = Vec::new();
        for (place, path) in places.iter().enumerate() {
            found.extend(files_at(path)?.into_iter().map(|file| (place, file)));
        }

        let (mut files, mut unfinished, mut first) = (Vec::new(), Vec::new(), first.map(junit::read));
        for batch in found.chunks(BATCH * rayon::current_num_threads()) {
            let read = |(_, file): &(usize, PathBuf)| junit::read(Source::open(file)?.guessing(self.guessing));
            let rest: Vec<_> = batch[usize::from(first.is_some())..].par_iter().map(read).collect();
            for ((place, path), xml) in batch.iter().zip(first.take().into_iter().chain(rest)) {
                let is_named = !is_lone_folder && places[*place] == *path;
                match xml? {
                    Xml::Report(report) => files.push(ReportFile::new(path, *place, &report, items)),
                    Xml::Unfinished(fault) if is_named && paths.len() == 1 && !self.may_be_empty => return Err(fault),
                    Xml::Unfinished(_) => unfinished.push(path.display().to_string()),
                    Xml::Other if is_named => {
                        let cause = "this is not a JUnit report: its root is not <testsuites> or <testsuite>";
                        return Err(Error::new(path.display(), cause));
                    }
                    Xml::Other => {}
                }
            }
            watcher.counted("reading", files.len() as u64, Some(found.len() as u64));
        }
        if !unfinished.is_empty() {
            notes.push(format!("left out reports that are empty or cut off: {}", quoted_list(&unfinished)));
        } else if files.is_empty() && !self.may_be_empty && paths.iter().any(|folder| holds_files(folder)) {
            let cause = "it holds no JUnit report (*.xml) and no ASlib scenario (algorithm_runs.arff)";
            return Err(Error::new(paths[0].display(), cause));
        }
        // A shell sorts the names that it expands, but any other order is the user's own.
        let order = match self.keeps_order && !is_lone_folder {
            true => cycles::PathOrder::Given,
            false if is_lone_folder || places.is_sorted() => cycles::PathOrder::Unknown,
            false => cycles::PathOrder::GivenIfNumbered,
        };
        let runs = cycles::runs(files, &places, (order, is_lone_folder), items, &mut notes)?;
        Ok((runs, notes))
    }
}

/// An empty folder is a cache that has yet to be filled. One that holds other files is more likely the wrong folder.
fn holds_files(folder: &Path) -> bool {
    let mut paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.any(|path| path.is_file() && !is_hidden(&path))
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

/// The XML files and folders in a folder, but for hidden ones.
fn contents(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(|cause| Error::new(folder.display(), cause))?;
    paths.retain(|path| !is_hidden(path) && (is_xml(path) || path.is_dir()));
    paths.sort_by_cached_key(|path| natural(path.as_os_str().as_encoded_bytes()));
    Ok(paths)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
