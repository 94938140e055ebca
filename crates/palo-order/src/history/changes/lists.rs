//! The lists of changed files that `--changed` names: one for the next cycle, and a folder of them for past ones.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use palo_files::{Error, Source, numbered_lines};

use super::{Blame, Change, Keys, Leads, Project, weigher};
use crate::{
    history::past::Past,
    items::{Items, Renumbering},
};

const LARGEST: u64 = 64 << 20;

#[derive(Debug, Default)]
pub(in crate::history) struct Lists {
    next: Option<Vec<String>>,
    /// By the names of their cycles.
    past: HashMap<String, Vec<String>>,
    folder: Option<PathBuf>,
    /// The name of a cycle that was looked for, unless any has been found.
    missed: Option<String>,
    has_found: bool,
    /// Those of the first tests. They are made when a list first needs them.
    keys: Vec<Keys>,
}

impl Lists {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut lists = Self::default();
        for path in paths {
            if !path.is_dir() {
                lists.next.get_or_insert_default().extend(list(path)?);
                continue;
            }
            let unreadable =
                |cause: std::io::Error| Error::new(path.display(), format_args!("cannot read it: {}", cause.kind()));
            for entry in path.read_dir().map_err(unreadable)? {
                let file = entry.map_err(unreadable)?.path();
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                if let Some(cycle) = name.strip_suffix(".txt").filter(|name| !name.starts_with('.')) {
                    lists.past.entry(cycle.to_owned()).or_default().extend(list(&file)?);
                }
            }
            lists.folder = Some(path.clone());
        }
        Ok(lists)
    }

    /// The files that changed before a cycle. A report's cycle goes by the name of its file or of its folder.
    pub fn of_cycle(&mut self, label: &str) -> Option<Vec<String>> {
        let found = label.split('/').find_map(|name| self.past.get(name)).cloned();
        self.has_found |= found.is_some();
        self.missed.get_or_insert_with(|| label.split('/').next().unwrap_or(label).to_owned());
        found
    }

    /// Refuses a folder in which no cycle has a list, since its files must be misnamed. One list may be the next's.
    pub fn check(&self) -> Result<(), Error> {
        match (&self.folder, &self.missed) {
            (Some(folder), Some(cycle)) if !self.has_found && self.past.len() > 1 => Err(Error::new(
                folder.display(),
                format_args!("no list in it is named after a cycle, as {:?} would be", format!("{cycle}.txt")),
            )),
            _ => Ok(()),
        }
    }

    pub fn has_next(&self) -> bool {
        self.next.as_ref().is_some_and(|files| !files.is_empty())
    }

    /// Has `past` expect the next cycle's changes, if they were given. Only for that cycle are the sources as they are
    /// now, so only it may be ordered by what they import and mention.
    pub fn expect_next(&mut self, past: &mut Past, blame: &Blame, items: &Items) {
        if let Some(files) = &self.next {
            let has_python = files.iter().any(|file| file.ends_with(".py"));
            let project = if has_python { Project::find(Path::new(".")) } else { Project::default() };
            self.expect(&project.changes_to(files), &project, (past, blame, items));
        }
    }

    /// Has `past` expect a cycle before which `files` changed.
    pub fn expect_past(&mut self, files: &[String], past: &mut Past, blame: &Blame, items: &Items) {
        let project = Project::default();
        self.expect(&project.changes_to(files), &project, (past, blame, items));
    }

    fn expect(&mut self, changes: &[Change], project: &Project, (past, blame, items): (&mut Past, &Blame, &Items)) {
        self.keys.extend((self.keys.len()..items.len()).map(|test| Keys::of(items.name(test))));
        let leads = Leads::of(changes, project, blame);
        past.expect(weigher(&self.keys, &leads));
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.table(&mut self.keys);
    }
}

/// A path on each line, as `git diff --name-only` prints them. Of `--name-status`, the paths are taken.
fn list(path: &Path) -> Result<Vec<String>, Error> {
    let text = Source::open(path)?.read_text(LARGEST)?;
    let lines = numbered_lines(&text).flat_map(|(_, line)| line.split('\0'));
    let files = lines.filter_map(|line| line.trim().rsplit('\t').next()).filter(|file| !file.is_empty());
    let mut files: Vec<String> = files.map(|file| file.trim_matches('"').trim_start_matches("./").to_owned()).collect();
    files.sort_unstable();
    files.dedup();
    Ok(files)
}
