//! Writing a version to a path of the user's. Nothing is replaced or removed that the state could not bring back.

use std::{
    fs,
    path::{Path, PathBuf},
};

use palo_files::{Error, Replacement};

use super::{
    at,
    manifest::{Changes, Entry, Manifest, hash_of, spelled, under},
    scan::{Omit, scan},
    store::Store,
};

/// The changes that would make a path hold a version.
pub(super) struct Output {
    root: PathBuf,
    found: Manifest,
    changes: Changes,
}

impl Output {
    /// Refuses a path that holds anything in the way which is in none of the versions with these `keys`. What git
    /// ignores there is left alone.
    pub fn plan(
        path: &Path,
        wanted: &Manifest,
        (store, keys): (&Store, &[String]),
        state: &Path,
    ) -> Result<Self, Error> {
        let refusal = |path: &Path, cause: &str| Err(Error::new(path.display(), cause));
        let absolute = std::path::absolute(path).map_err(at(path))?;
        let is_there = fs::symlink_metadata(path).is_ok();
        let root = if is_there { path.canonicalize().map_err(at(path))? } else { absolute };
        let Some(Ok(parent)) = root.parent().map(Path::canonicalize) else {
            return refusal(path, "cannot write it: its folder does not exist");
        };
        if root.starts_with(state) || parent.starts_with(state) {
            return refusal(path, "it is inside the state; choose another path");
        } else if is_there && (root.is_dir() != wanted.is_folder() || !root.is_dir() && !root.is_file()) {
            let kind = if wanted.is_folder() { "a folder" } else { "an ordinary file" };
            return refusal(path, &format!("the candidate is {kind}, and this is not; choose another path"));
        } else if !root.is_dir() {
            Replacement::begin(path)?;
        }
        let cache = state.join("work/hashes-of-output");
        let found = if is_there { scan(&root, Omit::IgnoredAndState(state), &cache)? } else { Manifest::default() };
        let (changes, known) = (wanted.changes_from(&found), store.entries(keys)?);
        for (inner, new) in &changes {
            let (shown, real) = (under(path, inner), under(&root, inner));
            let about = fs::symlink_metadata(&real).ok();
            let is_safe = match (found.0.get(inner), &about) {
                (Some(Entry::Folder), _) => true,
                (_, Some(about)) if about.is_file() && about.permissions().readonly() => {
                    return refusal(&shown, "cannot write it: it is read-only");
                }
                (_, Some(about)) if about.is_file() && about.len() == 0 && inner.is_empty() => true,
                (Some(old), _) => known.contains(&(inner.clone(), old.clone())),
                // Git ignores whatever is there, or it is behind a link that will go.
                (None, Some(about)) => match new {
                    _ if Path::new(inner).ancestors().any(|it| is_link(&found, it)) => true,
                    Some(Entry::Folder) => about.is_dir(),
                    Some(Entry::File(hash) | Entry::Executable(hash)) if about.is_file() => {
                        spelled(hash_of(&real).map_err(at(&shown))?) == *hash
                    }
                    _ => false,
                },
                (None, None) => true,
            };
            if !is_safe {
                return refusal(&shown, "it holds work that was never tried, which would be lost; try it, or move it");
            }
        }
        Ok(Self { root, found, changes })
    }

    /// Each file is replaced at once. If this is cut short, doing it again finishes it.
    pub fn write(&self, store: &Store) -> Result<(), Error> {
        for (inner, new) in self.changes.iter().rev() {
            let path = under(&self.root, inner);
            match (self.found.0.get(inner), new) {
                // One that still has ignored files in it stays.
                (Some(Entry::Folder), _) => _ = fs::remove_dir(path),
                (Some(_), None | Some(Entry::Folder)) => fs::remove_file(&path).map_err(at(&path))?,
                _ => {}
            }
        }
        self.changes.iter().try_for_each(|(inner, new)| match (new, under(&self.root, inner)) {
            (Some(Entry::Folder), path) => fs::create_dir_all(&path).map_err(at(&path)),
            (Some(entry), path) => store.replace(entry, &path),
            (None, _) => Ok(()),
        })
    }
}

fn is_link(found: &Manifest, path: &Path) -> bool {
    matches!(path.to_str().and_then(|path| found.0.get(path)), Some(Entry::Link(_)))
}
