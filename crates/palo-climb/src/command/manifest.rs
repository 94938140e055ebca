//! A version of a file or a folder: what is at each of its paths.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// By path from the candidate, whose own path is empty. A folder comes before what is in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Manifest(pub BTreeMap<String, Entry>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Entry {
    Folder,
    /// With the hash of its content.
    File(String),
    Executable(String),
    /// With where it leads.
    Link(String),
}

/// What is new at each path that differs. A path that is gone has nothing.
pub(super) type Changes = BTreeMap<String, Option<Entry>>;

impl Entry {
    pub fn content(&self) -> Option<&str> {
        if let Self::File(hash) | Self::Executable(hash) = self { Some(hash) } else { None }
    }
}

impl Manifest {
    /// The same for equal versions.
    pub fn key(&self) -> String {
        spelled(xxh3_128(&serde_json::to_vec(&self.0).expect("a manifest is JSON")))
    }

    pub fn is_folder(&self) -> bool {
        self.0.get("") == Some(&Entry::Folder)
    }

    pub fn changes_from(&self, old: &Self) -> Changes {
        let gone = old.0.keys().filter(|path| !self.0.contains_key(*path)).map(|path| (path.clone(), None));
        let new = self.0.iter().filter(|(path, entry)| old.0.get(*path) != Some(entry));
        new.map(|(path, entry)| (path.clone(), Some(entry.clone()))).chain(gone).collect()
    }

    pub fn change(&mut self, changes: Changes) {
        for (path, entry) in changes {
            match entry {
                Some(entry) => self.0.insert(path, entry),
                None => self.0.remove(&path),
            };
        }
    }
}

/// Where one of a manifest's paths is, if the candidate is at `root`.
pub(super) fn under(root: &Path, path: &str) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path) }
}

pub(super) fn hash_of(path: &Path) -> io::Result<u128> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Xxh3::new(), [0; 1 << 15]);
    while let len @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..len]);
    }
    Ok(hasher.digest128())
}

pub(super) fn spelled(hash: u128) -> String {
    format!("{hash:032x}")
}
