//! The copies that commands run on. A few are kept and changed in place, so a small edit to a large folder is cheap.

use std::{
    fs,
    path::{Path, PathBuf},
};

use palo_files::Error;

use super::{
    at,
    manifest::{Manifest, under},
    scan::{Omit, scan},
    store::Store,
};

/// Enough for the start, the kept version and a candidate.
pub(super) const COPIES: usize = 3;
/// The name of the copy that a proposer edits.
const DRAFT: &str = "draft";
const CACHE: &str = ".palo-hashes";

/// Each is in a folder that is named by its version, so that builds are told apart by their paths.
pub(super) struct Copies {
    work: PathBuf,
    /// The name that the start had.
    name: String,
}

impl Copies {
    pub fn new(state: &Path, start: &Path) -> Self {
        let name = start.file_name().map_or("candidate".into(), |name| name.to_string_lossy().into_owned());
        Self { work: state.join("work"), name }
    }

    pub fn open(self) -> Result<Self, Error> {
        fs::create_dir_all(&self.work).map_err(at(&self.work))?;
        Ok(self)
    }

    /// A file of our own beside the copies.
    pub fn file(&self, name: &str) -> PathBuf {
        self.work.join(name)
    }

    pub fn path(&self, version: usize) -> PathBuf {
        self.work.join(version.to_string()).join(&self.name)
    }

    /// Makes the copy of a version, or undoes what commands have done to it. It may take over that of any version
    /// which is not `wanted`.
    pub fn restore(&self, version: usize, manifest: &Manifest, store: &Store, wanted: &[usize]) -> Result<(), Error> {
        let folder = self.work.join(version.to_string());
        let names = fs::read_dir(&self.work).map_err(at(&self.work))?.flatten().map(|entry| entry.file_name());
        let held: Vec<usize> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
        if let Some(spare) = held.iter().filter(|it| !wanted.contains(it)).max()
            && held.len() >= COPIES
            && !held.contains(&version)
        {
            fs::rename(self.work.join(spare.to_string()), &folder).map_err(at(&folder))?;
        }
        self.restore_in(&folder, manifest, store)
    }

    /// Makes a copy for a proposer to edit, and gives its path.
    pub fn draft(&self, manifest: &Manifest, store: &Store) -> Result<PathBuf, Error> {
        self.restore_in(&self.work.join(DRAFT), manifest, store).map(|()| self.work.join(DRAFT).join(&self.name))
    }

    fn restore_in(&self, folder: &Path, manifest: &Manifest, store: &Store) -> Result<(), Error> {
        // The whole of `folder` is scanned, as a command may leave files beside a candidate that is one file.
        let (cache, mut wanted) = (folder.join(CACHE), Manifest::default());
        let inside = |path: &String| under(Path::new(&self.name), path).to_string_lossy().into_owned();
        wanted.0.extend(manifest.0.iter().map(|(path, entry)| (inside(path), entry.clone())));
        let mend = || {
            fs::create_dir_all(folder).map_err(at(folder))?;
            let mut found = scan(folder, Omit::Nothing, &cache)?;
            found.0.retain(|path, _| !path.is_empty() && path != CACHE);
            let changes = wanted.changes_from(&found);
            for path in changes.keys().rev().filter(|path| found.0.contains_key(*path)).map(|path| folder.join(path)) {
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).map_err(at(&path))?;
            }
            let mut new = changes.iter().filter_map(|(path, entry)| Some((path, entry.as_ref()?)));
            new.try_for_each(|(path, entry)| store.create(entry, &folder.join(path)))
        };
        // Whatever a command has left there, the copy can be made afresh.
        mend().or_else(|_| fs::remove_dir_all(folder).map_err(at(folder)).and_then(|()| mend()))
    }
}
