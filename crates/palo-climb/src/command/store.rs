//! Every version that was tried. Each content is stored once, and a version as its changes to an earlier one.

use std::{
    collections::HashSet,
    fs::{self, File, Permissions},
    io,
    os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use palo_files::{Error, Format, Replacement, Source};
use serde::{Deserialize, Serialize};

use super::{
    at,
    manifest::{Changes, Entry, Manifest, hash_of, spelled, under},
};

const VERSION: Format = Format { name: "version of a candidate", version: 1 };
/// A version with more new files than this does not wait for each to reach the disk.
const MOST_SYNCED: usize = 64;

#[derive(Serialize, Deserialize)]
struct Stored {
    base: Option<String>,
    changes: Changes,
}

pub(super) struct Store {
    files: PathBuf,
    versions: PathBuf,
}

impl Store {
    pub fn open(state: &Path) -> Result<Self, Error> {
        let [files, versions] = ["files", "versions"].map(|name| state.join(name));
        [&files, &versions].into_iter().try_for_each(|folder| fs::create_dir_all(folder).map_err(at(folder)))?;
        Ok(Self { files, versions })
    }

    /// Stores the version that was scanned at `root`, as changes to the one with the key `base`, and gives its key.
    pub fn add(&self, root: &Path, manifest: &Manifest, base: Option<&str>) -> Result<String, Error> {
        let key = manifest.key();
        if self.versions.join(&key).exists() {
            return Ok(key);
        }
        let changes = manifest.changes_from(&base.map(|base| self.manifest(base)).transpose()?.unwrap_or_default());
        let incoming = self.files.join("incoming");
        for (path, entry) in &changes {
            let Some(hash) = entry.as_ref().and_then(Entry::content).filter(|it| !self.files.join(it).exists()) else {
                continue;
            };
            let source = under(root, path);
            _ = fs::remove_file(&incoming);
            let copy = copy(&source, &incoming, 0o600).map_err(at(&source))?;
            if spelled(hash_of(&incoming).map_err(at(&incoming))?) != hash {
                return Err(Error::new(source.display(), "it changed while it was being read; try again"));
            } else if changes.len() <= MOST_SYNCED {
                copy.sync_all().map_err(at(&incoming))?;
            }
            fs::rename(&incoming, self.files.join(hash)).map_err(at(&incoming))?;
        }
        let stored = VERSION.seal(&Stored { base: base.map(str::to_owned), changes });
        Replacement::begin_private(self.versions.join(&key))?.finish(stored.as_bytes())?;
        Ok(key)
    }

    fn stored(&self, key: &str) -> Result<Stored, Error> {
        VERSION.open(Source::open(self.versions.join(key))?)
    }

    pub fn manifest(&self, key: &str) -> Result<Manifest, Error> {
        let (mut chain, mut met) = (vec![self.stored(key)?], HashSet::new());
        while let Some(base) = chain.last().and_then(|last| last.base.clone()).filter(|it| met.insert(it.clone())) {
            chain.push(self.stored(&base)?);
        }
        let mut manifest = Manifest::default();
        chain.into_iter().rev().for_each(|stored| manifest.change(stored.changes));
        let is_whole = manifest.key() == key;
        is_whole.then_some(manifest).ok_or_else(|| Error::new(self.versions.join(key).display(), "it is damaged"))
    }

    /// Whether the version with this key is a folder.
    pub fn is_folder(&self, key: &str) -> Result<bool, Error> {
        self.manifest(key).map(|manifest| manifest.is_folder())
    }

    /// All that any of these versions has had at any path.
    pub fn entries(&self, keys: &[String]) -> Result<HashSet<(String, Entry)>, Error> {
        let (mut entries, mut waiting, mut met) = (HashSet::new(), keys.to_vec(), HashSet::new());
        while let Some(key) = waiting.pop() {
            if met.insert(key.clone()) {
                let Stored { base, changes } = self.stored(&key)?;
                waiting.extend(base);
                entries.extend(changes.into_iter().filter_map(|(path, entry)| Some((path, entry?))));
            }
        }
        Ok(entries)
    }

    /// Makes an entry at `path`, where there is nothing yet.
    pub fn create(&self, entry: &Entry, path: &Path) -> Result<(), Error> {
        let (hash, mode) = match entry {
            Entry::Folder => return fs::create_dir(path).map_err(at(path)),
            Entry::Link(target) => return symlink(target, path).map_err(at(path)),
            Entry::File(hash) => (hash, 0o666),
            Entry::Executable(hash) => (hash, 0o777),
        };
        let source = self.files.join(hash);
        if spelled(hash_of(&source).map_err(at(&source))?) != *hash {
            return Err(Error::new(source.display(), "it is damaged"));
        }
        copy(&source, path, mode).map(drop).map_err(at(path))
    }

    /// Puts a file or a link in the place of whichever is at `path`, all at once. A file keeps its permissions.
    pub fn replace(&self, entry: &Entry, path: &Path) -> Result<(), Error> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        let new = builder.prefix(".palo-").make_in(folder, |new| self.create(entry, new).map_err(io::Error::other));
        let new = new.map_err(at(path))?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(|old| old.is_file() && entry.content().is_some()) {
            let readable = old.permissions().mode() & 0o666;
            let mode =
                if matches!(entry, Entry::Executable(_)) { readable | (readable & 0o444) >> 2 } else { readable };
            fs::set_permissions(new.path(), Permissions::from_mode(mode)).map_err(at(path))?;
        }
        new.persist(path).map_err(|cause| at(path)(cause.error))
    }
}

/// Copies to a new file that has these permissions, less the umask.
fn copy(from: &Path, to: &Path, mode: u32) -> io::Result<File> {
    let (mut source, mut copy) = (File::open(from)?, File::options().write(true).create_new(true).mode(mode).open(to)?);
    io::copy(&mut source, &mut copy).map(|_| copy)
}
