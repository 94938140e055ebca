//! Reading a file or a folder into a manifest, without reading again the files that have not changed.

use std::{
    collections::HashMap,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use ignore::WalkBuilder;
use palo_files::Error;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    at,
    manifest::{Entry, Manifest, hash_of, spelled},
};

const MOST_PATHS: usize = 1_000_000;
/// A file that changed this lately could change again within one tick of the clock that stamps it.
const TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What a scan leaves out.
#[derive(Clone, Copy)]
pub(super) enum Omit<'a> {
    Nothing,
    /// What the folder's own `.gitignore` files name.
    Ignored,
    /// All that git would ignore there, and the state at this path.
    IgnoredAndState(&'a Path),
}

/// `cache` is a file that remembers hashes for the next scan. A link at `root` itself is followed.
pub(super) fn scan(root: &Path, omit: Omit, cache: &Path) -> Result<Manifest, Error> {
    let real = root.canonicalize().map_err(at(root))?;
    let (mut hashes, mut manifest) = (Hashes::read(cache), Manifest::default());
    for found in walker(&real, omit).build() {
        let found = match found {
            Ok(found) => found,
            // Git too passes over a line of a `.gitignore` that it cannot read.
            Err(cause) if !cause.is_io() => continue,
            Err(cause) => return Err(Error::new(root.display(), cause)),
        };
        let (path, about) = (found.path(), fs::symlink_metadata(found.path()).map_err(at(found.path()))?);
        let entry = if about.is_dir() {
            Entry::Folder
        } else if about.is_symlink() {
            Entry::Link(text(path, path.read_link().map_err(at(path))?)?)
        } else if about.is_file() {
            let kind = if about.mode() & 0o100 == 0 { Entry::File } else { Entry::Executable };
            kind(spelled(hashes.of(path, &about)?))
        } else if path == real {
            return Err(Error::new(root.display(), "a candidate must be an ordinary file or a folder"));
        } else {
            continue;
        };
        manifest.0.insert(text(path, path.strip_prefix(&real).unwrap_or(path).into())?, entry);
        if manifest.0.len() > MOST_PATHS {
            return Err(Error::new(root.display(), format_args!("it has more than {MOST_PATHS} files and folders")));
        }
    }
    hashes.write(cache);
    Ok(manifest)
}

fn walker(root: &Path, omit: Omit) -> WalkBuilder {
    let mut walker = WalkBuilder::new(root);
    walker.standard_filters(false);
    let state = match omit {
        Omit::Nothing => return walker,
        Omit::Ignored => None,
        Omit::IgnoredAndState(state) => Some(state.to_owned()),
    };
    // Outside a repository, the folders above have no say.
    let is_in_repository = state.is_some() && root.ancestors().any(|folder| folder.join(".git").exists());
    walker.git_ignore(true).require_git(is_in_repository).parents(is_in_repository);
    walker.git_exclude(is_in_repository).git_global(is_in_repository);
    walker.filter_entry(move |it| it.file_name() != ".git" && Some(it.path()) != state.as_deref());
    walker
}

fn text(of: &Path, name: PathBuf) -> Result<String, Error> {
    name.into_os_string().into_string().map_err(|_| Error::new(of.display(), "its name is not UTF-8"))
}

/// The hashes of files' contents, by a hash of which file each is and when it last changed in any way.
struct Hashes {
    known: HashMap<u64, u128>,
    met: HashMap<u64, u128>,
    began: SystemTime,
}

impl Hashes {
    /// A cache that is missing or torn only costs time.
    fn read(cache: &Path) -> Self {
        let bytes = fs::read(cache).unwrap_or_default();
        let whole = bytes.split_first_chunk().filter(|(sum, rest)| u64::from_le_bytes(**sum) == xxh3_64(rest));
        let record = |record: &[u8; 24]| {
            Some((u64::from_le_bytes(*record.first_chunk()?), u128::from_le_bytes(*record.last_chunk()?)))
        };
        let known = whole.iter().flat_map(|(_, rest)| rest.as_chunks().0).filter_map(record).collect();
        Self { known, met: HashMap::new(), began: SystemTime::now() }
    }

    fn of(&mut self, path: &Path, about: &Metadata) -> Result<u128, Error> {
        let times = [about.ctime(), about.ctime_nsec(), about.mtime(), about.mtime_nsec()].map(i64::cast_unsigned);
        let numbers = [about.dev(), about.ino(), about.size()].into_iter().chain(times);
        let stamp = xxh3_64(&numbers.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
        let hash = self.known.get(&stamp).map_or_else(|| hash_of(path).map_err(at(path)), |hash| Ok(*hash))?;
        let age = self.began.duration_since(UNIX_EPOCH).unwrap_or_default();
        let age = age.saturating_sub(Duration::from_secs(times[0])).saturating_sub(Duration::from_nanos(times[1]));
        if age > if times[1] == 0 { COARSE_TICK } else { TICK } {
            self.met.insert(stamp, hash);
        }
        Ok(hash)
    }

    fn write(&self, cache: &Path) {
        if self.met != self.known {
            let record = |(stamp, hash): (&u64, &u128)| stamp.to_le_bytes().into_iter().chain(hash.to_le_bytes());
            let records: Vec<u8> = self.met.iter().flat_map(record).collect();
            _ = fs::write(cache, [&xxh3_64(&records).to_le_bytes()[..], &records].concat());
        }
    }
}
