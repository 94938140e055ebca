//! A project's files as they are now, and what has changed in them since an earlier look.

use std::{collections::BTreeMap, path::Path};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Change,
    outline::{Definition, Outline},
};

/// A larger Python file is generated, and only its stamp is looked at.
const LARGEST_SOURCE: u64 = 1 << 20;
/// The root may be a home folder, so a search of it is cut short.
const MOST_FOLDERS: usize = 2000;
const NOT_SOURCES: [&str; 6] = ["__pycache__", "node_modules", "site-packages", "build", "dist", "target"];

#[derive(Debug, Default)]
pub(in crate::history) struct Project {
    pub(super) files: Vec<SourceFile>,
}

#[derive(Debug)]
pub(super) struct SourceFile {
    pub path: String,
    stamp: u64,
    /// Empty unless it is Python.
    pub outline: Outline,
}

/// The fingerprints of each file's definitions, or of the file as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::history) struct Snapshot(BTreeMap<String, Vec<u32>>);

impl Project {
    /// Each file is a path from `root`, with a stamp that changes when the file does. Python files need none.
    pub fn read(root: &Path, files: Vec<(String, String)>) -> Self {
        let read = |(path, stamp): (String, String)| {
            let is_source = |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SOURCE);
            let source = path.ends_with(".py").then(|| root.join(&path)).filter(|path| is_source(path));
            let bytes = source.and_then(|path| std::fs::read(path).ok());
            let outline = bytes.map(|bytes| Outline::of(&String::from_utf8_lossy(&bytes))).unwrap_or_default();
            SourceFile { path, stamp: xxh3_64(stamp.as_bytes()), outline }
        };
        Self { files: files.into_iter().map(read).collect() }
    }

    /// The Python files under `root`, but for those of environments and builds.
    pub fn find(root: &Path) -> Self {
        let (mut folders, mut files) = (vec![String::new()], Vec::new());
        for next in 0..MOST_FOLDERS {
            let Some(folder) = folders.get(next).cloned() else { break };
            let mut entries: Vec<_> = root.join(&folder).read_dir().into_iter().flatten().flatten().collect();
            entries.sort_by_key(std::fs::DirEntry::file_name);
            for entry in entries {
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.ends_with(".py") {
                    files.push((format!("{folder}{name}"), String::new()));
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && !name.starts_with('.')
                    && !NOT_SOURCES.contains(&name.as_str())
                    && !["pyvenv.cfg", "conda-meta"].iter().any(|sign| entry.path().join(sign).exists())
                {
                    folders.push(format!("{folder}{name}/"));
                }
            }
        }
        Self::read(root, files)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.files.iter().map(|file| (file.path.clone(), file.fingerprints())).collect())
    }

    /// The files that were added, edited or removed.
    pub fn changes_since(&self, Snapshot(earlier): &Snapshot) -> Vec<Change> {
        if earlier.is_empty() {
            return Vec::new();
        }
        let change = |file: &SourceFile| {
            let old = earlier.get(&file.path).map_or(&[][..], Vec::as_slice);
            (old != file.fingerprints()).then(|| {
                let old: HashSet<u32> = old.iter().copied().collect();
                let edited = file.outline.definitions.iter().filter(|it| !old.contains(&(it.fingerprint as u32)));
                Change { path: file.path.clone(), definitions: edited.cloned().collect() }
            })
        };
        let present: HashSet<&String> = self.files.iter().map(|file| &file.path).collect();
        let removed = earlier.keys().filter(|path| !present.contains(path)).map(|path| Change::of_file(path));
        self.files.iter().filter_map(change).chain(removed).collect()
    }

    /// The changes to `paths`, if nothing more is known of them than that any of their definitions may be edited.
    pub(super) fn changes_to(&self, paths: &[String]) -> Vec<Change> {
        let files: HashMap<&String, &SourceFile> = self.files.iter().map(|file| (&file.path, file)).collect();
        let definitions = |path| files.get(path).map(|file| file.outline.definitions.clone()).unwrap_or_default();
        paths.iter().map(|path| Change { path: path.clone(), definitions: definitions(path) }).collect()
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.files.iter().flat_map(|file| file.outline.definitions.iter().map(|it| (file.path.as_str(), it)))
    }

    /// For each file, by its place, those that import it. A `conftest.py` is as if imported by the files below it.
    pub(super) fn importers(&self) -> Vec<Vec<usize>> {
        let sources = || self.files.iter().enumerate().filter(|(_, file)| file.path.ends_with(".py"));
        // Any folder may be on Python's path, so a module goes by every ending of its own.
        let mut modules: HashMap<String, Vec<usize>> = HashMap::default();
        for (place, file) in sources() {
            let parts = module(&file.path);
            (0..parts.len()).for_each(|from| modules.entry(parts[from..].join(".")).or_default().push(place));
            modules.entry(format!("/{}", parts.join("."))).or_default().push(place);
        }
        let mut importers = vec![Vec::new(); self.files.len()];
        for (place, file) in sources() {
            let mut folder: Vec<&str> = file.path.split('/').collect();
            folder.pop();
            let within = |depth: usize, name: &str| format!("/{}", [&folder[..depth], &[name]].concat().join("."));
            let resolve = |import: &String| {
                let name = import.trim_start_matches('.');
                let whole = match import.len() - name.len() {
                    0 => name.to_owned(),
                    dots => within((folder.len() + 1).checked_sub(dots)?, name),
                };
                modules.get(&whole).or_else(|| modules.get(whole.rsplit_once('.')?.0))
            };
            let conftests = (0..=folder.len()).filter_map(|depth| modules.get(&within(depth, "conftest")));
            let imported: HashSet<&usize> =
                file.outline.imports.iter().filter_map(resolve).chain(conftests).flatten().collect();
            imported.into_iter().for_each(|&other| importers[other].push(place));
        }
        importers
    }
}

impl SourceFile {
    fn fingerprints(&self) -> Vec<u32> {
        match &self.outline.definitions[..] {
            [] => vec![self.stamp as u32],
            definitions => definitions.iter().map(|it| it.fingerprint as u32).collect(),
        }
    }
}

/// The parts of a file's dotted name.
fn module(path: &str) -> Vec<&str> {
    path.trim_end_matches(".py").trim_end_matches("/__init__").split('/').collect()
}
